// What each layer of a surface reflects of the light around it, as the product of its albedo and the mean
// radiance over its lobe: the split sum of Karis 2013, "Real Shading in Unreal Engine 4".

#include "lib/environment.glsl"
#include "lib/layers.glsl"
#include "lib/occlusion.glsl"
#include "lib/sampling.glsl"
#include "lib/sheen.glsl"

const int LOBE_SAMPLES = 12;

// One lookup, which takes the lobe to be round.
vec3 round_lobe_radiance(vec3 n, vec3 v, float roughness) {
    // A rough lobe leans from the mirror direction towards the normal.
    // Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering".
    float alpha = roughness * roughness, smoothness = 1.0 - alpha;
    return blurred_radiance(mix(n, reflect(-v, n), smoothness * (sqrt(smoothness) + alpha)), roughness);
}

// Samples of the true lobe, each blurred enough to meet its neighbours.
vec3 sampled_lobe_radiance(vec3 n, vec3 tangent, vec3 v, vec2 alpha, float f0) {
    mat3 frame = mat3(tangent, cross(n, tangent), n);
    vec3 own_v = normalize(vec3((v * frame).xy, clamped_n_dot_v(n, v)));
    float blur = max(sqrt(alpha.x * alpha.y / float(LOBE_SAMPLES)), alpha.x / float(LOBE_SAMPLES));
    alpha = sqrt(max(alpha * alpha - blur * blur, 1e-8));
    float view_term = length(vec3(own_v.xy * alpha, own_v.z)) / own_v.z;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < LOBE_SAMPLES; i++) {
        vec3 h = visible_normal(own_v, alpha, sunflower(i, LOBE_SAMPLES)), l = reflect(-own_v, h);
        float unshadowed = 1.0 / (view_term + length(vec3(l.xy * alpha, l.z)) / max(l.z, 1e-6));
        // Samples thin out in the lobe's tail, where a sun would leave a ghost of itself for each.
        vec2 slope = h.xy / (alpha * max(h.z, 1e-3));
        float own_blur = min(blur * sqrt(1.0 + dot(slope, slope) * (1.0 + 0.5 * dot(slope, slope))), max(2.0 * alpha.x, blur));
        sum += vec4(blurred_radiance(frame * l, sqrt(min(own_blur, 0.5))), 1.0) * unshadowed * F_Schlick(vec3(f0 + 1e-4), 1.0, saturate(dot(own_v, h))).x;
    }
    return sum.rgb / sum.a;
}

// One that turns smoothly over all the normals that face the eye, so that a pattern of samples shows no seam.
vec3 steady_tangent(vec3 n, vec3 v) {
    vec3 side = perpendicular(v);
    return normalize(side - (n + v) * (dot(n, side) / max(1.0 + dot(n, v), 1e-3)));
}

vec3 mirrored_radiance(vec3 n, vec3 v, float roughness, float f0) {
#if defined(BEST) && defined(ENVIRONMENT)
    // A narrow lobe is nearly round, and its samples would show a sun as separate spots.
    vec3 sampled = sampled_lobe_radiance(n, steady_tangent(n, v), v, vec2(roughness * roughness), f0);
    return mix(round_lobe_radiance(n, v, roughness), sampled, smoothstep(0.2, 0.35, roughness));
#else
    return round_lobe_radiance(n, v, roughness);
#endif
}

vec3 sheen_radiance(vec3 n, vec3 v, float roughness) {
    vec3 tangent = steady_tangent(n, v);
    mat3 frame = mat3(tangent, cross(n, tangent), n);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < LOBE_SAMPLES; i++) {
        vec3 point = sunflower(i, LOBE_SAMPLES), l = frame * vec3(point.xy * sqrt(1.0 - point.z * point.z), point.z);
        float weight = sheen_fraction(clamped_n_dot_v(n, v), point.z, dot(n, safe_normalize(l + v)), sheen_alpha(roughness));
        // At this roughness a lookup covers a twelfth of the hemisphere.
        sum += vec4(blurred_radiance(l, 0.5), 1.0) * (weight + 1e-12);
    }
    return sum.rgb / sum.a;
}

vec3 surrounding_light(Surface surface, Layers layers, Occlusion occlusion, vec3 v) {
    vec3 n = surface.normal;
    float f0 = mix(luminance(surface.f0), luminance(surface.base_color), surface.metallic);
#ifdef ANISOTROPY
    vec3 mirrored = sampled_lobe_radiance(n, surface.grain, v, alphas_of(surface.roughness, surface.anisotropy), f0);
#else
    vec3 mirrored = mirrored_radiance(n, v, surface.roughness, f0);
#endif
    vec3 mean = mean_radiance(n) * occlusion.diffuse_share + occlusion.diffuse_added;
    vec3 radiance = layers.mirrored * (mirrored * occlusion.specular_share + occlusion.specular_added);
    radiance += layers.beneath * diffuse_color(surface) * mean;
#ifdef DIFFUSE_TRANSMISSION
    radiance += layers.beneath * backlit_color(surface) * mean_radiance(-n) * surface.occlusion;
#endif
#ifdef SHEEN
    vec3 sheen = sheen_radiance(n, v, surface.sheen_roughness) * occlusion.diffuse_share + occlusion.diffuse_added;
    radiance = radiance * under_sheen(surface, layers) + surface.sheen_color * layers.sheen * sheen;
#endif
#ifdef CLEARCOAT
    vec3 coat = mirrored_radiance(surface.clearcoat_normal, v, surface.clearcoat_roughness, DIELECTRIC_F0);
    radiance = mix(radiance, coat * occlusion.specular_share + occlusion.specular_added, layers.coat);
#endif
    return radiance;
}
