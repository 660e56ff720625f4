"""Each triangle lies over the next, so no order of painting them is right."""

import renderer as rd

scene = rd.Scene()
corners = [(-1.1, -0.75, -0.2), (1.3, -0.4, 0.2), (-1.1, -0.05, -0.2)]
for turn, color in enumerate(["tomato", "gold", "steelblue"]):
    material = rd.Material(color, shading="unlit")
    scene.add(rd.Mesh(corners, [(0, 1, 2)], material=material), rd.rotation("z", 120 * turn))

camera = rd.Camera.look_at((0, 0, 4.2))
left = rd.Viewport(camera, (0, 0, 260, 240), visibility="painter")
right = rd.Viewport(camera, (260, 0, 260, 240), visibility="zbuffer")
frame = rd.render_viewports(scene, [left, right], background="white")

if __name__ == "__main__":
    frame.save("painter.png")
