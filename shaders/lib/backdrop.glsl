// What is behind the scene at this pixel.

#include "lib/environment.glsl"
#include "lib/view.glsl"

uniform sampler2D backdrop;
uniform vec4 background_color;
uniform float background_blur;

// Linear, with straight alpha.
vec4 background() {
    vec3 direction = normalize(pixel_ray(gl_FragCoord.xy));
#if defined(IMAGE_BACKGROUND)
    return texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0);
#elif defined(BLURRED_BACKGROUND)
    return vec4(blurred_environment(direction, background_blur), 1.0);
#elif defined(ENVIRONMENT_BACKGROUND)
    return vec4(textureLod(backdrop, equirect_from_direction(environment_direction(direction)), 0.0).rgb * ambient.w, 1.0);
#else
    return background_color;
#endif
}
