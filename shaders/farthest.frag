// The depth of the farthest sample in each square of pixels. It is huge where any shows nothing.

#include "lib/depth.glsl"
#include "lib/stage.glsl"

uniform STAGE solid_depth;
uniform int square_side;

out float out_farthest;

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * square_side, stop = min(first + square_side, ivec2(viewport.xy));
    float z = 1.0;
    for (int y = first.y; y < stop.y && z > 0.0; y++) {
        for (int x = first.x; x < stop.x; x++) {
            for (int i = 0; i < SAMPLES; i++) z = min(z, texelFetch(solid_depth, ivec2(x, y), i).r);
        }
    }
    out_farthest = z > 0.0 ? depth_from_buffer(z) : 1e38;
}
