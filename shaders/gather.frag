// Adds what each surface in the picture sees in a few more directions to its running sums.
//
// The scene was drawn from far away along each direction, which casts one ray for every surface at once.
// Szirmay-Kalos and Purgathofer 1998, "Global Ray-bundle Tracing with Hardware Acceleration".

#include "lib/brdf.glsl"
#include "lib/footing.glsl"
#include "lib/sampling.glsl"
#include "lib/view.glsl"

uniform sampler2D seen_depth, seen_normal, seen_facet;
// Two layers for each direction: the last face that a ray would enter by, and the last that it would leave by.
uniform sampler2DArray bundle_blocker, bundle_bounce, bundle_glow;
uniform mat4 bundle_from_relative[BUNDLES];
uniform vec4 bundle_directions[BUNDLES];  // With the solid angle that each stands for.
uniform vec4 bundle_radiances[BUNDLES];  // With how much each one's shadow counts.
uniform int bundle_count;
uniform vec2 depth_range;

// Each sum is weighted by Lambert's cosine, or by the specular lobe.
layout(location = 0) out vec4 out_all;      // The radiance as if nothing were in the way, and the weight.
layout(location = 1) out vec4 out_open;     // The same, where nothing is.
layout(location = 2) out vec4 out_bounce;   // As in lib/outputs.glsl, where something is.
layout(location = 3) out vec4 out_glow;     // With the probes that found light.
layout(location = 4) out vec4 out_specular;  // The luminance and the weight: all, and then open.
layout(location = 5) out vec4 out_specular_bounce;
layout(location = 6) out vec4 out_specular_glow;  // With all the probes, weighted as in out_glow.
layout(location = 7) out vec2 out_sharpness;  // 1 over the penumbra that each shadow should have, and the weight.

// A narrower lobe would fall between the directions.
const float LEAST_ALPHA = 0.1;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(seen_depth, pixel, 0).r, size = float(textureSize(bundle_blocker, 0).x);
    vec4 facet = texelFetch(seen_facet, pixel, 0);
    vec3 n = texelFetch(seen_normal, pixel, 0).xyz, v = -normalize(pixel_ray(gl_FragCoord.xy));
    vec3 position = pixel_point(gl_FragCoord.xy, depth);
    float alpha = max(facet.w * facet.w, LEAST_ALPHA);
    out_all = out_open = out_bounce = out_glow = out_specular = out_specular_bounce = out_specular_glow = vec4(0.0);
    out_sharpness = vec2(0.0);

    bool is_wanted = depth != 0.0 && depth > depth_range.x && depth <= depth_range.y;
    for (int i = 0; i < (is_wanted ? bundle_count : 0); i++) {
        vec3 l = bundle_directions[i].xyz;
        // Directions under the triangle's own horizon are left out of every sum, and so take the others' mean.
        float weight = bundle_directions[i].w * saturate(dot(n, l)) * saturate(8.0 * dot(facet.xyz, l) - 0.25);
        // Such a lobe's own long tail would reach things that a sharper one misses.
        float lobe = microfacets(n, v, l, alpha), specular = weight * lobe * mix(min(lobe, 1.0), 1.0, saturate(facet.w * facet.w / LEAST_ALPHA));

        Footing footing = footing_in(bundle_from_relative[i], size, position, facet.xyz, 0.5);
        ivec2 texel = ivec2(clamp(footing.place, 0.0, size - 1.0));
        vec4 entered = texelFetch(bundle_blocker, ivec3(texel, 2 * i), 0), left = texelFetch(bundle_blocker, ivec3(texel, 2 * i + 1), 0);
        float gap = gap_to(footing, vec2(texel) + 0.5, entered.r);
        bool has_entered = gap > 0.0;
        if (!has_entered) gap = gap_to(footing, vec2(texel) + 0.5, left.r);
        float blocked = float(gap > 0.0), penumbra = max(gap, 0.0) * sqrt(bundle_directions[i].w) + footing.texel;
        out_sharpness += vec2(pixel_height(depth) / penumbra, 1.0) * (blocked * weight * bundle_radiances[i].w);
        ivec3 blocker = ivec3(texel, 2 * i + int(!has_entered));
        vec4 bounce = texelFetch(bundle_bounce, blocker, 0) * blocked, glow = texelFetch(bundle_glow, blocker, 0) * blocked;
#ifdef TINTED
        vec3 tint = left.gba;
#else
        vec3 tint = vec3(1.0);
#endif
        vec4 all = vec4(bundle_radiances[i].rgb, 1.0), open = all * vec4(tint, 1.0) * (1.0 - blocked);
        out_all += all * weight;
        out_open += open * weight;
        out_bounce += bounce * weight;
        out_glow += vec4(glow.rgb, max(glow.a, 0.0)) * weight;
        out_specular += vec4(luminance(all.rgb), 1.0, luminance(open.rgb), open.a) * specular;
        out_specular_bounce += bounce * specular;
        out_specular_glow += vec4(glow.rgb * specular, abs(glow.a) * weight);
    }
}
