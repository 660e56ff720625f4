// What the stages before the rasteriser share. To them a Vertex is in object space, and gl_Position is classic.

#include "user/common.glsl"
#include "lib/vertex.glsl"

vec4 clip_position(Vertex vertex) {
    return classic_from_relative * vec4(relative_from_object(item_pose(vertex.item), vertex.position - POSED_ANCHOR), 1.0);
}

Vertex mix_vertices(Vertex a, Vertex b, float share) {
    a.position = mix(a.position, b.position, share);
    a.normal = mix(a.normal, b.normal, share);
    a.tangent = mix(a.tangent, b.tangent, share);
    a.color = mix(a.color, b.color, share);
    a.uv = mix(a.uv, b.uv, share);
#if UV_SETS > 1
    for (int i = 0; i < UV_SETS - 1; i++) a.more_uvs[i] = mix(a.more_uvs[i], b.more_uvs[i], share);
#endif
#ifdef CUSTOMS
    for (int i = 0; i < CUSTOMS; i++) a.customs[i] = mix(a.customs[i], b.customs[i], share);
#endif
#ifdef OUT_WEIGHTS
    a.weights = mix(a.weights, b.weights, share);
#endif
    return a;
}

// A sum of products, in which an edge that two patches share comes out the same in both.
#define WEIGHED(field) a.field = a.field * weights.x + b.field * weights.y + c.field * weights.z

Vertex mix_vertices(Vertex a, Vertex b, Vertex c, vec3 weights) {
    precise vec3 position = a.position * weights.x + b.position * weights.y + c.position * weights.z;
    a.position = position;
    WEIGHED(normal);
    WEIGHED(tangent);
    WEIGHED(color);
    WEIGHED(uv);
#if UV_SETS > 1
    for (int i = 0; i < UV_SETS - 1; i++) WEIGHED(more_uvs[i]);
#endif
#ifdef CUSTOMS
    for (int i = 0; i < CUSTOMS; i++) WEIGHED(customs[i]);
#endif
#ifdef OUT_WEIGHTS
    WEIGHED(weights);
#endif
    return a;
}
