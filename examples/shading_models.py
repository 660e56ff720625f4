"""One coarse ball, lit once for each face, each vertex and each fragment; and by a matcap."""

import renderer as rd

scene = rd.Scene()
scene.environment = None
scene.add(rd.DirectionalLight((1, -1.2, -1.5), intensity=2.4))
scene.add(rd.AmbientLight(0.2))
for x, shading in enumerate(["flat", "gouraud", "phong", "matcap"]):
    material = rd.Material("#3f7fd6", shading=shading, shininess=40)
    scene.add(rd.sphere(segments=14, material=material), rd.translation(1.1 * x, 0, 0))

camera = rd.Camera.orthographic((1.65, 0.5, 5), (1.65, 0, 0), height=1.3)
frame = rd.render(scene, camera, size=(520, 150), background="white")

if __name__ == "__main__":
    frame.save("shading-models.png")
