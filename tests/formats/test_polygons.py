import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as rd
from renderer.maths.polygons import MOST_CONCAVE_CORNERS, strip_triangles, triangulate
from renderer.maths.welding import weld
from tests.formats.mesh_files import ELL, SEEDED, signed_areas


def star(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1) * np.array(radii)[:, None]


def shoelace(outline):
    x, y = np.asarray(outline, float)[:, :2].T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def assert_covered(outlines, turn=None):
    flat = np.concatenate([np.asarray(outline, float)[:, :2] for outline in outlines])
    points, sizes = np.pad(flat, ((0, 0), (0, 1))), np.array([len(outline) for outline in outlines])
    placed = points if turn is None else points @ turn[:3, :3].T + (500_000, 4_000_000, 0)
    triangles, polygons = triangulate(placed, np.arange(len(points)), sizes)
    assert np.array_equal(polygons, np.repeat(np.arange(len(sizes)), sizes - 2))
    for number, outline in enumerate(outlines):
        areas = signed_areas(points, triangles[polygons == number])
        assert areas.sum() == pytest.approx(shoelace(outline))
        assert np.abs(areas).sum() == pytest.approx(abs(shoelace(outline)), rel=1e-5)


COMB = [(0, 0), (1, 0), (3, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
KEYHOLE = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
DART = [(0, 0), (2, 1), (4, 0), (2, 3)]
REPEATS = [ELL[0], *ELL, ELL[-1]]


@pytest.mark.parametrize("outline", [ELL, COMB, KEYHOLE, DART, REPEATS])
@pytest.mark.parametrize("turn", [None, rd.rotation((1, 2, 3), 100)])
def test_an_outline_is_covered_from_any_corner_and_either_way_round(outline, turn):
    assert_covered([np.roll(outline[::way], shift, axis=0) for shift in range(len(outline)) for way in (1, -1)], turn)


@SEEDED
@given(st.lists(st.lists(st.integers(1, 9), min_size=3, max_size=24), min_size=1, max_size=5), st.integers(0, 359))
def test_stars_are_covered_in_any_plane(radii, degrees):
    assert_covered([star(each) for each in radii], rd.rotation((3, 1, 2), degrees))


def test_a_spiral_is_covered_though_it_has_few_ears():
    angles = np.linspace(0, 30, 150)
    outer, inner = ((angles + gap)[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1) for gap in (4, 2))
    assert_covered([np.roll(np.concatenate([outer, inner[::-1]]), 70, axis=0)])


def test_an_outline_that_crosses_itself_still_gives_triangles():
    points = np.random.default_rng(1).random((60, 3))
    triangles, _ = triangulate(points, np.arange(60), np.array([60]))
    assert triangles.shape == (58, 3)
    assert set(triangles.ravel()) == set(range(60))


def test_only_concave_polygons_are_limited_in_size():
    assert_covered([star([1] * 2 * MOST_CONCAVE_CORNERS)])
    with pytest.raises(rd.InputError, match="concave polygon has"):
        assert_covered([star([1, 2] * MOST_CONCAVE_CORNERS)])


def test_strips_keep_one_winding_across_restarts():
    triangles = strip_triangles(np.array([0, 1, 2, 3, 4, -1, 5, 6, 7, 8, 1, 2, 2, 3, 4]), np.array([10, 5]))
    assert triangles.tolist() == [[0, 1, 2], [2, 1, 3], [2, 3, 4], [5, 6, 7], [7, 6, 8], [2, 3, 4]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_welding_numbers_points_as_they_first_appear(dtype):
    points = np.random.default_rng(0).integers(-20, 20, (70_000, 3)).astype(dtype)
    distinct, rows = weld(points)
    assert np.array_equal(distinct[rows], points)
    assert np.array_equal(distinct, points[np.sort(np.unique(points, axis=0, return_index=True)[1])])


@pytest.mark.parametrize("shape", [rd.sphere, rd.box, rd.torus])
def test_faces_that_are_wound_at_random_are_shaded_as_if_they_were_not(shape):
    positions, faces = shape().positions, shape().faces
    is_turned = np.random.default_rng(0).random((len(faces), 1)) < 0.5
    even, mixed = (
        rd.render(rd.Mesh(positions, each), size=(64, 48), outputs=("normal",)).normal
        for each in (faces, np.where(is_turned, faces[:, ::-1], faces))
    )
    np.testing.assert_allclose(mixed, even, atol=1e-3)
