// One octahedral layer of an environment, blurred by the GGX lobe of one roughness, with n = v.
// Each sample reads the mip level whose texels are as large as its share of the sphere.
// Krivanek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling".

#include "lib/brdf.glsl"
#include "lib/directions.glsl"

uniform sampler2D backdrop;
uniform float roughness;
uniform float layer_size;
uniform int sample_count;

out vec4 out_radiance;

vec3 radiance_over(vec3 direction, float solid_angle) {
    vec2 size = vec2(textureSize(backdrop, 0));
    // Texels narrow towards the poles but keep their height, so the height sets the level.
    float texel_angle = PI / size.y;
    return textureLod(backdrop, equirect_from_direction(direction), log2(sqrt(solid_angle) / texel_angle)).rgb;
}

float weight_of(float n_dot_l, float alpha) {
#ifdef DIFFUSE
    return n_dot_l;  // At roughness 1 the samples are even, so this is Lambert's lobe.
#else
    return n_dot_l * V_SmithGGXCorrelated(1.0, n_dot_l, alpha);
#endif
}

void main() {
    vec3 n = direction_from_octahedral((gl_FragCoord.xy - 0.5) / (layer_size - 1.0));
    vec3 tangent = perpendicular(n);
    mat3 world_from_lobe = mat3(tangent, cross(n, tangent), n);
    float alpha = alpha_of(roughness);
    float own_solid_angle = 4.0 * PI / (layer_size * layer_size);

    vec4 sum = vec4(0.0);
    for (int i = 0; i < sample_count; i++) {
        float u = (float(i) + 0.5) / float(sample_count), turn = float(i) * PI * (3.0 - sqrt(5.0));
        float cosine = sqrt((1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u)), sine = sqrt(max(1.0 - cosine * cosine, 0.0));
        vec3 l = reflect(vec3(0.0, 0.0, -1.0), vec3(sine * cos(turn), sine * sin(turn), cosine));
        // Four times the share is one level up, where neighbouring samples overlap and a sun leaves no blotches.
        float solid_angle = max(4.0 * 4.0 / (D_GGX(cosine * cosine, alpha) * float(sample_count)), own_solid_angle);
        sum += vec4(radiance_over(world_from_lobe * l, solid_angle), 1.0) * weight_of(max(l.z, 0.0), alpha);
    }
    out_radiance = sum / sum.a;
}
