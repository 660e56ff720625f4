// The lights one at a time, as they arrive at a point: for shading of one's own, and for the classic kinds.

#include "lib/lights.glsl"

const int light_count = DIRECTIONAL_LIGHTS + LOCAL_LIGHTS;

struct Incident {
    vec3 direction;  // Unit, towards the light.
    vec3 color;      // In lux on a surface that faces it, were nothing in the way.
    vec3 unblocked;  // The share of that which shadows let by.
};

Incident unshadowed_light(int i, vec3 position) {
    if (i < DIRECTIONAL_LIGHTS) return Incident(-lights[i].direction.xyz, LIGHT_COLOR(i), vec3(1.0));
    vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
    return Incident(l, LIGHT_COLOR(i) * local_falloff(lights[i], l, dot(to_light, to_light)), vec3(1.0));
}
