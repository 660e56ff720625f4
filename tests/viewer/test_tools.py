"""Picking, measuring, cutting and the ways of looking, in a real window."""

import numpy as np
import pytest

import renderer as rd
from renderer.pipeline.settings import CHANNELS
from renderer.viewer.guides import ACCENT
from tests.image_files import pixels_of
from tests.viewer.scenes import FRONT, GREEN_FRONT, RED_FRONT, count, flat, project, two_boxes
from tests.viewer.user import WINDOW, without_compass

RED, GREEN, OUTLINE = (255, 0, 0), (0, 255, 0), np.rint(np.multiply(ACCENT, 255))


@pytest.fixture
def user(open_viewer):
    return open_viewer(two_boxes(), FRONT)


def place(point):
    return project(FRONT, WINDOW, point)


def outline_columns(user):
    return np.flatnonzero((user.sees()[60:] == OUTLINE).all(axis=-1).any(axis=0))


def test_a_click_gives_the_node_face_and_position_and_an_outline(user):
    x, y = place(GREEN_FRONT).astype(int)
    picked = user.click((x, y)).session.picked
    frame = rd.render(user.viewer.scene, FRONT, size=WINDOW, outputs=("face", "instance"))
    assert (picked.node.id, picked.face) == (40, frame.outputs["face"][y, x])
    assert picked.position[2] == pytest.approx(-0.5, abs=1e-5)
    assert place(picked.position) == pytest.approx((x + 0.5, y + 0.5), abs=1e-3)
    assert user.reads(f"green (id 40), face {picked.face}, at 1.")
    covered = np.flatnonzero((frame.instance == 40).any(axis=0))
    assert outline_columns(user)[[0, -1]] == pytest.approx(covered[[0, -1]], abs=2)
    assert user.click((200, 290)).viewer.selection is None
    assert len(outline_columns(user)) == 0


def test_a_groups_outline_holds_all_below_it_and_no_id_between_theirs(user):
    scene = user.viewer.scene
    for number in range(5):
        scene.add(rd.box(0.2), rd.translation(0.8 + 0.3 * number, -0.9, 1), scene.node("group"), id=100 - number)
    user.viewer.selection = scene.node("group")
    ids = rd.render(scene, FRONT, size=WINDOW, outputs="instance").instance
    covered = np.flatnonzero((ids > 7).any(axis=0))
    assert outline_columns(user.settle())[[0, -1]] == pytest.approx(covered[[0, -1]], abs=2)


def test_a_point_can_be_picked_from_beside_it(open_viewer):
    user = open_viewer(rd.Points([RED_FRONT, GREEN_FRONT], size=2), FRONT)
    assert user.click(place(GREEN_FRONT) + 3).session.picked.face == 1
    assert user.reads("point 1")


def test_measuring(user):
    user.press("m").click(place(RED_FRONT)).click((200, 290)).click(place(GREEN_FRONT))
    (line,) = [text for text in user.texts if text.startswith("Distance")]
    assert float(line.split()[1].strip(",")) == pytest.approx(np.linalg.norm(GREEN_FRONT - RED_FRONT), abs=0.03)
    assert user.viewer.selection is None
    assert user.press("Escape").session.measured is None


def test_the_section_plane_cuts_and_is_dragged_and_flipped(user):
    user.press("3", "k")
    user.viewer.camera = FRONT
    assert (count(user.settle().sees(), GREEN), user.viewer.settings["clip_planes"]) == (0, ((-1, 0, 0, 0.25),))
    assert user.click(place(GREEN_FRONT)).viewer.selection is None
    user.drag(place((0.25, -0.25, -0.5)), place((1.5, -0.25, -0.5)))
    assert user.viewer.camera is FRONT
    assert user.session.section.offset == pytest.approx(1.5, abs=0.02)
    assert min(count(user.sees(), color) for color in (RED, GREEN)) > 1000
    assert count(user.press("shift+k").sees(), RED) == 0
    assert user.press("k").viewer.settings["clip_planes"] == ()


def test_hiding_and_isolating(user):
    assert count(user.click(place(RED_FRONT)).press("Delete").sees(), RED) == 0
    assert count(user.press("shift+i").sees(), RED) > 0
    user.click(place(GREEN_FRONT)).press("i")
    assert [node.visible for node in user.viewer.scene.nodes] == [False, True, True]


