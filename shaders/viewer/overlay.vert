// The panel's triangles, given in pixels from the window's top left.

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

uniform vec2 window_size;

out vec2 v_uv;
out vec4 v_color;

void main() {
    v_uv = uv;
    v_color = vec4(color.rgb * color.a, color.a);
    gl_Position = vec4((position / window_size - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}
