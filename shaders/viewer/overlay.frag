// The atlas holds only coverage: glyphs, the edges of lines, and one solid texel for everything else.

uniform sampler2D atlas;

in vec2 v_uv;
in vec4 v_color;

out vec4 color;

void main() {
    color = v_color * textureLod(atlas, v_uv, 0.0).a;
}
