// The light that a surface sends towards the eye.

#include "lib/brdf.glsl"
#include "lib/directions.glsl"
#include "lib/lights.glsl"
#include "lib/surface.glsl"

// Both tables put their first and last texel centres on the ends of each axis. For the octahedral map,
// that makes filtering seamless with no border.
uniform sampler2D dfg_table;             // By n.v and roughness.
uniform sampler3D specular_environment;  // Octahedral layers, by roughness.

// Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance Environment Maps".
vec3 mean_radiance(vec3 n) {
    vec4 sum = irradiance_terms[0];
#ifdef ENVIRONMENT
    sum += irradiance_terms[1] * n.x + irradiance_terms[2] * n.y + irradiance_terms[3] * n.z
        + irradiance_terms[4] * (n.x * n.y) + irradiance_terms[5] * (n.y * n.z) + irradiance_terms[6] * (n.z * n.x)
        + irradiance_terms[7] * (n.x * n.x - n.y * n.y) + irradiance_terms[8] * (3.0 * n.z * n.z - 1.0);
#endif
    // Nine terms ring below zero opposite a very bright sun.
    return max(sum.rgb, 0.0);
}

vec3 mirrored_radiance(vec3 n, vec3 v, float roughness) {
#ifdef ENVIRONMENT
    // A rough lobe leans from the mirror direction towards the normal.
    // Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering", section 4.9.3.
    float alpha = roughness * roughness, smoothness = 1.0 - alpha;
    vec3 lobe = mix(n, reflect(-v, n), smoothness * (sqrt(smoothness) + alpha));
    vec3 size = vec3(textureSize(specular_environment, 0));
    vec3 place = vec3(octahedral_from_direction(mat3(environment_from_world) * lobe + 1e-20), roughness);
    return ambient.rgb + ambient.w * textureLod(specular_environment, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
#else
    return ambient.rgb;
#endif
}

// The split sum of Karis 2013, "Real Shading in Unreal Engine 4".
vec3 surrounding_light(Surface surface, vec3 v) {
    vec3 n = surface.normal;
    vec2 size = vec2(textureSize(dfg_table, 0));
    vec2 dfg = textureLod(dfg_table, (vec2(clamped_n_dot_v(n, v), surface.roughness) * (size - 1.0) + 0.5) / size, 0.0).rg;
    vec3 metal_single, metal_multiple, coat_single, coat_multiple;
    specular_albedo(surface.base_color, dfg, metal_single, metal_multiple);
    specular_albedo(vec3(DIELECTRIC_F0), dfg, coat_single, coat_multiple);
    vec3 diffuse = surface.base_color * (1.0 - coat_single - coat_multiple);
    vec3 mirrored = mix(coat_single, metal_single, surface.metallic) * mirrored_radiance(n, v, surface.roughness);
    vec3 scattered = mix(coat_multiple + diffuse, metal_multiple, surface.metallic) * mean_radiance(mat3(environment_from_world) * n);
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
        radiance += lights[i].color.rgb * light_from(surface, v, -lights[i].direction.xyz);
    }
    for (int i = DIRECTIONAL_LIGHTS; i < DIRECTIONAL_LIGHTS + LOCAL_LIGHTS; i++) {
        vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
        radiance += lights[i].color.rgb * local_falloff(lights[i], l, dot(to_light, to_light)) * light_from(surface, v, l);
    }
    return radiance;
}
