"""A pass over the finished picture leaves it four colours, dithered."""

import renderer as rd

PALETTE = """
uniform vec3 palette[4];
out vec4 color;

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy) / 2;
    float dither = float((cell.x + cell.y) % 2 * 2 + cell.y % 2) / 4.0;
    float brightness = luminance(texelFetch(frame_color, 2 * cell, 0).rgb);
    color = vec4(palette[min(int(3.0 * brightness + dither), 3)], 1.0);
}
"""
greens = rd.Shader(fragment=PALETTE, uniforms={"palette": ["#0f2a14", "#30622f", "#8bac0f", "#e0f0c0"]})
frame = rd.render(rd.demo_scene(), size=(360, 240), background="white", post=greens)

if __name__ == "__main__":
    frame.save("palette.png")
