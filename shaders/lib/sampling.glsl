// Patterns of samples. Each pass of the best quality shifts them, so that the passes' mean uses them all.

#include "lib/maths.glsl"

#ifdef BEST
uniform vec2 sample_shift;
#else
const vec2 sample_shift = vec2(0.5, 0.0);
#endif

const mat2 GOLDEN_TURN = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

// Point `index` of a sunflower of `count`: its direction from the middle, and the share of the area within it.
// Vogel 1979, "A better way to construct the sunflower head".
vec3 sunflower(int index, int count) {
    float angle = float(index) * PI * (3.0 - sqrt(5.0)) + 2.0 * PI * sample_shift.y;
    return vec3(cos(angle), sin(angle), (float(index) + sample_shift.x) / float(count));
}

// From 0 to 1, and evenly spread over any few neighbouring pixels.
// Jimenez 2014, "Next Generation Post Processing in Call of Duty: Advanced Warfare".
float pixel_noise(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

mat2 turn(float share) {
    float cosine = cos(2.0 * PI * share), sine = sin(2.0 * PI * share);
    return mat2(cosine, sine, -sine, cosine);
}

// A microfacet's normal, as often as `v` sees it. Both are in the surface's frame, with z as its normal.
// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
vec3 visible_normal(vec3 v, vec2 alpha, vec3 point) {
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float z = (1.0 - point.z) * (1.0 + stretched.z) - stretched.z;
    vec3 halfway = vec3(sqrt(saturate(1.0 - z * z)) * point.xy, z) + stretched;
    return safe_normalize(vec3(halfway.xy * alpha, halfway.z));
}
