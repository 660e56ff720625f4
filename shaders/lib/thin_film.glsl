// The reflectance of a surface under a film about as thick as a wave of light, for KHR_materials_iridescence.
// Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence".

#include "lib/brdf.glsl"

// The colour of the fringes that a path difference makes: the Fourier transform of the eye's response,
// fitted with one Gaussian each for X, Y and Z, and a second for X.
vec3 fringe_color(float nanometres, vec3 shift) {
    const vec4 HEIGHT = vec4(0.8466, 1.0002, 1.0011, 0.1539), MIDDLE = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 VARIANCE = vec4(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    // Written row by row, so the colour multiplies from the left.
    const mat3 RGB = mat3(3.2404542, -1.5371385, -0.4985314, -0.9692660, 1.8760108, 0.0415560, 0.0556434, -0.2040259, 1.0572252);
    float phase = 2.0 * PI * nanometres * 1e-3;
    vec4 lobes = HEIGHT * cos(MIDDLE * phase + shift.xyzx) * exp(-VARIANCE * phase * phase);
    return vec3(lobes.x + lobes.w, lobes.yz) * RGB;
}

vec3 head_on_reflectance(vec3 ior, float outer_ior) {
    vec3 amplitude = (ior - outer_ior) / (ior + outer_ior);
    return amplitude * amplitude;
}

vec3 F_ThinFilm(vec3 base_f0, float film_ior, float nanometres, float cosine) {
    // A film that thins to nothing must leave the bare surface.
    float ior = mix(1.0, film_ior, smoothstep(0.0, 30.0, nanometres));
    float inner_cosine = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    vec3 amplitude = sqrt(min(base_f0, 0.9999)), base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    vec3 top = F_Schlick(head_on_reflectance(vec3(ior), 1.0), 1.0, cosine), through = 1.0 - top;
    vec3 bottom = F_Schlick(head_on_reflectance(base_ior, ior), 1.0, inner_cosine);
    // Each reflection off a thinner medium turns the wave over.
    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(ior)));

    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999), inner = through * through * bottom / (1.0 - round_trip);
    vec3 reflectance = top + inner, term = inner - through;
    for (int order = 1; order <= 2; order++) {
        term *= sqrt(round_trip);
        reflectance += 2.0 * term * fringe_color(float(order) * 2.0 * ior * nanometres * inner_cosine, float(order) * shift);
    }
    return clamp(reflectance, 0.0, 1.0);
}
