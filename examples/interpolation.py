"""A chequered floor of two triangles, without and with the correction for perspective."""

import numpy as np

import renderer as rd

squares = rd.Texture(np.array([[0.15, 0.9], [0.9, 0.15]]), mag_filter="nearest").tiled(4)
floor = rd.plane(2, material=rd.Material(base_color_texture=squares, shading="unlit"))

camera = rd.Camera.look_at((0, 1.2, 1.9), (0, -0.3, 0), yfov=68)
left = rd.Viewport(camera, (0, 0, 260, 200), state=rd.DrawState(interpolation="affine"))
right = rd.Viewport(camera, (260, 0, 260, 200))
frame = rd.render_viewports(floor, [left, right], background="white")

if __name__ == "__main__":
    frame.save("interpolation.png")
