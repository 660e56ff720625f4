"""The vertex shader blends two joints' matrices by each vertex's weights, which the colours show."""

import numpy as np

import renderer as rd

ball = rd.sphere(segments=40)
positions = ball.positions * (0.5, 2, 0.5) + (0, 1, 0)
forearm = np.clip((positions[:, 1:2] - 0.7) / 0.6, 0, 1)
colors = forearm * (0.95, 0.4, 0.25) + (1 - forearm) * (0.25, 0.5, 0.85)
mesh = rd.Mesh(positions, ball.faces, colors=colors).with_skinning(
    [(0, 1)] * len(positions), np.hstack([1 - forearm, forearm])
)

scene = rd.Scene()
arm = scene.add(mesh)
shoulder = scene.add(None)
elbow = scene.add(None, rd.translation(0, 1, 0), parent=shoulder)
arm.skin = rd.Skin([shoulder, elbow])
shoulder.matrix = rd.rotation("z", -100)
elbow.matrix = elbow.matrix @ rd.rotation("z", 65)

camera = rd.Camera.look_at((0.8, 0.4, 3), (0.8, 0.1, 0), yfov=28)
frame = rd.render(scene, camera, size=(360, 220), background="white")
fingertip = rd.trace_vertex(scene, camera, arm, int(positions[:, 1].argmax()), size=frame.size)

if __name__ == "__main__":
    frame.save("two-bone-arm.png")
