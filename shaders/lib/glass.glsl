// What is seen through a transmissive surface: a picture of the scene behind it, and the surroundings beyond that.

#include "lib/environment.glsl"
#include "lib/layers.glsl"
#include "lib/sampling.glsl"
#include "lib/view.glsl"

// The first two are premultiplied by their coverage, and have mipmaps.
uniform sampler2D behind_light;
uniform sampler2D behind_depth;
uniform sampler2D glass_exits;  // The outward normal and the depth of the nearest back face of a volume.

vec4 look_behind(sampler2D picture, vec2 place, float level) {
    return textureLod(picture, place * viewport.xy / vec2(textureSize(picture, 0)), level);
}

struct Ray {
    vec3 start;
    vec3 direction;
};

// The ray that leaves the volume. Wyman 2005, "An Approximate Image-Space Approach for Interactive Refraction".
Ray through_volume(Surface surface, vec3 position, vec3 v, float ior) {
    vec3 inside = safe_normalize(refract(-v, surface.normal, 1.0 / ior));
    // Where no back face is found, the volume is a slab of the material's thickness.
    float span = surface.thickness;
    vec3 exit_normal = -surface.normal;
#ifdef GLASS_EXITS
    float depth = dot(position, forward.xyz), descent = max(dot(inside, forward.xyz), 0.1), tried = 0.0;
    for (int i = 0; i < 5; i++) {
        vec4 found = textureLod(glass_exits, picture_place(position + inside * tried), 0.0);
        float coverage = length(found.xyz), reach = (found.w / max(coverage, 1e-6) - depth) / descent;
        bool is_hit = coverage > 0.5 && reach > 0.0;
        if (is_hit) {
            span = i == 0 ? reach : mix(tried, reach, 0.75);
            exit_normal = found.xyz / coverage;
        }
        tried = is_hit ? span : 0.7 * tried;
    }
#endif
    vec3 outside = refract(inside, -exit_normal, ior);
    if (outside == vec3(0.0)) {
        // Total reflection. The next face is unknown, and is taken to be opposite the first.
        vec3 turned = reflect(inside, exit_normal);
        outside = refract(turned, faceforward(surface.normal, turned, surface.normal), ior);
        if (outside == vec3(0.0)) outside = turned;
    }
    return Ray(position + inside * span, outside);
}

// The depth of the solid things about a place. Wider and wider means stand in where there are none.
float depth_behind(vec2 place, float level) {
    vec2 sum = look_behind(behind_depth, place, level).rg + 0.05 * look_behind(behind_depth, place, level + 3.0).rg;
    sum += 1e-3 * look_behind(behind_depth, place, 20.0).rg + 1e-9 * vec2(viewport.w, 1.0);
    return sum.x / sum.y;
}

// Premultiplied by how much of the lobe the picture covers.
vec4 picture_along(Ray ray, float alpha) {
    float depth = dot(ray.start, forward.xyz), descent = max(dot(ray.direction, forward.xyz), 0.1);
    float level = log2(viewport.y * max(alpha, 0.02) * 0.5), behind = depth_behind(picture_place(ray.start), level);
    behind = depth_behind(picture_place(ray.start + ray.direction * (max(behind - depth, 0.0) / descent)), level);
    float span = max(behind - depth, 0.0) / descent;
    vec2 place = picture_place(ray.start + ray.direction * span);
    float shrinking = min(length(dFdx(place) * viewport.xy), length(dFdy(place) * viewport.xy));
#ifdef ROUGH_GLASS
    const int TAPS = 16;
    float radius = 2.0 * alpha * span / pixel_height(max(behind, depth));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < TAPS; i++) {
        // GGX's slopes, each read from the level at which a texel is as large as its share of them.
        vec3 point = sunflower(i / 2, TAPS / 2);
        point.xy *= i % 2 == 0 ? 1.0 : -1.0;  // In pairs, so that the blur moves nothing.
        float slope2 = point.z / (1.0 - 0.98 * point.z), width = radius * (1.0 + slope2) * sqrt(PI / float(TAPS));
        sum += look_behind(behind_light, place + point.xy * sqrt(slope2) * radius / viewport.xy, log2(max(width, shrinking)));
    }
    return sum / float(TAPS);
#else
    return look_behind(behind_light, place, log2(max(shrinking, 1.0)));
#endif
}

vec4 seen_with_ior(Surface surface, vec3 position, vec3 v, float ior) {
#ifdef VOLUME
    Ray ray = through_volume(surface, position, v, max(ior, 1.0));
#else
    Ray ray = Ray(position, -v);
#endif
    vec4 seen = picture_along(ray, glass_alpha(surface));
#if defined(ENVIRONMENT) || defined(AMBIENT)
    seen += vec4(blurred_radiance(ray.direction, sqrt(glass_alpha(surface))), 1.0) * saturate(1.0 - seen.a);
#endif
    return seen;
}

// Its alpha is below 1 only where nothing at all is behind.
vec4 seen_through(Surface surface, vec3 position, vec3 v) {
    vec4 seen = seen_with_ior(surface, position, v, surface.ior);
#ifdef DISPERSION
    float half_spread = (surface.ior - 1.0) * 0.025 * surface.dispersion;
    seen.r = seen_with_ior(surface, position, v, surface.ior - half_spread).r;
    seen.b = seen_with_ior(surface, position, v, surface.ior + half_spread).b;
#endif
    return seen;
}
