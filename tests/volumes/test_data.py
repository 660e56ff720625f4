"""Volumes as data: what is chosen from their values, and the meshes, lines and colours that are made from them."""

import numpy as np
import pytest

import renderer as rd
from renderer.formats.color_bars import ticks_of
from tests.volumes.props import SIZE, blobs, distances, from_above, light


def scan():
    """Air, a body and a bone, in Hounsfield units."""
    radii = distances()
    return (
        np.select([radii < 5, radii < 11], [900, 40], -1000) + np.random.default_rng(0).normal(0, 9, radii.shape)
    ).astype("i2")


def with_hot_voxel(values):
    values[0, 0, 0] = 1e9
    return values


FIELDS = {
    "blobs": blobs,
    "scan": scan,
    "mask": lambda: distances() < 8,
    "distances": lambda: distances() - 8,
    "signed": lambda: blobs() - blobs()[::-1, ::-1],
    "faint": lambda: 1e5 + 1e-9 * blobs(),
    "vast": lambda: (3e38 * blobs() / blobs().max()).astype("f4"),
    "hot voxel": lambda: with_hot_voxel(blobs()),
    "masked": lambda: np.ma.masked_less(blobs(), 0.1),
}


@pytest.mark.parametrize("mode", ["composite", "maximum", "average", "first"])
@pytest.mark.parametrize("field", FIELDS)
def test_the_first_picture_shows_something_with_form(field, mode):
    seen = light(rd.Volume(FIELDS[field](), mode=mode))
    assert (seen[..., 3] > 0.3).mean() > 0.03
    assert len(np.unique(np.rint(50 * seen).reshape(-1, 4), axis=0)) > 10


def test_a_scan_is_known_by_its_units_and_a_background_stays_clear():
    assert rd.Volume(scan()).transfer.window == rd.TransferFunction.preset("ct").window
    assert rd.Volume(scan()).level == 300
    assert rd.Volume(np.random.default_rng(0).normal(0, 1000, (20, 20, 20))).transfer.colors == "coolwarm"
    assert 0.2 < rd.Volume(distances() < 8).level < 0.8
    assert not light(rd.Volume(distances() < 8), from_above(2, 2, 2)).any()


@pytest.mark.parametrize("array", [np.ones((1, 1, 1)), np.full((5, 1, 4), -3), np.full((3, 3, 3), 7, "u1")])
def test_thin_and_even_volumes_are_seen(array):
    assert rd.render(rd.Volume(array), size=SIZE).color[17, 23, 3] > 50


def test_a_volume_of_nothing_is_clear():
    for array in (np.zeros((3, 3, 3)), np.full((3, 3, 3), np.nan)):
        for options in ({}, {"mode": "maximum"}, {"mode": "average"}, {"method": "splats"}):
            assert not light(rd.Volume(array, **options), None).any()


def test_a_volume_keeps_its_own_copy_and_gives_a_histogram():
    array = np.array([0, 1, 1, 4, np.nan, 4, 4, np.inf]).reshape(2, 2, 2)
    volume, array[:] = rd.Volume(array), 9
    counts, edges = volume.histogram(4)
    assert (counts.tolist(), edges.tolist(), volume.range) == ([1, 2, 0, 3], [0, 1, 2, 3, 4], (0, 4))
    with pytest.raises(ValueError, match="read-only"):
        volume.array[0] = 1


