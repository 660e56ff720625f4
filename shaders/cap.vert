// One triangle on a clip plane, large enough to close any cut through a mesh. The stencil trims it.

#include "lib/place.glsl"

uniform vec3 cap_corners[3];  // In relative space.
uniform vec3 cap_normal;

void main() {
    Vertex vertex;
    vertex.position = cap_corners[gl_VertexID];
    vertex.normal = cap_normal;
    vertex.color = vec4(1.0);
    vertex.item = 0;
#ifdef OUT_WEIGHTS
    vertex.weights = vec3(0.0);
#endif
    place_at(vertex, mat3(1.0), vertex.position, clip_from_relative * vec4(vertex.position, 1.0));
}
