"""From its second view on, a software device skips hidden runs of faces. The picture must not show it."""

import pickle

import numpy as np
import pytest

import renderer as rd

SETTINGS = {"size": (131, 97), "outputs": ("color", "depth", "instance")}
CAMERAS = {
    "outside": rd.Camera.look_at((1, 2, 3)),
    "close": rd.Camera.look_at((0.2, 0.1, 0.9), (0.5, 0, 0), yfov=25),
    "inside": rd.Camera.look_at((0, 0.05, 0), (1, 0, 0), yfov=90),
    "parallel": rd.Camera.orthographic((-3, 1, 1), height=1.2),
}


def bumpy_ball(is_open):
    ball = rd.sphere(segments=200)
    positions = ball.positions * (1 + 0.1 * np.sin(ball.positions @ (20, 9, 14)))[:, None]
    return rd.Mesh(positions, ball.faces[4000:] if is_open else ball.faces)


@pytest.mark.parametrize(
    "matrix", [np.eye(4), rd.rotation((1, 2, 3), 70) @ rd.scaling(-1.3, 0.8, 1)], ids=["plain", "mirrored"]
)
@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
@pytest.mark.parametrize("camera", CAMERAS)
def test_later_views_equal_the_first(camera, is_open, matrix, samples):
    scene = rd.Scene()
    scene.add(bumpy_ball(is_open), matrix)
    first, second = (rd.render(scene, CAMERAS[camera], samples=samples, **SETTINGS) for _ in range(2))
    assert first.instance.any()
    for name, values in first.outputs.items():
        assert np.array_equal(values, second.outputs[name]), name


def test_fewer_triangles_are_drawn_until_the_mesh_moves():
    scene, mesh = rd.Scene(), bumpy_ball(is_open=False)
    scene.add(mesh)

    with rd.Renderer() as renderer:
        if renderer.device != "cpu":
            pytest.skip("only a software device takes these shortcuts")

        def drawn(scene):
            before = renderer.counters.triangles
            frame = renderer.render(scene, CAMERAS["outside"], samples=1, **SETTINGS)
            return (renderer.counters.triangles - before) / len(mesh.faces), frame.color

        assert drawn(scene)[0] == 2
        assert drawn(scene)[0] < 0.95
        mesh.update(positions=mesh.positions * (-1, 1, 1))
        expected = drawn(pickle.loads(pickle.dumps(scene)))[1]
        assert all(np.array_equal(drawn(scene)[1], expected) for _ in range(10))


@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
def test_a_one_sided_mesh_casts_the_same_shadow_in_later_views(is_open):
    scene, light = rd.Scene(), rd.DirectionalLight((0, -1, 0.1), 3, shadows=True)
    scene.add(bumpy_ball(is_open).with_material(rd.Material(double_sided=False)))
    scene.add(rd.plane(3), rd.translation(0, -1, 0))
    scene.add(light)
    frames, drawn = [], []
    with rd.Renderer() as renderer:
        for intensity in (3, 2, 3, None):  # The last view keeps its shadow map.
            if intensity:
                light.intensity = intensity
            before = renderer.counters.triangles
            frames.append(renderer.render(scene, rd.Camera.look_at((0, 0.5, 5)), **SETTINGS).color)
            drawn.append(renderer.counters.triangles - before)
        if renderer.device == "cpu":
            assert (drawn[2] - drawn[3] >= len(scene.nodes[0].mesh.faces)) == is_open
    assert np.array_equal(frames[0], frames[2])
