// The first place where a ray's value crosses a level, drawn as a solid surface.

#include "lib/channels.glsl"
#include "lib/depth.glsl"
#include "lib/lighting.glsl"
#include "lib/outputs.glsl"
#include "volume/ray.glsl"
#include "volume/shading.glsl"

const int BISECTIONS = 3;

uniform vec2 level;  // And 1 if the inside is the higher side, or else -1.
uniform int node_id;

// Positive inside.
float height_in(Field field, vec3 voxel) {
    vec2 value = value_at(0, field, voxel);
    float height = (value.x - level.x) * level.y;
    return has_bit(HOLED, 0) ? min(height, (value.y - 0.5) * field.window) : height;
}

float height_at(Field field, Path path, float place) {
    return height_in(field, voxel_at(path, place));
}

// Where the height, times `side`, stops being negative. NEVER if it does not.
float crossing(Field field, Path path, float side) {
    float place = path.span.x, steps_done = -NEVER, inside = NEVER;
    while (place < path.span.y && inside == NEVER) {
        float last_place;
        do {
            last_place = place;
            place = leap(field, path, place);
        } while (place > last_place && place < path.span.y);
        float first = max(floor(place / path.step), steps_done);
        for (int i = 1; i <= RUN; i++) {
            float next = min((first + float(i)) * path.step, path.span.y);
            if (side * height_at(field, path, next) >= 0.0) inside = min(inside, next);
        }
        steps_done = first + float(RUN);
        place = max(steps_done * path.step, place + 0.5 * path.step);
    }
    if (inside == NEVER) return NEVER;
    vec2 before = vec2(max(inside - path.step, path.span.x), 0.0), after = vec2(inside, side * height_at(field, path, inside));
    before.y = side * height_at(field, path, before.x);
    for (int i = 0; i < BISECTIONS; i++) {
        vec2 middle = vec2(0.5 * (before.x + after.x), 0.0);
        middle.y = side * height_at(field, path, middle.x);
        if (middle.y < 0.0) before = middle;
        else after = middle;
    }
    return mix(before.x, after.x, saturate(before.y / min(before.y - after.y, -1e-30)));
}

// As the default Material, in this colour.
Surface plain_surface(vec3 color, vec3 normal) {
    Surface surface;
    surface.base_color = color;
    surface.alpha = surface.occlusion = surface.f90 = 1.0;
    surface.metallic = surface.clearcoat = surface.transmission = surface.diffuse_transmission = surface.iridescence = 0.0;
    surface.anisotropy = surface.thickness = surface.curvature = surface.clearcoat_roughness = surface.sheen_roughness = 0.0;
    surface.emissive = surface.sheen_color = surface.absorption = surface.diffuse_transmission_color = vec3(0.0);
    surface.normal = surface.smooth_normal = surface.facet = surface.clearcoat_normal = normal;
    surface.roughness = 0.5;
    surface.ior = 1.5;
    surface.f0 = vec3(0.04);
    return surface;
}

void write_colors(Surface surface, float depth, vec3 position, vec3 to_eye) {
#if defined(CHANNEL)
    vec3 light = channel_color(surface, depth, node_id), display = light;
#elif SHADED
    vec3 light = shade(surface, occlusion_of(surface, depth), position, to_eye).rgb, display = tone_map(light * EXPOSURE);
#else
    vec3 light = surface.base_color, display = light;
#endif
    Glow glow = in_fog(Glow(vec4(light, 1.0), vec4(display, 1.0)), position);
#if defined(OUT_COLOR) && defined(LINEAR_TARGET)
    out_color = glow.display;
#elif defined(OUT_COLOR)
    out_color = vec4(srgb_from_linear(glow.display.rgb), 1.0);
#endif
#ifdef OUT_HDR
    out_hdr = glow.light;
#endif
}

void main() {
#if SAMPLES > 1
    ViewRay ray = ray_through(floor(gl_FragCoord.xy) + gl_SamplePosition);
#else
    ViewRay ray = ray_through(gl_FragCoord.xy);
#endif
    Field field = field_of(0);
    Path path = path_of(field, ray);
    if (path.span.x >= path.span.y) discard;

    // A face of the box, or a clip plane, shows the solid cut open. An eye inside the solid sees its surface from within.
    vec3 cut = ray.cut;
    if (max3(path.entries) >= ray.span.x) cut = step(max3(path.entries), path.entries) * field.voxel_from_relative;
    bool starts_inside = height_at(field, path, path.span.x) >= 0.0, is_cut = starts_inside && cut != vec3(0.0);
    if (is_cut) path.span.y = path.span.x;
    float place = crossing(field, path, starts_inside ? -1.0 : 1.0);
    if (is_cut) place = path.span.x;
    if (place == NEVER) discard;

    vec3 voxel = voxel_at(path, place), to_eye = -normalize(ray.direction);
    vec3 slope = safe_normalize(slope_at(0, field, voxel));
    bool points_in = height_in(field, voxel + 0.25 * slope) > height_in(field, voxel - 0.25 * slope);
    vec3 normal = safe_normalize(is_cut ? faceforward(cut, -to_eye, cut) : (points_in == starts_inside ? slope : -slope) * field.voxel_from_relative);
    // On the outline, the smoothed slope may lean away from the eye.
    normal = normalize(normal + max(0.01 - dot(normal, to_eye), 0.0) * to_eye);
    float depth = place + ray_limits.z;
    gl_FragDepth = clamp(buffer_from_depth(depth), 1e-30, 1.0);
    Surface surface = plain_surface(color_of(0, bin_of(value_at(0, field, voxel).x)).rgb, normal);
    write_colors(surface, depth, ray.origin + ray.direction * place, to_eye);
#ifdef OUT_DEPTH
    out_depth = depth;
#endif
#ifdef OUT_NORMAL
    out_normal = vec4(normal, 0.0);
#endif
#ifdef OUT_INSTANCE
    out_instance = node_id;
#endif
#ifdef OUT_TRIANGLE
    out_triangle = -1;
#endif
#ifdef OUT_UV
    out_uv = vec2(0.0);
#endif
#ifdef OWN_OUTPUTS
    for (int i = 0; i < OWN_OUTPUTS; i++) out_own[i] = vec4(0.0);
#endif
}
