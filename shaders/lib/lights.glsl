// The lights of one view, in relative space.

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
