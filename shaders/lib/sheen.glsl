// The lobe of KHR_materials_sheen. Conty Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF".

#include "lib/maths.glsl"

float sheen_exponent(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec4 abcd = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    return abcd.x / (1.0 + abcd.y * pow(max(cosine, 1e-6), abcd.z)) + abcd.w * cosine + mix(-4.32054, -4.85967, smoothness);
}

float sheen_lambda(float cosine, float alpha) {
    float exponent = sheen_exponent(min(cosine, 1.0 - cosine), alpha);
    return exp(cosine < 0.5 ? exponent : 2.0 * sheen_exponent(0.5, alpha) - exponent);
}

// Below this roughness the lobe is too thin for the table of its albedo.
float sheen_alpha(float roughness) {
    return max(roughness * roughness, 0.01);
}

float D_Charlie(float n_dot_h, float alpha) {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-6), 0.5 / alpha) / (2.0 * PI);
}

// The lobe times the light's cosine.
float sheen_fraction(float n_dot_v, float n_dot_l, float n_dot_h, float alpha) {
    float masking = 1.0 + sheen_lambda(n_dot_v, alpha) + sheen_lambda(n_dot_l, alpha);
    return D_Charlie(n_dot_h, alpha) * min(n_dot_l, 1.0 / (4.0 * n_dot_v * masking));
}
