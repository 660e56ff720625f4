// The fragment stage, with a user's hooks or main() in it.

#include "surface.frag"
#include "user/common.glsl"

#define CURRENT_ITEM v_item

void user_main();
void user_change_surface(inout Surface surface);
void user_change_color(inout vec3 color, Surface surface);

// These two are generated.
vec4 written_color();
void write_own_outputs();

uniform vec2 classic_planes;

Surface given_surface;
float user_FragDepth;

// The picture is drawn upside down and with its depth reversed, and a user's code should not have to know.
#define user_dFdy(value) (-dFdy(value))

float classic_z(float depth) {
    float near = classic_planes.x, far = classic_planes.y;
#ifdef PERSPECTIVE
    return far * (depth - near) / (depth * (far - near));
#else
    return (depth - near) / (far - near);
#endif
}

float own_depth() {
    float near = classic_planes.x, far = classic_planes.y;
#ifdef PERSPECTIVE
    return far * near / (far - user_FragDepth * (far - near));
#else
    return mix(near, far, user_FragDepth);
#endif
}

vec4 classic_frag_coord() {
    return vec4(gl_FragCoord.xy + picture_span.xy, classic_z(fragment_depth()), gl_FragCoord.w);
}

vec2 classic_point_coord() {
#ifdef POINTS
    return (gl_FragCoord.xy - v_dot_centre) / DOT_SIZE + 0.5;
#else
    return vec2(gl_PointCoord.x, 1.0 - gl_PointCoord.y);
#endif
}

// What the material is like here.
Surface input_surface() {
    return given_surface;
}

// The light that the built-in shading sends to the eye from a surface.
vec3 lit_color(Surface surface) {
    return radiance_of(surface, fragment_depth()).rgb;
}

// From light to what a fragment shader writes: exposed, tone-mapped and sRGB.
vec3 display_color(vec3 radiance) {
    return srgb_from_linear(tone_map(radiance * EXPOSURE));
}

void run_own_code(inout Surface surface) {
    given_surface = surface;
    user_FragDepth = classic_z(fragment_depth());
    provide();
#ifdef OWN_STAGE
    user_main();
    surface.alpha = written_color().a;
#endif
#ifdef HOOK_CHANGE_SURFACE
    user_change_surface(surface);
    surface.normal = safe_normalize(surface.normal);
#endif
}

void change_light(inout vec4 light, Surface surface) {
#ifdef OWN_STAGE
    vec3 color = written_color().rgb;
    // What is not a number stays so, for the view that shows those.
    light = vec4(linear_from_srgb(max(color, 0.0)) + (color - color), 1.0);
#endif
#ifdef HOOK_CHANGE_COLOR
    user_change_color(light.rgb, surface);
#endif
}

void finish_own_code() {
    write_own_outputs();
#ifdef OUT_WATCH
    out_watch = watched_value;
    out_watch_count = vec4(watched_count);
#endif
}
