// Handing a vertex on from a user's stage: to the next one, or to the rasteriser.

#include "user/vertices.glsl"
#ifdef LAST_STAGE
#include "lib/place.glsl"
#else
out Passed { Vertex vertex; } passed_on;
#endif

uniform mat4 relative_from_lens;  // The inverse of the projection that needs no z, where there is one.
uniform mat4 relative_from_classic, device_from_classic;

Vertex leaving;

// The next stage gets this vertex. A shader may still write gl_Position afterwards.
void output_vertex(Vertex vertex) {
    leaving = vertex;
    gl_Position = clip_position(vertex);
}

// Where gl_Position is, in relative space and in the device's clip space.
void find_position(out vec3 position, out vec4 clip) {
    // A perspective z holds little of the depth. It is read only if the shader has put something else there.
    position = (relative_from_lens * gl_Position).xyz;
    clip = clip_from_relative * vec4(position, 1.0);
    if (abs((classic_from_relative * vec4(position, 1.0)).z - gl_Position.z) > 1e-4 * abs(gl_Position.w)) {
        vec4 point = relative_from_classic * gl_Position;
        position = point.xyz / point.w;
        clip = device_from_classic * gl_Position;
    }
}

void leave_stage() {
    Pose pose = item_pose(leaving.item);
    Vertex vertex = leaving;
    vec3 position;
    vec4 clip;
    find_position(position, clip);
#ifdef LAST_STAGE
    vertex.position -= POSED_ANCHOR;
    place_at(vertex, pose.axes, position, clip);
#else
#ifdef WRITES_POSITION
    vertex.position = inverse(pose.axes) * (position - relative_from_object(pose, -POSED_ANCHOR));
#endif
    passed_on.vertex = vertex;
#endif
}
