// A user's pass over the finished picture.

#include "lib/color.glsl"

uniform sampler2D frame_color, frame_hdr, frame_depth, frame_normal;
uniform isampler2D frame_instance;
uniform float frame_time;

out vec4 post_color;

void provide();
void user_main();
vec4 written_color();

#define user_dFdy(value) (-dFdy(value))

void main() {
    provide();
    user_main();
    post_color = written_color();
}
