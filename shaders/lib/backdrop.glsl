// What is behind the scene at a pixel.

#include "lib/environment.glsl"
#include "lib/view.glsl"

uniform sampler2D backdrop;
uniform vec4 background_color;
uniform float background_blur;

// Linear, with straight alpha.
vec4 background(vec2 pixel) {
    vec3 direction = normalize(pixel_ray(pixel));
#if defined(IMAGE_BACKGROUND)
    return texelFetch(backdrop, ivec2(pixel), 0);
#elif defined(BLURRED_BACKGROUND)
    return vec4(blurred_environment(direction, background_blur), 1.0);
#elif defined(ENVIRONMENT_BACKGROUND)
    return vec4(textureLod(backdrop, equirect_from_direction(environment_direction(direction)), 0.0).rgb * ENVIRONMENT_INTENSITY, 1.0);
#elif defined(NO_BACKGROUND)
    return vec4(0.0);
#else
    return background_color;
#endif
}
