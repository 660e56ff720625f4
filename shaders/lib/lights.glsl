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
    vec4 slab_corner;   // These three are renderer/pipeline/light_slabs.py's.
    vec4 slabs_per_unit;
    uvec4 slab_bits[3 * 32 * 2];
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

// The first light, from this one on, that may reach a place. Where none does, it is past the last.
int reaching_light(int first, vec3 position) {
#ifdef LIGHT_SLABS
    ivec3 slabs = 2 * (ivec3(clamp((position - slab_corner.xyz) * slabs_per_unit.xyz, 0.0, 31.0)) + ivec3(0, 32, 64));
    int word = first >> 5;
    uint bits, wanted = ~0u << (first & 31);
    do {
        ivec3 rows = slabs + ((word >> 2) & 1);
        bits = wanted & (slab_bits[rows.x] & slab_bits[rows.y] & slab_bits[rows.z])[word & 3];
        wanted = ~0u;
    } while (bits == 0u && 32 * ++word < DIRECTIONAL_LIGHTS + LOCAL_LIGHTS);
    return 32 * word + max(findLSB(bits), 0);
#else
    return first;
#endif
}

#define EACH_LIGHT_AT(i, first, position) int i = reaching_light(first, position); i < DIRECTIONAL_LIGHTS + LOCAL_LIGHTS; i = reaching_light(i + 1, position)
