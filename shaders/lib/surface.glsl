// The one surface function: what the material is like at this fragment, before any light.

#define VARYING in
#include "lib/items.glsl"
#include "lib/maths.glsl"
#include "lib/varyings.glsl"

struct Surface {
    vec3 base_color;
    float alpha;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
    vec3 normal;  // Unit, in world space, of the side that is seen.
};

// Each <NAME>_MAP is defined as the UV set that the map reads.
uniform sampler2D base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map;

#ifdef UV_TRANSFORMS
uniform mat3x2 uv_transforms[5];
#define MAP_UV(set, map) (uv_transforms[map] * vec3(v_uv[set], 1.0))
#else
#define MAP_UV(set, map) v_uv[set]
#endif

vec3 shading_normal(vec3 to_eye, float normal_scale) {
#ifndef NORMALS
    return to_eye;
#else
    // Where opposite normals cancel, the eye's direction stands in.
    vec3 normal = dot(v_normal, v_normal) > 1e-30 ? normalize(v_normal) : to_eye;
    float side = 1.0;
#if defined(POINTS) || defined(LINES)
    side = dot(normal, to_eye) < 0.0 ? -1.0 : 1.0;
#elif defined(TWO_SIDED)
    side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef GIVEN_NORMALS
    // Many files wind their faces against their normals. The threshold spares normals that were bent on purpose.
    vec3 facing = safe_normalize(cross(safe_normalize(dFdx(v_position)), safe_normalize(dFdy(v_position))));
    if (side * dot(normal, facing) * sign(dot(facing, to_eye)) < -0.3) side = -side;
#endif
#endif
#ifdef TANGENTS
    vec3 tangent = safe_normalize(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    vec3 bitangent = cross(normal, tangent) * (v_tangent.w < 0.0 ? -1.0 : 1.0);
    vec3 bump = texture(normal_map, MAP_UV(NORMAL_MAP, 2)).xyz * 2.0 - 1.0;
    normal = normalize(mat3(tangent, bitangent, normal) * vec3(bump.xy * normal_scale, bump.z == 0.0 ? 1e-9 : bump.z));
#endif
    return normal * side;
#endif
}

Surface evaluate_surface(vec3 to_eye) {
    // The factors are metallic, roughness, normal scale and occlusion strength. The alpha cutoff follows the emission.
#ifdef MATERIAL_TABLE
    vec4 color = v_base_color, factors = v_factors, emission = v_emissive;
#else
    vec4 color = material_record[0], factors = material_record[1], emission = material_record[2];
#endif
#ifndef METALLIC
    factors.x = 0.0;
#endif
#if defined(COLORS) && SAMPLES > 1
    color *= v_color / v_color_weight;
#elif defined(COLORS)
    color *= v_color;
#endif
#ifdef BASE_COLOR_MAP
    color *= texture(base_color_map, MAP_UV(BASE_COLOR_MAP, 0));
#endif
    vec3 normal = shading_normal(to_eye, factors.z);
    Surface surface = Surface(color.rgb, color.a, emission.w, factors.x, factors.y, 1.0, vec3(0.0), normal);

#ifdef METALLIC_ROUGHNESS_MAP
    vec3 packed_factors = texture(metallic_roughness_map, MAP_UV(METALLIC_ROUGHNESS_MAP, 1)).rgb;
    surface.roughness *= packed_factors.g;
    surface.metallic *= packed_factors.b;
#endif
#if defined(PACKED_OCCLUSION)
    surface.occlusion = mix(1.0, packed_factors.r, factors.w);
#elif defined(OCCLUSION_MAP)
    surface.occlusion = mix(1.0, texture(occlusion_map, MAP_UV(OCCLUSION_MAP, 3)).r, factors.w);
#endif
#ifdef EMISSIVE
    surface.emissive = emission.rgb;
#endif
#ifdef EMISSIVE_MAP
    surface.emissive *= texture(emissive_map, MAP_UV(EMISSIVE_MAP, 4)).rgb;
#endif
    return surface;
}
