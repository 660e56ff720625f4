// The vertex stage, with a user's hook or main() in it. The inspector traces vertices through it too.

#include "lib/fetch.glsl"
#include "user/leaving.glsl"

uniform float mesh_size;

void user_main();
void user_move_vertex(inout Vertex vertex);

Vertex given_vertex;
#define CURRENT_ITEM (first_item + in_item)

Vertex input_vertex() {
    return given_vertex;
}

#ifdef HOOK_MOVE_VERTEX
// The hook's move is added to the stored position, so a vertex that it leaves alone keeps its precision.
Vertex hooked(Vertex vertex, vec3 stored) {
    vec3 before = stored + stored_anchor;
    vertex.position = before;
    user_move_vertex(vertex);
    vertex.position = stored + (vertex.position - before);
    return vertex;
}

Vertex moved_vertex(Vertex vertex) {
#ifdef LINES
    vertex.line_end.xyz = hooked(vertex, vertex.line_end.xyz).position;
#endif
#ifdef FOLLOWING_NORMALS
    // The hook says nothing of normals, so they are found from where it takes the points on either side.
    vec3 normal = safe_normalize(vertex.normal), across = perpendicular(normal) * (1e-3 * mesh_size), along = cross(normal, across);
    across = hooked(vertex, vertex.position + across).position - hooked(vertex, vertex.position - across).position;
    along = hooked(vertex, vertex.position + along).position - hooked(vertex, vertex.position - along).position;
    vec3 turned = cross(safe_normalize(across), safe_normalize(along));
#endif
    vertex = hooked(vertex, vertex.position);  // Last, so that what it writes elsewhere is this vertex's own.
#ifdef FOLLOWING_NORMALS
    if (dot(turned, turned) > 1e-12) vertex.normal = turned;
#endif
    return vertex;
}
#endif

#ifdef OUT_TRACE
out vec3 traced_given, traced_moved;
out vec4 traced_rows[3];  // Of the matrix from stored positions to relative space.
out vec4 traced_clip, traced_watch;
out float traced_watch_count;

void trace(Vertex moved) {
    Pose pose = item_pose(CURRENT_ITEM);
    mat4x3 matrix = mat4x3(pose.axes[0], pose.axes[1], pose.axes[2], relative_from_object(pose, vec3(0.0)));
    traced_given = in_position;
    traced_moved = moved.position;
#ifdef DEFORMED
    traced_moved = morphed_position(morph_of(NODE, gl_VertexID), moved.position).xyz;
    matrix = matrix * transpose(mat4(skin_rows(NODE, gl_VertexID)));
#endif
    for (int row = 0; row < 3; row++) traced_rows[row] = transpose(matrix)[row];
    traced_clip = gl_Position;
    traced_watch = watched_value;
    traced_watch_count = watched_count;
}
#endif

void main() {
    Vertex moved = fetched_vertex();
#ifdef HOOK_MOVE_VERTEX
    given_vertex = moved;
    given_vertex.position += stored_anchor;
    provide();
    moved = moved_vertex(moved);
#endif
    Vertex vertex = deformed_vertex(moved);
#if defined(LAST_STAGE) && !defined(OWN_STAGE)
    place(vertex);
#else
    vertex.position += POSED_ANCHOR;
    output_vertex(vertex);
#ifdef OWN_STAGE
    given_vertex = vertex;
    provide();
    user_main();
#endif
    leave_stage();
#endif
#ifdef OUT_TRACE
    trace(moved);
#endif
}
