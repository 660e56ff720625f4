// A pixel's ray. A place on it is its depth less that of the volumes' middle, which keeps float32 precise.

#include "lib/view.glsl"
#include "volume/field.glsl"

const float NEVER = 1e30;
const int RUN = 4;  // The steps that a ray takes before it looks again at which block it is in.

uniform vec3 ray_limits;  // The depths of the camera's own near and far planes, and of the middle.
uniform sampler2D volume_spans;
#if CLIP_PLANES > 0
uniform vec4 clip_planes[CLIP_PLANES];  // In relative space.
#endif

struct ViewRay {
    vec3 origin, direction;  // In relative space.
    vec2 span;               // What the camera and the clip planes leave of it.
    vec3 cut;                // The normal of the clip plane that it starts on, or zero.
};

ViewRay ray_through(vec2 pixel) {
    vec3 direction = pixel_ray(pixel);
    ViewRay ray = ViewRay(pixel_point(pixel, ray_limits.z), direction / dot(direction, forward.xyz), ray_limits.xy - ray_limits.z, vec3(0.0));
#if CLIP_PLANES > 0
    for (int i = 0; i < CLIP_PLANES; i++) {
        float height = dot(clip_planes[i], vec4(ray.origin, 1.0)), rise = dot(clip_planes[i].xyz, ray.direction);
        float crossing = rise == 0.0 ? (height < 0.0 ? -NEVER : NEVER) : -height / rise;
        if (rise > 0.0 && crossing > ray.span.x) ray = ViewRay(ray.origin, ray.direction, vec2(crossing, ray.span.y), -clip_planes[i].xyz);
        if (rise <= 0.0) ray.span.y = min(ray.span.y, crossing);
    }
#endif
    return ray;
}

// The surfaces in front of and behind what is being drawn at a pixel, and the solid one behind them all.
vec3 surfaces_at(vec2 pixel) {
#ifdef SPANNED
    return texelFetch(volume_spans, ivec2(pixel), 0).xyz - ray_limits.z;
#else
    return vec3(-NEVER, NEVER, NEVER);
#endif
}

vec2 overlap(vec2 span, vec2 other) {
    return vec2(max(span.x, other.x), min(span.y, other.y));
}

// A ray in one volume's voxel space.
struct Path {
    vec3 origin, direction, inverse;
    vec3 entries;  // Where it is past each pair of the box's faces.
    vec2 span;
    float step;
    float density;  // The optical depth for each unit along it, where the table's mean is 1.
};

Path path_of(Field field, ViewRay ray) {
    Path path;
    path.origin = field.voxel_from_relative * ray.origin + field.eye;
    path.direction = field.voxel_from_relative * ray.direction;
    float speed = length(path.direction);
    path.inverse = 1.0 / mix(path.direction, vec3(1e-12 * speed), lessThan(abs(path.direction), vec3(1e-12 * speed)));
    vec3 low = (field.low - path.origin) * path.inverse, high = (field.high - path.origin) * path.inverse;
    path.entries = min(low, high);
    path.span = overlap(ray.span, vec2(max3(path.entries), -max3(-max(low, high))));
    path.step = field.step / speed;
    path.density = field.unit * length(path.direction * field.layers_per_voxel);
    return path;
}

vec3 voxel_at(Path path, float place) {
    return path.origin + path.direction * place;
}

vec3 block_at(Field field, Path path, float place) {
    // The nudge settles which side of a face the place is on.
    return floor(clamp(voxel_at(path, place) + 0.01 * sign(path.inverse), vec3(0.0), max(field.high - 0.01, 0.0)) / field.block_side);
}

float block_entry(Field field, vec3 block) {
    return float(texelFetch(volume_blocks, ivec3(block + vec3(0.0, 0.0, field.first_block_layer)), 0).r);
}

// How far the path is surely empty, which is `place` itself if its block is not.
float leap(Field field, Path path, float place) {
    vec3 block = block_at(field, path, place);
    float reach = block_entry(field, block);
    // Where it leaves the blocks that are fewer than `reach` away.
    float exit = -max3((path.origin - (block + 0.5 + sign(path.inverse) * (reach - 0.5)) * field.block_side) * path.inverse);
    return reach == 0.0 ? place : max(exit, place + 0.02 * path.step);
}
