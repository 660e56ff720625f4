"""A hook moves the vertices. The normals, the light and the shadows follow."""

import numpy as np

import renderer as rd

WAVES = """
uniform float height = 0.1;  // [0, 0.3]

void move_vertex(inout Vertex vertex) {
    float reach = length(vertex.position.xz);
    vertex.position.y += height * cos(14.0 * reach - 4.0 * time) * exp(-reach);
}
"""
side = 100
z, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].reshape(2, -1)
corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
faces = (corners + np.array([(0, side, 1), (1, side, side + 1)])).reshape(-1, 3)
water = rd.Material("#2f7fc0", roughness=0.25, shader=rd.Shader(WAVES, uniforms={"height": 0.16}))

scene = rd.Scene()
scene.add(rd.Mesh(np.column_stack([x, 0 * x, z]), faces, material=water))
scene.add(rd.DirectionalLight((1, -0.6, 0.2), intensity=3, shadows=True))
frame = rd.render(
    scene, rd.Camera.look_at((1.6, 1.7, 2.6), (0, -0.2, 0), yfov=30), size=(360, 220), time=0.1, background="white"
)

if __name__ == "__main__":
    frame.save("waves.png")
