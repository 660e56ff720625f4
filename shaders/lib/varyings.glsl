// What the vertex stage hands to the fragment stage. A variant carries only what it uses.
// The including stage defines VARYING as `out` or `in`.

#if SAMPLES > 1
// An edge pixel's centre may lie outside the triangle, where a sliver's values run wild.
#define INSIDE centroid
#else
#define INSIDE
#endif

#ifdef NORMALS
INSIDE VARYING vec3 v_normal;
#endif
#ifdef TANGENTS
INSIDE VARYING vec4 v_tangent;
#endif
#ifdef COLORS
INSIDE VARYING vec4 v_color;
#endif
#if UV_SETS > 0
VARYING vec2 v_uv[UV_SETS];
#endif
#ifndef PERSPECTIVE
VARYING float v_depth;
#endif
#ifdef POSE_TABLE
flat VARYING int v_item;
#endif
