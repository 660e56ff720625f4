// Reading a vertex from its buffers, and posing it. Positions are as they are stored: relative to their mesh's anchor.

#include "lib/maths.glsl"
#include "lib/vertex.glsl"
#ifdef DEFORMED
#include "lib/deformation.glsl"
#endif

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec4 in_color;
layout(location = 4) in int in_item;  // Per vertex in a merged buffer, and per instance otherwise.
layout(location = 5) in vec4 in_line_end;
#if UV_SETS > 0
layout(location = 6) in vec2 in_uvs[UV_SETS];
#endif
#ifdef CUSTOMS
layout(location = FIRST_CUSTOM) in vec4 in_customs[CUSTOMS];
#endif

uniform int first_item;
uniform ivec3 weighted_corners;

#ifdef POSE_TABLE
#define NODE in_item  // Deformed geometry is never merged.
#else
#define NODE 0
#endif

Vertex fetched_vertex() {
    Vertex vertex;
    vertex.position = in_position;
    vertex.normal = in_normal;
    vertex.tangent = in_tangent;
#ifdef GIVEN_COLORS
    vertex.color = in_color;
#else
    vertex.color = vec4(1.0);
#endif
#if UV_SETS > 0
    vertex.uv = in_uvs[0];
#else
    vertex.uv = vec2(0.0);
#endif
#if UV_SETS > 1
    for (int i = 1; i < UV_SETS; i++) vertex.more_uvs[i - 1] = in_uvs[i];
#endif
    vertex.item = first_item + in_item;  // Ignored where the pose is a uniform.
#ifdef CUSTOMS
    vertex.customs = in_customs;
#endif
#ifdef LINES
    vertex.line_end = in_line_end;
#endif
#ifdef OUT_WEIGHTS
    vertex.weights = vec3(equal(weighted_corners, ivec3(gl_VertexID)));
#endif
    return vertex;
}

Vertex deformed_vertex(Vertex vertex) {
#ifdef DEFORMED
    Morph morph = morph_of(NODE, gl_VertexID);
    deform(NODE, gl_VertexID, morph, vertex.position, vertex.normal, vertex.tangent.xyz);
#ifdef LINES
    // A segment's corners are two for each end.
    vertex.line_end.xyz = deformed_position(NODE, gl_VertexID ^ 2, vertex.line_end.xyz);
#endif
#ifdef MORPHED_COLORS
    vertex.color = clamp(vertex.color + morph.offsets[MORPHED_COLORS], 0.0, 1.0);
#endif
#ifdef MORPHED_UVS
    const int uv_slots[8] = int[](MORPHED_UVS);
    vertex.uv += morph.offsets[uv_slots[0]].xy;
#if UV_SETS > 1
    for (int i = 1; i < UV_SETS; i++) vertex.more_uvs[i - 1] += morph.offsets[uv_slots[i]].xy;
#endif
#endif
#endif
    return vertex;
}
