// Copies a picture but for its edges, which more rays then fill in.

#include "volume/contrast.glsl"
#include "volume/write.glsl"

uniform sampler2D first_color, first_hdr;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#ifdef OUT_COLOR
    float kept = float(!is_edge(first_color, pixel));
#else
    float kept = float(!is_edge(first_hdr, pixel));
#endif
    write_glow(texelFetch(first_hdr, pixel, 0) * kept, texelFetch(first_color, pixel, 0) * kept);
}
