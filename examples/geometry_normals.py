"""A geometry shader makes a line of each vertex's normal."""

import renderer as rd

HAIRS = """
layout(triangles) in;
layout(line_strip, max_vertices = 6) out;
uniform float size = 0.15;

void main() {
    for (int corner = 0; corner < 3; corner++) {
        Vertex vertex = input_vertex(corner);
        emit_vertex(vertex);
        vertex.position += size * normalize(vertex.normal);
        emit_vertex(vertex);
        EndPrimitive();
    }
}
"""
ball = rd.sphere(segments=20)
scene = rd.Scene()
scene.add(ball)
scene.add(ball.with_material(rd.Material("crimson", shading="unlit", shader=rd.Shader(geometry=HAIRS))))
frame = rd.render(scene, rd.Camera.look_at((1, 1, 2.2), yfov=33), size=(300, 220), background="white")

if __name__ == "__main__":
    frame.save("geometry-normals.png")
