"""The panel, worked with the real mouse."""

import numpy as np
import pytest

import renderer as rd
from renderer.pipeline.settings import CHANNELS, DECLARED
from renderer.viewer.commands import BY_CHORD, GROUPS
from tests.processes import ROOT
from tests.viewer.scenes import FRONT, count, flat, project, two_boxes
from tests.viewer.user import WITH_PANEL

RED, GREEN = (255, 0, 0), (0, 255, 0)


@pytest.fixture
def user(open_viewer):
    return open_viewer(two_boxes(), rd.Camera.look_at((0, 0, 14), yfov=30), **WITH_PANEL)


def test_the_tree_hides_selects_and_folds(user):
    camera = user.viewer.camera
    assert count(user.use("##visible", 1).sees(), GREEN) == 0
    assert user.use("##name", 0).viewer.selection.name == "red"
    assert all(map(user.reads, ["scarlet", "#ff0000", "unlit", "421 x 560, 4 samples"]))
    assert user.reads("green")
    assert not user.use("##open").reads("green")
    assert user.viewer.camera is camera
    assert user.press("Tab").session.size == WITH_PANEL["size"]


def test_a_large_tree_makes_only_the_rows_in_sight_and_can_be_searched(open_viewer):
    scene = rd.Scene()
    scene.add_many([rd.box()] + [None] * 2999, np.tile(np.eye(4), (3000, 1, 1)), names=[f"w{n}" for n in range(3000)])
    user = open_viewer(scene, **WITH_PANEL)
    assert 5 < len(user.widgets["##name"]) < 30
    user.viewer.selection = scene.node("w2500")
    assert user.settle().reads("w2501")
    user.use("##search").press(*"w1234")
    assert len(user.widgets["##name"]) == 1
    assert user.viewer.settings["wireframe"] is None
    assert user.use("##name").viewer.selection.name == "w1234"
    assert user.press("w").viewer.settings["wireframe"] is not None


def test_names_are_shown_as_they_are(open_viewer):
    name = "50%s%n ##hidden \x1b[31m\0\udcff"
    scene = rd.Scene()
    scene.add(rd.box(material=flat("red", name=name)).with_variants({name: flat("blue")}), name=name)
    user = open_viewer(scene, **WITH_PANEL).use("##name").use("##Variant")
    assert user.texts.count(r"50%s%n ##hidden \x1b[31m\x00\udcff") == 4


def test_the_variant_is_chosen(open_viewer):
    user = open_viewer(rd.box(material=flat("#ff0000")).with_variants({"lime": flat("#00ff00")}), FRONT, **WITH_PANEL)
    assert count(user.choose("Variant", 1).sees(), GREEN) > 1000
    assert count(user.choose("Variant", 0).sees(), RED) > 1000


def test_every_setting_has_a_widget_that_sets_it(user):
    user.use("Render")
    labels = {label.strip("#").lower().replace(" ", "_") for label in user.widgets}
    assert set(DECLARED) - labels == {"size", "outputs", "quality", "clip_planes", "time", "animation"}
    assert "best_at_rest" in labels
    user.use("##Exposure", share=0.9).use("##Wireframe").choose("Samples", 0).choose("Channel", 2)
    assert user.use("##Ground height").press("2", "period", "5", "Return").viewer.settings["ground_height"] == 2.5
    settings = user.viewer.settings
    assert (settings["wireframe"], settings["samples"], settings["channel"]) == ((0, 0, 0, 1), 1, CHANNELS[1])
    assert 16 < settings["exposure"] <= 64


def test_fog_state_and_caps_have_widgets(open_viewer):
    user = open_viewer(two_boxes(), FRONT, size=(721, 900), panel=True).use("Render").use("##State")
    assert user.choose("Cull", 3).viewer.settings["state"] == rd.DrawState(cull="front")
    assert count(user.use("##State").sees(), RED) > 1000
    assert count(user.choose("Fog", 2).use("##Density", share=0.9).sees(), RED) == 0
    user.choose("Fog", 0).use("View").use("##Section plane").use("##Place", share=0.7).use("##Cap the cut")
    picked = user.click(project(FRONT, user.session.size, (-0.6, 0.1, 0))).session.picked
    assert (picked.node.name, picked.face) == ("red", -1)
    assert picked.position[2] == pytest.approx(user.session.section.point[2], abs=1e-3)


def test_a_typed_value_that_is_wrong_is_refused_in_the_window(user):
    user.use("Render").do("keydown", "ctrl").use("##Background blur").do("keyup", "ctrl").press("7", "Return")
    assert "background_blur" in user.take_errors()[-1]
    assert user.viewer.settings["background_blur"] == 0


def test_the_view_tab(user):
    user.use("View").use("##Orthographic").use("Top").use("##Section plane").use("X").use("##Place", share=0.99)
    assert not user.viewer.camera.is_perspective
    assert user.viewer.camera.view_from_world[2, :3] == pytest.approx((0, 1, 0))
    assert np.array(user.viewer.settings["clip_planes"]) == pytest.approx(np.array([[-1, 0, 0, 2]]), abs=0.05)


def test_the_help_and_the_manual_list_every_key(user):
    manual = (ROOT / "docs/viewer.md").read_text(encoding="utf-8")
    commands = [command for group in GROUPS.values() for command in group]
    user.use("Help (H)")
    assert all(user.reads(command.summary) for command in commands)
    assert [each.keys for each in commands if each.actions and f" {each.keys}" not in manual] == []
    assert len(BY_CHORD) == sum(len(command.actions) for command in commands)
