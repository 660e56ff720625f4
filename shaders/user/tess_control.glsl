// The tessellation control stage. barrier() may be called only in main(), so the user's stays the real one.

#include "user/vertices.glsl"

in Passed { Vertex vertex; } passed_in[];
out Passed { Vertex vertex; } passed_on[];
#define CURRENT_ITEM passed_in[0].vertex.item

Vertex input_vertex(int corner) {
    return passed_in[corner].vertex;
}

// This invocation's corner of the patch.
void output_vertex(Vertex vertex) {
    passed_on[gl_InvocationID].vertex = vertex;
    gl_out[gl_InvocationID].gl_Position = clip_position(vertex);
}

void begin_stage() {
    int corner = min(gl_InvocationID, gl_PatchVerticesIn - 1);
    passed_on[gl_InvocationID].vertex = passed_in[corner].vertex;
    gl_out[gl_InvocationID].gl_Position = gl_in[corner].gl_Position;
    provide();
}
