// The farther a pixel is behind its neighbours, the less light it gets. This multiplies what is there.

#include "lib/depth.glsl"
#include "lib/outputs.glsl"
#include "lib/stage.glsl"

uniform STAGE solid_depth;
uniform int radius;

float depth_at(ivec2 pixel) {
    float z = texelFetch(solid_depth, clamp(pixel, ivec2(0), ivec2(viewport.xy) - 1), 0).r;
    return z > 0.0 ? depth_from_buffer(z) : 1e30;
}

void main() {
    const ivec2 STEPS[8] = ivec2[](ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(-1, -1), ivec2(0, -1), ivec2(1, -1));
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depth_at(pixel), run = pixel_height(depth) * float(radius), shadow = 0.0;
    for (int i = 0; i < 8; i++) {
        // Slopes, and so the same at any scale. A cliff counts for much, but not without limit.
        float slope = max(depth - depth_at(pixel + radius * STEPS[i]), 0.0) / (run * length(vec2(STEPS[i])));
        shadow += slope / (slope + 4.0);
    }
    vec4 share = vec4(vec3(depth < 1e30 ? exp(-0.8 * shadow) : 1.0), 1.0);
#ifdef OUT_COLOR
    out_color = share;
#endif
#ifdef OUT_HDR
    out_hdr = share;
#endif
}
