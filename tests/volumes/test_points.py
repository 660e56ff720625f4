"""Large point clouds: sizes in the scene's units, eye-dome lighting, and leaving out what is hidden."""

import numpy as np
import pytest

import renderer as rd
from renderer.pipeline import hidden_points

SIZE = (97, 71)
CAMERAS = {
    "outside": rd.Camera.look_at((2.2, 1, 1.5), (0.3, 0, 0)),
    "inside": rd.Camera.look_at((0.1, 0.5, 0.2), (1, 0, 0), yfov=80, near=0.7, far=1.1),
    "parallel": rd.Camera.orthographic((2, 1, 3), (0, 0, 0), height=1.7),
}


@pytest.fixture(scope="module")
def shell():
    rng = np.random.default_rng(3)
    positions = rng.normal(size=(60_000, 3))
    positions *= (1 + 0.02 * rng.normal(size=(60_000, 1))) / np.linalg.norm(positions, axis=1, keepdims=True)
    return positions, rng.integers(256, size=(60_000, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("size", "samples", "camera", "planes"),
    [
        (0.5, 1, "outside", []),
        (1.5, 4, "outside", []),
        (2, 1, "parallel", []),
        (3, 1, "inside", []),
        (3, 4, "parallel", [(0, 0, -1, 0.4)]),
        (6.5, 4, "outside", []),
    ],
)
def test_leaving_hidden_points_out_changes_nothing(shell, size, samples, camera, planes, monkeypatch):
    scene = rd.Scene()
    scene.add(rd.Points(*shell, size), rd.rotation("x", 20) @ rd.scaling(1, 0.8, 1))
    settings = {"size": SIZE, "samples": samples, "outputs": ("color", "face", "depth"), "clip_planes": planes}
    drawn, find = [], hidden_points.visible_dots
    monkeypatch.setattr(hidden_points, "visible_dots", lambda *given: drawn.append(find(*given)) or drawn[-1])
    quick = rd.render(scene, CAMERAS[camera], **settings)
    monkeypatch.setattr(hidden_points, "_LEAST_POINTS", 10**9)
    whole = rd.render(scene, CAMERAS[camera], **settings)
    for name in whole.outputs:
        assert np.array_equal(quick.outputs[name], whole.outputs[name])
    assert 0 < max(map(len, drawn)) < 20_000


def test_face_is_the_number_of_the_point_in_merged_instanced_and_split_clouds():
    positions = np.column_stack([np.arange(6) - 2.5, np.zeros(6), np.zeros(6)])
    parts = [rd.Part(0, 2, rd.Material("red")), rd.Part(2, 6, rd.Material("blue"))]
    scene, twice = rd.Scene(), rd.Points(positions, size=7)
    for row, points in enumerate(
        [rd.Points(positions, size=5, material=parts), rd.Points(positions, size=5), twice, twice]
    ):
        scene.add(points, rd.translation(0, row - 1.5, 0))
    frame = rd.render(scene, rd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=4), size=(60, 40), outputs="face")
    assert frame.face[5::10, 5::10].tolist() == [list(range(6))] * 4


@pytest.mark.parametrize("samples", [1, 4])
def test_a_point_sized_in_the_scene_is_as_wide_as_a_ball_would_be(samples):
    scene, points = rd.Scene(), rd.Points([(0, 0, 0)], "red", 0.25, size_unit="scene")
    scene.add(points, rd.scaling(2))
    for distance in (1.5, 4):
        camera = rd.Camera.look_at((0, 0, distance), (0, 0, 0), yfov=60)
        area = rd.render(scene, camera, size=(160, 120), samples=samples).color[..., 3].sum() / 255
        radius = 0.25 / distance * 60 / np.tan(np.pi / 6)
        centres_within = (np.hypot(*np.mgrid[-29.5:30, -29.5:30]) < radius).sum()
        assert area == (centres_within if samples == 1 else pytest.approx(np.pi * radius**2, rel=0.03))
    assert scene.bounds.tolist() == [[-0.25] * 3, [0.25] * 3]
    points.size_unit, points.size = "pixels", 10
    assert rd.render(scene, camera, size=(160, 120)).color[..., 3].sum() / 255 == pytest.approx(25 * np.pi, rel=0.05)


def test_a_wide_point_shows_though_its_centre_is_out_of_view():
    points, camera = (
        rd.Points([(1.2, 0, 0)], size=1, size_unit="scene"),
        rd.Camera.orthographic((0, 0, 5), (0, 0, 0), 2),
    )
    covered = rd.render(points, camera, size=(100, 100), samples=1).color[50, :, 3] > 0
    assert np.flatnonzero(covered).tolist() == list(range(85, 100))


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("scale", [1, 1000])
def test_eye_dome_lighting_darkens_what_is_just_behind_an_edge_at_any_scale(samples, scale):
    x, y = np.mgrid[-1:1:80j, -1:1:80j].reshape(2, -1)
    points = rd.Points(np.column_stack([x, y, (x > 0) * 0.5]) * scale, "white")
    camera = rd.Camera.orthographic((0, 0, 5 * scale), (0, 0, 0), height=2.5 * scale)
    plain, lit = (rd.render(points, camera, size=(60, 50), samples=samples, eye_dome=on).color for on in (False, True))
    assert np.array_equal(lit[..., 3], plain[..., 3])
    assert lit[25, [15, 22, 31, 45], 0].tolist() == [255] * 4
    assert lit[25, 26:30, 0].min() < 160
