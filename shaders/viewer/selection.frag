// 1 where a selected node is seen. A group stands for many ids, so they are searched for in a sorted table.

uniform isampler2D instances;
uniform isampler2D selected_ids;
uniform int selected_count;

out vec4 mask;

int selected_id(int place) {
    return texelFetch(selected_ids, ivec2(place % TABLE_ROW, place / TABLE_ROW), 0).r;
}

void main() {
    int id = texelFetch(instances, ivec2(gl_FragCoord.xy), 0).r;
    int first = 0;
    for (int span = selected_count; span > 1; span -= span / 2) {
        first += selected_id(first + span / 2) <= id ? span / 2 : 0;
    }
    mask = vec4(selected_id(first) == id);
}
