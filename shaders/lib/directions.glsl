// Maps between directions and the unit square.

#include "lib/maths.glsl"

vec2 equirect_from_direction(vec3 d) {
    // atan(0, 0) is undefined, and is met exactly at the poles.
    return vec2(atan(d.z, d.x == 0.0 ? 1e-20 : d.x) / (2.0 * PI) + 0.5, acos(clamp(d.y, -1.0, 1.0)) / PI);
}

vec2 fold_octahedron(vec2 p) {
    return (1.0 - abs(p.yx)) * vec2(p.x < 0.0 ? -1.0 : 1.0, p.y < 0.0 ? -1.0 : 1.0);
}

// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors". +Y is the middle.
vec2 octahedral_from_direction(vec3 d) {
    vec2 p = d.xz / (abs(d.x) + abs(d.y) + abs(d.z) + 1e-20);
    return (d.y < 0.0 ? fold_octahedron(p) : p) * 0.5 + 0.5;
}

vec3 direction_from_octahedral(vec2 uv) {
    vec2 p = uv * 2.0 - 1.0;
    float y = 1.0 - abs(p.x) - abs(p.y);
    p = y < 0.0 ? fold_octahedron(p) : p;
    return normalize(vec3(p.x, y, p.y));
}
