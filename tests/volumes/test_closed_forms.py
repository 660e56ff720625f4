"""Volumes whose pictures can be worked out by hand."""

import numpy as np
import pytest

import renderer as rd
from tests.volumes.props import ASKEW, SIZE, blobs, distances, fog, from_above, glowing, light, middle, scene_of

RAMP = {"transfer": rd.TransferFunction(["white"], (0, 1), (0, 100))}
"""A projection's opacity is then a hundredth of its value."""


@pytest.mark.parametrize(("method", "tolerance"), [("raycast", 1e-4), ("slices", 1e-4), ("splats", 3e-3)])
def test_a_slab_absorbs_by_beers_law(method, tolerance):
    seen = middle(fog(0.1, "#ff8000", spacing=(1, 1, 0.7), method=method))
    assert seen == pytest.approx(np.array([1, 0.21586, 0, 1]) * (1 - 0.9**7), abs=tolerance)


@pytest.mark.parametrize("step", [0.1, 0.37, 3, None])
def test_every_ray_of_a_perspective_camera_absorbs_by_its_own_length(step):
    camera = rd.Camera.look_at((19, 14, 25), (4, 3, 5), yfov=35)
    pixels = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T
    rays = camera.unproject(pixels, np.ones(len(pixels)), SIZE) - camera.eye
    faces = (np.array([(0, 0, 0), (8, 6, 10)])[:, None] - camera.eye) / rays
    lengths = (faces.max(axis=0).min(axis=1) - faces.min(axis=0).max(axis=1)).clip(0) * np.linalg.norm(rays, axis=1)
    assert light(fog(step=step), camera)[..., 3].ravel() == pytest.approx(1 - 0.9**lengths, abs=1e-4)


@pytest.mark.parametrize("step", [0.1, 1, 5])
def test_a_band_of_values_far_thinner_than_a_step_is_never_missed(step):
    ramp = np.broadcast_to(np.arange(11.0), (9, 7, 11))
    transfer = rd.TransferFunction(["white"], [(0.52, 0), (0.52, 0.9), (0.54, 0.9), (0.54, 0)], (0, 10))
    assert light(rd.Volume(ramp, transfer=transfer, step=step), from_above())[..., 3] == pytest.approx(
        1 - 0.1**0.2, abs=4e-3
    )
    assert transfer([5.1, 5.3, 5.5])[:, 3].tolist() == [0, 0.9, 0]


def test_the_camera_may_be_inside_and_its_planes_cut():
    inside = rd.Camera.look_at((4, 3, 6), (4, 3, 0))
    assert middle(fog(), inside)[3] == pytest.approx(1 - 0.9**6, abs=1e-4)
    assert middle(fog(), rd.Camera.look_at((4, 3, 6), (4, 3, 0), near=1, far=3.5))[3] == pytest.approx(
        1 - 0.9**2.5, abs=1e-4
    )


@pytest.mark.parametrize(("method", "tolerance"), [("raycast", 1e-4), ("slices", 1e-4), ("splats", 3e-3)])
def test_clip_planes_cut(method, tolerance):
    planes = [(0, 0, 2, -5), (0, 0, -1, 7), (-1, 0, 0, 5)]
    alpha = light(fog(method=method), from_above(), clip_planes=planes)[17, :, 3]
    assert alpha[23] == pytest.approx(1 - 0.9**4.5, abs=tolerance)
    assert alpha[31] > 0.3
    assert not alpha[33:].any()


@pytest.mark.parametrize("step", [0.2, 0.5, 1.3])
def test_the_maximum_and_the_mean_of_a_known_field(step):
    x, _, z = np.indices((9, 7, 41))
    field = 5.0 * x + 50 * np.maximum(1 - np.abs(z - 13) / 4, 0)
    across = 4 + (np.arange(SIZE[0]) - 23) * 4 / SIZE[1]
    greatest, mean = (light(rd.Volume(field, mode=m, step=step, **RAMP), from_above()) for m in ("maximum", "average"))
    assert 100 * greatest[9, :, 3] == pytest.approx(5 * across + 50, abs=step)
    assert 100 * mean[9, :, 3] == pytest.approx(5 * across + 50 * 4 / 40, abs=0.1)


def test_the_maximum_skips_no_lone_voxel():
    rng = np.random.default_rng(0)
    field = np.zeros((47, 35, 60))
    peaks = rng.uniform(20, 100, (47, 35))
    np.put_along_axis(field, rng.integers(60, size=(47, 35, 1)), peaks[..., None], axis=2)
    seen = light(rd.Volume(field, mode="maximum", **RAMP), from_above(23, 17, 35, 100))
    assert 100 * seen[::-1, :, 3].T[1:-1, 1:-1] == pytest.approx(peaks[1:-1, 1:-1], rel=0.035)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_first_hit_on_a_ball_gives_its_depth_normal_and_id(sign):
    spacing, centre = (1, 1.25, 0.9), np.array([15.3, 13.6, 12.1])
    scene = rd.Scene()
    scene.add(rd.Volume(sign * distances(spacing=spacing), spacing, "first", level=sign * 9), id=7)
    frame = rd.render(scene, ASKEW, size=SIZE, outputs=("color", "depth", "normal", "instance", "position", "face"))
    is_hit = frame.instance == 7
    assert is_hit.sum() == pytest.approx(np.pi * (9 / np.linalg.norm(ASKEW.eye - centre) * 17.5 / 0.268) ** 2, rel=0.04)
    assert np.linalg.norm(frame.position[is_hit] - centre, axis=1) == pytest.approx(9, abs=0.05)
    assert frame.normal[is_hit] == pytest.approx((frame.position[is_hit] - centre) / 9, abs=0.02)
    assert (frame.face == -1).all()
    assert not frame.depth[~is_hit].any()


