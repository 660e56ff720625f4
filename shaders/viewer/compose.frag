// A rendered picture as the window shows it: over a chequer where it is transparent, with the selection outlined.

uniform sampler2D picture;
uniform sampler2D selection;
uniform float chequer_pixels;
uniform vec2 outline_reach;
uniform vec3 outline_color;

out vec4 color;

void main() {
    vec4 drawn = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec3 shown = drawn.rgb;
#ifdef CHEQUER
    ivec2 square = ivec2(gl_FragCoord.xy / chequer_pixels);
    shown = mix(vec3(((square.x ^ square.y) & 1) == 0 ? 0.22 : 0.27), shown, drawn.a);
#endif
#ifdef OUTLINE
    // Four filtered taps average sixteen texels, and the average lies between 0 and 1 only near the mask's edge.
    vec2 uv = gl_FragCoord.xy / vec2(textureSize(selection, 0));
    vec2 mirrored = outline_reach * vec2(1.0, -1.0);
    float inside = 0.25 * (texture(selection, uv + outline_reach).r + texture(selection, uv - outline_reach).r
        + texture(selection, uv + mirrored).r + texture(selection, uv - mirrored).r);
    shown = mix(shown, outline_color, min(3.0 * min(inside, 1.0 - inside), 1.0));
#endif
    color = vec4(shown, 1.0);
}
