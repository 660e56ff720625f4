// The geometry stage.

#define UNFOLDED_ONE (gl_PrimitiveIDIn < 0 ? 0.0 : 1.0)
#include "user/leaving.glsl"

layout(PRIMITIVE_IN) in;
in Passed { Vertex vertex; } passed_in[];
#define CURRENT_ITEM passed_in[0].vertex.item

void user_main();

int emitted_count = 0;

Vertex input_vertex(int corner) {
#if CORNERS_IN == 3
    return corner == 0 ? passed_in[0].vertex : corner == 1 ? passed_in[1].vertex : passed_in[2].vertex;
#elif CORNERS_IN == 2
    return corner == 0 ? passed_in[0].vertex : passed_in[1].vertex;
#else
    return passed_in[0].vertex;
#endif
}

// It stands for the user's EmitVertex(). Unless given another, each vertex has the attributes of the next corner.
void user_EmitVertex() {
    leave_stage();
    gl_PrimitiveID = gl_PrimitiveIDIn;
    EmitVertex();
    output_vertex(input_vertex(++emitted_count % CORNERS_IN));
}

void emit_vertex(Vertex vertex) {
    output_vertex(vertex);
    user_EmitVertex();
}

void main() {
    output_vertex(input_vertex(0));
    provide();
    user_main();
}
