// Emission and absorption along a ray, from the front, through every volume of the draw at once.

#include "volume/ray.glsl"
#include "volume/shading.glsl"

const float HIDDEN = 0.004;  // A ray ends when no more than this share of what is behind would show.

// A slope costs six samples. So a run of steps is shaded once, at the centre of what it adds to the picture.
Glow composite(ViewRay ray, vec3 surfaces) {
    ray.span = overlap(ray.span, surfaces.xy);
    Field fields[VOLUMES];
    Path paths[VOLUMES];
    float place = NEVER, end = -NEVER, step = NEVER;
    for (int v = 0; v < VOLUMES; v++) {
        fields[v] = field_of(v);
        paths[v] = path_of(fields[v], ray);
        if (paths[v].span.x >= paths[v].span.y) paths[v].span = vec2(-NEVER);
        else place = min(place, paths[v].span.x);
        end = max(end, paths[v].span.y);
        step = min(step, paths[v].step);
    }
    vec3 to_eye = -normalize(ray.direction);
    Glow sum = NO_GLOW;
    float clear = 1.0, steps_done = -NEVER;
    while (place < end && clear > HIDDEN) {
        vec4 colors[VOLUMES];
        float moments[VOLUMES], before = clear;
        for (int v = 0; v < VOLUMES; v++) {
            colors[v] = vec4(0.0);
            moments[v] = 0.0;
        }
        do {
            float last_place;
            do {
                last_place = place;
                place = NEVER;
                for (int v = 0; v < VOLUMES; v++) {
                    float own = leap(fields[v], paths[v], last_place);
                    if (VOLUMES > 1) own = last_place >= paths[v].span.y ? NEVER : last_place < paths[v].span.x ? paths[v].span.x : own;
                    place = min(place, own);
                }
            } while (place > last_place && place < end);

            // Samples keep to whole steps from the middle, so the blocks leave no trace in the picture.
            float first = max(floor(place / step), steps_done);
            Sample samples[VOLUMES];
            float places[VOLUMES];
            for (int v = 0; v < VOLUMES; v++) {
                places[v] = clamp(first * step, paths[v].span.x, paths[v].span.y);
                vec2 value = value_at(v, fields[v], voxel_at(paths[v], places[v]));
                samples[v] = sample_of(v, bin_of(value.x), value.y);
            }
            for (int i = 1; i <= RUN; i++) {
                vec4 depths[VOLUMES];
                float middles[VOLUMES], total = 0.0;
                for (int v = 0; v < VOLUMES; v++) {
                    float next = clamp((first + float(i)) * step, paths[v].span.x, paths[v].span.y);
                    depths[v] = advance(v, samples[v], value_at(v, fields[v], voxel_at(paths[v], next)));
                    depths[v] *= (next - places[v]) * paths[v].density;
                    middles[v] = 0.5 * (next + places[v]);
                    places[v] = next;
                    total += depths[v].a;
                }
                float hidden = clear * opacity_of(total);
                for (int v = 0; v < VOLUMES; v++) {
                    vec4 color = depths[v] * (hidden / max(total, 1e-30));
                    colors[v] += color;
                    moments[v] += color.a * middles[v];
                }
                clear -= hidden;
            }
            steps_done = first + float(RUN);
            place = max(steps_done * step, place + 0.5 * step);
        } while (clear == before && place < end);

        for (int v = 0; v < VOLUMES; v++) {
            float centre = moments[v] / max(colors[v].a, 1e-30);
            Glow glow = unshaded(colors[v]);
            if (has_bit(SHADED, v)) {
                vec3 slope = slope_at(v, fields[v], voxel_at(paths[v], centre));
                glow = shaded(colors[v], fields[v], slope, ray.origin + ray.direction * centre, to_eye);
            }
            add(sum, glow, 1.0);
        }
    }
    // What little a ray that ended would still have met is taken to be like the rest.
    float gain = clear > HIDDEN ? 1.0 : 1.0 / (1.0 - clear);
    return Glow(sum.light * gain, sum.display * gain);
}
