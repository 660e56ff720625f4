// The light that comes from far away: the environment, filtered ahead of time, and any ambient light.

#include "lib/directions.glsl"
#include "lib/lights.glsl"
#include "lib/tables.glsl"

uniform sampler2D diffuse_environment;   // Octahedral: irradiance over pi.
uniform sampler3D specular_environment;  // Octahedral layers, by roughness.

vec3 mean_radiance(vec3 n) {
    vec3 radiance = AMBIENT_RADIANCE;
#ifdef ENVIRONMENT
    radiance += ambient.w * LOOK_UP(diffuse_environment, octahedral_from_direction(environment_direction(n))).rgb;
#endif
    return radiance;
}

vec3 blurred_environment(vec3 direction, float roughness) {
    vec3 place = vec3(octahedral_from_direction(environment_direction(direction)), roughness);
    return ambient.w * LOOK_UP(specular_environment, place).rgb;
}

vec3 blurred_radiance(vec3 direction, float roughness) {
#ifdef ENVIRONMENT
    return AMBIENT_RADIANCE + blurred_environment(direction, roughness);
#else
    return AMBIENT_RADIANCE;
#endif
}
