// A user's compute shader. The arrays of the mesh that it names are generated.

#include "lib/color.glsl"

uniform int computed_vertices;
uniform float frame_time;

void provide();
void user_main();

#ifndef OWN_GROUPS
layout(local_size_x = 64) in;
#endif

// Groups come in rows, because there may be too many for one.
int invocation_index(uvec3 group_size) {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    return int(group * group_size.x * group_size.y * group_size.z + gl_LocalInvocationIndex);
}

void main() {
#ifndef OWN_GROUPS
    if (invocation_index(GROUP) >= computed_vertices) return;
#endif
    provide();
    user_main();
}
