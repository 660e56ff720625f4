// The built-in vertex stage. shaders/user/vertex.glsl is the same with a user's code between its steps.

#include "lib/fetch.glsl"
#include "lib/place.glsl"

void main() {
    place(deformed_vertex(fetched_vertex()));
}
