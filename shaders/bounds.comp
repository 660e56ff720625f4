// Boxes that together hold all of a buffer's finite points, so that the points themselves need not be read back.

layout(local_size_x = 64) in;

layout(std430) readonly buffer Points { vec4 points[]; };
layout(std430) writeonly buffer Boxes { vec4 corners[]; };

void main() {
    int boxes = corners.length() / 2, box = int(gl_GlobalInvocationID.x), run = (points.length() + boxes - 1) / boxes;
    vec3 lowest = vec3(3e38), highest = vec3(-3e38);
    for (int i = box * run; i < min((box + 1) * run, points.length()); i++) {
        vec3 point = points[i].xyz;
        bool is_finite = all(lessThan(floatBitsToUint(point) & 0x7fffffffu, uvec3(0x7f800000u)));
        lowest = is_finite ? min(lowest, point) : lowest;
        highest = is_finite ? max(highest, point) : highest;
    }
    corners[2 * box] = vec4(lowest, 0.0);
    corners[2 * box + 1] = vec4(highest, 0.0);
}
