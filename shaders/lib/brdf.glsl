// The microfacet terms of the glTF 2.0 specification, appendix B. `alpha` is roughness squared.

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

// Both again for a surface that is rougher one way, with vectors in its frame and `h` of unit length.
// Burley 2012, "Physically Based Shading at Disney", and Heitz 2014.
float DV_AnisotropicGGX(vec3 v, vec3 l, vec3 h, vec2 alpha) {
    vec3 slope = vec3(h.xy / alpha, h.z);
    float spread = max(dot(slope, slope), 1e-12);
    float masking = l.z * length(vec3(v.xy * alpha, v.z)) + v.z * length(vec3(l.xy * alpha, l.z));
    return 0.5 / (PI * alpha.x * alpha.y * spread * spread * max(masking, 1e-9));
}

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
vec3 F_Schlick(vec3 f0, float f90, float v_dot_h) {
    return f0 + (f90 - f0) * pow5(1.0 - v_dot_h);
}

// Interpolated normals can turn away from the eye, and V would then divide by zero.
float clamped_n_dot_v(vec3 n, vec3 v) {
    return clamp(dot(n, v), 1e-4, 1.0);
}

// A perfect mirror would show a point of light on no pixel at all.
float alpha_of(float roughness) {
    return max(roughness * roughness, 0.002);
}

// Along the grain and across it, as KHR_materials_anisotropy gives them.
vec2 alphas_of(float roughness, float anisotropy) {
    return vec2(mix(alpha_of(roughness), 1.0, anisotropy * anisotropy), alpha_of(roughness));
}

// The GGX lobe without its Fresnel term.
float microfacets(vec3 n, vec3 v, vec3 l, float alpha) {
    // The half vector is (l + v) / |l + v|, and its cosine follows without normalising it.
    vec3 sum = l + v;
    float n_dot_sum = dot(n, sum), distribution = D_GGX(n_dot_sum * n_dot_sum / max(dot(sum, sum), 1e-12), alpha);
    return distribution * V_SmithGGXCorrelated(clamped_n_dot_v(n, v), saturate(dot(n, l)), alpha);
}

float half_cosine(vec3 v, vec3 l) {
    return 0.5 * sqrt(max(dot(l + v, l + v), 1e-12));
}

// The share of even light that a rough surface reflects, bounces between its own facets included, so
// that a white metal loses nothing. `dfg` holds the single bounce's factors for f0 and f90.
// Fdez-Aguera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting".
void specular_albedo(vec3 f0, vec3 f90, vec2 dfg, out vec3 single, out vec3 multiple) {
    float lost = 1.0 - (dfg.x + dfg.y);
    vec3 mean_fresnel = f0 + (f90 - f0) / 21.0;
    single = f0 * dfg.x + f90 * dfg.y;
    multiple = single * mean_fresnel * lost / (1.0 - mean_fresnel * lost);
}
