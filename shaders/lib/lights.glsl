// The lights of one view, in relative space.

#include "lib/maths.glsl"

struct Light {
    vec4 position;   // And 1 / range^2, which is 0 for no limit.
    vec4 direction;  // The way that the light travels, and the scale of the cone's ramp.
    vec4 color;      // Times the intensity, and the offset of the cone's ramp.
};

layout(std140) uniform Lighting {
    mat4 environment_from_world;
    vec4 ambient;       // Its radiance, and the environment's intensity.
    vec4 grading;       // x is the exposure.
    Light lights[256];  // Directional, then local. Of each kind, those that cast shadows come first.
};

// On llvmpipe, each float that a fragment shader reads from a uniform costs some twenty instructions.
// So the variants below leave out those that hold their usual values.

#ifdef EXPOSED
#define EXPOSURE grading.x
#else
#define EXPOSURE 1.0
#endif

#ifdef AMBIENT
#define AMBIENT_RADIANCE ambient.rgb
#else
#define AMBIENT_RADIANCE vec3(0.0)
#endif

#ifdef COLORED_LIGHTS
#define LIGHT_COLOR(index) lights[index].color.rgb
#else
#define LIGHT_COLOR(index) lights[index].color.rrr
#endif

vec3 environment_direction(vec3 world) {
#ifdef TURNED_ENVIRONMENT
    return mat3(environment_from_world) * world;
#else
    return world;
#endif
}

// The inverse square, the range's window and the cone's ramp, as KHR_lights_punctual gives them.
float local_falloff(Light light, vec3 l, float distance2) {
    float reach = distance2 * light.position.w;
    float cone = saturate(dot(light.direction.xyz, -l) * light.direction.w + light.color.w);
    // The floor keeps a light that lies on the surface finite.
    return saturate(1.0 - reach * reach) * cone * cone / max(distance2, 1e-18);
}
