// How many fragments each pixel got, as a colour. Those that got none are left clear.

#include "lib/color.glsl"
#include "lib/outputs.glsl"
#include "lib/steps.glsl"

uniform sampler2D staged_color;

void main() {
    float count = texelFetch(staged_color, ivec2(gl_FragCoord.xy), 0).r;
    vec4 color = count > 0.0 ? vec4(linear_from_srgb(step_color(count - 1.0)), 1.0) : vec4(0.0);
#ifdef OUT_COLOR
    out_color = color;
#endif
#ifdef OUT_HDR
    out_hdr = color;
#endif
}
