#include "lib/outputs.glsl"

void write_glow(vec4 light, vec4 display) {
#ifdef OUT_COLOR
    out_color = display;
#endif
#ifdef OUT_HDR
    out_hdr = light;
#endif
}