def test_a_transfer_function_takes_points_in_the_datas_units():
    transfer = rd.TransferFunction.from_points([(30, "blue", 1), (10, "red", 0)])
    assert transfer([0, 15, 99]).tolist() == [[1, 0, 0, 0], [0.75, 0, 0.25, 0.25], [0, 0, 1, 1]]
    assert rd.Volume(blobs(), transfer=transfer, window=(0, 1)).transfer.window == (0, 1) != transfer.window


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rd.Volume(np.zeros((3, 3))), "three axes"),
        (lambda: rd.Volume(np.zeros((3, 3, 3), complex)), "real numbers"),
        (lambda: rd.Volume(blobs(), (1, 0, 1)), "spacing must be greater than 0"),
        (lambda: rd.Volume(blobs(), mode="mip"), "mode must be one of"),
        (lambda: rd.Volume(blobs(), transfer="bones"), "transfer must be one of 'ct'"),
        (lambda: rd.Volume(blobs(), window=(1, 1)), "low below high"),
        (lambda: rd.TransferFunction(opacities=[(100, 0.5)]), "shares of the window"),
        (lambda: rd.SparseVolume([(0.5, 0, 0)], [1]), "integers"),
        (lambda: rd.render(blobs()), "renderer.Volume"),
        (lambda: rd.isolines(blobs()), "two axes"),
        (lambda: rd.ColorMap().paint(rd.box(), [1, 2]), "values must have"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(rd.InputError, match=message):
        make()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_balls_isosurface_has_its_area_volume_and_normals(sign):
    spacing, centre = (1, 1.25, 0.9), (15.3, 13.6, 12.1)
    ball = rd.isosurface(sign * distances(spacing=spacing), sign * 9, spacing)
    corners = ball.positions[ball.faces] - centre
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    assert areas.sum() == pytest.approx(4 * np.pi * 81, rel=0.01)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(4 / 3 * np.pi * 729, rel=0.01)
    assert ball.normals == pytest.approx((ball.positions - centre) / 9, abs=0.01)


def test_an_isosurface_closes_at_nans_and_may_be_empty():
    field = 9 - distances()
    field[16:] = np.nan
    half = rd.isosurface(rd.Volume(field, 2), 0)
    assert np.isfinite(half.normals).all()
    assert 30 < half.bounds[1, 0] < 32
    assert rd.isosurface(field, 99).element_count == 0


def length_of(lines):
    return np.linalg.norm(np.subtract(*lines.positions[lines.segments.T]), axis=1).sum()


def test_isolines_of_a_cone_are_circles_and_on_a_sphere_parallels():
    cone = distances((15.3, 13.6, 0), (32, 56, 1), (1, 0.5, 1))[..., 0]
    lines = rd.isolines(cone, [5, 10], spacing=(1, 0.5), colors=rd.ColorMap(["red", "blue"], (5, 10)))
    assert length_of(lines) == pytest.approx(2 * np.pi * 15, rel=0.003)
    radii = np.linalg.norm(lines.positions - (15.3, 13.6, 0), axis=1)
    assert radii == pytest.approx(np.where(lines.colors[:, 0] == 255, 5, 10), abs=0.04)
    ball = rd.sphere()
    radius = ball.bounds[1, 1]
    parallels = rd.isolines(ball.positions[:, 1], 3, ball)
    assert length_of(parallels) == pytest.approx(2 * np.pi * radius * (1 + 3**0.5), rel=0.01)


def test_a_slice_at_any_angle_shows_the_values_on_its_plane():
    volume = rd.Volume(np.tensordot((1.0, 2, 3), np.indices((9, 7, 11)), 1), (1, 1.5, 0.5))
    cut = volume.slice((4, 4, 2), (1, 2, 3), rd.ColorMap("gray", (0, 51)))
    frame = rd.render(cut, size=(500, 400), samples=1, outputs=("color", "position", "instance"))
    points = frame.position[frame.instance == 1]
    assert len(points) > 1000
    assert points @ (1, 2, 3) == pytest.approx(18, abs=1e-3)
    assert frame.color[frame.instance == 1, 0] == pytest.approx(5 * points / volume.spacing @ (1, 2, 3), abs=1.5)
    assert volume.slice((0, 0, 0), (0, 0, 1)).bounds.tolist() == [[0, 0, 0], [8, 9, 0]]
    assert volume.slice((0, 0, 99)).element_count == 0


def test_painting_interpolates_values_and_not_colours():
    square = rd.Mesh([(0, 0, 0), (8, 0, 0), (8, 6, 0), (0, 6, 0)], [(0, 1, 2), (0, 2, 3)])
    colors = rd.ColorMap(["red", "lime", "blue"], (10, 20))
    painted = colors.paint(square, [10, 20, 20, 10], shading="unlit")
    assert rd.render(painted, from_above(), size=SIZE).color[17, 23] == pytest.approx([0, 255, 0, 255], abs=1)
    by_face = rd.render(colors.paint(square, [0, 99], shading="unlit"), from_above(), size=SIZE).color
    assert by_face[[30, 2], 23, :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert colors.paint(rd.Points(np.eye(3)), [10, 20, np.nan]).colors.tolist() == [[255, 0, 0], [0, 0, 255], [128] * 3]
    assert square.uvs is None
    assert rd.ColorMap.fitting([3, np.nan, 5], "viridis_r")([3, 5]).tolist() == [[253, 231, 37], [68, 1, 84]]


def test_a_colour_bar_runs_upwards_and_leaves_the_rest_alone():
    frame = rd.render(rd.box(), size=(300, 200), outputs=("color", "depth"))
    keyed = frame.with_color_bar(rd.ColorMap(["blue", "red"], (0, 5)), "Speed")
    assert np.array_equal(keyed.color[:, :230], frame.color[:, :230])
    assert keyed.depth is frame.depth
    red, blue = (np.nonzero((keyed.color == color).all(axis=-1))[0] for color in [(255, 0, 0, 255), (0, 0, 255, 255)])
    assert blue.mean() - red.mean() == 99
    assert list(ticks_of(-0.13, 0.31).values()) == ["-0.1", "0", "0.1", "0.2", "0.3"]
    assert list(ticks_of(1e7, 1.0002e7).values()) == [f"1.{k:05}e+07" for k in (0, 5, 10, 15, 20)]
