"""The controls' maths, with no window."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as rd
from renderer.viewer import guides, rays
from renderer.viewer.navigation import Navigator
from renderer.viewer.orbit import Orbit
from renderer.viewer.pacing import BUDGET, SCALES, FrameTime, Pacer
from renderer.viewer.section import Section
from tests.viewer.scenes import FRONT, project, two_boxes

SIZE = (641, 377)
Y, Z = np.array([0.0, 1, 0]), np.array([0.0, 0, 1])
BOUNDS = np.array([[-1.0, -2, -3], [2, 1, 1]])
POINT = np.array([1.3, 1.6, 3.4])


@pytest.fixture(params=[(Y, False), (Z, False), (Z, True)], ids=["y", "z", "orthographic"])
def orbit(request):
    up, is_orthographic = request.param
    return Orbit(np.array([1.0, 2, 3]), 5.0, 40.0, 25.0, up, 35.0, is_orthographic)


def pixel(orbit, point):
    return np.array(rays.pixel_of(orbit.camera(), SIZE, point))


def test_pixels_and_points_agree_with_opencv():
    camera = rd.Camera.from_opencv([[500, 3, 300], [0, 480, 200], [0, 0, 1]], rd.rotation("y", 10)[:3], SIZE)
    assert rays.pixel_of(camera, SIZE, POINT) == pytest.approx(project(camera, SIZE, POINT))
    assert rays.point_at(camera, SIZE, project(camera, SIZE, POINT), rays.depth_of(camera, POINT)) == pytest.approx(
        POINT
    )
    assert rays.pixel_of(camera, SIZE, -POINT) is None


def test_a_cropped_camera_sees_the_same_pixels(orbit):
    centre = pixel(orbit, POINT) + np.array([2, -3])
    assert rays.pixel_of(rays.cropped(orbit.camera(), SIZE, centre, 9), (9, 9), POINT) == pytest.approx((2.5, 7.5))


def test_orbiting_keeps_the_pivot_central_and_the_horizon_level(orbit):
    turned = orbit.turned(111, 200)
    assert turned.elevation == 90
    assert pixel(turned, orbit.pivot) == pytest.approx(np.divide(SIZE, 2))
    assert turned.eye == pytest.approx(orbit.pivot + 5 * orbit.up)
    assert orbit.turned(111, -30).axes[0] @ orbit.up == pytest.approx(0)


def test_looking_about_keeps_the_eye(orbit):
    assert orbit.turned_in_place(50, -20).eye == pytest.approx(orbit.eye)


def test_panning_carries_the_grabbed_point_with_the_cursor(orbit):
    panned = orbit.panned(31 / SIZE[1], -17 / SIZE[1], POINT)
    assert pixel(panned, POINT) - pixel(orbit, POINT) == pytest.approx([31, -17])


def test_zooming_holds_the_point_under_the_cursor(orbit):
    zoomed, beside = orbit.zoomed(0.25, POINT), POINT + 0.1 * orbit.axes[0]
    assert pixel(zoomed, POINT) == pytest.approx(pixel(orbit, POINT))
    assert pixel(zoomed, beside) - pixel(zoomed, POINT) == pytest.approx(
        4 * (pixel(orbit, beside) - pixel(orbit, POINT))
    )


def test_a_new_pivot_is_central_and_keeps_its_size(orbit):
    moved, beside = orbit.about(POINT), POINT + 0.1 * orbit.axes[0]
    assert pixel(moved, POINT) == pytest.approx(np.divide(SIZE, 2))
    assert pixel(moved, beside) - pixel(moved, POINT) == pytest.approx(pixel(orbit, beside) - pixel(orbit, POINT))


def test_both_projections_agree_at_the_pivot(orbit):
    beside = orbit.pivot + orbit.axes[0] + orbit.axes[1] / 2
    assert pixel(replace(orbit, is_orthographic=not orbit.is_orthographic), beside) == pytest.approx(
        pixel(orbit, beside)
    )


@pytest.mark.parametrize("elevation", [25, 90, -90])
def test_a_camera_gives_its_orbit_back(orbit, elevation):
    orbit = replace(orbit, elevation=elevation, yfov=30.0 if orbit.is_orthographic else 35.0)
    found = Orbit.of_camera(orbit.camera(clearance=50), SIZE, orbit.up, orbit.pivot + orbit.axes[0], 1.0)
    assert found.pivot == pytest.approx(orbit.pivot)
    assert (found.distance, found.azimuth, found.elevation, found.yfov) == pytest.approx((5, 40, elevation, orbit.yfov))


def test_a_glide_takes_the_shorter_way_round(orbit):
    halfway = replace(orbit, azimuth=170.0).towards(replace(orbit, azimuth=-170.0, distance=20.0), 0.5)
    assert (halfway.azimuth, halfway.distance) == pytest.approx((180, 10))


def test_the_first_view_is_the_one_that_render_picks():
    navigator, scene = Navigator(), two_boxes()
    navigator.frame(scene, SIZE)
    assert navigator.camera.view_from_world == pytest.approx(rd.Camera.frame(scene, SIZE).view_from_world)


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_zooming_without_end_leaves_a_usable_camera(factor):
    navigator = Navigator()
    for _ in range(200):
        navigator.zoom(factor, POINT)
    assert 1e-7 < navigator.orbit.distance < 1e5


def test_an_orthographic_zoom_cuts_nothing_away():
    navigator = Navigator()
    navigator.set_orthographic(True)
    navigator.zoom(1e-3, np.zeros(3))
    assert min(rays.depth_of(navigator.camera, corner) for corner in navigator.bounds) > 0


def test_the_section_handle_follows_the_cursor(orbit):
    section = Section(np.array([1.0, 0, 0]), np.array([0.5, 2, 3]))
    goal = section.point + 0.8 * section.normal
    dragged = section.dragged(orbit.camera(), SIZE, pixel(orbit, section.point), pixel(orbit, goal), BOUNDS)
    assert dragged.point == pytest.approx(goal)
    assert section.at(99, BOUNDS).offset == 2


def test_a_section_that_faces_the_eye_slides_with_the_height():
    section = Section.facing(Z, np.array([0.3, 0.2, 0]))
    assert section.clip_plane == (0, 0, -1, 0)
    assert section.dragged(FRONT, SIZE, (320, 188), (320, 228), BOUNDS).offset == pytest.approx(
        40 * 2 * 8 * np.tan(np.radians(15)) / SIZE[1]
    )


@pytest.mark.parametrize(("up", "floor"), [(Y, -2), (Z, -3), (-Z, -1)])
def test_the_grid_lies_under_the_model_on_round_numbers(up, floor):
    positions = guides.grid(BOUNDS + 0.13 * (up == 0), 2.9, up, np.zeros(3), 1).positions
    assert guides.grid_step(2.9) == 0.5
    assert positions @ up == pytest.approx(floor, abs=0.01)
    assert positions[:, up == 0] * 2 == pytest.approx(np.rint(positions[:, up == 0] * 2))


def paced_levels(fixed, for_full_size, is_software=True):
    """Times are in budgets. For the first thirty frames, another program hogs the machine."""
    pacer, levels = Pacer(is_software), []
    for frame in range(120):
        seconds = BUDGET * (fixed + for_full_size * SCALES[pacer.level] ** 2) * (1 if pacer.level else 2)
        pacer.record(FrameTime(seconds * (5 if frame < 30 else 1), BUDGET * fixed))
        levels.append(pacer.level)
    return set(levels[60:])


@pytest.mark.parametrize("is_software", [True, False])
def test_pacing_settles_on_a_size_that_fits_the_budget(is_software):
    (level,) = paced_levels(0.3, 2.2, is_software)
    assert 0.6 < 0.3 + 2.2 * SCALES[level] ** 2 <= 1


def test_a_fast_device_moves_at_full_quality():
    assert paced_levels(0.05, 0.1) == {0}


def test_only_a_quick_frame_at_rest_ends_the_drafts():
    pacer = Pacer(is_software=True)
    pacer.record_finished(FrameTime(2 * BUDGET, 0))
    assert pacer.size(SIZE) < SIZE
    pacer.record_finished(FrameTime(BUDGET / 2, 0))
    assert pacer.level == 0


def test_a_scene_bound_by_its_vertices_is_not_blurred_for_nothing():
    assert min(SCALES[level] for level in paced_levels(4, 0.5)) == 1
