// Morph targets and then skinning, as glTF defines them. Both leave a vertex in its item's own space.

#include "lib/maths.glsl"

// As renderer/pipeline/vertex_table.py packs it, in blocks of 16 vertices. Each vertex has its joints and their
// weights, four to a texel, and its triangle's other two corners if it is faceted. Then the block has, for each
// target, where its page of offsets is, or 0.
uniform isampler2D vertex_table;
// For each node, as renderer/pipeline/rig.py packs it: three rows for each joint, and its targets that have a weight.
uniform isampler2D joint_table;
uniform ivec4 joint_span;  // The first node's first joint texel, a node's count of those, and the same for targets.

ivec4 listed_texel(isampler2D list, int index) {
    return texelFetch(list, ivec2(index & 4095, index >> 12), 0);
}

ivec4 block_texel(int vertex, int texel) {
    return listed_texel(vertex_table, (vertex >> 4) * (16 * OWN_TEXELS + joint_span.w) + texel);
}

ivec4 vertex_texel(int vertex, int texel) {
    return block_texel(vertex, (vertex & 15) * OWN_TEXELS + texel);
}

vec4 joint_texel(int index) {
    return intBitsToFloat(listed_texel(joint_table, index));
}

// The weighted sum of a vertex's offsets, for each attribute that is morphed.
struct Morph {
    vec4 offsets[MORPHED_ATTRIBUTES + 1];  // The last stays 0, for UV sets that are not.
};

Morph morph_of(int node, int vertex) {
    Morph morph;
    for (int slot = 0; slot <= MORPHED_ATTRIBUTES; slot++) morph.offsets[slot] = vec4(0.0);
#if MORPHED_ATTRIBUTES > 0
    for (int i = 0; i < joint_span.w; i++) {
        vec2 target = joint_texel(joint_span.z + node * joint_span.w + i).xy;  // Its weight, and its number.
        if (target.x == 0.0) break;
        int page = block_texel(vertex, 16 * OWN_TEXELS + int(target.y)).x;
        if (page == 0) continue;
        for (int slot = 0; slot < MORPHED_ATTRIBUTES; slot++) {
            ivec4 words = listed_texel(vertex_table, page + (vertex & 15) * MORPHED_ATTRIBUTES + slot);
            morph.offsets[slot] += target.x * intBitsToFloat(words);
        }
    }
#endif
    return morph;
}

// The columns are the rows of the mean of a vertex's joints' matrices.
mat3x4 skin_rows(int node, int vertex) {
    const uint whole = (1u << WEIGHT_BITS) - 1u;
    mat3x4 rows = mat3x4(INFLUENCES == 0 ? 1.0 : 0.0);
    for (int group = 0; 4 * group < INFLUENCES; group++) {
        uvec4 words = uvec4(vertex_texel(vertex, group));
        for (int i = 0; i < 4; i++) {
            if (4 * group + i >= INFLUENCES) break;
            int first = joint_span.x + node * joint_span.y + 3 * int(words[i] >> WEIGHT_BITS);
            float weight = float(int(words[i] & whole)) / float(whole);
            rows += weight * mat3x4(joint_texel(first), joint_texel(first + 1), joint_texel(first + 2));
        }
    }
    return rows;
}

vec4 morphed_position(Morph morph, vec3 position) {
#ifdef MORPHED_POSITIONS
    position += morph.offsets[MORPHED_POSITIONS].xyz;
#endif
    return vec4(position, 1.0);
}

vec3 deformed_position(int node, int vertex, vec3 position) {
    return morphed_position(morph_of(node, vertex), position) * skin_rows(node, vertex);
}

#ifdef FACETED
// The normal of the vertex's triangle. `given` stays where the mesh has normals of its own, or the triangle no area.
vec3 facet_normal(int node, int vertex, vec3 position, vec3 given) {
    ivec4 next = vertex_texel(vertex, OWN_TEXELS - 2), last = vertex_texel(vertex, OWN_TEXELS - 1);
    if (next.w < 0) return given;
    vec3 first_edge = deformed_position(node, next.w, intBitsToFloat(next.xyz)) - position;
    vec3 second_edge = deformed_position(node, last.w, intBitsToFloat(last.xyz)) - position;
    vec3 normal = cross(safe_normalize(first_edge), safe_normalize(second_edge));
    return dot(normal, normal) > 1e-14 ? normal : given;
}
#endif

// Turns a tangent by the least rotation that takes one unit normal to another.
vec3 carried(vec3 tangent, vec3 from, vec3 to) {
    return tangent - dot(tangent, to) / max(1.0 + dot(from, to), 1e-4) * (from + to);
}

void deform(int node, int vertex, Morph morph, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    mat3x4 skin = skin_rows(node, vertex);
    position = morphed_position(morph, position) * skin;
    vec3 at_rest = normal;
#ifdef MORPHED_NORMALS
    normal += morph.offsets[MORPHED_NORMALS].xyz;
#endif
#ifdef MORPHED_TANGENTS
    tangent += morph.offsets[MORPHED_TANGENTS].xyz;
#elif defined(MORPHED_NORMALS)
    tangent = carried(tangent, safe_normalize(at_rest), safe_normalize(normal));
#endif
#if INFLUENCES > 0
    // Bare cofactors keep the normal on the side that the winding calls the front, even under a joint that mirrors.
    mat3 rows = mat3(skin);
    normal = normal * mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    tangent = tangent * rows;
#endif
#ifdef FACETED
    vec3 blended = normal;
    normal = facet_normal(node, vertex, position, blended);
    tangent = carried(tangent, safe_normalize(blended), safe_normalize(normal));
#endif
}
