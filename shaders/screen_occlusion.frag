// Ambient occlusion from the depths in the picture: how high the horizon stands about each surface.
// Bavoil, Sainz and Dimitrov 2008, "Image-Space Horizon-Based Ambient Occlusion".

#include "lib/sampling.glsl"
#include "lib/view.glsl"

uniform sampler2D seen_depth, seen_facet;

out float out_open;

const int DIRECTIONS = 6, STEPS = 4;
const float REACH = 0.12;  // As a share of the picture's height.

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(seen_depth, pixel, 0).r;
    vec3 point = pixel_point(gl_FragCoord.xy, depth), n = texelFetch(seen_facet, pixel, 0).xyz;
    vec3 tangent = perpendicular(depth == 0.0 ? forward.xyz : n);
    float radius = REACH * viewport.y * pixel_height(depth), hidden = 0.0;
    // Each pixel of a 4x4 tile looks other ways, and screen_blur.frag averages the tile.
    int cell = (pixel.x & 3) + 4 * (pixel.y & 3);
    for (int i = 0; i < (depth == 0.0 ? 0 : DIRECTIONS); i++) {
        float angle = 2.0 * PI * (float(i) + float(cell) / 16.0) / float(DIRECTIONS), horizon = 0.0;
        vec3 along = (tangent * cos(angle) + cross(n, tangent) * sin(angle)) * radius;
        vec2 stride = picture_place(point + along) * viewport.xy - gl_FragCoord.xy;
        for (int k = 0; k < STEPS; k++) {
            float share = (float(k) + float((cell * 7 + i * 5 & 15) + 1) / 16.0) / float(STEPS);
            vec2 other = clamp(floor(gl_FragCoord.xy + stride * share * share) + 0.5, vec2(0.5), viewport.xy - 0.5);
            float other_depth = texelFetch(seen_depth, ivec2(other), 0).r;
            vec3 offset = (pixel_point(other, other_depth) - point) / radius;
            // Something far in front hides only part of the sky under its top edge.
            float length2 = dot(offset, offset), nearness = saturate(2.0 - 0.5 * length2);
            horizon = max(horizon, other_depth == 0.0 ? 0.0 : dot(n, offset) * inversesqrt(length2 + 1e-5) * nearness);
        }
        hidden += horizon * horizon;  // Under Lambert's cosine, a horizon hides the square of its sine.
    }
    out_open = 1.0 - hidden / float(DIRECTIONS);
}
