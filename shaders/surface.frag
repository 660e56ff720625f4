// The one fragment path: every pass over surfaces decides here what is covered, and writes what it asks for.

#ifdef LATE_DEPTH_TEST
// When it multisamples, llvmpipe skips the empty half of a 4x4 block only if depth is tested after the shader.
// Writing a stencil value asks for that, and does nothing else in a draw that has no stencil test.
#extension GL_ARB_shader_stencil_export : require
#endif

#ifdef SCISSORED
// When it multisamples, llvmpipe lets half a pixel past the first row and column of a scissor.
uniform vec2 scissor_corner;

bool is_before_scissor() {
    return any(lessThan(gl_FragCoord.xy, scissor_corner));
}
#endif

#ifdef PROBE
uniform vec4 probe_corner;
#define gl_FragCoord (gl_FragCoord + probe_corner)
#endif

#include "lib/color.glsl"
#include "lib/depth.glsl"
#include "lib/fog.glsl"
#include "lib/lighting.glsl"
#include "lib/outputs.glsl"
#include "lib/peeling.glsl"
#include "lib/probe.glsl"
#include "lib/surface.glsl"
#include "lib/view.glsl"
#include "lib/classic.glsl"
#include "lib/channels.glsl"  // It reads the varyings.

uniform float mark_size;
uniform vec2 depth_bias;
uniform vec2 fragment_depth_bias;  // A share of the depth, and a number of pixels of its slope.
uniform vec4 wire_color;

#ifdef OWN_CODE
// shaders/user/fragment.glsl has these.
void run_own_code(inout Surface surface);
float own_depth();
void change_light(inout vec4 light, Surface surface);
void finish_own_code();
#endif

// Along the camera's axis.
float fragment_depth() {
#ifdef DEPTH_IS_W
    return 1.0 / gl_FragCoord.w;
#else
    return v_depth;
#endif
}

#ifdef POINTS
// How much of this pixel the dot covers. The smallest dots stay square, or they could miss every pixel.
float dot_coverage() {
    return DOT_SIZE <= 2.0 ? 1.0 : saturate(0.5 * DOT_SIZE - distance(floor(gl_FragCoord.xy) + 0.5, v_dot_centre) + 0.5);
}
#endif

int node_id() {
#ifdef POSE_TABLE
    return v_node_id;
#else
    return item_node_id(0);
#endif
}

void cover_samples(Surface surface, float depth) {
    float z = gl_FragCoord.z;
#ifdef LATE_DEPTH_TEST
    gl_FragStencilRefARB = 0;
#endif
#if defined(OWN_DEPTH)
    gl_FragDepth = z = buffer_from_depth(depth * (1.0 + fragment_depth_bias.x));
#elif defined(WRITE_DEPTH)
#if SAMPLES > 1
    depth = v_sample_depth.x / v_sample_depth.y;
#endif
    // Without clip control, the device's own depth is rounded about 0.5, which throws a float's range away.
    precise float biased = depth * (1.0 + fragment_depth_bias.x) + fwidth(depth) * fragment_depth_bias.y;
#if defined(LINES) || defined(WIREFRAME)
    biased -= line_lift(depth);
#endif
    gl_FragDepth = z = viewport.z / max(biased, viewport.z);
    if (depth > viewport.w) discard;
#endif
#if SAMPLES > 1 && (defined(PEEL) || defined(REMAINDER) || defined(WRITE_DEPTH))
    // Reading gl_SampleID runs the shader for each sample, and so gives each its own depth.
    int sample_index = gl_SampleID, mask = 1 << gl_SampleID;
#define MASKED
#else
    int sample_index = 0, mask = -1;
#endif
#if defined(PEEL) || defined(REMAINDER)
    // What a back face was pushed away by, and 0 for a front face.
    float pushed = max(depth_bias.x * gl_FragCoord.w + depth_bias.y, fragment_depth_bias.x * z) + fragment_depth_bias.y * fwidth(z);
    if (!is_wanted(z, 2.0 * pushed, sample_index)) discard;
#endif
#ifdef AMONG
    for (int i = 0; i < SAMPLES; i++) mask &= is_between_layers(z, i) ? -1 : ~(1 << i);
    if ((mask & ((2 << (SAMPLES - 1)) - 1)) == 0) discard;
#endif
#if defined(POINTS) && !defined(COVER)
    int covered = int(dot_coverage() * SAMPLES + 0.5);
    mask &= covered < 32 ? (1 << covered) - 1 : -1;
    if (mask == 0) discard;
#endif
#if SAMPLES > 1 && (defined(MASKED) || defined(POINTS) || defined(AMONG))
    gl_SampleMask[0] = mask;
#endif
#ifdef SCISSORED
    if (is_before_scissor()) discard;
#endif
#ifdef ALPHA_CUTOFF
    if (surface.alpha < ALPHA_CUTOFF) discard;
#endif
}

// The light, and the share of the background that is hidden.
vec4 radiance_of(Surface surface, float depth) {
#if defined(CLASSIC)
    vec4 light = classic_shade(surface, occlusion_of(surface, depth));
#elif defined(LIT)
    vec4 light = shade(surface, occlusion_of(surface, depth), v_position, surface.to_eye);
#elif defined(SHADING_MATCAP)
    vec4 light = vec4(surface.base_color * matcap_color(surface), 1.0);
#else
    vec4 light = vec4(surface.base_color, 1.0);
#endif
#if defined(LIGHT_MAP_MAP) && defined(LIT)
    light.rgb += diffuse_color(surface) * (1.0 - surface.metallic) * baked_light();
#elif defined(LIGHT_MAP_MAP)
    light.rgb *= baked_light();
#endif
    return light;
}