def test_a_first_hit_is_lit_as_its_isosurface_is_and_cut_with_a_cap():
    volume = rd.Volume(blobs(), mode="first", level=0.3, transfer=rd.TransferFunction(["teal"]))
    mesh = rd.isosurface(volume, 0.3, material=rd.Material("teal"))
    assert np.abs(light(volume) - light(mesh)).mean() < 2e-3
    cut = rd.render(volume, from_above(15, 13), size=SIZE, outputs=("depth", "normal"), clip_planes=[(0, 0, -1, 12)])
    assert cut.depth == pytest.approx(38, abs=1e-3)
    assert cut.normal[17, 23] == pytest.approx([0, 0, 1])


def test_an_eye_inside_a_first_hit_sees_it_from_within():
    ball = rd.Volume(-distances(), mode="first", level=-9)
    frame = rd.render(ball, rd.Camera.look_at((15.3, 13.6, 12.1), (0, 0, 0)), size=SIZE, outputs="depth")
    assert frame.depth[17, 23] == pytest.approx(9, abs=0.05)


@pytest.mark.parametrize("shaded", [False, True])
def test_the_three_methods_and_all_steps_converge_on_one_picture(shaded):
    def error(spacing, **options):
        pictures = [
            light(glowing(spacing, shaded=shaded, opacity_distance=1, **each), size=(141, 105))
            for each in ({"step": 0.1}, options)
        ]
        assert pictures[0][..., 3].max() > 0.8
        return np.abs(np.subtract(*pictures)).max()

    assert error(1) < 0.015
    assert error(1, step=1) < 0.03
    assert error(1, method="slices") < 0.01
    # A splat is wider than trilinear filtering is, so it comes closer as the grid gets finer.
    assert error(0.5, method="splats") < min(0.025, 0.6 * error(1, method="splats"))


def test_a_sparse_volume_is_its_dense_twin_and_may_span_a_huge_grid():
    dense, indices = glowing(method="splats", shaded=False), np.argwhere(blobs() > 0.1)
    sparse = rd.SparseVolume(indices + 10**6, blobs()[blobs() > 0.1], transfer=dense.transfer, shaded=False)
    assert light(scene_of((sparse, rd.translation(-1e6, -1e6, -1e6)))) == pytest.approx(light(dense), abs=2e-3)
    assert sparse.bounds[0] == pytest.approx(indices.min(axis=0) + 10**6 - 0.5)


def test_skipping_empty_space_changes_nothing(monkeypatch):
    from renderer.pipeline.volumes import grid

    field = np.random.default_rng(1).random((40, 33, 37)) ** 3000 * 9
    transfer = rd.TransferFunction("hot", [(0.02, 0), (1, 0.9)])
    options = [{"transfer": transfer, "shaded": False}, {"mode": "first", "level": 0.3}]
    skipped = [light(rd.Volume(field, **each), size=(120, 90)) for each in options]
    monkeypatch.setattr(grid, "_LONGEST_LEAP", 0)
    for each, picture in zip(options, skipped, strict=True):
        assert picture[..., 3].sum() > 30
        assert light(rd.Volume(field, **each), size=(120, 90)) == pytest.approx(picture, abs=5e-3)


@pytest.mark.parametrize("kind", ["u1", "i1", ">i2", "u2", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_every_type_and_order_gives_the_same_picture(kind, order):
    values = np.rint(blobs() * 200)
    offset = {"i1": -120, ">i2": -32000, "u2": 65000, "i4": -(10**9), "f8": 1e12}.get(kind, 0)

    def drawn(array, low):
        return light(rd.Volume(array, (1, 1.1, 0.8), transfer=rd.TransferFunction("hot", (0, 0.3), (low, low + 200))))

    assert drawn((values + offset).astype(kind, order=order), offset) == pytest.approx(drawn(values, 0), abs=2e-3)


@pytest.mark.parametrize("missing", [np.nan, np.inf])
def test_nans_are_empty_space(missing):
    field = np.full((9, 7, 11), 60.0)
    field[:, :, 3:7] = missing
    field[:3] = missing
    even = rd.TransferFunction(["white"], 0.1)
    for options, expected in [
        ({"transfer": even, "step": 0.05}, 1 - 0.9**6),
        ({"transfer": even, "method": "splats"}, 1 - 0.9**6),
        ({"mode": "maximum", **RAMP}, 0.6),
        ({"mode": "average", **RAMP}, 0.6),
        ({"mode": "first", "level": 30}, 1),
    ]:
        seen = light(rd.Volume(field, **options), from_above(5, 3, 8))
        assert np.isfinite(seen).all()
        assert seen[17, 25, 3] == pytest.approx(expected, abs=5e-3), options
        assert seen[17, 3, 3] == 0
