// A plane across the whole picture, which the faces of the box cut down to a polygon.

#include "volume/ray.glsl"

uniform vec2 slabs;  // The depth where the first starts, and each one's thickness.

flat out vec2 v_slab;
out float gl_ClipDistance[6];

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);
    v_slab = slabs.x - ray_limits.z + slabs.y * vec2(gl_VertexID >> 2, (gl_VertexID >> 2) + 1);
    Field field = field_of(0);
    Path path = path_of(field, ray_through(corner * viewport.xy));
    // A plane stands for a slab, which may enter the box where its middle does not.
    vec3 voxel = voxel_at(path, 0.5 * (v_slab.x + v_slab.y)), margin = abs(path.direction) * slabs.y + 0.01;
    for (int axis = 0; axis < 3; axis++) {
        gl_ClipDistance[2 * axis] = voxel[axis] - field.low[axis] + margin[axis];
        gl_ClipDistance[2 * axis + 1] = field.high[axis] - voxel[axis] + margin[axis];
    }
    gl_Position = vec4(2.0 * corner - 1.0, 0.5, 1.0);
}
