// The light that comes from far away: the environment, filtered ahead of time, and any ambient light.

#include "lib/directions.glsl"
#include "lib/lights.glsl"
#include "lib/tables.glsl"

uniform sampler2D diffuse_environment;   // Octahedral: irradiance over pi.
uniform sampler3D specular_environment;  // Octahedral layers by roughness, as renderer/pipeline/environment.py packs them.

#ifdef SCALED_ENVIRONMENT
#define ENVIRONMENT_INTENSITY ambient.w
#else
#define ENVIRONMENT_INTENSITY 1.0
#endif

vec3 mean_radiance(vec3 n) {
    vec3 radiance = AMBIENT_RADIANCE;
#ifdef ENVIRONMENT
    radiance += ENVIRONMENT_INTENSITY * LOOK_UP(diffuse_environment, octahedral_from_direction(environment_direction(n))).rgb;
#endif
    return radiance;
}

vec3 blurred_environment(vec3 direction, float roughness) {
    // At each of these layers a slab begins, whose map is half as wide as the last one's.
    const vec3 HALVING_LAYERS = vec3(2.0, 3.0, 5.0);
    const float LAST_LAYER = 10.0, FEWEST_CELLS = 32.0;
    float layer = roughness * LAST_LAYER;
    vec3 is_past = step(HALVING_LAYERS, vec3(layer)), size = vec3(textureSize(specular_environment, 0));
    float cells = max((size.x - 1.0) * (1.0 - dot(is_past, vec3(0.5, 0.25, 0.125))), FEWEST_CELLS);
    vec3 texel = vec3(octahedral_from_direction(environment_direction(direction)) * cells, layer + dot(is_past, vec3(1.0)));
    return ENVIRONMENT_INTENSITY * textureLod(specular_environment, (texel + 0.5) / size, 0.0).rgb;
}

vec3 blurred_radiance(vec3 direction, float roughness) {
#ifdef ENVIRONMENT
    return AMBIENT_RADIANCE + blurred_environment(direction, roughness);
#else
    return AMBIENT_RADIANCE;
#endif
}
