// Gives each sample the picture of the clouds whose span is most like its own.

#include "volume/depths.glsl"
#include "volume/write.glsl"

uniform sampler2D first_color, first_hdr, first_span, second_color, second_hdr, second_span;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 light = texelFetch(first_hdr, pixel, 0), display = texelFetch(first_color, pixel, 0);
#if SAMPLES > 1
    vec3 own = span_of(gl_SampleID);
    vec4 second = texelFetch(second_span, pixel, 0);
    if (second.w > 0.0 && difference(own, second.xyz) < difference(own, texelFetch(first_span, pixel, 0).xyz)) {
        light = texelFetch(second_hdr, pixel, 0);
        display = texelFetch(second_color, pixel, 0);
    }
#endif
    write_glow(light, display);
}
