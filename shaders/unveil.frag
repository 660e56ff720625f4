// Lays the see-through surfaces over the solid ones, sample by sample, so that more can be drawn over both.

#include "lib/outputs.glsl"
#include "lib/stage.glsl"

uniform STAGE veil_color, veil_hdr;

void main() {
    int sample_index = SAMPLES > 1 ? gl_SampleID : 0;
#ifdef OUT_COLOR
    out_color = texelFetch(veil_color, ivec2(gl_FragCoord.xy), sample_index);
#endif
#ifdef OUT_HDR
    out_hdr = texelFetch(veil_hdr, ivec2(gl_FragCoord.xy), sample_index);
#endif
}
