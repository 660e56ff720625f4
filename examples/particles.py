"""A compute shader moves the points in the very buffer that they are drawn from."""

import numpy as np

import renderer as rd

BOUNCE = """
uniform float dt;

void main() {
    int i = vertex_index;
    if ((delay[i] -= dt) > 0.0) return;
    velocity[i].y -= 9.8 * dt;
    positions[i] += velocity[i] * dt;
    if (positions[i].y < 0.0) {
        positions[i].y *= -0.7;
        velocity[i].y *= -0.7;
        colors[i].g *= 0.3;
    }
}
"""
rng = np.random.default_rng(0)
sparks = rd.Points(np.tile((-1.7, 0.05, 0), (6000, 1)), colors="gold", size=2)
sparks = sparks.with_attributes(velocity=rng.normal((1.5, 5, 0), 0.08, (6000, 3)), delay=rng.uniform(0, 2.3, 6000))
scene = rd.Scene()
scene.add(sparks)
scene.add(rd.plane((4.2, 1.4), material=rd.Material("#39404d", roughness=1)))

rd.compute(rd.Shader(compute=BOUNCE, uniforms={"dt": 0.01}), sparks, steps=230)
frame = rd.render(scene, rd.Camera.look_at((0, 1.6, 5), (0, 0.45, 0), yfov=27), size=(400, 220), background="#14171d")

if __name__ == "__main__":
    frame.save("particles.png")
