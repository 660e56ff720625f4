// Blinn 1977, "Models of Light Reflection for Computer Synthesized Pictures", in the units of the other lighting.
// Any stage can use it.

#include "lib/environment.glsl"
#include "lib/incident.glsl"

uniform vec2 classic_factors;  // The shininess, and the light map's strength.

const float USUAL_F0 = 0.04;

// What multiplies a surface's diffuse colour, and what its specular colour.
struct Reflected {
    vec3 diffuse;
    vec3 specular;
};

// Walter et al. 2007 match the exponent to a microfacet roughness.
float shininess_of(float roughness) {
#ifdef SHININESS
    return classic_factors.x;
#else
    return max(2.0 / pow(max(roughness, 0.08), 4.0) - 2.0, 1e-3);
#endif
}

void reflect_light(inout Reflected sum, Incident light, vec3 n, vec3 v, float shininess) {
    float n_dot_l = saturate(dot(n, light.direction));
    float highlight = pow(max(dot(n, safe_normalize(light.direction + v)), 1e-9), shininess);
#ifdef SHININESS
    highlight *= float(n_dot_l > 0.0);
#else
    highlight *= USUAL_F0 * (shininess + 8.0) / 8.0 * n_dot_l;  // This keeps its energy, as the microfacets' does.
#endif
    sum.diffuse += light.color * light.unblocked * (n_dot_l / PI);
    sum.specular += light.color * light.unblocked * (highlight / PI);
}

Reflected reflected_surroundings(vec3 n, vec3 v, float shininess) {
    return Reflected(mean_radiance(n), USUAL_F0 * blurred_radiance(reflect(-v, n), pow(2.0 / (shininess + 2.0), 0.25)));
}

// With nothing in the way of any light.
Reflected reflected_in_the_open(vec3 position, vec3 n, vec3 v, float shininess) {
    Reflected sum = reflected_surroundings(n, v, shininess);
    for (EACH_LIGHT_AT(i, 0, position)) reflect_light(sum, unshadowed_light(i, position), n, v, shininess);
    return sum;
}
