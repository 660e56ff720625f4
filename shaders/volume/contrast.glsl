// Whether a picture has an edge at a pixel that one ray cannot draw smoothly.

bool is_edge(sampler2D picture, ivec2 pixel) {
    const ivec2 STEPS[2] = ivec2[](ivec2(1, 0), ivec2(0, 1));
    ivec2 last = textureSize(picture, 0) - 1;
    vec4 middle = texelFetch(picture, pixel, 0), bend = vec4(0.0);
    for (int i = 0; i < 2; i++) {
        vec4 sides = texelFetch(picture, min(pixel + STEPS[i], last), 0) + texelFetch(picture, max(pixel - STEPS[i], 0), 0);
        bend = max(bend, abs(sides - 2.0 * middle));
    }
    return any(greaterThan(bend, vec4(0.15)));
}
