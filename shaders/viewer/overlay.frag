// The atlas is white: glyphs, the edges of lines, and one solid texel for everything else. A picture may stand in for it.

uniform sampler2D atlas;

in vec2 v_uv;
in vec4 v_color;

out vec4 color;

void main() {
    vec4 texel = texture(atlas, v_uv);
    color = v_color * vec4(texel.rgb * texel.a, texel.a);
}