vec4 light_of(Surface surface, float depth) {
#if defined(WIREFRAME)
    return vec4(wire_color.rgb, 1.0) * wire_color.a;
#elif defined(CHANNEL) && !defined(CHANNEL_NAN)
    return vec4(channel_color(surface, depth, node_id()), 1.0);
#else
    vec4 light = radiance_of(surface, depth);
#ifdef OWN_CODE
    change_light(light, surface);
#endif
#ifdef CHANNEL_NAN
    light = vec4(fault_color(surface, light), 1.0);
#endif
    return light;
#endif
}

void write_colors(Surface surface, float depth) {
    vec4 light = light_of(surface, depth);
#if defined(LIT) && !defined(OWN_STAGE) && !defined(CHANNEL)
    vec3 display = tone_map(light.rgb * EXPOSURE);
#else
    vec3 display = clamp(light.rgb, 0.0, 1.0);
#endif
#if defined(LIT) && defined(TRANSMISSION)
    // Over nothing, glass is as opaque as it takes to show its own highlights.
    light.a = max(light.a, max3(display));
#endif
#ifdef FOG
#ifdef PERSPECTIVE
    float reach = length(v_position);
#else
    float reach = depth;
#endif
    display = fogged(display, light.a, reach);
    light.rgb = fogged(light.rgb, light.a, reach);
#endif
#ifdef BLENDED
    float alpha = saturate(surface.alpha);
#else
    float alpha = 1.0;
#endif
    vec4 scale = vec4(alpha);
#if defined(BLEND_PREMULTIPLIED) || defined(BLEND_MIN)
    scale.rgb = vec3(1.0);
#elif defined(BLEND_ADD) || defined(BLEND_SCREEN)
    scale.a *= max3(display);  // Over nothing, a glow is as opaque as it takes to be seen.
#endif
#if defined(OUT_COLOR) && defined(PROBE)
    out_color = vec4(display, light.a * alpha);
#elif defined(OUT_COLOR) && defined(LINEAR_TARGET)
    out_color = vec4(display, light.a) * scale;
#elif defined(OUT_COLOR)
    out_color = vec4(srgb_from_linear(display), 1.0);
#endif
#ifdef OUT_HDR
    out_hdr = light * scale;
#endif
}

void write_data(Surface surface, float depth) {
#ifdef OUT_DEPTH
    out_depth = depth;
#endif
#ifdef OUT_NORMAL
    out_normal = vec4(surface.normal, 0.0);
#endif
#ifdef OUT_INSTANCE
    out_instance = node_id();
#endif
#if defined(OUT_TRIANGLE) && defined(CAP)
    out_triangle = -1;
#elif defined(OUT_TRIANGLE) && defined(LINES)
    out_triangle = (first_element + gl_PrimitiveID) / 2;
#elif defined(OUT_TRIANGLE) && defined(POINTS)
    out_triangle = first_element + v_point;
#elif defined(OUT_TRIANGLE)
    out_triangle = first_element + gl_PrimitiveID;
#endif
#if defined(OUT_UV) && defined(FIRST_UV_SET)
    out_uv = v_uv[0];
#elif defined(OUT_UV)
    out_uv = vec2(0.0);
#endif
#ifdef OUT_OVERDRAW
    out_overdraw = 1.0;
#endif
#ifdef OUT_WEIGHTS
    out_weights = vec4(v_weights, depth);
#endif
#ifdef OWN_OUTPUTS
    for (int i = 0; i < OWN_OUTPUTS; i++) out_own[i] = vec4(0.0);
#endif
#ifdef OUT_WATCH
    out_watch = out_watch_count = vec4(0.0);
#endif
#ifdef OUT_FACET
    out_facet = vec4(surface.facet, surface.roughness);
#endif
#ifdef OUT_EXIT
    out_exit = vec4(surface.normal, depth);
#endif
#ifdef OUT_COVER
    out_cover = vec2(depth, 1.0);
#endif
#if defined(OUT_BLOCKER) && defined(TINT)
    out_blocker = vec4(1.0, shadow_tint(surface));  // It multiplies what is there.
#elif defined(OUT_BLOCKER)
    out_blocker = vec4(depth, vec3(1.0));
#endif
}

#ifdef OUT_BOUNCE
// The light that leaves the far side, towards the surfaces that this one hides.
void write_bounce(Surface surface, vec3 to_eye) {
#if defined(TINT)
    out_bounce = out_glow = vec4(1.0);
#elif defined(LIT)
    surface.normal = surface.smooth_normal = -surface.normal;
    surface.facet = -surface.facet;
    vec3 albedo = matt_albedo(surface), lit = punctual_light(surface, layers_of(surface, -to_eye), v_position, -to_eye);
    out_bounce = vec4(albedo * mean_radiance(surface.normal), luminance(albedo));
    out_glow = vec4(surface.emissive + albedo * lit, probe(v_position, surface.facet));
#else
    out_bounce = vec4(0.0);
    out_glow = vec4(surface.base_color, 0.0);
#endif
}
#endif

void main() {
    vec3 to_eye = way_to_eye(v_position);
    Surface surface = evaluate_surface(to_eye);
    float depth = fragment_depth();
#ifdef OWN_CODE
    run_own_code(surface);
#endif
#ifdef OWN_DEPTH
    depth = own_depth();
#endif
    cover_samples(surface, depth);
#if defined(OUT_COLOR) || defined(OUT_HDR) || defined(OWN_OUTPUTS)
    write_colors(surface, depth);
#endif
    write_data(surface, depth);
#ifdef OUT_BOUNCE
    write_bounce(surface, to_eye);
#endif
#ifdef OWN_CODE
    finish_own_code();
#endif
}
