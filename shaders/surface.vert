// The one vertex path: every pass places its vertices here, so no two passes can disagree.

#define VARYING out
#include "lib/items.glsl"
#include "lib/maths.glsl"
#include "lib/varyings.glsl"
#include "lib/view.glsl"
#ifdef DEFORMED
#include "lib/deformation.glsl"
#endif

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec4 in_color;
layout(location = 4) in int in_item;       // Per vertex in a merged buffer, and per instance otherwise.
layout(location = 5) in vec4 in_line_end;  // The segment's other end, and which side of it this corner is on.
#if UV_SETS > 0
layout(location = 6) in vec2 in_uv[UV_SETS];
#endif

uniform int first_item;
uniform float mark_size;  // A point's diameter or a line's width, in pixels.
uniform float viewport_margin;
uniform vec2 depth_bias;  // Taken from clip z: x, and y times w.

#ifdef CLIP_PLANES
uniform vec4 clip_planes[CLIP_PLANES];  // In relative space.
out float gl_ClipDistance[CLIP_PLANES];
#endif

invariant gl_Position;

vec3 relative_from_object(Pose pose, vec3 position) {
    // The large halves cancel exactly, but only if the compiler keeps this order.
    precise vec3 place = (pose.place_high - eye_high.xyz) + (pose.place_low - eye_low.xyz);
    return pose.axes * position + place;
}

// The inverse transpose, up to a positive factor. Cofactors stay finite even where the matrix is singular.
mat3 normal_matrix(mat3 axes) {
    mat3 m = axes / max(max3(abs(axes[0]) + abs(axes[1]) + abs(axes[2])), 1e-36);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (dot(cofactors[0], m[0]) < 0.0 ? -1.0 : 1.0);
}

// A line's end, moved nearer for the depth test alone.
vec4 lifted(vec4 clip, vec3 position) {
    vec4 nearer = clip_from_relative * vec4(position - forward.xyz * line_lift(clip.w), 1.0);
    if (nearer.w > 0.0 && clip.z < clip.w * (1.0 + 1e-4)) clip.z = min(nearer.z / nearer.w, 1.0) * clip.w;
    return clip;
}

#ifdef LINES
// Core OpenGL has no wide lines, so a segment comes as a quad of no width, and is opened here.
vec4 widen_line(inout vec3 position, vec3 other) {
    // Cut the segment at the near plane, because an end behind the eye has no place on the screen.
    float depth = dot(position, forward.xyz), other_depth = dot(other, forward.xyz), near = viewport.z;
    if (depth < near && other_depth > near) position = mix(position, other, (near - depth) / (other_depth - depth));
    if (other_depth < near && depth > near) other = mix(other, position, (near - other_depth) / (depth - other_depth));

    vec4 clip = clip_from_relative * vec4(position, 1.0), other_clip = clip_from_relative * vec4(other, 1.0);
    vec2 along = safe_normalize(vec3((other_clip.xy / other_clip.w - clip.xy / clip.w) * viewport.xy, 0.0)).xy;
    clip.xy += vec2(-along.y, along.x) * in_line_end.w * mark_size / viewport.xy * clip.w;
    return max(depth, other_depth) > near ? lifted(clip, position) : clip;
}
#endif

void main() {
    int item = first_item + in_item;  // Ignored where the pose is a uniform.
    Pose pose = item_pose(item);
    vec3 own_position = in_position, normal = in_normal, tangent = in_tangent.xyz, line_end = in_line_end.xyz;
#ifdef DEFORMED
#ifdef POSE_TABLE
    int node = in_item;  // Deformed geometry is never merged.
#else
    const int node = 0;
#endif
    Morph morph = morph_of(node, gl_VertexID);
    deform(node, gl_VertexID, morph, own_position, normal, tangent);
#ifdef LINES
    line_end = deformed_position(node, gl_VertexID ^ 2, line_end);  // A segment's corners are two for each end.
#endif
#endif
    vec3 position = relative_from_object(pose, own_position);
#ifdef LINES
    vec4 clip = widen_line(position, relative_from_object(pose, line_end));
#else
    vec4 clip = clip_from_relative * vec4(position, 1.0);
#endif
#ifdef WIREFRAME
    clip = lifted(clip, position);
#endif
#ifdef CLIP_PLANES
    for (int i = 0; i < CLIP_PLANES; i++) gl_ClipDistance[i] = dot(clip_planes[i], vec4(position, 1.0));
#endif
#ifdef WRITE_DEPTH
    // Here z only clips, and only at the near plane: at such a range, rounding would put far things past the far one.
    clip.z = 2.0 * viewport.z - clip.w * (1.0 - 1e-5);
#else
    clip.z -= depth_bias.x + depth_bias.y * clip.w;
#endif
#ifdef POINTS
    v_dot_centre = (clip.xy / clip.w * 0.5 + 0.5) * viewport.xy;
    // OpenGL drops a point whose centre is outside the viewport, so points are drawn in a wider one.
    clip.xy *= viewport.xy / (viewport.xy + 2.0 * viewport_margin);
    gl_PointSize = mark_size + (SAMPLES > 1 && mark_size > 2.0 ? 2.0 : 0.0);  // Room for a soft rim.
#endif
    gl_Position = clip;

#ifdef NORMALS
    v_normal = safe_normalize(normal_matrix(pose.axes) * normal);
#endif
#ifdef TANGENTS
    v_tangent = vec4(safe_normalize(pose.axes * tangent), determinant(pose.axes) < 0.0 ? -in_tangent.w : in_tangent.w);
#endif
#ifdef VOLUME
    v_stretch = abs(dot(pose.axes * safe_normalize(normal), safe_normalize(normal_matrix(pose.axes) * normal)));
#endif
#ifdef COLORS
    v_color = in_color;
#ifdef MORPHED_COLORS
    v_color = clamp(in_color + morph.offsets[MORPHED_COLORS], 0.0, 1.0);
#endif
#if SAMPLES > 1
    v_color_weight = gl_VertexID < 0 ? 0.0 : 1.0;  // The linker would fold a constant into the fragment shader.
#endif
#endif
#if UV_SETS > 0
    v_uv = in_uv;
#ifdef MORPHED_UVS
    const int uv_slots[8] = int[](MORPHED_UVS);
    for (int i = 0; i < UV_SETS; i++) v_uv[i] = in_uv[i] + morph.offsets[uv_slots[i]].xy;
#endif
#endif
#if defined(WRITE_DEPTH) && SAMPLES > 1
    v_sample_depth = vec2(clip.w, gl_VertexID < 0 ? 0.0 : 1.0);
#endif
#ifndef PERSPECTIVE
    v_depth = dot(position, forward.xyz);
#endif
    v_position = position;
#ifdef MATERIAL_TABLE
    v_base_color = material_texel(item, 0);
    v_factors = material_texel(item, 1);
    v_emissive = material_texel(item, 2);
#endif
#ifdef POSE_TABLE
    v_node_id = item_node_id(item);
#endif
}
