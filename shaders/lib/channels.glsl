// One property of a surface, as a colour to look at.

#include "lib/color.glsl"
#include "lib/steps.glsl"
#include "lib/material.glsl"

uniform vec2 depth_range;

#if defined(CHANNEL_MIP) && defined(BASE_COLOR_MAP)
#undef OWN_MAP
#define OWN_MAP(map, uv) textureQueryLod(map, uv).x
#endif

// Magenta where a value is not a number, cyan where it is infinite, yellow where light is negative, and else grey.
// The bits are looked at, because compilers take all floats to be finite.
vec3 fault_color(Surface surface, vec4 light) {
    vec4 factors = vec4(surface.alpha, surface.metallic, surface.roughness, surface.occlusion);
    uvec4 sizes = uvec4(0u);
    vec4 values[5] = vec4[](light, factors, surface.base_color.rgbb, surface.emissive.rgbb, surface.normal.xyzz);
    for (int i = 0; i < 5; i++) sizes = max(sizes, floatBitsToUint(values[i]) & 0x7fffffffu);
    if (any(greaterThan(sizes, uvec4(0x7f800000u)))) return vec3(1.0, 0.0, 1.0);
    if (any(equal(sizes, uvec4(0x7f800000u)))) return vec3(0.0, 1.0, 1.0);
    if (any(lessThan(light.rgb, vec3(-1e-6)))) return vec3(1.0, 1.0, 0.0);
    return vec3(0.02 + 0.3 * saturate(luminance(light.rgb)));
}

// Linear. Plain numbers are decoded first, so that they arrive in the picture as they are.
vec3 channel_color(Surface surface, float depth, int node_id) {
#if defined(CHANNEL_BASE_COLOR)
    return surface.base_color;
#elif defined(CHANNEL_EMISSIVE)
    return surface.emissive;
#else
    vec3 value = vec3(0.0);
#if defined(CHANNEL_DEPTH)
    value = vec3(mix(0.9, 0.15, saturate((depth - depth_range.x) / max(depth_range.y - depth_range.x, 1e-30))));
#elif defined(CHANNEL_NORMAL)
    value = surface.normal * 0.5 + 0.5;
#elif defined(CHANNEL_INSTANCE)
    // Steps of the golden ratio keep neighbouring ids' hues far apart, and brightness parts those that come close.
    vec2 steps = vec2(uint(node_id) * uvec2(2654435769u, 1779033704u)) / 4294967296.0;
    value = (0.6 + 0.4 * cos(2.0 * PI * (steps.x - vec3(0.0, 1.0, 2.0) / 3.0))) * (0.7 + 0.3 * steps.y);
#elif defined(CHANNEL_UV) && defined(FIRST_UV_SET)
    value = vec3(fract(v_uv[0]), 0.0);
#elif defined(CHANNEL_MIP) && defined(BASE_COLOR_MAP)
    value = step_color(BASE_COLOR_MAP);
#elif defined(CHANNEL_MIP)
    value = vec3(0.5);
#elif defined(CHANNEL_ALPHA)
    value = vec3(surface.alpha);
#elif defined(CHANNEL_METALLIC)
    value = vec3(surface.metallic);
#elif defined(CHANNEL_ROUGHNESS)
    value = vec3(surface.roughness);
#elif defined(CHANNEL_OCCLUSION)
    value = vec3(surface.occlusion);
#endif
    return linear_from_srgb(clamp(value, 0.0, 1.0));
#endif
}
