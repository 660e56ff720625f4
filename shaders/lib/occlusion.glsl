// How the rest of the scene changes the light that arrives from far away: a share gets through, and some is added.

#include "lib/material.glsl"
#include "lib/maths.glsl"
#include "lib/view.glsl"

struct Occlusion {
    vec3 diffuse_share;
    vec3 diffuse_added;
    float specular_share;
    vec3 specular_added;
};

// What an earlier pass found for the surface at each pixel's centre.
uniform sampler2D diffuse_shares;  // With that surface's depth, or 0 where there is none.
uniform sampler2D diffuse_bounces;  // With its slant.
uniform sampler2D specular_bounces;  // With the specular share.

#ifdef GATHERED
#define SLANT_AT(pixel) texelFetch(diffuse_bounces, pixel, 0).a
#else
#define SLANT_AT(pixel) texelFetch(diffuse_shares, pixel, 0).g  // The share is grey, and leaves room.
#endif

// At an edge, this fragment's surface is not the one at the pixel's centre, but is likely to be a neighbour's.
ivec2 pixel_on_same_surface(float depth, vec3 facet) {
    const ivec2 STEPS[5] = ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
    ivec2 best = ivec2(gl_FragCoord.xy);
    float least = 1e38;
    for (int i = 0; i < 5; i++) {
        ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + STEPS[i], ivec2(0), textureSize(diffuse_shares, 0) - 1);
        float found = texelFetch(diffuse_shares, pixel, 0).a;
        float miss = abs(found - depth) / pixel_height(depth) + 30.0 * abs(SLANT_AT(pixel) - slant_of(facet));
        miss = found == 0.0 ? 1e37 : miss * (i == 0 ? 0.25 : 1.0);
        if (miss < least) best = pixel;
        least = min(least, miss);
    }
    return best;
}

Occlusion occlusion_of(Surface surface, float depth) {
#if defined(GATHERED)
    // Real occlusion replaces the material's map, which was an estimate of it.
    ivec2 pixel = pixel_on_same_surface(depth, surface.facet);
    vec4 specular = texelFetch(specular_bounces, pixel, 0);
    return Occlusion(texelFetch(diffuse_shares, pixel, 0).rgb, texelFetch(diffuse_bounces, pixel, 0).rgb, specular.a, specular.rgb);
#elif defined(SCREEN_OCCLUSION)
    // What blocks the light is taken to be like this surface, and lit like it. The bounces sum to a geometric series.
    float open = texelFetch(diffuse_shares, pixel_on_same_surface(depth, surface.facet), 0).r;
    vec3 share = min(open / max(1.0 - surface.base_color * (1.0 - open), 1e-6), surface.occlusion);
    return Occlusion(share, vec3(0.0), luminance(share), vec3(0.0));
#else
    return Occlusion(vec3(surface.occlusion), vec3(0.0), surface.occlusion, vec3(0.0));
#endif
}
