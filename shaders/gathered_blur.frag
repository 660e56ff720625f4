// Hides the steps between the shadows of neighbouring directions, by blurring over the gap between them.

#include "lib/neighbours.glsl"
#include "lib/sampling.glsl"

uniform sampler2D seen_normal;
uniform sampler2D diffuse_shares, diffuse_bounces, specular_bounces;  // The second has that gap, in pixels.

layout(location = 0) out vec4 out_diffuse_share;
layout(location = 1) out vec4 out_diffuse_bounce;
layout(location = 2) out vec4 out_specular_bounce;

const int TAPS = 32;

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(seen_depth, here, 0).r, total = 1.0;
    vec3 facet = texelFetch(seen_facet, here, 0).xyz, normal = texelFetch(seen_normal, here, 0).xyz;
    vec4 share = texelFetch(diffuse_shares, here, 0), bounce = texelFetch(diffuse_bounces, here, 0);
    vec4 specular = texelFetch(specular_bounces, here, 0);
    float radius = bounce.a;
    mat2 spin = turn(pixel_noise(gl_FragCoord.xy));
    for (int i = 0; i < (depth == 0.0 ? 0 : TAPS); i++) {
        vec3 point = sunflower(i, TAPS);
        float away = radius * sqrt(point.z);
        ivec2 pixel = neighbour(ivec2(round(spin * point.xy * away)));
        vec4 other_bounce = texelFetch(diffuse_bounces, pixel, 0);
        // A sharp shadow must not spread into the open ground beside it.
        float weight = (1.0 - point.z) * saturate(2.0 - away / other_bounce.a) * likeness(pixel, depth, facet, 1.0 + 0.4 * away);
        weight *= saturate(25.0 * dot(normal, texelFetch(seen_normal, pixel, 0).xyz) - 24.0);
        share += weight * texelFetch(diffuse_shares, pixel, 0);
        bounce += weight * other_bounce;
        specular += weight * texelFetch(specular_bounces, pixel, 0);
        total += weight;
    }
    out_diffuse_share = vec4(share.rgb / total, depth);
    out_diffuse_bounce = vec4(bounce.rgb / total, slant_of(facet));
    out_specular_bounce = specular / total;
}
