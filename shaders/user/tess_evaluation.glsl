// The tessellation evaluation stage.

#define UNFOLDED_ONE (gl_PrimitiveID < 0 ? 0.0 : 1.0)
#include "user/leaving.glsl"

in Passed { Vertex vertex; } passed_in[];
#define CURRENT_ITEM passed_in[0].vertex.item

void user_main();

Vertex input_vertex(int corner) {
    return passed_in[corner].vertex;
}

// The point of a triangular patch that gl_TessCoord names.
Vertex input_vertex() {
    int last = gl_PatchVerticesIn - 1;
    return last < 2 ? input_vertex(0) : mix_vertices(input_vertex(0), input_vertex(1), input_vertex(2), gl_TessCoord);
}

void main() {
    output_vertex(input_vertex());
    provide();
    user_main();
    leave_stage();
}
