// Lighting a cloud by the slope of its values (Levoy 1988).

#include "lib/color.glsl"
#include "lib/environment.glsl"
#include "lib/fog.glsl"
#include "lib/view.glsl"
#include "volume/field.glsl"

// Premultiplied: the light, and the same after tone mapping.
struct Glow {
    vec4 light, display;
};

const Glow NO_GLOW = Glow(vec4(0.0), vec4(0.0));

// Lambert's law, and a Blinn-Phong highlight as wide as that of a roughness of 0.5.
vec3 lit_by(vec3 color, vec3 n, vec3 v, vec3 l) {
    float highlight = saturate(dot(n, safe_normalize(l + v)));
    for (int i = 0; i < 5; i++) highlight *= highlight;
    return (0.96 * color + 0.2 * highlight) * (saturate(dot(n, l)) / PI);
}

vec3 radiance_of(vec3 color, vec3 n, vec3 position, vec3 v) {
    vec3 radiance = (0.96 * color + 0.04) * mean_radiance(n);
    for (int i = 0; i < DIRECTIONAL_LIGHTS; i++) radiance += LIGHT_COLOR(i) * lit_by(color, n, v, -lights[i].direction.xyz);
    for (EACH_LIGHT_AT(i, DIRECTIONAL_LIGHTS, position)) {
        vec3 to_light = lights[i].position.xyz - position, l = safe_normalize(to_light);
        radiance += LIGHT_COLOR(i) * local_falloff(lights[i], l, dot(to_light, to_light)) * lit_by(color, n, v, l);
    }
    return radiance;
}

Glow unshaded(vec4 premultiplied) {
    return Glow(premultiplied, premultiplied);
}

Glow shaded(vec4 premultiplied, Field field, vec3 slope, vec3 position, vec3 to_eye) {
    vec3 color = premultiplied.rgb / max(premultiplied.a, 1e-30);
    vec3 normal = -safe_normalize(safe_normalize(slope) * field.voxel_from_relative);
    // The far side of a blob is lit as the near side in front of it is. Turning the normal round would leave a seam.
    normal -= 2.0 * min(dot(normal, to_eye), 0.0) * to_eye;
    vec3 radiance = radiance_of(color, normal, position, to_eye);
    float share = smoothstep(0.0, 1.0, length(slope) / field.full_slope);
    return Glow(
        vec4(mix(color, radiance, share), 1.0) * premultiplied.a,
        vec4(mix(color, tone_map(radiance * EXPOSURE), share), 1.0) * premultiplied.a);
}

Glow in_fog(Glow glow, vec3 position) {
#ifdef FOG
#ifdef PERSPECTIVE
    float reach = length(position);
#else
    float reach = dot(position, forward.xyz);
#endif
    glow.light.rgb = fogged(glow.light.rgb, glow.light.a, reach);
    glow.display.rgb = fogged(glow.display.rgb, glow.display.a, reach);
#endif
    return glow;
}

void add(inout Glow sum, Glow glow, float weight) {
    sum = Glow(sum.light + glow.light * weight, sum.display + glow.display * weight);
}
