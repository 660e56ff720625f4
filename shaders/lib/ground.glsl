// The shadow on an unseen floor. Ground space has the floor at z = 0, and the scene within 1 of its z axis.

#include "lib/view.glsl"

uniform sampler2D ground_map;
uniform mat4 ground_from_relative;

// The map holds the whole floor, and gives half of its width to the part under the scene.
vec2 map_from_ground(vec2 ground) {
    return ground / (1.0 + abs(ground)) * 0.5 + 0.5;
}

vec2 ground_from_map(vec2 place) {
    vec2 squeezed = place * 2.0 - 1.0;
    return squeezed / (1.0 - abs(squeezed));
}

// The share of the floor's light that is blocked, where a pixel's ray meets it from above.
float ground_shadow(vec2 pixel) {
#ifdef GROUND_SHADOW
    vec3 start = (ground_from_relative * vec4(pixel_point(pixel, 0.0), 1.0)).xyz;
    vec3 ray = mat3(ground_from_relative) * pixel_ray(pixel);
    if (ray.z >= 0.0 || start.z < 0.0) return 0.0;
    return clamp(textureLod(ground_map, map_from_ground(start.xy - ray.xy * (start.z / ray.z)), 0.0).r, 0.0, 1.0);
#else
    return 0.0;
#endif
}
