"""Moving the camera in a real window."""

import numpy as np
import pytest

import renderer as rd
from renderer.viewer.session import Session
from tests.viewer.scenes import FRONT, GREEN_FRONT, RED_FRONT, count, project, two_boxes
from tests.viewer.user import WINDOW, without_compass
from tools.displays import xdotool

RED, GREEN = (255, 0, 0), (0, 255, 0)


@pytest.fixture
def user(open_viewer):
    return open_viewer(two_boxes(), FRONT)


def place(user, point):
    return project(user.viewer.camera, user.session.size, point)


def backwards(user):
    return user.viewer.camera.view_from_world[2, :3]


def assert_shows_what_render_gives(user):
    viewer = user.viewer
    expected = rd.render(viewer.scene, viewer.camera, **viewer.settings).color
    assert np.array_equal(without_compass(user.sees()), without_compass(expected))


def test_the_window_shows_what_render_gives_before_and_after_a_drag(open_viewer):
    scene = two_boxes()
    scene.add(rd.sphere(), rd.translation(0, 1, 0))
    user = open_viewer(scene)
    assert_shows_what_render_gives(user)
    assert_shows_what_render_gives(user.drag((200, 150), (260, 170)))
    assert (user.session.navigator.orbit.azimuth, user.session.navigator.orbit.elevation) == pytest.approx((9, 27))
    assert user.viewer.selection is None


def test_a_moving_picture_is_rough_and_a_resting_one_is_finished(user):
    statistics, seen = user.app.picture.statistics, []
    user.app.picture._pacer.level = 3  # As a slow frame would have left it.
    xdotool(user.display, "mousemove", 200, 150, "mousedown", 1, "mousemove", 230, 150)
    user.until(lambda: seen.append((statistics.size, statistics.samples)) or user.viewer.camera is not FRONT)
    assert seen[-1][0] < WINDOW
    assert seen[-1][1] == 1
    user.do("mouseup", 1)
    assert (statistics.size, statistics.samples) == (WINDOW, 4)


def test_nothing_is_drawn_while_nothing_changes(user):
    counters = user.app.renderer.counters
    before = counters.draws, counters.compiles, counters.uploaded_bytes
    user.do("mousemove", 100, 200).do("mousemove", 200, 220)
    assert (counters.draws, counters.compiles, counters.uploaded_bytes) == before
    assert user.app._patience() > 0.1


@pytest.mark.parametrize("way", [{"button": 3}, {"button": 2}, {"holding": "shift"}], ids=["right", "middle", "shift"])
def test_panning_keeps_the_surface_under_the_cursor(user, way):
    start = place(user, GREEN_FRONT)
    user.drag(start, start + np.array([-60, -35]), **way)
    assert place(user, GREEN_FRONT) - start == pytest.approx([-60, -35], abs=0.01)


def test_the_wheel_zooms_towards_the_cursor(user):
    start, area = place(user, RED_FRONT), count(user.sees(), RED)
    user.do("mousemove", *start.astype(int), "click", "--delay", 1, "--repeat", 2, 4)
    assert place(user, RED_FRONT) == pytest.approx(start, abs=0.5)
    assert count(user.sees(), RED) / area == pytest.approx(0.85**-4, rel=0.12)
    user.drag(start, start + np.array([0, 50]), holding="ctrl")
    assert user.viewer.camera.eye == pytest.approx(FRONT.eye, abs=0.02)


def test_a_double_click_sets_the_pivot(user):
    user.click(place(user, GREEN_FRONT), times=2)
    assert user.session.navigator.orbit.pivot == pytest.approx(GREEN_FRONT, abs=0.02)
    user.drag((30, 250), (110, 270))
    assert place(user, GREEN_FRONT) == pytest.approx(np.divide(WINDOW, 2), abs=1.5)


def test_framing_the_selection_and_all(user):
    user.click(place(user, RED_FRONT)).press("f")
    assert np.ptp(np.argwhere((user.sees() == RED).all(axis=-1))[:, 0]) == pytest.approx(0.9 * WINDOW[1], abs=8)
    user.press("a")
    assert min(count(user.sees(), color) for color in (RED, GREEN)) > 5000


