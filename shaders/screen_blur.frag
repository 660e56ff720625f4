// Averages the ambient occlusion over each 4x4 tile, but not across edges.

#include "lib/neighbours.glsl"

uniform sampler2D screen_occlusion;

out vec4 out_share;

void main() {
    float depth = texelFetch(seen_depth, neighbour(ivec2(0)), 0).r;
    vec3 facet = texelFetch(seen_facet, neighbour(ivec2(0)), 0).xyz;
    vec2 sum = vec2(1e-6);
    for (int i = 0; i < (depth == 0.0 ? 0 : 16); i++) {
        ivec2 pixel = neighbour(ivec2(i & 3, i >> 2) - 2);
        sum += vec2(texelFetch(screen_occlusion, pixel, 0).r, 1.0) * likeness(pixel, depth, facet, 1.0);
    }
    out_share = vec4(sum.x / sum.y, slant_of(facet), 0.0, depth);
}
