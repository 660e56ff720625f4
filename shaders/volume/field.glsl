// Reading the VOLUMES volumes of a draw. Voxel space has their samples at whole numbers, and a value is
// measured in the bins of its transfer function. SHADED and HOLED have a bit for each volume.

#include "lib/maths.glsl"

const float BINS = 8190.0;

uniform sampler3D volume_values[VOLUMES];
uniform isampler2D volume_tables;
uniform usampler3D volume_blocks;
uniform vec4 volume_records[9 * VOLUMES];

struct Field {
    mat3 voxel_from_relative;
    vec3 eye;
    vec3 low, high;
    float step;             // In voxels.
    float unit;             // The extinction that 1 stands for in the table's sums.
    vec3 layers_per_voxel;  // Opacities are given for one layer.
    float window;           // Its width in bins.
    vec3 texel;
    float first_block_layer;
    vec2 bins_from_texel;
    float block_side;
    float full_slope;       // Where values change less than this, there is less of a surface to light.
    float background;
    float last_alike;       // No value up to this bin looks any different from the least.
};

Field field_of(int v) {
#define ROW(i) volume_records[9 * v + i]
    return Field(
        transpose(mat3(ROW(0).xyz, ROW(1).xyz, ROW(2).xyz)), vec3(ROW(0).w, ROW(1).w, ROW(2).w),
        ROW(3).xyz, ROW(4).xyz, ROW(3).w, ROW(4).w, ROW(5).xyz, ROW(5).w, ROW(6).xyz, ROW(6).w, ROW(7).xy, ROW(7).z, ROW(7).w, ROW(8).x, ROW(8).y);
}

bool has_bit(int bits, int v) {
    return (bits >> v & 1) != 0;
}

// The value, and the share of the samples round it that have one.
vec2 value_at(int v, Field field, vec3 voxel) {
    vec2 texel = textureLod(volume_values[v], (voxel + 0.5) * field.texel, 0.0).rg;
    texel = has_bit(HOLED, v) ? vec2(texel.r / max(texel.g, 1e-20), texel.g) : vec2(texel.r, 1.0);
    return vec2(texel.x * field.bins_from_texel.x + field.bins_from_texel.y, texel.y);
}

// Central differences, in bins for each voxel, and turned to point inwards: away from the background, and from holes.
vec3 slope_at(int v, Field field, vec3 voxel) {
    vec3 place = (voxel + 0.5) * field.texel, slope, presence;
    vec2 sum = vec2(0.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 apart = vec3(equal(ivec3(axis), ivec3(0, 1, 2))) * field.texel;
        vec2 after = textureLod(volume_values[v], place + apart, 0.0).rg, before = textureLod(volume_values[v], place - apart, 0.0).rg;
        if (!has_bit(HOLED, v)) after.g = before.g = 1.0;
        slope[axis] = after.r - before.r;
        presence[axis] = after.g - before.g;
        sum += after + before;
    }
    float mean = sum.r / max(sum.g, 1e-20);
    if (has_bit(HOLED, v)) slope -= mean * presence;
    slope *= mean * field.bins_from_texel.x + field.bins_from_texel.y < field.background ? -field.bins_from_texel.x : field.bins_from_texel.x;
    if (has_bit(HOLED, v)) slope += field.window * presence;
    // Within a voxel of a face, the two samples are less than two apart.
    return slope / max(min(voxel + 1.0, field.high) - max(voxel - 1.0, field.low), 1e-3);
}

int bin_of(float value) {
    return int(clamp(value, 0.0, BINS - 1.0));
}

// Linear, with its opacity.
vec4 color_of(int v, int bin) {
    return intBitsToFloat(texelFetch(volume_tables, ivec2(bin, 2 * v + 1), 0));
}

// A ray's last sample.
struct Sample {
    int bin;
    ivec4 sums;
    float presence;
};

Sample sample_of(int v, int bin, float presence) {
    return Sample(bin, texelFetch(volume_tables, ivec2(bin, 2 * v), 0), presence);
}

// Moves on to the next sample. Returns the means, over the values on the way, of the extinction
// times the colour and of the extinction itself, in the table's unit.
vec4 advance(int v, inout Sample last, vec2 value) {
    int bin = bin_of(value.x);
    // A value that stays in its bin goes to the bin's other edge, so that the mean is the bin's own.
    Sample next = sample_of(v, bin == last.bin ? bin + 1 : bin, value.y);
    vec4 mean = vec4(next.sums - last.sums) / float(next.bin - last.bin);
    if (has_bit(HOLED, v)) mean *= min(last.presence, next.presence) > 0.0 ? 0.5 * (last.presence + next.presence) : 0.0;
    last = next;
    return mean;
}

float opacity_of(float optical_depth) {
    // The series keeps a faint step's precision.
    return optical_depth < 0.01 ? optical_depth * (1.0 - 0.5 * optical_depth) : 1.0 - exp(-optical_depth);
}
