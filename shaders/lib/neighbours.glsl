// Telling which neighbouring pixels show the same surface.

#include "lib/maths.glsl"
#include "lib/view.glsl"

uniform sampler2D seen_depth, seen_facet;

ivec2 neighbour(ivec2 offset) {
    return clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), ivec2(viewport.xy) - 1);
}

// 1 for a pixel that lies in this surface's plane, falling to 0 at `reach` pixels' heights from it.
float likeness(ivec2 pixel, float depth, vec3 facet, float reach) {
    float other_depth = texelFetch(seen_depth, pixel, 0).r;
    vec3 offset = pixel_point(vec2(pixel) + 0.5, other_depth) - pixel_point(gl_FragCoord.xy, depth);
    return other_depth == 0.0 ? 0.0 : saturate(1.0 - abs(dot(offset, facet)) / (reach * pixel_height(depth)));
}
