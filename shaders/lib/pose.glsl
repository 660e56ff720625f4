// From an item's own space to relative space.

#include "lib/items.glsl"
#include "lib/maths.glsl"
#include "lib/view.glsl"

vec3 relative_from_object(Pose pose, vec3 position) {
    // The large halves cancel exactly, but only if the compiler keeps this order.
    precise vec3 place = (pose.place_high - eye_high.xyz) + (pose.place_low - eye_low.xyz);
    return pose.axes * position + place;
}

// The inverse transpose, up to a positive factor. Cofactors stay finite even where the matrix is singular.
mat3 normal_matrix(mat3 axes) {
    mat3 m = axes / max(max3(abs(axes[0]) + abs(axes[1]) + abs(axes[2])), 1e-36);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (dot(cofactors[0], m[0]) < 0.0 ? -1.0 : 1.0);
}
