// The one way to the rasteriser: every pass places its vertices here, so no two passes can disagree.

#define VARYING out
#include "lib/pose.glsl"
#include "lib/blinn_phong.glsl"
#include "lib/varyings.glsl"
#include "lib/vertex.glsl"

// Always 1, though no linker can tell, which would fold it into the fragment shader.
#ifndef UNFOLDED_ONE
#define UNFOLDED_ONE (gl_VertexID < 0 ? 0.0 : 1.0)
#endif

uniform float mark_size;  // A point's diameter or a line's width, in pixels.
uniform float scene_size;  // A point's diameter in its own space. Then `mark_size` is the most that the device draws.
uniform float viewport_margin;
uniform vec2 depth_bias;  // Taken from clip z: x, and y times w.

#ifdef CLIP_PLANES
uniform vec4 clip_planes[CLIP_PLANES];  // In relative space.
out float gl_ClipDistance[CLIP_PLANES];
#endif

invariant gl_Position;

// A line's end, moved nearer for the depth test alone.
vec4 lifted(vec4 clip, vec3 position) {
    vec4 nearer = clip_from_relative * vec4(position - forward.xyz * line_lift(clip.w), 1.0);
    if (nearer.w > 0.0 && clip.z < clip.w * (1.0 + 1e-4)) clip.z = min(nearer.z / nearer.w, 1.0) * clip.w;
    return clip;
}

#ifdef LINES
// Core OpenGL has no wide lines, so a segment comes as a quad of no width, and is opened here.
vec4 widen_line(inout vec3 position, vec3 other, float side) {
    // Cut the segment at the near plane, because an end behind the eye has no place on the screen.
    float depth = dot(position, forward.xyz), other_depth = dot(other, forward.xyz), near = viewport.z;
    if (depth < near && other_depth > near) position = mix(position, other, (near - depth) / (other_depth - depth));
    if (other_depth < near && depth > near) other = mix(other, position, (near - other_depth) / (depth - other_depth));

    vec4 clip = clip_from_relative * vec4(position, 1.0), other_clip = clip_from_relative * vec4(other, 1.0);
    vec2 along = safe_normalize(vec3((other_clip.xy / other_clip.w - clip.xy / clip.w) * viewport.xy, 0.0)).xy;
    clip.xy += vec2(-along.y, along.x) * side * mark_size / viewport.xy * clip.w;
    return max(depth, other_depth) > near ? lifted(clip, position) : clip;
}
#endif

void set_position(vec3 position, vec4 clip, mat3 axes) {
#ifdef WIREFRAME
    clip = lifted(clip, position);
#endif
#ifdef CLIP_PLANES
    for (int i = 0; i < CLIP_PLANES; i++) gl_ClipDistance[i] = dot(clip_planes[i], vec4(position, 1.0));
#endif
#if defined(WRITE_DEPTH) && SAMPLES > 1
    v_sample_depth = vec2(dot(position, forward.xyz), UNFOLDED_ONE);
#endif
#ifdef WRITE_DEPTH
    // Here z only clips, and only at the near plane: at such a range, rounding would put far things past the far one.
#ifdef DEPTH_IS_W
    clip.z = 2.0 * viewport.z - clip.w * (1.0 - 1e-5);
#else
    clip.z = clip.w * (2.0 * viewport.z / dot(position, forward.xyz) - (1.0 - 1e-5));
#endif
#else
    clip.z -= depth_bias.x + depth_bias.y * clip.w;
#endif
#ifdef POINTS
    v_dot_centre = (clip.xy / clip.w * 0.5 + 0.5) * viewport.xy;
#ifndef CAPTURE
    // OpenGL drops a point whose centre is outside the viewport, so points are drawn in a wider one.
    clip.xy *= viewport.xy / (viewport.xy + 2.0 * viewport_margin);
#endif
#ifdef SIZED_IN_SCENE
    float scale = max3(vec3(length(axes[0]), length(axes[1]), length(axes[2])));
    v_dot_size = clamp(scene_size * scale / pixel_height(clip.w), 1.0, mark_size);
#endif
    v_point = gl_VertexID;
    gl_PointSize = DOT_SIZE + (SAMPLES > 1 && DOT_SIZE > 2.0 ? 2.0 : 0.0);  // Room for a soft rim.
#elif defined(SQUARE_POINTS)
    gl_PointSize = mark_size;
#endif
    gl_Position = clip;
#ifndef DEPTH_IS_W
    v_depth = dot(position, forward.xyz);
#endif
    v_position = position;
}

// `axes` take the vertex's directions to the world's. Its position is given apart, in relative and in clip space.
void place_at(Vertex vertex, mat3 axes, vec3 position, vec4 clip) {
    set_position(position, clip, axes);
    vec3 normal = safe_normalize(normal_matrix(axes) * vertex.normal);
#ifdef NORMALS
    v_normal = normal;
#endif
#ifdef SHADING_GOURAUD
#ifdef MATERIAL_TABLE
    float shininess = shininess_of(material_texel(vertex.item, 1).y);
#else
    float shininess = shininess_of(material_record[1].y);
#endif
    for (int side = 0; side < 2; side++) {
        Reflected sum = reflected_in_the_open(position, side == 0 ? normal : -normal, way_to_eye(position), shininess);
        v_diffuse[side] = vec4(sum.diffuse, UNFOLDED_ONE);
        v_specular[side] = sum.specular;
    }
#endif
#ifdef SHADING_FLAT
    v_last_corner = position;
#endif
#ifdef TANGENTS
    v_tangent = vec4(safe_normalize(axes * vertex.tangent.xyz), determinant(axes) < 0.0 ? -vertex.tangent.w : vertex.tangent.w);
#endif
#ifdef VOLUME
    v_stretch = abs(dot(axes * safe_normalize(vertex.normal), normal));
#endif
#ifdef COLORS
    v_color = vertex.color;
#if SAMPLES > 1
    v_color_weight = UNFOLDED_ONE;
#endif
#endif
#if UV_SETS > 0
    v_uv[0] = vertex.uv;
#endif
#if UV_SETS > 1
    for (int i = 1; i < UV_SETS; i++) v_uv[i] = vertex.more_uvs[i - 1];
#endif
#ifdef MATERIAL_TABLE
    v_base_color = material_texel(vertex.item, 0);
    v_factors = material_texel(vertex.item, 1);
    v_emissive = material_texel(vertex.item, 2);
#endif
#ifdef POSE_TABLE
    v_node_id = item_node_id(vertex.item);
#endif
#ifdef USER_SHADER
    v_item = vertex.item;
    v_stored_position = vertex.position;
#endif
#ifdef CUSTOMS
    v_customs = vertex.customs;
#endif
#ifdef OUT_WEIGHTS
    v_weights = vertex.weights;
#endif
}

void place(Vertex vertex) {
    Pose pose = item_pose(vertex.item);
    vec3 position = relative_from_object(pose, vertex.position);
#if defined(LINES) && !defined(CAPTURE)
    vec4 clip = widen_line(position, relative_from_object(pose, vertex.line_end.xyz), vertex.line_end.w);
#else
    vec4 clip = clip_from_relative * vec4(position, 1.0);
#endif
    place_at(vertex, pose.axes, position, clip);
}
