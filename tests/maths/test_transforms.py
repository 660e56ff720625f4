import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

import renderer as rd
from renderer.maths import projections
from renderer.maths.bounds import bounds_of, box_corners, transform_boxes
from renderer.maths.colour import linear_from_srgb, parse_color, srgb_from_linear
from renderer.maths.transforms import determinants, transform_points, upright_basis

seeded = settings(derandomize=True, database=None, deadline=None)
vectors = arrays(np.float64, 3, elements=st.floats(-10, 10)).filter(lambda v: np.linalg.norm(v) > 1e-3)


def test_rotation_is_anticlockwise_about_its_axis():
    assert_allclose(rd.rotation("z", 90) @ (1, 0, 0, 1), (0, 1, 0, 1), atol=1e-15)
    assert_allclose(rd.rotation(90, (2, 0, 0)) @ (0, 1, 0, 1), (0, 0, 1, 1), atol=1e-15)


def test_matrices_act_on_column_vectors():
    assert_allclose(rd.translation(1, 2, 3) @ rd.scaling((2, 3, 4)) @ (1, 1, 1, 1), (3, 5, 7, 1))


@seeded
@given(vectors, vectors)
def test_look_at_is_rigid_and_puts_the_target_on_the_axis(offset, up):
    eye = np.array([4.0, -2, 1])
    for top in (up, offset, -offset):
        view = rd.Camera.look_at(eye, eye + offset, top).view_from_world
        assert_allclose(view[:3, :3] @ view[:3, :3].T, np.eye(3), atol=1e-8)
        assert determinants(view) == pytest.approx(1)
        assert_allclose(transform_points(view, eye + offset), (0, 0, -np.linalg.norm(offset)), atol=1e-8)


@seeded
@given(vectors)
def test_upright_basis_takes_y_to_up(up):
    up = up / np.linalg.norm(up)
    assert_allclose(upright_basis(up) @ (0, 1, 0), up, atol=1e-5)


@pytest.mark.parametrize("lens", [projections.perspective(50, 1.5, 1, 2), projections.orthographic(3, 2, 1, 2)])
def test_clip_planes_can_be_set_and_read(lens):
    matrix = projections.with_clip_planes(lens, 0.25, 70)
    near, far = matrix @ (0, 0, -0.25, 1), matrix @ (0, 0, -70, 1)
    assert (near[2] / near[3], far[2] / far[3]) == pytest.approx((-1, 1))
    assert projections.clip_planes(matrix) == pytest.approx((0.25, 70))


@pytest.mark.parametrize("count", [1, 255, 384, 1001])
def test_bounds(count):
    points = np.random.default_rng(count).normal(size=(count, 3))
    assert np.array_equal(bounds_of(points), [points.min(axis=0), points.max(axis=0)])


def test_a_transformed_box_is_the_box_of_its_corners():
    matrix, box = (
        rd.translation(1, 2, 3) @ rd.rotation((1, 2, 3), 50) @ rd.scaling(1, -2, 3),
        np.array([[0, 1, 2], [1, 3, 7]]),
    )
    (centre,), (extent,) = transform_boxes(matrix[None], box.mean(axis=0)[None], np.ptp(box, axis=0)[None] / 2)
    assert_allclose([centre - extent, centre + extent], bounds_of(transform_points(matrix, box_corners(box))))


@pytest.mark.parametrize(
    "red", ["red", "#f00", " #FF0000 ", (255, 0, 0), (1, 0, 0), [1.0, 0.0, 0.0, 1.0], np.uint8([255, 0, 0])]
)
def test_ways_to_write_a_colour(red):
    assert parse_color(red, "color") == (1, 0, 0, 1)


@pytest.mark.parametrize("bad", ["reddish", (1.5, 0.0, 0.0), (1, 2), (300, 0, 0), None, (np.nan, 0, 0)])
def test_a_bad_colour_names_its_argument(bad):
    with pytest.raises(rd.InputError, match="base_color"):
        rd.Material(bad)


def test_srgb_round_trip():
    assert linear_from_srgb(0.5) == pytest.approx(0.214041, abs=1e-6)
    assert_allclose(srgb_from_linear(linear_from_srgb(np.arange(256) / 255)), np.arange(256) / 255, atol=1e-9)
