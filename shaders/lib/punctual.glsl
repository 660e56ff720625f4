// Light from directional, point and spot lights.

#include "lib/layers.glsl"
#include "lib/lights.glsl"
#include "lib/shadows.glsl"
#include "lib/sheen.glsl"

float specular_lobe(Surface surface, vec3 v, vec3 l) {
#ifdef ANISOTROPY
    mat3 frame = mat3(surface.grain, cross(surface.normal, surface.grain), surface.normal);
    vec3 own_v = vec3((v * frame).xy, clamped_n_dot_v(surface.normal, v)), own_l = l * frame;
    own_l.z = saturate(own_l.z);
    return DV_AnisotropicGGX(own_v, own_l, safe_normalize(l + v) * frame, alphas_of(surface.roughness, surface.anisotropy));
#else
    return microfacets(surface.normal, v, l, alpha_of(surface.roughness));
#endif
}

vec3 dielectric_fresnel(Surface surface, Layers layers, float v_dot_h) {
    vec3 fresnel = F_Schlick(surface.f0, surface.f90, v_dot_h);
#ifdef IRIDESCENCE
    fresnel = mix(fresnel, layers.dielectric_film, surface.iridescence);
#endif
    return fresnel;
}

// Light from behind is treated as its mirror image in front.
vec3 fraction_from_behind(Surface surface, Layers layers, vec3 v, vec3 l) {
    vec3 mirrored = reflect(l, surface.normal);
    float lobe = microfacets(surface.normal, v, mirrored, max(glass_alpha(surface), alpha_of(0.0)));
    float beneath = (1.0 - surface.metallic) * (1.0 - max3(dielectric_fresnel(surface, layers, half_cosine(v, mirrored))));
    return (backlit_color(surface) / PI + glass_color(surface) * lobe) * beneath * saturate(dot(surface.normal, mirrored));
}

// The BSDF times the cosine: the radiance towards `v` for each lux that arrives from `l`.
vec3 reflected_fraction(Surface surface, Layers layers, vec3 v, vec3 l) {
    vec3 n = surface.normal;
    float n_dot_l = saturate(dot(n, l)), v_dot_h = half_cosine(v, l);
    vec3 fresnel = dielectric_fresnel(surface, layers, v_dot_h), metal = F_Schlick(surface.base_color, 1.0, v_dot_h);
#ifdef IRIDESCENCE
    metal = mix(metal, layers.metal_film, surface.iridescence);
#endif
    vec3 diffuse = diffuse_color(surface) * ((1.0 - surface.metallic) * (1.0 - max3(fresnel)) / PI);
#ifdef METALLIC
    // Turquin 2019, "Practical multiple scattering compensation for microfacet models".
    fresnel = mix(fresnel, metal * layers.metal_gain, surface.metallic);
#endif
    vec3 fraction = (diffuse + fresnel * specular_lobe(surface, v, l)) * n_dot_l;
#if defined(TRANSMISSION) || defined(DIFFUSE_TRANSMISSION)
    fraction += fraction_from_behind(surface, layers, v, l);
#endif
#ifdef SHEEN
    float sheen = sheen_fraction(clamped_n_dot_v(n, v), n_dot_l, dot(n, safe_normalize(l + v)), sheen_alpha(surface.sheen_roughness));
    fraction = fraction * under_sheen(surface, layers) + surface.sheen_color * sheen;
#endif
#ifdef CLEARCOAT
    float coat = microfacets(surface.clearcoat_normal, v, l, alpha_of(surface.clearcoat_roughness));
    coat *= surface.clearcoat * F_Schlick(vec3(DIELECTRIC_F0), 1.0, v_dot_h).x * saturate(dot(surface.clearcoat_normal, l));
    fraction = fraction * under_coat(layers) + coat;
#endif
    return fraction;
}

#ifdef OUT_BOUNCE
// Light that is only going to bounce needs no more than Lambert's law.
#define FRACTION(l) vec3(saturate(dot(surface.normal, l)) / PI)
#else
#define FRACTION(l) reflected_fraction(surface, layers, v, l)
#endif

vec3 directional_light(int i, Surface surface, Layers layers, vec3 v) {
    return LIGHT_COLOR(i) * FRACTION(-lights[i].direction.xyz);
}

vec3 local_light(int i, Surface surface, Layers layers, vec3 position, vec3 v) {
    vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
    return LIGHT_COLOR(i) * local_falloff(lights[i], l, dot(to_light, to_light)) * FRACTION(l);
}

vec3 punctual_light(Surface surface, Layers layers, vec3 position, vec3 v) {
    vec3 radiance = vec3(0.0);
    for (int i = 0; i < DIRECTIONAL_CASTERS; i++) {
        radiance += directional_light(i, surface, layers, v) * directional_shadow(i, surface, position, -lights[i].direction.xyz);
    }
    for (int i = DIRECTIONAL_CASTERS; i < DIRECTIONAL_LIGHTS; i++) radiance += directional_light(i, surface, layers, v);
    for (int i = DIRECTIONAL_LIGHTS; i < DIRECTIONAL_LIGHTS + LOCAL_CASTERS; i++) {
        vec3 shadow = local_shadow(i - DIRECTIONAL_LIGHTS + DIRECTIONAL_CASTERS, surface, position, lights[i].position.xyz - position);
        radiance += local_light(i, surface, layers, position, v) * shadow;
    }
    for (EACH_LIGHT_AT(i, DIRECTIONAL_LIGHTS + LOCAL_CASTERS, position)) {
        radiance += local_light(i, surface, layers, position, v);
    }
    return radiance;
}
