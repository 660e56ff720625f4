// The tessellation control stage. barrier() may be called only in main(), so the user's stays the real one.

#include "user/vertices.glsl"

in Passed { Vertex vertex; } passed_in[];
out Passed { Vertex vertex; } passed_on[];
#define CURRENT_ITEM passed_in[0].vertex.item

Vertex input_vertex(int corner) {
    return passed_in[corner].vertex;
}

// tess_control_end.glsl has these. The first sets this invocation's corner of the patch.
void output_vertex(Vertex vertex);
void begin_stage();
