// The classic kinds of shading. Light is worked out for each fragment (Phong), vertex (Gouraud) or face (flat);
// textures, shadows and occlusion are always each fragment's own.

#include "lib/blinn_phong.glsl"
#include "lib/lighting.glsl"
#include "lib/surface.glsl"

Incident incident_light(int i, Surface surface) {
    Incident light = unshadowed_light(i, v_position);
#if DIRECTIONAL_CASTERS > 0
    if (i < DIRECTIONAL_CASTERS) light.unblocked = directional_shadow(i, surface, v_position, light.direction);
#endif
#if LOCAL_CASTERS > 0
    int local = i - DIRECTIONAL_LIGHTS;
    if (local >= 0 && local < LOCAL_CASTERS) {
        light.unblocked = local_shadow(local + DIRECTIONAL_CASTERS, surface, v_position, lights[i].position.xyz - v_position);
    }
#endif
    return light;
}

Reflected reflected_at(Surface surface, Occlusion occlusion, vec3 position, vec3 n, float shininess) {
    vec3 v = way_to_eye(position);
    Reflected sum = reflected_surroundings(n, v, shininess);
    sum.diffuse = sum.diffuse * occlusion.diffuse_share + occlusion.diffuse_added;
    sum.specular = sum.specular * occlusion.specular_share + USUAL_F0 * occlusion.specular_added;
    for (EACH_LIGHT_AT(i, 0, position)) {
        Incident light = unshadowed_light(i, position);
        light.unblocked = incident_light(i, surface).unblocked;
        reflect_light(sum, light, n, v, shininess);
    }
    return sum;
}

#ifdef SHADING_GOURAUD
Reflected interpolated_light(Surface surface, Occlusion occlusion, float shininess) {
    bool is_front = dot(surface.smooth_normal, v_normal) >= 0.0;
    Reflected sum = Reflected(is_front ? v_diffuse[0].rgb : v_diffuse[1].rgb, is_front ? v_specular[0] : v_specular[1]);
    sum = Reflected(sum.diffuse / v_diffuse[0].a, sum.specular / v_diffuse[0].a);
#if DIRECTIONAL_CASTERS + LOCAL_CASTERS > 0 || defined(OCCLUSION_MAP) || defined(SCREEN_OCCLUSION) || defined(GATHERED)
    Reflected blocked = reflected_at(surface, occlusion, v_position, surface.smooth_normal, shininess);
    Reflected open = reflected_in_the_open(v_position, surface.smooth_normal, surface.to_eye, shininess);
    sum.diffuse *= (blocked.diffuse + 1e-9) / (open.diffuse + 1e-9);
    sum.specular *= (blocked.specular + 1e-9) / (open.specular + 1e-9);
#endif
    return sum;
}
#endif

vec4 classic_shade(Surface surface, Occlusion occlusion) {
    float shininess = shininess_of(surface.roughness);
#if defined(SHADING_GOURAUD)
    Reflected sum = interpolated_light(surface, occlusion, shininess);
#elif defined(SHADING_FLAT)
    Reflected sum = reflected_at(surface, occlusion, v_last_corner, surface.facet, shininess);
#else
    Reflected sum = reflected_at(surface, occlusion, v_position, surface.normal, shininess);
#endif
#ifdef SHININESS
    vec3 diffuse = diffuse_color(surface), specular = surface.f0 / USUAL_F0 * mix(vec3(1.0), surface.base_color, surface.metallic);
#else
    vec3 diffuse = diffuse_color(surface) * (1.0 - surface.metallic), specular = mix(surface.f0, surface.base_color, surface.metallic) / USUAL_F0;
#endif
    vec4 light = vec4(surface.emissive + diffuse * sum.diffuse + specular * sum.specular, 1.0);
#ifdef TRANSMISSION
    vec3 passed = glass_color(surface) * (1.0 - surface.metallic);
    vec4 seen = seen_through(surface, v_position, surface.to_eye);
    light += vec4(passed * seen.rgb, -luminance(passed) * saturate(1.0 - seen.a));
#endif
    return light;
}

vec3 baked_light() {
#ifdef LIGHT_MAP_MAP
    return linear_from_srgb(LIGHT_MAP_MAP.rgb) * classic_factors.y;
#else
    return vec3(0.0);
#endif
}

// A picture of a lit ball, looked up by the normal as the eye sees it. Sloan et al. 2001, "The Lit Sphere".
vec3 matcap_color(Surface surface) {
    vec3 down = transpose(mat3(clip_from_relative))[1], right = safe_normalize(cross(surface.to_eye, down));
    vec3 seen = surface.normal * mat3(right, cross(surface.to_eye, right), surface.to_eye);
#ifdef MATCAP_MAP
#undef OWN_MAP
#define OWN_MAP(map, uv) texture(map, 0.5 + vec2(0.495, -0.495) * seen.xy)
    return linear_from_srgb(MATCAP_MAP.rgb);
#else
    // Clay, with a soft light over the left shoulder.
    float key = 0.5 + 0.5 * dot(seen, vec3(-0.42, 0.57, 0.71));
    return vec3(0.03 + 0.85 * key * key * key + 0.25 * pow(saturate(dot(seen, vec3(-0.23, 0.31, 0.92))), 40.0) + 0.1 * pow5(1.0 - saturate(seen.z)));
#endif
}
