"""The samples that one small triangle covers."""

import renderer as rd

scene = rd.Scene()
node = scene.add(rd.Mesh([(-1, -0.4, 0.5), (1.1, -0.3, 0), (-0.1, 0.6, -0.5)], [(0, 1, 2)]))
frame = rd.magnify_triangle(scene, rd.Camera.look_at((0, 0, 3)), node, 0, size=(12, 10))

if __name__ == "__main__":
    frame.save("magnified-triangle.png")
