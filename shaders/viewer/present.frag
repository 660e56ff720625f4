// The composed picture, stretched over its part of the window.

uniform sampler2D picture;

in vec2 v_uv;

out vec4 color;

void main() {
    color = texture(picture, v_uv);
}
