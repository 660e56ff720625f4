// Every attachment that a pass can write. Each OUT_<NAME> is defined as its attachment's number.

#ifdef OUT_COLOR
layout(location = OUT_COLOR) out vec4 out_color;
#endif
#ifdef OUT_HDR
layout(location = OUT_HDR) out vec4 out_hdr;
#endif
#ifdef OUT_DEPTH
layout(location = OUT_DEPTH) out float out_depth;
#endif
#ifdef OUT_NORMAL
layout(location = OUT_NORMAL) out vec4 out_normal;
#endif
#ifdef OUT_INSTANCE
layout(location = OUT_INSTANCE) out int out_instance;
#endif
#ifdef OUT_TRIANGLE
layout(location = OUT_TRIANGLE) out int out_triangle;
#endif
#ifdef OUT_UV
layout(location = OUT_UV) out vec2 out_uv;
#endif
#ifdef OUT_OVERDRAW
layout(location = OUT_OVERDRAW) out float out_overdraw;
#endif
#ifdef OWN_OUTPUTS
layout(location = FIRST_OWN_OUTPUT) out vec4 out_own[OWN_OUTPUTS];  // Those that users' shaders declare.
#endif

// The inspector's.
#ifdef OUT_WEIGHTS
layout(location = OUT_WEIGHTS) out vec4 out_weights;  // The corners' weights, and the depth.
#endif
#ifdef OUT_WATCH
layout(location = OUT_WATCH) out vec4 out_watch;
layout(location = OUT_WATCH_COUNT) out vec4 out_watch_count;
#endif

// The rest are read by other passes.
#ifdef OUT_FACET
layout(location = OUT_FACET) out vec4 out_facet;  // The triangle's normal, and the roughness.
#endif
#ifdef OUT_EXIT
layout(location = OUT_EXIT) out vec4 out_exit;  // The outward normal, and the depth.
#endif
#ifdef OUT_COVER
layout(location = OUT_COVER) out vec2 out_cover;  // The depth, and 1.
#endif
#ifdef OUT_BLOCKER
layout(location = OUT_BLOCKER) out vec4 out_blocker;  // The depth, and the tint of what is nearer.
#endif
#ifdef OUT_BOUNCE
layout(location = OUT_BOUNCE) out vec4 out_bounce;  // What it would reflect of open surroundings, and its albedo.
layout(location = OUT_GLOW) out vec4 out_glow;      // What it emits or reflects of the lights, and its probe.
#endif
