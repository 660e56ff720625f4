// It follows the user's text, because the outputs may not be indexed before that has given their size.

void output_vertex(Vertex vertex) {
    passed_on[gl_InvocationID].vertex = vertex;
    gl_out[gl_InvocationID].gl_Position = clip_position(vertex);
}

void begin_stage() {
    int corner = min(gl_InvocationID, gl_PatchVerticesIn - 1);
    passed_on[gl_InvocationID].vertex = passed_in[corner].vertex;
    gl_out[gl_InvocationID].gl_Position = gl_in[corner].gl_Position;
    provide();
}
