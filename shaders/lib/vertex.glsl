// One vertex on its way through the stages before the rasteriser.

struct Vertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;  // w is the side that the bitangent is on.
    vec4 color;    // Linear.
    vec2 uv;

    int item;
#if UV_SETS > 1
    vec2 more_uvs[UV_SETS - 1];
#endif
#ifdef CUSTOMS
    vec4 customs[CUSTOMS];
#endif
#ifdef LINES
    vec4 line_end;  // The segment's other end, and which side of it this corner is on.
#endif
#ifdef OUT_WEIGHTS
    vec3 weights;  // 1 for the corner of its triangle that it is.
#endif
};
