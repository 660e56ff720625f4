// A voxel is a Gaussian in voxel space, so its footprint is one too, on a square across the ray.

#define VARYING out
#include "volume/ray.glsl"
#include "volume/shading.glsl"
#include "volume/splat.glsl"

// In voxels. Narrower ones would not add up to an even sheet, and wider ones would blur.
const float DEVIATION = 0.6;

uniform isampler2D splat_records;
uniform mat4 relative_from_voxel;

vec4 record(int row) {
    int index = (gl_VertexID >> 2) * 2 + row;
    return intBitsToFloat(texelFetch(splat_records, ivec2(index & 4095, index >> 12), 0));
}

void main() {
    Field field = field_of(0);
    vec4 voxel = record(0), slope = record(1);  // With the value's bin, and the share of the voxel that counts.
    vec3 position = (relative_from_voxel * vec4(voxel.xyz, 1.0)).xyz;
    float depth = dot(position, forward.xyz);
#ifdef PERSPECTIVE
    vec3 to_eye = -safe_normalize(position);
#else
    vec3 to_eye = -ray_from_pixel[2].xyz;
#endif
    vec3 along = normalize(field.voxel_from_relative * to_eye), across = perpendicular(along);
    mat2x3 square = mat3(relative_from_voxel) * mat2x3(across, cross(along, across));
    // One that is smaller than a pixel is spread over it (Zwicker et al. 2001, "EWA Volume Splatting").
    float pixel = pixel_height(depth) * inversesqrt(abs(dot(cross(square[0], square[1]), to_eye)));
    float deviation = max(DEVIATION, 0.6 * pixel);

    vec4 color = color_of(0, int(voxel.w));
    float extinction = -log(1.0 - min(color.a, 0.9999)) * length(along * field.layers_per_voxel) * slope.w;
    float area = 2.0 * PI * deviation * deviation * (1.0 - exp(-0.5 * SPLAT_REACH * SPLAT_REACH));
    v_splat = vec3(extinction / area, depth - ray_limits.z, DEVIATION * abs(dot(mat3(relative_from_voxel) * along, forward.xyz)));
#if SHADED
    Glow glow = shaded(vec4(color.rgb, 1.0), field, slope.xyz, position, to_eye);
#else
    Glow glow = unshaded(vec4(color.rgb, 1.0));
#endif
    glow = in_fog(glow, position);
    v_light = glow.light.rgb;
    v_display = glow.display.rgb;
    v_offset = (vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0) * SPLAT_REACH;
    gl_Position = clip_from_relative * vec4(position + square * v_offset * deviation, 1.0);
    gl_Position.z = 0.5 * gl_Position.w;
}
