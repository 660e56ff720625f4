// What a user's code has in every stage. It sees classic OpenGL's spaces, which are converted to the device's here.

#include "lib/color.glsl"
#include "lib/pose.glsl"

uniform mat4 camera_view_from_world, camera_clip_from_view, camera_clip_from_world;
uniform mat4 classic_from_relative;
uniform vec4 picture_span;  // This tile's corner in the whole picture, and that picture's size.
uniform float frame_time;
uniform vec3 stored_anchor;  // The point of its mesh that a stored position is relative to.

#if defined(DEFORMED) && INFLUENCES > 0
#define POSED_ANCHOR vec3(0.0)  // Skinning has left the mesh's own space.
#else
#define POSED_ANCHOR stored_anchor
#endif

// Generated for each text: it gives their values to the names that the text takes from the renderer.
void provide();

mat4 item_world_from_object(int item) {
    Pose pose = item_pose(item);
    mat4 matrix = mat4(pose.axes);
    matrix[3].xyz = pose.place_high + (pose.place_low - pose.axes * POSED_ANCHOR);
    return matrix;
}

mat4 item_clip_from_object(int item) {
    Pose pose = item_pose(item);
    mat4 relative_from_own = mat4(pose.axes);
    relative_from_own[3].xyz = relative_from_object(pose, -POSED_ANCHOR);
    return classic_from_relative * relative_from_own;
}

// The inspector reports the last value that a shader gives to watch().
vec4 watched_value = vec4(0.0);
float watched_count = 0.0;

void watch_as(vec4 value, float count) {
    watched_value = value;
    watched_count = count;
}

void watch(vec4 value) { watch_as(value, 4.0); }
void watch(vec3 value) { watch_as(vec4(value, 0.0), 3.0); }
void watch(vec2 value) { watch_as(vec4(value, 0.0, 0.0), 2.0); }
void watch(float value) { watch_as(vec4(value), 1.0); }
void watch(int value) { watch(float(value)); }
void watch(bool value) { watch(float(value)); }
