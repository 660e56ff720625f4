// The metallic-roughness BRDF of the glTF 2.0 specification, appendix B. `alpha` is roughness squared.

#include "lib/maths.glsl"

const float DIELECTRIC_F0 = 0.04;

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces".
float D_GGX(float n_dot_h_squared, float alpha) {
    float alpha2 = alpha * alpha;
    // In this form the sum cannot round to zero at the peak of a sharp highlight.
    float spread = max(1.0 - n_dot_h_squared, 0.0) + n_dot_h_squared * alpha2;
    return alpha2 / PI / (spread * spread);
}

// Heitz 2014, "Understanding the Masking-Shadowing Function": height-correlated G over 4 (n.l) (n.v).
float V_SmithGGXCorrelated(float n_dot_v, float n_dot_l, float alpha) {
    float alpha2 = alpha * alpha;
    float view_term = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - alpha2) + alpha2);
    float light_term = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - alpha2) + alpha2);
    return 0.5 / (view_term + light_term);
}

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
vec3 F_Schlick(vec3 f0, float v_dot_h) {
    return f0 + (1.0 - f0) * pow5(1.0 - v_dot_h);
}

// Interpolated normals can turn away from the eye, and V would then divide by zero.
float clamped_n_dot_v(vec3 n, vec3 v) {
    return clamp(dot(n, v), 1e-4, 1.0);
}

// The BRDF times the cosine: the radiance towards `v` for each lux that arrives from `l`.
vec3 reflected_fraction(vec3 base_color, float metallic, float roughness, vec3 n, vec3 v, vec3 l) {
    // A perfect mirror would show a point of light on no pixel at all.
    float alpha = max(roughness * roughness, 0.002);
    // The half vector is (l + v) / |l + v|, and its two cosines follow without normalising it.
    vec3 sum = l + v;
    float length2 = max(dot(sum, sum), 1e-12), n_dot_sum = dot(n, sum);
    float n_dot_l = saturate(dot(n, l)), v_dot_h = 0.5 * sqrt(length2);
    float specular = D_GGX(n_dot_sum * n_dot_sum / length2, alpha) * V_SmithGGXCorrelated(clamped_n_dot_v(n, v), n_dot_l, alpha);
    float diffuse = (1.0 - metallic) * (1.0 - F_Schlick(vec3(DIELECTRIC_F0), v_dot_h).x) / PI;
    vec3 fresnel = F_Schlick(mix(vec3(DIELECTRIC_F0), base_color, metallic), v_dot_h);
    return (base_color * diffuse + fresnel * specular) * n_dot_l;
}

// The share of even light that a rough surface reflects, bounces between its own facets included, so
// that a white metal loses nothing. `dfg` holds the single bounce's scale and bias for f0.
// Fdez-Aguera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting".
void specular_albedo(vec3 f0, vec2 dfg, out vec3 single, out vec3 multiple) {
    float lost = 1.0 - (dfg.x + dfg.y);
    vec3 mean_fresnel = f0 + (1.0 - f0) / 21.0;
    single = f0 * dfg.x + dfg.y;
    multiple = single * mean_fresnel * lost / (1.0 - mean_fresnel * lost);
}
