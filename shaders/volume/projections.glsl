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
    // A block's entry is the peak of it and its neighbours, and so bounds a stride of twice its side.
    float room = 2.0 * field.block_side / field.step, runs = max(floor((room - 1.0) / float(RUN)), 1.0);
    path.step *= min(room / float(RUN + 1), 1.0);
    float stride = (runs * float(RUN) + 1.0) * path.step, start = floor(path.span.x / stride) * stride;
    // The first sample of every stride comes first. It is seldom far below the peak, and then most strides cannot beat it.
    vec2 best = vec2(-NEVER, path.span.x);
    for (float place = start; place < path.span.y + stride; place += stride) keep_greater(best, field, path, place);
    for (float place = start; place < path.span.y; place += stride) {
        bool is_lower;
        do {
            is_lower = block_entry(field, block_at(field, path, place + 0.5 * stride)) <= (best.x > -NEVER ? max(floor(best.x), field.last_alike) : -1.0);
            place += is_lower ? stride : 0.0;
        } while (is_lower && place < path.span.y);
        float run = 0.0;
        do {
            for (int i = 1; i <= RUN; i++) keep_greater(best, field, path, place + (run * float(RUN) + float(i)) * path.step);
        } while (++run < runs && !is_lower);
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
    return is_here ? in_fog(unshaded(vec4(color.rgb, 1.0) * color.a), ray.origin + ray.direction * found.y) : NO_GLOW;
}
