// The light that a surface sends towards the eye.

#include "lib/brdf.glsl"
#include "lib/directions.glsl"
#include "lib/lights.glsl"
#include "lib/surface.glsl"

uniform sampler2D dfg_table;             // By n.v and roughness.
uniform sampler2D diffuse_environment;   // Octahedral: irradiance over pi.
uniform sampler3D specular_environment;  // Octahedral layers, by roughness.

// These tables put their first and last texel centres on the ends of each axis. For an octahedral map,
// that makes filtering seamless with no border.
#define LOOK_UP(table, place) textureLod(table, (place * (textureSize(table, 0) - 1.0) + 0.5) / textureSize(table, 0), 0.0)

vec3 mean_radiance(vec3 n) {
    vec3 radiance = AMBIENT_RADIANCE;
#ifdef ENVIRONMENT
    radiance += ambient.w * LOOK_UP(diffuse_environment, octahedral_from_direction(environment_direction(n))).rgb;
#endif
    return radiance;
}

vec3 mirrored_radiance(vec3 n, vec3 v, float roughness) {
    vec3 radiance = AMBIENT_RADIANCE;
#ifdef ENVIRONMENT
    // A rough lobe leans from the mirror direction towards the normal.
    // Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering".
    float alpha = roughness * roughness, smoothness = 1.0 - alpha;
    vec3 lobe = mix(n, reflect(-v, n), smoothness * (sqrt(smoothness) + alpha));
    vec3 place = vec3(octahedral_from_direction(environment_direction(lobe)), roughness);
    radiance += ambient.w * LOOK_UP(specular_environment, place).rgb;
#endif
    return radiance;
}

// The split sum of Karis 2013, "Real Shading in Unreal Engine 4".
vec3 surrounding_light(Surface surface, vec3 v) {
    vec3 n = surface.normal;
    vec2 dfg = LOOK_UP(dfg_table, vec2(clamped_n_dot_v(n, v), surface.roughness)).rg;
    vec3 metal_single, metal_multiple, coat_single, coat_multiple;
    specular_albedo(surface.base_color, dfg, metal_single, metal_multiple);
    specular_albedo(vec3(DIELECTRIC_F0), dfg, coat_single, coat_multiple);
    vec3 diffuse = surface.base_color * (1.0 - coat_single - coat_multiple);
    vec3 mirrored = mix(coat_single, metal_single, surface.metallic) * mirrored_radiance(n, v, surface.roughness);
    vec3 scattered = mix(coat_multiple + diffuse, metal_multiple, surface.metallic) * mean_radiance(n);
    return (mirrored + scattered) * surface.occlusion;
}

// The inverse square, the range's window and the cone's ramp, as KHR_lights_punctual gives them.
float local_falloff(Light light, vec3 l, float distance2) {
    float reach = distance2 * light.position.w;
    float cone = saturate(dot(light.direction.xyz, -l) * light.direction.w + light.color.w);
    // The floor keeps a light that lies on the surface finite.
    return saturate(1.0 - reach * reach) * cone * cone / max(distance2, 1e-18);
}

vec3 light_from(Surface surface, vec3 v, vec3 l) {
    return reflected_fraction(surface.base_color, surface.metallic, surface.roughness, surface.normal, v, l);
}

// A pure function of its arguments and the lights, whichever stage calls it.
vec3 shade(Surface surface, vec3 position, vec3 v) {
    vec3 radiance = surface.emissive;
#if defined(ENVIRONMENT) || defined(AMBIENT)
    radiance += surrounding_light(surface, v);
#endif
    for (int i = 0; i < DIRECTIONAL_LIGHTS; i++) {
        radiance += LIGHT_COLOR(i) * light_from(surface, v, -lights[i].direction.xyz);
    }
    for (int i = DIRECTIONAL_LIGHTS; i < DIRECTIONAL_LIGHTS + LOCAL_LIGHTS; i++) {
        vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
        radiance += LIGHT_COLOR(i) * local_falloff(lights[i], l, dot(to_light, to_light)) * light_from(surface, v, l);
    }
    return radiance;
}
