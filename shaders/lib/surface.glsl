// The one surface function: a material's factors, times its maps, at this fragment.

#include "lib/items.glsl"
#include "lib/maps.glsl"
#include "lib/material.glsl"
#include "lib/maths.glsl"
#include "lib/view.glsl"

uniform vec4 extension_record[7];  // As renderer/pipeline/extensions.py packs it.

// The columns are the tangent, the bitangent and the normal, all of the side that is seen.
mat3 tangent_frame(vec3 to_eye, vec3 facet) {
#ifdef NORMALS
    // Where opposite normals cancel, the eye's direction stands in.
    vec3 normal = dot(v_normal, v_normal) > 1e-30 ? normalize(v_normal) : to_eye;
#else
    vec3 normal = to_eye;
#endif
    float side = 1.0;
#if defined(FACET_NORMALS) && !defined(NO_FACETS)
    normal = facet;
#elif defined(NORMALS) && defined(NO_FACETS)
    side = dot(normal, to_eye) < 0.0 ? -1.0 : 1.0;
#elif defined(TWO_SIDED)
    side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef GIVEN_NORMALS
    // Many files wind their faces against their normals. The threshold spares normals that were bent on purpose.
    if (side * dot(normal, facet) < -0.3) side = -side;
#endif
#endif
#ifdef TANGENTS
    vec3 tangent = safe_normalize(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    return mat3(tangent, cross(normal, tangent) * (v_tangent.w < 0.0 ? -1.0 : 1.0), normal) * side;
#else
    return mat3(perpendicular(normal), cross(normal, perpendicular(normal)), normal) * side;
#endif
}

vec3 bumped(mat3 frame, vec4 texel, float scale) {
    vec3 bump = texel.xyz * 2.0 - 1.0;
    return normalize(frame * vec3(bump.xy * scale, bump.z == 0.0 ? 1e-9 : bump.z));
}

vec4 vertex_color() {
#if defined(COLORS) && SAMPLES > 1
    return v_color / v_color_weight;
#elif defined(COLORS)
    return v_color;
#else
    return vec4(1.0);
#endif
}

void evaluate_core(inout Surface surface, mat3 frame) {
    // The factors are metallic, roughness, normal scale and occlusion strength. The alpha cutoff follows the emission.
#ifdef MATERIAL_TABLE
    vec4 color = v_base_color, factors = v_factors, emission = v_emissive;
#else
    vec4 color = material_record[0], factors = material_record[1], emission = material_record[2];
#endif
#ifndef METALLIC
    factors.x = 0.0;
#endif
#ifndef EMISSIVE
    emission.rgb = vec3(0.0);
#endif
    color *= vertex_color();
    surface.occlusion = 1.0;
    surface.normal = frame[2];
#ifdef BASE_COLOR_MAP
    color *= BASE_COLOR_MAP;
#endif
#ifdef METALLIC_ROUGHNESS_MAP
    factors.xy *= METALLIC_ROUGHNESS_MAP.bg;
#endif
#ifdef NORMAL_MAP
    surface.normal = bumped(frame, NORMAL_MAP, factors.z);
#endif
#ifdef OCCLUSION_MAP
    surface.occlusion = mix(1.0, OCCLUSION_MAP.r, factors.w);
#endif
#ifdef EMISSIVE_MAP
    emission.rgb *= EMISSIVE_MAP.rgb;
#endif
    surface.base_color = color.rgb;
    surface.alpha = color.a;
    surface.alpha_cutoff = emission.w;
    surface.metallic = factors.x;
    surface.roughness = factors.y;
    surface.emissive = emission.rgb;
}

void evaluate_dielectric(inout Surface surface) {
    vec4 specular = vec4(1.0);
    surface.ior = 1.5;
#ifdef SPECULAR
    specular = extension_record[0];
    surface.ior = extension_record[1].x;
#endif
#ifdef SPECULAR_MAP
    specular.a *= SPECULAR_MAP.a;
#endif
#ifdef SPECULAR_COLOR_MAP
    specular.rgb *= SPECULAR_COLOR_MAP.rgb;
#endif
    float amplitude = (surface.ior - 1.0) / (surface.ior + 1.0);
    surface.f0 = min(amplitude * amplitude * specular.rgb, 1.0) * specular.a;
    surface.f90 = specular.a;
}

void evaluate_interior(inout Surface surface) {
    surface.transmission = surface.diffuse_transmission = surface.thickness = 0.0;
    surface.dispersion = extension_record[1].y;
    surface.absorption = vec3(0.0);
    surface.diffuse_transmission_color = extension_record[3].rgb;
#ifdef TRANSMISSION
    surface.transmission = extension_record[1].z;
#endif
#ifdef TRANSMISSION_MAP
    surface.transmission *= TRANSMISSION_MAP.r;
#endif
#ifdef VOLUME
    surface.thickness = extension_record[1].w * v_stretch;
    surface.absorption = extension_record[2].rgb;
#endif
#ifdef THICKNESS_MAP
    surface.thickness *= THICKNESS_MAP.g;
#endif
#ifdef DIFFUSE_TRANSMISSION
    surface.diffuse_transmission = extension_record[2].a;
#endif
#ifdef DIFFUSE_TRANSMISSION_MAP
    surface.diffuse_transmission *= DIFFUSE_TRANSMISSION_MAP.a;
#endif
#ifdef DIFFUSE_TRANSMISSION_COLOR_MAP
    surface.diffuse_transmission_color *= DIFFUSE_TRANSMISSION_COLOR_MAP.rgb;
#endif
}

// These fields are read only by the variants that have their features.
void evaluate_coatings(inout Surface surface, mat3 frame) {
    vec4 sheen = extension_record[4], film = extension_record[6];
    surface.clearcoat = extension_record[5].x;
    surface.clearcoat_roughness = extension_record[5].y;
    surface.clearcoat_normal = frame[2];
    surface.anisotropy = extension_record[5].z;
    vec2 grain = vec2(1.0, 0.0);
#ifdef CLEARCOAT_MAP
    surface.clearcoat *= CLEARCOAT_MAP.r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
    surface.clearcoat_roughness *= CLEARCOAT_ROUGHNESS_MAP.g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
    surface.clearcoat_normal = bumped(frame, CLEARCOAT_NORMAL_MAP, extension_record[3].a);
#endif
#ifdef SHEEN_COLOR_MAP
    sheen.rgb *= SHEEN_COLOR_MAP.rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
    sheen.a *= SHEEN_ROUGHNESS_MAP.a;
#endif
#ifdef IRIDESCENCE_MAP
    film.x *= IRIDESCENCE_MAP.r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
    film.w = mix(film.z, film.w, IRIDESCENCE_THICKNESS_MAP.g);
#endif
#ifdef ANISOTROPY_MAP
    grain = ANISOTROPY_MAP.rg * 2.0 - 1.0;
    surface.anisotropy *= ANISOTROPY_MAP.b;
#endif
    surface.sheen_color = sheen.rgb;
    surface.sheen_roughness = sheen.a;
    surface.iridescence = film.w > 0.0 ? film.x : 0.0;
    surface.film_ior = film.y;
    surface.film_thickness = film.w;
    float cosine = cos(extension_record[5].w), sine = sin(extension_record[5].w);
    vec3 along = frame * vec3(mat2(cosine, sine, -sine, cosine) * grain, 0.0);
    along -= surface.normal * dot(surface.normal, along);
    surface.grain = dot(along, along) > 1e-12 ? normalize(along) : perpendicular(surface.normal);
}

Surface evaluate_surface(vec3 to_eye) {
    Surface surface;
    surface.position = v_position + eye_low.xyz + eye_high.xyz;
    surface.to_eye = to_eye;
#if UV_SETS > 0
    surface.uv = v_uv[0];
#endif
    vec3 across = dFdx(v_position), down = dFdy(v_position);
    vec3 facet = safe_normalize(cross(safe_normalize(across), safe_normalize(down)));
    surface.facet = dot(facet, to_eye) < 0.0 ? -facet : facet;
    mat3 frame = tangent_frame(to_eye, surface.facet);
    surface.smooth_normal = frame[2];
    surface.curvature = (length(dFdx(frame[2])) + length(dFdy(frame[2]))) / (length(across) + length(down) + 1e-30);
#ifdef NO_FACETS
    surface.facet = frame[2];
#endif
    evaluate_core(surface, frame);
    evaluate_dielectric(surface);
    evaluate_interior(surface);
    evaluate_coatings(surface, frame);
    return surface;
}
