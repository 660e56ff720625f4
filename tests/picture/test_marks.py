"""Points and lines, whose size is in pixels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from tests.picture import reference
from tests.picture.checks import DEPTH_SHARE, assert_everywhere, assert_light
from tests.picture.optics import reflected
from tests.picture.props import EVERYTHING, MIDDLE, SIZE, TOWARDS, WIDTH, card, head_on, looking, scene_of

CENTRES = reference.pixel_centres(SIZE)
MARGIN = 0.1
CAMERA, EYE = looking((0, 0, 0), (0, 0, -1), yfov=60)


def drawn(mark, camera=CAMERA, samples=1):
    return rd.render(scene_of(mark), camera, size=SIZE, samples=samples, outputs=EVERYTHING)


def in_window(points):
    return reference.to_window(EYE, reference.to_clip(EYE, points))


def along_and_across(ends):
    """Each pixel's share of the way along a segment on the screen, and its distance from that line."""
    start, end = in_window(ends)
    x, y = reference.unit(end - start)
    return (CENTRES - start) @ (x, y) / np.linalg.norm(end - start), np.abs((CENTRES - start) @ (-y, x))


@pytest.mark.parametrize("size", [2, 5, 12])
@pytest.mark.parametrize("depth", [0.5, 300])
def test_a_point_is_a_disc_of_its_size_at_any_depth(size, depth, samples):
    point = np.array([[0.31, -0.17, -1]]) * depth
    frame = drawn(rd.Points(point, colors=["#c8641e"], size=size), samples=samples)
    beyond = np.linalg.norm(CENTRES - in_window(point), axis=-1) - size / 2
    assert_everywhere(frame.instance[beyond < -MARGIN], 1)
    assert_everywhere(frame.instance[beyond > MARGIN], 0)
    assert_allclose(frame.depth[beyond < -MARGIN], depth, rtol=DEPTH_SHARE)
    assert_everywhere(frame.color[frame.color[..., 3] > 0, :3], (200, 100, 30))
    assert frame.color[..., 3].sum() / 255 == pytest.approx(np.pi * size**2 / 4, abs=size / 2)


def test_no_point_of_size_one_is_lost():
    offsets = np.random.default_rng(1).uniform(-0.5, 0.5, (14, 2))
    places = np.column_stack([offsets + np.arange(-20, 22, 3)[:, None] * (1, 0), np.zeros(14)])
    places[0, :2] = -20 + 0.45, 0.45
    assert head_on(scene_of(rd.Points(places, size=1))).instance.sum() == 14


def test_a_point_just_outside_the_frame_reaches_into_it():
    frame = head_on(scene_of(rd.Points([(WIDTH / 2 + 1, 0, 0)], size=9)))
    assert frame.instance[MIDDLE[0], -4:].tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("width", [1, 3, 8])
@pytest.mark.parametrize(
    "ends", [[(-0.6, -0.2, -1), (2.5, 1.4, -4)], [(0.1, 0.9, -2), (-0.1, -1.3, -3)]], ids=["flat", "steep"]
)
def test_a_line_has_its_width_at_any_slope_and_depth(width, ends, samples):
    frame = drawn(rd.Lines(ends, colors="#c8641e", size=width), samples=samples)
    along, across = along_and_across(ends)
    inside = (along > 0.01) & (along < 0.99) & (across < width / 2 - MARGIN)
    past_an_end = (np.abs(along - 0.5) - 0.5) * np.linalg.norm(np.subtract(*in_window(ends)))
    assert_everywhere(frame.instance[inside], 1)
    assert_everywhere(frame.instance[(across > width / 2 + MARGIN) | (past_an_end > width / 2 + MARGIN)], 0)
    assert_everywhere(frame.color[frame.color[..., 3] > 0, :3], (200, 100, 30))
    assert_allclose(frame.depth[inside], -1 / ((1 - along) / ends[0][2] + along / ends[1][2])[inside], rtol=DEPTH_SHARE)


