// An item is one part of one node's mesh. Its pose and its material are records of four texels: rows
// of a table where a draw has many, and plain uniforms, which cost less, where it has one.

ivec4 record_texel(isampler2D table, int item, int texel) {
    return texelFetch(table, ivec2((item & 255) * 4 + texel, item >> 8), 0);
}

#ifdef POSE_TABLE
uniform isampler2D pose_table;
#define POSE_TEXEL(item, texel) record_texel(pose_table, item, texel)
#else
uniform ivec4 pose_record[4];
#define POSE_TEXEL(item, texel) pose_record[texel]
#endif

#ifdef MATERIAL_TABLE
uniform isampler2D material_table;

vec4 material_texel(int item, int texel) {
    return intBitsToFloat(record_texel(material_table, item, texel));
}
#else
uniform vec4 material_record[4];
#endif

uniform int first_element;  // The number, in its mesh, of the first face of a call.

struct Pose {
    mat3 axes;        // The linear part of world_from_object.
    vec3 place_high;  // Its translation, as the sum of two floats.
    vec3 place_low;
};

Pose item_pose(int item) {
    vec4 x = intBitsToFloat(POSE_TEXEL(item, 0));
    vec4 y = intBitsToFloat(POSE_TEXEL(item, 1));
    vec4 z = intBitsToFloat(POSE_TEXEL(item, 2));
    return Pose(transpose(mat3(x.xyz, y.xyz, z.xyz)), vec3(x.w, y.w, z.w), intBitsToFloat(POSE_TEXEL(item, 3).xyz));
}

int item_node_id(int item) {
    return POSE_TEXEL(item, 3).w;
}
