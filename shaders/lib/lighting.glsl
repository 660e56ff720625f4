// The light that a surface sends towards the eye.

#include "lib/glass.glsl"
#include "lib/layers.glsl"
#include "lib/punctual.glsl"
#include "lib/surroundings.glsl"

// The radiance, and the share of the background that is hidden.
vec4 shade(Surface surface, Occlusion occlusion, vec3 position, vec3 v) {
    Layers layers = layers_of(surface, v);
    vec4 light = vec4(surface.emissive * under_coat(layers) + punctual_light(surface, layers, position, v), 1.0);
#if defined(ENVIRONMENT) || defined(AMBIENT) || defined(GATHERED)
    light.rgb += surrounding_light(surface, layers, occlusion, v);
#endif
#ifdef TRANSMISSION
    vec3 passed = glass_color(surface) * (layers.beneath * under_sheen(surface, layers) * under_coat(layers));
    vec4 seen = seen_through(surface, position, v);
    light += vec4(passed * seen.rgb, -luminance(passed) * saturate(1.0 - seen.a));
#endif
    return light;
}

// The share of even light that a surface sends back, all its layers taken as one matt one.
vec3 matt_albedo(Surface surface) {
    vec3 dielectric = mix(diffuse_color(surface), vec3(1.0), surface.f0);
    return mix(dielectric, surface.base_color, surface.metallic);
}

// The share of light that one face of a see-through surface lets by. A volume has two faces.
vec3 shadow_tint(Surface surface) {
    vec3 passed = glass_color(surface) * (1.0 - surface.metallic);
#ifdef VOLUME
    passed = sqrt(passed);
#endif
#ifdef BLENDED
    passed = mix(vec3(1.0), passed, saturate(surface.alpha));
#endif
    return passed;
}
