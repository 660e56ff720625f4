// Writes whichever outputs the pass asks for. Each OUT_<NAME> is defined as its attachment's number.

#include "lib/color.glsl"
#include "lib/lighting.glsl"
#include "lib/surface.glsl"
#include "lib/view.glsl"

#ifdef OUT_COLOR
layout(location = OUT_COLOR) out vec4 out_color;
#endif
#ifdef OUT_HDR
layout(location = OUT_HDR) out vec4 out_hdr;
#endif
#ifdef OUT_DEPTH
layout(location = OUT_DEPTH) out float out_depth;
#endif
#ifdef OUT_NORMAL
layout(location = OUT_NORMAL) out vec4 out_normal;
#endif
#ifdef OUT_INSTANCE
layout(location = OUT_INSTANCE) out int out_instance;
#endif

uniform float mark_size;
uniform vec2 fragment_depth_bias;  // A share of the depth, and a number of pixels of its slope.

#ifdef POINTS
// How much of this pixel the dot covers. The smallest dots stay square, or they could miss every pixel.
float dot_coverage() {
    return mark_size <= 2.0 ? 1.0 : saturate(0.5 * mark_size - distance(gl_FragCoord.xy, v_dot_centre) + 0.5);
}
#endif

void main() {
#ifdef PERSPECTIVE
    float depth = 1.0 / gl_FragCoord.w;
    vec3 to_eye = -normalize(v_position);
#else
    float depth = v_depth;
    vec3 to_eye = -ray_from_pixel[2].xyz;
#endif
    Surface surface = evaluate_surface(to_eye);

#ifdef WRITE_DEPTH
    // Without clip control, the device's own depth is rounded about 0.5, which throws a float's range away.
    float biased = depth * (1.0 + fragment_depth_bias.x) + fwidth(depth) * fragment_depth_bias.y;
#ifdef LINES
    biased -= line_lift(depth);
#endif
    gl_FragDepth = viewport.z / max(biased, viewport.z);
    if (depth > viewport.w) discard;
#endif
#ifdef POINTS
    int covered_samples = int(dot_coverage() * SAMPLES + 0.5);
    if (covered_samples == 0) discard;
#if SAMPLES > 1
    gl_SampleMask[0] = (1 << covered_samples) - 1;
#endif
#endif
#ifdef ALPHA_CUTOFF
    if (surface.alpha < ALPHA_CUTOFF) discard;
#endif
#ifdef BLEND
    float alpha = saturate(surface.alpha);
#else
    float alpha = 1.0;
#endif

#ifdef LIT
    vec3 radiance = shade(surface, v_position, to_eye);
    vec3 display = tone_map(radiance * EXPOSURE);
#else
    vec3 radiance = surface.base_color;
    vec3 display = clamp(radiance, 0.0, 1.0);
#endif

#if defined(OUT_COLOR) && defined(LINEAR_TARGET)
    out_color = vec4(display, 1.0) * alpha;
#elif defined(OUT_COLOR)
    out_color = vec4(srgb_from_linear(display), 1.0);
#endif
#ifdef OUT_HDR
    out_hdr = vec4(radiance, 1.0) * alpha;
#endif
#ifdef OUT_DEPTH
    out_depth = depth;
#endif
#ifdef OUT_NORMAL
    out_normal = vec4(surface.normal, 0.0);
#endif
#if defined(OUT_INSTANCE) && defined(POSE_TABLE)
    out_instance = v_node_id;
#elif defined(OUT_INSTANCE)
    out_instance = item_node_id(0);
#endif
}
