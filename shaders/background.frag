// The background, premultiplied, for blend modes that must have it under them.

#include "lib/backdrop.glsl"
#include "lib/color.glsl"
#include "lib/ground.glsl"
#include "lib/outputs.glsl"

vec4 shadowed(vec4 behind, float shadow) {
    return vec4(behind.rgb * behind.a * (1.0 - shadow), mix(behind.a, 1.0, shadow));
}

void main() {
    vec4 behind = background(gl_FragCoord.xy);
    float shadow = ground_shadow(gl_FragCoord.xy);
#ifdef OUT_HDR
    out_hdr = shadowed(behind, shadow);
#endif
#ifdef ENVIRONMENT_BACKGROUND
    behind.rgb = tone_map(behind.rgb * EXPOSURE);
#endif
#ifdef OUT_COLOR
    out_color = shadowed(behind, shadow);
#endif
}
