// Lays a picture's samples side by side, so that they can be read back one by one.

#include "lib/stage.glsl"

uniform STAGE frame_color;

out vec4 out_values;

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    out_values = texelFetch(frame_color, ivec2(place.x / SAMPLES, place.y), place.x % SAMPLES);
}