def test_isolating_hides_volumes_and_leaves_lights(user):
    scene = user.viewer.scene
    cloud, light = scene.add(rd.Volume(np.zeros((2, 2, 2)))), scene.add(rd.AmbientLight())
    user.viewer.selection = scene.node("red")
    user.press("i")
    assert (cloud.visible, light.visible) == (False, True)


def test_each_guide_and_the_help_come_and_go(user):
    plain = user.press("a", "3").sees()
    for key in "gxwh":
        assert (user.press(key).sees() != plain).any(axis=-1).sum() > 100, key
        assert np.array_equal(user.press(key).sees(), plain), key


def test_every_channel_is_reached_and_is_what_render_gives(user):
    assert user.press("shift+v").viewer.settings["channel"] == CHANNELS[-1]
    assert user.press("v", "v", "v").viewer.settings["channel"] == "normal"
    expected = rd.render(user.viewer.scene, FRONT, **user.viewer.settings).color
    assert np.array_equal(user.sees()[100:], expected[100:, :, :3])


def test_a_transparent_background_is_a_chequer(open_viewer):
    assert len(np.unique(open_viewer(two_boxes(), FRONT, background="transparent").sees()[-40:, :40])) == 2


def test_the_light_is_turned_by_dragging(user):
    assert user.drag((100, 250), (200, 250), button=3, holding="shift").viewer.scene.environment.rotation == 35


def test_best_quality_starts_off_and_refines_at_rest_through_a_pick(open_viewer):
    scene = rd.Scene()
    scene.add(rd.box())
    scene.add(rd.plane(3), rd.translation(0, -0.5, 0))
    user = open_viewer(scene, size=(150, 130))
    fast = user.do("mousemove", 40, 100).sees()
    assert user.viewer.settings["quality"] == "fast"
    user.viewer.change(quality="best")
    user.until(lambda: user.app.picture.stage == "best")
    user.click((2, 128))
    best = rd.render(scene, user.viewer.camera, **user.viewer.settings).color
    assert np.array_equal(without_compass(user.sees()), without_compass(best))
    assert not np.array_equal(user.sees(), fast)
    draws = user.app.renderer.counters.draws
    user.press("s")
    assert user.app.renderer.counters.draws - draws < 20
    assert np.array_equal(pixels_of("scene_001.png"), best)
    assert user.press("b").viewer.settings["quality"] == "fast"


def test_a_slow_screenshot_shows_progress_and_can_be_cancelled(open_viewer, folder):
    user = open_viewer(rd.box(), size=(200, 130)).do("mousemove", 40, 100)
    user.viewer.change(quality="best")
    user.app.start_screenshot()
    user.until(lambda: user.reads("Drawing the screenshot"))
    user.viewer.change(quality="fast")
    user.press("Escape")
    assert list(folder.iterdir()) == []


@pytest.fixture
def slides():
    scene = rd.Scene()
    node = scene.add(rd.box(material=flat("#ff0000")), name="box")
    for name, end in (("right", (2, 0, 0)), ("up", (0, 1, 0))):
        scene.add_animation(rd.Animation([rd.Channel(node, "translation", [0, 400], [(0, 0, 0), end])], name))
    return scene


def test_the_timeline_plays_pauses_scrubs_and_chooses(open_viewer, slides):
    user = open_viewer(slides, FRONT, size=(600, 400))

    def centre():
        return np.argwhere((user.sees() == RED).all(axis=-1)).mean(axis=0)[::-1]

    at_rest = centre()
    user.press("space").until(lambda: user.viewer.settings["time"] > 0.02 and "Pause###play" in user.widgets)
    user.use("Pause###play").until(lambda: not user.session.timeline.is_playing)
    paused = user.settle().viewer.settings["time"]
    assert user.press("period").viewer.settings["time"] == pytest.approx(paused + 1 / 30)
    assert user.use("##time", share=0.5).viewer.settings["time"] == pytest.approx(200, abs=5)
    assert centre() - at_rest == pytest.approx((100, 0), abs=8)
    assert user.click(centre()).session.picked.position[0] == pytest.approx(1, abs=0.1)
    assert user.press("Escape").choose("animation", 2).use("##time", share=0.5).viewer.settings["animation"] == 1
    assert centre() - at_rest == pytest.approx((0, -50), abs=8)
    assert user.choose("animation", 0).viewer.settings["time"] is None
