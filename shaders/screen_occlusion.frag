// Ambient occlusion from the depths in the picture. In a few planes through the eye, it finds the two horizons,
// and integrates Lambert's cosine between them.
// Jimenez et al. 2016, "Practical Realtime Strategies for Accurate Indirect Occlusion".

#include "lib/maths.glsl"
#include "lib/view.glsl"

uniform sampler2D seen_depth, seen_facet;

out float out_open;

const int SLICES = 2, STEPS = 5;
const float REACH = 0.12;  // As a share of the picture's height.

// From the eye's direction to a horizon. Both that and the normal are angles from the eye's direction.
float cosine_integral(float horizon, float normal) {
    return 0.25 * (cos(normal) + 2.0 * horizon * sin(normal) - cos(2.0 * horizon - normal));
}

// The cosine of the horizon's angle, along one way on the screen. `lowest` is that of the surface's own plane.
float horizon_cosine(vec3 point, float radius, vec3 n, vec3 v, vec2 way, float phase, float lowest) {
    float highest = lowest;
    for (int k = 0; k < STEPS; k++) {
        float share = (float(k) + phase) / float(STEPS);
        vec2 other = floor(gl_FragCoord.xy + way * (1.0 + REACH * viewport.y * share * share)) + 0.5;
        other = clamp(other, vec2(0.5), viewport.xy - 0.5);
        float depth = texelFetch(seen_depth, ivec2(other), 0).r;
        vec3 offset = (pixel_point(other, depth) - point) / radius, towards = safe_normalize(offset);
        // Something far in front leaves the sky behind it open, and the surface's own plane hides nothing.
        float weight = saturate(2.0 - 0.5 * dot(offset, offset)) * saturate(10.0 * dot(n, towards) - 0.1);
        highest = max(highest, mix(lowest, dot(towards, v), depth == 0.0 ? 0.0 : weight));
    }
    return clamp(highest, -1.0, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(seen_depth, pixel, 0).r, radius = REACH * viewport.y * pixel_height(depth);
    vec3 point = pixel_point(gl_FragCoord.xy, depth), n = texelFetch(seen_facet, pixel, 0).xyz;
    vec3 v = -normalize(pixel_ray(gl_FragCoord.xy));
    // Each pixel of a 4x4 tile looks other ways, and screen_blur.frag averages the tile.
    int cell = (pixel.x & 3) + 4 * (pixel.y & 3);
    vec2 sums = vec2(1e-9);
    for (int i = 0; i < (depth == 0.0 ? 0 : SLICES); i++) {
        float angle = PI * (float(i) + float(cell) / 16.0) / float(SLICES), phase = float((cell * 7 + i * 5) & 15) / 16.0;
        vec2 way = vec2(cos(angle), sin(angle));
        vec3 along = (pixel_point(gl_FragCoord.xy + way * viewport.y, depth) - point) / radius;
        along = normalize(along - v * dot(along, v));
        vec2 in_slice = vec2(max(dot(n, v), 1e-4), dot(n, along));
        float normal = atan(in_slice.y, in_slice.x);
        for (float side = -1.0; side < 2.0; side += 2.0) {
            float horizon = side * acos(horizon_cosine(point, radius, n, v, side * way, phase, -side * sin(normal)));
            sums += length(in_slice) * vec2(cosine_integral(horizon, normal), cosine_integral(normal + side * 0.5 * PI, normal));
        }
    }
    out_open = saturate(sums.x / sums.y);
}
