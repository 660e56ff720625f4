// What the vertex stage hands to the fragment stage. The linker drops whatever a variant does not read.
// The including stage defines VARYING as `out` or `in`.

#if SAMPLES > 1
// An edge pixel's centre may lie outside the triangle, where a sliver's values run wild.
#define INSIDE centroid
#else
#define INSIDE
#endif

#ifdef AFFINE
#define ACROSS noperspective
#else
#define ACROSS
#endif

#if defined(PERSPECTIVE) && !defined(MOVED_IN_CLIP_SPACE)
#define DEPTH_IS_W
#endif

VARYING vec3 v_position;  // In relative space.
#ifdef NORMALS
ACROSS INSIDE VARYING vec3 v_normal;
#endif
#ifdef TANGENTS
ACROSS INSIDE VARYING vec4 v_tangent;
#endif
#ifdef COLORS
ACROSS INSIDE VARYING vec4 v_color;
#if SAMPLES > 1
// Always 1. llvmpipe corrects centroid values for perspective with the centre's w, and dividing by this undoes that.
ACROSS INSIDE VARYING float v_color_weight;
#endif
#endif
#if UV_SETS > 0
ACROSS VARYING vec2 v_uv[UV_SETS];
#endif
#ifdef VOLUME
INSIDE VARYING float v_stretch;  // Scene units for each of the mesh's own, along the normal.
#endif
#ifdef POINTS
flat VARYING vec2 v_dot_centre;  // In pixels. llvmpipe shifts gl_PointCoord when it multisamples.
flat VARYING int v_point;
#ifdef SIZED_IN_SCENE
flat VARYING float v_dot_size;
#define DOT_SIZE v_dot_size
#else
#define DOT_SIZE mark_size
#endif
#endif
#if defined(WRITE_DEPTH) && SAMPLES > 1
// The depth at each sample, and 1 to divide it by as above. Past a silhouette, a back face is nearer at the pixel's centre.
sample VARYING vec2 v_sample_depth;
#endif
#ifndef DEPTH_IS_W
VARYING float v_depth;
#endif
#ifdef MATERIAL_TABLE
flat VARYING vec4 v_base_color, v_factors, v_emissive;
#endif
#ifdef POSE_TABLE
flat VARYING int v_node_id;
#endif
#ifdef SHADING_GOURAUD
// Of the side that the normal is on, and of the other. The first's alpha is 1, to divide by as above.
ACROSS INSIDE VARYING vec4 v_diffuse[2];
ACROSS INSIDE VARYING vec3 v_specular[2];
#endif
#ifdef SHADING_FLAT
flat VARYING vec3 v_last_corner;
#endif
#ifdef USER_SHADER
flat VARYING int v_item;
ACROSS VARYING vec3 v_stored_position;
#endif
#ifdef CUSTOMS
ACROSS VARYING vec4 v_customs[CUSTOMS];
#endif
#if defined(OUT_WEIGHTS) && defined(PROBE_SAMPLES)
ACROSS sample VARYING vec3 v_weights;
#elif defined(OUT_WEIGHTS)
ACROSS VARYING vec3 v_weights;
#endif
