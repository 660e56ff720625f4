// The share of a light that reaches a surface. Shadows harden where their casters are close:
// Fernando 2005, "Percentage-Closer Soft Shadows".

#include "lib/footing.glsl"
#include "lib/material.glsl"
#include "lib/sampling.glsl"

layout(std140) uniform Shadows {
    vec4 casters[32];  // The light's first map, its number of maps, the tangent of its softness, and the scene's size.
    mat4 shadow_from_relative[192];
};

// The depth of the nearest solid surface, then the tint of the see-through ones that are nearer still.
uniform sampler2DArray shadow_maps;

const int SEARCH_TAPS = 12, FILTER_TAPS = 16;
const float WIDEST_PENUMBRA = 0.04;  // As a share of the map. Maps overlap by as much.

float shadow_map_size() {
    return float(textureSize(shadow_maps, 0).x);
}

// The share of the four texels about a place that are clear, weighted as a linear filter would.
float clear_share(Footing footing, vec2 place, int map) {
    vec2 corner = floor(place + 0.5), weight = place + 0.5 - corner;
    vec4 depths = textureGather(shadow_maps, vec3(corner / shadow_map_size(), map), 0);
    vec4 planes = gap_to(footing, corner, 0.0) + footing.slope.x * vec4(-0.5, 0.5, 0.5, -0.5) + footing.slope.y * vec4(0.5, 0.5, -0.5, -0.5);
    vec4 clear = step(planes, depths);
    return mix(mix(clear.w, clear.z, weight.x), mix(clear.x, clear.y, weight.x), weight.y);
}

vec3 tint_at(vec2 place, int map) {
#ifdef TINTED_SHADOWS
    return textureLod(shadow_maps, vec3(place / shadow_map_size(), map), 0.0).gba;
#else
    return vec3(1.0);
#endif
}

// `convergence` is 1 over the distance to the light.
vec3 soft_shadow(Footing footing, int map, vec4 caster, float convergence) {
    float spread = caster.z / footing.texel, widest = WIDEST_PENUMBRA * shadow_map_size();
    float search = min(spread * caster.w, widest), gaps = 0.0, blockers = 0.0;
    vec2 way = turn(pixel_noise(gl_FragCoord.xy) + sample_shift.y)[0];
    vec4 tint = vec4(0.0);
    for (int i = 0; i < SEARCH_TAPS; i++, way = GOLDEN_TURN * way) {
        // The taps crowd towards the middle, where the thinnest casters matter.
        float share = (float(i) + sample_shift.x) / float(SEARCH_TAPS), offset = i == 0 ? 0.0 : search * share * sqrt(share);
        vec2 centre = clamp(floor(footing.place + way * offset), 0.0, shadow_map_size() - 1.0) + 0.5;
        vec4 found = texelFetch(shadow_maps, ivec3(centre, map), 0);
        float gap = gap_to(footing, centre, found.r), penumbra = gap * spread / max(1.0 - gap * convergence, 0.05);
        float is_blocker = float(gap > 0.0 && penumbra + 2.0 > offset);
        gaps += is_blocker * min(penumbra, widest);
        blockers += is_blocker;
#ifdef TINTED_SHADOWS
        if (3 * i < SEARCH_TAPS) tint += vec4(found.gba, 1.0);
#else
        tint = vec4(1.0);
#endif
    }
    // Most pixels find no blocker, and a software device skips a loop though it cannot skip a branch.
    int taps = blockers > 0.0 ? FILTER_TAPS : 1;
    float radius = blockers > 0.0 ? gaps / blockers : 0.0, clear = 0.0;
    for (int i = 0; i < taps; i++, way = GOLDEN_TURN * way) {
        clear += clear_share(footing, footing.place + way * (radius * sqrt((float(i) + sample_shift.x) / float(FILTER_TAPS))), map);
    }
    return tint.rgb / tint.a * clear / float(taps);
}

vec3 shadow_in(int map, mat4 map_from_relative, vec4 caster, Surface surface, vec3 position, vec3 l, float convergence) {
    float facing = dot(surface.facet, l);
    // A coarse mesh turns its facets from the light before its smooth normals do, and would get a jagged
    // shadow there. So such a facet looks past its neighbours, whose size follows from the curvature.
    float past = 4.0 * max(dot(surface.smooth_normal, l) - facing, 0.0) / max(surface.curvature, 1e-30);
    position += l * (min(past, 0.1 * caster.w) * float(facing < 0.05 && surface.curvature * caster.w > 0.1));
    Footing footing = footing_in(map_from_relative, shadow_map_size(), position, facing < 0.0 ? -surface.facet : surface.facet, 1.0);
#if defined(SOFT_SHADOWS) && !defined(OUT_BOUNCE)
    return soft_shadow(footing, map, caster, convergence);
#else
    return clear_share(footing, footing.place, map) * tint_at(footing.place, map);
#endif
}

// A directional light's maps are cascades, each finer than the last. The first holds the whole scene.
vec3 directional_shadow(int index, Surface surface, vec3 position, vec3 l) {
#ifdef SEVERAL_MAPS
    int first = int(casters[index].x), map = first;
    for (int finer = first + 1; finer < first + int(casters[index].y); finer++) {
        vec2 reach = abs((shadow_from_relative[finer] * vec4(position, 1.0)).xy);
        if (max(reach.x, reach.y) < 1.0 - 2.0 * WIDEST_PENUMBRA) map = finer;
    }
#else
    int map = index;
#endif
    // With its last row spelt out, the compiler drops all that deals with perspective.
    return shadow_in(map, mat4(mat4x3(shadow_from_relative[map])), casters[index], surface, position, l, 0.0);
}

// A local light has one map, or six: along +X, -X, +Y, -Y, +Z and -Z.
vec3 local_shadow(int index, Surface surface, vec3 position, vec3 to_light) {
#ifdef SEVERAL_MAPS
    vec3 size = abs(to_light);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    int map = int(casters[index].x) + (casters[index].y > 1.0 ? 2 * axis + int(to_light[axis] > 0.0) : 0);
#else
    int map = index;
#endif
    return shadow_in(map, shadow_from_relative[map], casters[index], surface, position, safe_normalize(to_light), inversesqrt(max(dot(to_light, to_light), 1e-36)));
}
