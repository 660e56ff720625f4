// Adds the shadow of one light, or of one patch of the environment, to the floor's map.
// Everything is above the floor, so the shadow is the scene's outline from the light, blurred by its distance.

#include "lib/ground.glsl"
#include "lib/sampling.glsl"

uniform sampler2D outline;  // The depth times the coverage, and the coverage. It has mipmaps.
uniform mat4 outline_from_ground;
uniform vec4 ground_light;  // Its share of the floor's light, the tangent of its softness, the scene's size, and the map's.

out float out_shadow;

vec2 outline_about(vec2 place, vec2 radius) {
    const int TAPS = 6;
    float level = log2(max(max(radius.x, radius.y) * float(textureSize(outline, 0).x), 1.0));
    vec2 sum = vec2(0.0);
    for (int i = 0; i < TAPS; i++) {
        vec3 point = sunflower(i, TAPS);
        vec2 tap = place + point.xy * sqrt(point.z) * 0.8 * radius;
        // A coarse level smears the outline to the map's edge, so it is faded out over one of its texels.
        vec2 inside = clamp((0.5 - abs(tap - 0.5)) / max(radius, 1e-6) + 0.5, 0.0, 1.0);
        sum += textureLod(outline, tap, level).rg * inside.x * inside.y;
    }
    return sum / float(TAPS);
}

void main() {
    vec4 clip = outline_from_ground * vec4(ground_from_map(gl_FragCoord.xy / ground_light.w), 0.0, 1.0);
    mat4 rows = transpose(outline_from_ground);
    float w = max(clip.w, 1e-30);
    vec2 place = clamp(clip.xy / w * 0.5 + 0.5, -9.0, 9.0);
    // The penumbra's radius in the map, for each scene unit between the floor and its caster.
    vec2 spread = ground_light.y * 0.5 * vec2(length(rows[0].xyz), length(rows[1].xyz)) / (w * length(rows[2].xyz));
    vec2 near = textureLod(outline, place, 3.0).rg + 0.05 * textureLod(outline, place, 5.0).rg + 1e-3 * textureLod(outline, place, 20.0).rg;
    float gap = max(clip.z - near.x / max(near.y, 1e-30), 0.01 * ground_light.z);
    // An edge sharper than the floor's own texels would show them as teeth.
    vec2 radius = max(spread * gap, min(1.5 * fwidth(place), 0.05));
    out_shadow = clip.w > 0.0 ? ground_light.x * outline_about(place, radius).y : 0.0;
}
