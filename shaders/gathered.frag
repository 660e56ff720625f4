// Turns the sums of gather.frag into the shares and the added light of lib/occlusion.glsl.
//
// A share is a ratio of two sums over the same directions, so most of their noise cancels, and an open
// surface gets exactly 1. Heitz, Hill and McGuire 2018, "Combining Analytic Direct Illumination and Stochastic Shadows".

#include "lib/view.glsl"

uniform sampler2D sum_all, sum_open, sum_bounce, sum_glow, sum_specular, sum_specular_bounce, sum_specular_glow, sum_sharpness;

layout(location = 0) out vec4 out_diffuse_share;
layout(location = 1) out vec4 out_diffuse_bounce;
layout(location = 2) out vec4 out_specular_bounce;

#define HERE(map) texelFetch(map, ivec2(gl_FragCoord.xy), 0)

void main() {
    const float TINY = 1e-30;
    vec4 all = HERE(sum_all) + TINY, open = HERE(sum_open), specular = HERE(sum_specular) + TINY;
    // The probes say how well lit the blockers are. Where there are few, they are taken to be lit like this surface.
    float openness = min((open.a + TINY) / all.a, 1.0), doubt = 0.02 * all.a;
    float lit = (HERE(sum_glow).a + doubt * openness) / (HERE(sum_specular_glow).a + doubt);
    // Their own further bounces sum to a geometric series, under which a white scene in even light stays white.
    float returned = min(HERE(sum_bounce).a / max(all.a - open.a, 1e-6 * all.a), 1.0) * (1.0 - lit);
    float bounce_gain = lit / max(1.0 - returned, 1e-4), glow_gain = 1.0 / max(1.0 - returned, 0.1);

    vec2 sharpness = HERE(sum_sharpness).rg + 2e-3 * all.a * vec2(1.0 / (0.05 * viewport.y), 1.0);
    float blur = clamp(sharpness.y / sharpness.x, 0.5, 0.05 * viewport.y);

    out_diffuse_share = vec4((open.rgb + TINY) / all.rgb, 0.0);
    out_diffuse_bounce = vec4((HERE(sum_bounce).rgb * bounce_gain + HERE(sum_glow).rgb * glow_gain) / all.a, blur);
    vec3 mirrored = HERE(sum_specular_bounce).rgb * bounce_gain + HERE(sum_specular_glow).rgb * glow_gain;
    out_specular_bounce = vec4(mirrored / specular.y, specular.z / specular.x);
}
