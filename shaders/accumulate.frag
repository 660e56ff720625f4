// One pass of the best quality, which blending adds to the sum of the others.

#include "lib/outputs.glsl"
#include "lib/stage.glsl"

uniform STAGE staged_color, staged_hdr, veil_color, veil_hdr;

void main() {
#ifdef OUT_HDR
    out_hdr = resolve(staged_hdr, veil_hdr, ivec2(gl_FragCoord.xy));
#endif
#ifdef OUT_COLOR
    out_color = resolve(staged_color, veil_color, ivec2(gl_FragCoord.xy));
#endif
}