@pytest.mark.parametrize("near", [None, 1.0])
@pytest.mark.parametrize("step", [1, -1], ids=["away", "towards"])
def test_a_line_that_passes_the_eye_is_cut_and_not_turned_round(near, step):
    behind, ahead = np.array([(0.5, -0.4, 2), (-0.3, 0.1, -5)])
    frame = drawn(
        rd.Lines([behind, ahead][::step], size=3), rd.Camera.look_at((0, 0, 0), (0, 0, -1), yfov=60, near=near)
    )
    cut = behind + (ahead - behind) * (2 + (near or 0.1)) / 7
    along, across = along_and_across([cut, ahead])
    length = np.linalg.norm(np.subtract(*in_window([cut, ahead])))
    assert_everywhere(frame.instance[(along > 0.02) & (along < 0.98) & (across < 1.5 - MARGIN)], 1)
    assert_everywhere(
        frame.instance[(across > 1.5 + MARGIN) | ((np.abs(along - 0.5) - 0.5) * length > 1.5 + MARGIN)], 0
    )


def test_segments_join_only_the_vertices_that_they_name():
    corners = [(-10, 5, 0), (10, 5, 0), (10, -5, 0), (-10, -5, 0)]
    path, pairs = (head_on(scene_of(rd.Lines(corners, segments))).instance for segments in (None, [[0, 1], [3, 2]]))
    top_right_bottom_left = [9, 14, 19, 14], [22, 32, 22, 12]
    assert path[top_right_bottom_left].tolist() == [1, 1, 1, 0]
    assert pairs[top_right_bottom_left].tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("kind", [rd.Points, rd.Lines])
@pytest.mark.parametrize(("z", "seen"), [(1, 2), (-1, 1)])
def test_marks_hide_and_are_hidden_by_depth(kind, z, seen):
    assert head_on(scene_of(card(), kind([(0, 0, z), (9, 2, z), (-9, -2, z)], size=3))).instance[MIDDLE] == seen


def test_a_line_that_lies_in_a_surface_is_seen():
    ends = [(-1.5, 0, -4), (1, 0, -2)]
    scene = scene_of()
    scene.add(rd.plane(20), rd.translation(0, -1, 0))
    scene.add(rd.Lines(ends, size=2), rd.translation(0, -1, 0))
    # The line is lifted by two pixels, but by no more than a hundredth of the frame.
    size = (301, 227)
    frame = rd.render(scene, CAMERA, size=size, outputs=("instance",))
    scene.nodes[0].visible = False
    alone = rd.render(scene, CAMERA, size=size, outputs=("instance",)).instance == 2
    # The lower edge of a wide line is truly under the floor, so take each column's top pixel.
    columns = np.flatnonzero(alone.any(axis=0))[1:-1]
    assert len(columns) > 100
    assert_everywhere(frame.instance[alone.argmax(axis=0)[columns], columns], 2)
    assert (frame.instance == 2).sum() > 0.75 * alone.sum()


def test_a_line_just_behind_a_surface_is_hidden():
    scene = scene_of()
    scene.add(rd.plane(20), rd.translation(0, 0, -3) @ rd.rotation("x", 90))
    scene.add(rd.Lines([(-1, 0, -3.1), (1, 0.5, -3.1)], size=6))
    assert_everywhere(rd.render(scene, CAMERA, size=SIZE, outputs=("instance",)).instance, 1)


def test_points_with_normals_are_lit():
    normal = reference.unit((0.4, 0.2, 1))
    points = rd.Points([(0, 0, 0)], size=5, normals=[normal], material=rd.Material(roughness=1))
    frame = head_on(scene_of(points, rd.DirectionalLight((-1, 0, -1))))
    assert_allclose(frame.normal[MIDDLE], normal, atol=2e-3)
    assert_light(frame.hdr[MIDDLE][:3], reflected(normal, TOWARDS, (1, 0, 1)), 0.01)
