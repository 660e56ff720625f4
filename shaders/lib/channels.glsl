// One property of a surface, as a colour to look at.

#include "lib/color.glsl"
#include "lib/material.glsl"

uniform vec2 depth_range;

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
