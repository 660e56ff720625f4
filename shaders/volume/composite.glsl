// Emission and absorption along a ray, from the front, through every volume of the draw at once.

#include "volume/ray.glsl"
#include "volume/shading.glsl"

const float HIDDEN = 0.004;  // A ray ends when no more than this share of what is behind would show.
// A slope costs six samples. So a run of steps that adds less than this to the picture is shaded once, at its centre.
const float FAINT = 0.04;

// Samples keep to whole steps from the middle, so that skipping leaves no trace in the picture.
struct March {
    Field fields[VOLUMES];
    Path paths[VOLUMES];
    Sample samples[VOLUMES];  // The last ones, and where they were taken.
    float places[VOLUMES];
    float step, steps, end;   // `steps` is how many it is past the middle.
};

March march;

void begin(ViewRay ray) {
    float start = NEVER;
    march.step = NEVER;
    march.end = -NEVER;
    for (int v = 0; v < VOLUMES; v++) {
        Path path = path_of(march.fields[v] = field_of(v), ray);
        if (path.span.x < path.span.y) {
            start = min(start, path.span.x);
            march.end = max(march.end, path.span.y);
        } else {
            path.span = vec2(0.0);
        }
        march.step = min(march.step, path.step);
        march.paths[v] = path;
    }
    march.steps = start == NEVER ? 0.0 : floor(start / march.step);
}

bool is_on_its_way() {
    return march.steps * march.step < march.end;
}

float place_in(int v) {
    return clamp(march.steps * march.step, march.paths[v].span.x, march.paths[v].span.y);
}

void go_to(float steps) {
    march.steps = steps;
    for (int v = 0; v < VOLUMES; v++) {
        vec2 value = value_at(v, march.fields[v], voxel_at(march.paths[v], march.places[v] = place_in(v)));
        march.samples[v] = sample_of(v, bin_of(value.x), value.y);
    }
}

// Returns its optical depth. `depths` has each volume's, and that times its colour.
float take_step(out vec4 depths[VOLUMES], out float middles[VOLUMES]) {
    float total = 0.0;
    march.steps += 1.0;
    for (int v = 0; v < VOLUMES; v++) {
        float last = march.places[v], next = march.places[v] = place_in(v);
        depths[v] = advance(v, march.samples[v], value_at(v, march.fields[v], voxel_at(march.paths[v], next)));
        depths[v] *= (next - last) * march.paths[v].density;
        middles[v] = 0.5 * (next + last);
        total += depths[v].a;
    }
    return total;
}

// Returns the last whole step before a block that may not be empty.
float skip_empty_blocks() {
    float place = march.steps * march.step, last_place;
    do {
        last_place = place;
        place = NEVER;
        for (int v = 0; v < VOLUMES; v++) {
            vec2 span = march.paths[v].span;
            float own = leap(march.fields[v], march.paths[v], last_place);
            if (VOLUMES > 1) own = last_place >= span.y ? NEVER : last_place < span.x ? span.x : own;
            place = min(place, own);
        }
    } while (place > last_place && place < march.end);
    return max(floor(min(place, march.end + march.step) / march.step), march.steps);
}

// Stops before the first step that has any opacity.
void skip_empty_steps() {
    vec4 depths[VOLUMES];
    float middles[VOLUMES], found = NEVER;
    do {
        go_to(skip_empty_blocks());
        for (int i = 0; i < RUN; i++) {
            if (take_step(depths, middles) > 0.0) found = min(found, march.steps - 1.0);
        }
    } while (found == NEVER && is_on_its_way());
    go_to(min(found, march.steps));
}

Glow composite(ViewRay ray, vec3 surfaces) {
    ray.span = overlap(ray.span, surfaces.xy);
    begin(ray);
    vec3 to_eye = -normalize(ray.direction);
    Glow sum = NO_GLOW;
    float clear = 1.0, total;
    while (is_on_its_way() && clear > HIDDEN) {
        skip_empty_steps();
        do {
            vec4 colors[VOLUMES], depths[VOLUMES];
            float moments[VOLUMES], middles[VOLUMES], before = clear, last_step = march.steps + float(RUN);
            for (int v = 0; v < VOLUMES; v++) {
                colors[v] = vec4(0.0);
                moments[v] = 0.0;
            }
            do {
                total = take_step(depths, middles);
                float hidden = clear * opacity_of(total);
                for (int v = 0; v < VOLUMES; v++) {
                    vec4 color = depths[v] * (hidden / max(total, 1e-30));
                    colors[v] += color;
                    moments[v] += color.a * middles[v];
                }
                clear -= hidden;
            } while (march.steps < last_step && before - clear < FAINT);

            for (int v = 0; v < VOLUMES; v++) {
                float centre = moments[v] / max(colors[v].a, 1e-30);
                vec3 position = ray.origin + ray.direction * centre;
                Glow glow = unshaded(colors[v]);
                if (has_bit(SHADED, v)) {
                    vec3 slope = slope_at(v, march.fields[v], voxel_at(march.paths[v], centre));
                    glow = shaded(colors[v], march.fields[v], slope, position, to_eye);
                }
                add(sum, in_fog(glow, position), 1.0);
            }
        } while (total > 0.0 && clear > HIDDEN);
    }
    // What little a ray that ended would still have met is taken to be like the rest.
    float gain = clear > HIDDEN ? 1.0 : 1.0 / (1.0 - clear);
    return Glow(sum.light * gain, sum.display * gain);
}
