// The greatest and the mean value along a ray, as far as the solid surfaces.

#include "volume/ray.glsl"
#include "volume/shading.glsl"

const int REFINEMENTS = 3;

float present_value(Field field, Path path, float place) {
    vec2 value = value_at(0, field, voxel_at(path, clamp(place, path.span.x, path.span.y)));
    return value.y < 0.5 ? -NEVER : value.x;
}

void keep_greater(inout vec2 best, Field field, Path path, float place) {
    float value = present_value(field, path, place);
    if (value > best.x) best = vec2(value, place);
}

// Each returns the value, which is -NEVER for none, and its place.
vec2 maximum(Field field, Path path) {
    vec2 best = vec2(-NEVER, path.span.x);
    keep_greater(best, field, path, path.span.x);
    float place = path.span.x, steps_done = -NEVER;
    while (place < path.span.y) {
        bool is_lower;
        do {
            vec3 block = block_at(field, path, place);
            is_lower = block_entry(field, block) <= floor(best.x);
            if (is_lower) place = max(exit_of(field, path, block, 1.0), place + 0.02 * path.step);
        } while (is_lower && place < path.span.y);
        float first = max(floor(place / path.step), steps_done);
        for (int i = 1; i <= RUN; i++) keep_greater(best, field, path, (first + float(i)) * path.step);
        steps_done = first + float(RUN);
        place = max(steps_done * path.step, place + 0.5 * path.step);
    }
    // The peak is likely to lie between two samples.
    best.y = clamp(best.y, path.span.x, path.span.y);
    for (int i = 1; i <= REFINEMENTS; i++) {
        float middle = best.y, apart = path.step / float(1 << i);
        keep_greater(best, field, path, middle - apart);
        keep_greater(best, field, path, middle + apart);
    }
    return vec2(best.x, clamp(best.y, path.span.x, path.span.y - 1e-3 * path.step));
}

vec2 average(Field field, Path path) {
    float count = ceil((path.span.y - path.span.x) / path.step), step = (path.span.y - path.span.x) / count;
    vec2 sum = vec2(0.0);
    for (float i = 0.5; i < count; i++) {
        vec2 value = value_at(0, field, voxel_at(path, path.span.x + i * step));
        sum += vec2(value.x * value.y, value.y);
    }
    return vec2(sum.y > 0.5 ? sum.x / sum.y : -NEVER, 0.5 * (path.span.x + path.span.y));
}

// A projection cannot be cut in parts, so among see-through surfaces it stands whole at one depth.
Glow project(ViewRay ray, vec3 surfaces) {
    Field field = field_of(0);
    ray.span.y = min(ray.span.y, surfaces.z);
    Path path = path_of(field, ray);
    vec2 part = overlap(path.span, surfaces.xy);
    if (part.x >= part.y) path.span = vec2(0.0, -path.step);
#ifdef MAXIMUM
    vec2 found = maximum(field, path);
#else
    vec2 found = average(field, path);
#endif
    vec4 color = color_of(0, bin_of(found.x));
    bool is_here = part.x < part.y && found.x > -NEVER && found.y >= surfaces.x && found.y < surfaces.y;
    return unshaded(vec4(color.rgb, 1.0) * (is_here ? color.a : 0.0));
}