def test_axis_views_projections_and_the_up_axis(user):
    for keys, expected in [("3", (1, 0, 0)), ("7", (0, 1, 0)), ("shift+1", (0, 0, -1)), ("u 1", (0, -1, 0))]:
        assert backwards(user.press(*keys.split())) == pytest.approx(expected)
    assert user.viewer.scene.up.tolist() == [0, 0, 1]
    assert not user.press("o").viewer.camera.is_perspective
    assert user.press("5").viewer.camera.is_perspective


def test_a_click_on_the_compass_looks_along_that_axis(user):
    assert backwards(user.click((WINDOW[0] - 48 + 30, 48))) == pytest.approx((1, 0, 0))


def test_the_scenes_own_cameras_are_used_exactly_until_one_is_moved(open_viewer):
    scene = two_boxes()
    for x in (2, -3):
        scene.add(rd.Camera.look_at((x, 1, 6), up=(1, 2, 0), near=1))
    user = open_viewer(scene)
    for camera in (*scene.cameras, scene.cameras[0]):
        assert user.press("c").viewer.camera.view_from_world == pytest.approx(camera.view_from_world)
    assert user.viewer.camera.near == 1
    assert user.drag((200, 150), (210, 150)).viewer.camera.view_from_world[0, 1] == pytest.approx(0)


def test_a_distorting_camera_is_shown_straight_and_says_so(open_viewer):
    pose = np.diag([1.0, -1, -1, 1]) @ FRONT.view_from_world
    user = open_viewer(two_boxes(), rd.Camera.from_opencv(FRONT.to_opencv(WINDOW)[0], pose, WINDOW, (0.3, 0, 0, 0)))
    assert user.viewer.camera.distortion is None
    assert user.session.messages._messages[0].text.endswith("without its lens distortion")
    assert user.click(project(FRONT, WINDOW, GREEN_FRONT)).viewer.selection.name == "green"


def test_an_animated_camera_is_followed(open_viewer):
    scene = two_boxes()
    holder = scene.add(rd.Camera.look_at((0, 0, 0), (0, 0, -1)), rd.translation(0, 0, 9))
    scene.add_animation(rd.Animation([rd.Channel(holder, "translation", [0, 1], [(0, 0, 9), (3, 0, 9)])]))
    assert open_viewer(scene).press("c", "period", "period").viewer.camera.eye == pytest.approx((0.2, 0, 9))


def test_flying(user):
    user.press("shift+f")
    xdotool(user.display, "keydown", "w")
    user.until(lambda: user.viewer.camera.eye[2] < 7.9)
    eye = user.do("keyup", "w").viewer.camera.eye
    assert eye[:2] == pytest.approx(FRONT.eye[:2])
    assert user.viewer.settings["wireframe"] is None
    assert user.drag((200, 150), (300, 150)).viewer.camera.eye == pytest.approx(eye)
    assert backwards(user)[0] == pytest.approx(-np.sin(np.radians(15)))
    assert user.press("Escape", "w").viewer.settings["wireframe"] is not None


def test_resizing(user):
    import glfw

    user.do("windowsize", glfw.get_x11_window(user.app.window.handle), 517, 389)
    user.until(lambda: user.app.picture.statistics.size == (517, 389))
    assert_shows_what_render_gives(user.settle())
    assert user.click(place(user, GREEN_FRONT)).viewer.selection.name == "green"


@pytest.mark.parametrize("mover", ["joint", "target"])
def test_a_deformed_selection_is_framed_where_it_is_drawn(mover):
    scene, session, box = two_boxes(), Session(), rd.box()
    if mover == "joint":
        node, joint = scene.add(box.with_skinning(np.zeros((24, 1), int), np.ones((24, 1)))), scene.add(None)
        node.skin = rd.Skin([joint])
        joint.matrix = rd.translation(9, 5, 0)
    else:
        node = scene.add(box.with_targets([rd.MorphTarget(np.tile((9, 5, 0), (24, 1)))]))
        node.morph_weights = [1]
    rigid = scene.add(box, rd.translation(9, 5, 0))
    session.show(scene, None)
    session.frame(rigid)
    expected = session.navigator.camera.eye
    session.frame(node)
    assert session.navigator.camera.eye == pytest.approx(expected)
