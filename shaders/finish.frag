// Averages each pixel's samples, lays them over the background, and delivers straight alpha.
// All of it is done on linear, premultiplied values, which is what keeps edges free of dark fringes.

#include "lib/color.glsl"
#include "lib/directions.glsl"
#include "lib/lights.glsl"
#include "lib/view.glsl"

#if SAMPLES > 1
#define STAGE sampler2DMS
#else
#define STAGE sampler2D
#endif

#ifdef OUT_COLOR
uniform STAGE staged_color;
layout(location = OUT_COLOR) out vec4 out_color;
#endif
#ifdef OUT_HDR
uniform STAGE staged_hdr;
layout(location = OUT_HDR) out vec4 out_hdr;
#endif

uniform sampler2D backdrop;
uniform vec4 background_color;

vec4 resolve(STAGE staged) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) sum += texelFetch(staged, ivec2(gl_FragCoord.xy), i);
    return sum / float(SAMPLES);
}

// Linear, with straight alpha.
vec4 background() {
#if defined(IMAGE_BACKGROUND)
    return texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0);
#elif defined(ENVIRONMENT_BACKGROUND)
    vec3 direction = environment_direction(normalize(pixel_ray(gl_FragCoord.xy)));
    return vec4(textureLod(backdrop, equirect_from_direction(direction), 0.0).rgb * ambient.w, 1.0);
#else
    return background_color;
#endif
}

vec4 over(vec4 premultiplied, vec4 behind) {
    vec4 sum = premultiplied + vec4(behind.rgb, 1.0) * behind.a * (1.0 - premultiplied.a);
    return sum.a > 0.0 ? vec4(sum.rgb / sum.a, sum.a) : behind;
}

void main() {
    vec4 behind = background();
#ifdef OUT_HDR
    out_hdr = over(resolve(staged_hdr), behind);
#endif
#ifdef OUT_COLOR
#ifdef ENVIRONMENT_BACKGROUND
    behind.rgb = tone_map(behind.rgb * EXPOSURE);
#endif
    vec4 color = over(resolve(staged_color), behind);
    out_color = vec4(srgb_from_linear(min(color.rgb, 1.0)), color.a);
#endif
}
