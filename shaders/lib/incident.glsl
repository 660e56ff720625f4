// The lights one at a time, as they arrive at a surface: for shading of one's own, and for the classic kinds.

#include "lib/environment.glsl"
#include "lib/punctual.glsl"

const int light_count = DIRECTIONAL_LIGHTS + LOCAL_LIGHTS;

struct Incident {
    vec3 direction;  // Unit, towards the light.
    vec3 color;      // In lux on a surface that faces it, were nothing in the way.
    vec3 unblocked;  // The share of that which shadows let by.
};

Incident unshadowed_incident(int i, vec3 position) {
    if (i < DIRECTIONAL_LIGHTS) return Incident(-lights[i].direction.xyz, LIGHT_COLOR(i), vec3(1.0));
    vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
    return Incident(l, LIGHT_COLOR(i) * local_falloff(lights[i], l, dot(to_light, to_light)), vec3(1.0));
}

#ifndef VERTEX_STAGE
Incident incident_light(int i, Surface surface) {
    Incident light = unshadowed_incident(i, v_position);
#if DIRECTIONAL_CASTERS > 0
    if (i < DIRECTIONAL_CASTERS) light.unblocked = directional_shadow(i, surface, v_position, light.direction);
#endif
#if LOCAL_CASTERS > 0
    int local = i - DIRECTIONAL_LIGHTS;
    if (local >= 0 && local < LOCAL_CASTERS) {
        light.unblocked = local_shadow(local + DIRECTIONAL_CASTERS, surface, v_position, lights[i].position.xyz - v_position);
    }
#endif
    return light;
}
#endif
