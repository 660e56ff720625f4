// Averages each pixel's samples, lays them over the background, and delivers straight alpha.
// All of it is done on linear, premultiplied values, which is what keeps edges free of dark fringes.

#include "lib/backdrop.glsl"
#include "lib/color.glsl"
#include "lib/ground.glsl"
#include "lib/outputs.glsl"
#include "lib/stage.glsl"

uniform STAGE staged_color, staged_hdr, veil_color, veil_hdr;

#ifdef SUMMED
uniform float pass_share;
#else
const float pass_share = 1.0;
#endif

vec4 over(vec4 premultiplied, vec4 behind) {
    vec4 sum = premultiplied + vec4(behind.rgb, 1.0) * behind.a * (1.0 - premultiplied.a);
    return sum.a > 0.0 ? vec4(sum.rgb / sum.a, sum.a) : behind;
}

vec4 finished(vec4 staged, float shadow, vec4 behind) {
    staged *= pass_share;
    return over(vec4(staged.rgb, staged.a + shadow * (1.0 - staged.a)), behind);
}

void main() {
    vec4 behind = background(gl_FragCoord.xy);
    float shadow = ground_shadow(gl_FragCoord.xy);
#ifdef OUT_HDR
    out_hdr = finished(resolve(staged_hdr, veil_hdr, ivec2(gl_FragCoord.xy)), shadow, behind);
#endif
#ifdef OUT_COLOR
#ifdef ENVIRONMENT_BACKGROUND
    behind.rgb = tone_map(behind.rgb * EXPOSURE);
#endif
    vec4 color = finished(resolve(staged_color, veil_color, ivec2(gl_FragCoord.xy)), shadow, behind);
    out_color = vec4(srgb_from_linear(min(color.rgb, 1.0)), color.a);
#endif
}
