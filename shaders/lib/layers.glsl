// How a surface's layers share out the light that leaves it towards the eye. From the top, they are
// clearcoat, sheen, the specular layer with its film, and whatever lies beneath.

#include "lib/brdf.glsl"
#include "lib/material.glsl"
#include "lib/tables.glsl"
#include "lib/thin_film.glsl"

uniform sampler2D dfg_table;  // By n.v and roughness: GGX's factors for f0 and f90, then the sheen's albedo.

struct Layers {
    float coat;      // The clearcoat's albedo. The rest are shares of what it lets by.
    float sheen;     // The albedo of a white sheen. The rest are shares of what the sheen lets by.
    vec3 mirrored;   // Reflected by one microfacet or by several, whose lobe is much the same (Heitz et al. 2016).
    float beneath;   // Let into the dielectric.
    vec3 metal_gain;  // All that the metal reflects, over what one microfacet does.
    vec3 dielectric_film, metal_film;  // Fresnel terms under the film.
};

vec3 albedo_factors(vec3 n, vec3 v, float roughness) {
    return LOOK_UP(dfg_table, vec2(clamped_n_dot_v(n, v), roughness)).rgb;
}

void lay_film(inout vec3 f0, inout vec3 f90, vec3 film, float share) {
    f0 = mix(f0, film, share);
    f90 = mix(f90, film, share);
}

Layers layers_of(Surface surface, vec3 v) {
    Layers layers;
    float roughness = surface.roughness;
#ifdef ANISOTROPY
    vec2 alphas = alphas_of(roughness, surface.anisotropy);
    roughness = sqrt(sqrt(0.5 * dot(alphas, alphas)));  // The even lobe with the same mean squared slope.
#endif
    vec3 f0 = surface.f0, f90 = vec3(surface.f90), metal_f0 = surface.base_color, metal_f90 = vec3(1.0);
#ifdef IRIDESCENCE
    float n_dot_v = clamped_n_dot_v(surface.normal, v);
    layers.dielectric_film = F_ThinFilm(f0, surface.film_ior, surface.film_thickness, n_dot_v);
    layers.metal_film = F_ThinFilm(metal_f0, surface.film_ior, surface.film_thickness, n_dot_v);
    lay_film(f0, f90, layers.dielectric_film, surface.iridescence);
    lay_film(metal_f0, metal_f90, layers.metal_film, surface.iridescence);
#endif
    vec2 dfg = albedo_factors(surface.normal, v, roughness).xy;
    vec3 single, multiple, metal_single, metal_multiple;
    specular_albedo(f0, f90, dfg, single, multiple);
    specular_albedo(metal_f0, metal_f90, dfg, metal_single, metal_multiple);
    layers.mirrored = mix(single + multiple, metal_single + metal_multiple, surface.metallic);
    layers.beneath = (1.0 - surface.metallic) * (1.0 - max3(single + multiple));
    layers.metal_gain = 1.0 + metal_multiple / max(metal_single, 1e-9);

    layers.sheen = albedo_factors(surface.normal, v, surface.sheen_roughness).z;
    dfg = albedo_factors(surface.clearcoat_normal, v, surface.clearcoat_roughness).xy;
    specular_albedo(vec3(DIELECTRIC_F0), vec3(1.0), dfg, single, multiple);
    layers.coat = surface.clearcoat * (single.x + multiple.x);
    return layers;
}

float under_coat(Layers layers) {
#ifdef CLEARCOAT
    return 1.0 - layers.coat;
#else
    return 1.0;
#endif
}

float under_sheen(Surface surface, Layers layers) {
#ifdef SHEEN
    return 1.0 - max3(surface.sheen_color) * layers.sheen;
#else
    return 1.0;
#endif
}

// What lies beneath the specular layer sends light back, scatters it through, or lets it straight through.
vec3 diffuse_color(Surface surface) {
    return surface.base_color * (1.0 - surface.transmission) * (1.0 - surface.diffuse_transmission);
}

vec3 backlit_color(Surface surface) {
    float share = (1.0 - surface.transmission) * surface.diffuse_transmission;
    return surface.diffuse_transmission_color * share * transmittance(surface);
}

vec3 glass_color(Surface surface) {
    return surface.base_color * surface.transmission * transmittance(surface);
}

// The GGX alpha of the lobe that goes through. Matter as thin as air bends nothing, however rough it is.
float glass_alpha(Surface surface) {
#ifdef VOLUME
    // A facet bends a ray by (ior - 1) times its tilt on the way in, and another as much on the way out,
    // where a mirror bends it by twice its tilt.
    return min(surface.roughness * surface.roughness * sqrt(0.5) * abs(surface.ior - 1.0), 1.0);
#else
    // Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks".
    float ior = max(surface.ior, 1.0);
    return surface.roughness * surface.roughness * min((ior - 0.5) * sqrt(3.7 * (ior - 1.0) / (ior * ior * ior)), 1.0);
#endif
}
