"""An empty frame warns, and says why."""

import pytest

import renderer as rd
from tests.picture.checks import assert_everywhere
from tests.picture.props import EVERYTHING, SIZE, card, scene_of

FRONT = rd.Camera.look_at((0, 0, 5))
AWAY = rd.Camera.look_at((0, 0, 5), (0, 0, 9))


def hidden():
    scene = scene_of()
    scene.add(rd.box(), parent=scene.add(None, visible=False))
    return scene


CASES = {
    "nothing": (scene_of(), None, "no geometry"),
    "only a light": (scene_of(rd.PointLight()), FRONT, "no geometry"),
    "hidden": (hidden(), None, "hidden"),
    "behind": (rd.box(), AWAY, "behind the camera"),
    "behind a parallel camera": (rd.box(), rd.Camera.orthographic((0, 0, 5), (0, 0, 9)), "behind the camera"),
    "aside": (rd.box(), rd.Camera.look_at((0, 0, 5), (9, 0, 0)), "field of view"),
    "too near": (rd.box(), rd.Camera.look_at((0, 0, 5), near=7), "is clipped"),
    "too far": (rd.box(), rd.Camera.look_at((0, 0, 5), far=3), "is clipped"),
    "tiny": (rd.box(1e-4), rd.Camera.look_at((0, 0, 5), (0.03, 0.02, 0)), "smaller than a pixel"),
    "turned away": (card(rd.Material(double_sided=False)), rd.Camera.look_at((0, 0, -5)), "turned away"),
    "cut out": (card(rd.Material(opacity=0.1, alpha_mode="mask")), FRONT, "cut out"),
    "clear": (card(rd.Material(opacity=0)), FRONT, "transparent"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("outputs", [("color",), ("depth",), EVERYTHING], ids=["color", "depth", "all"])
def test_each_reason(case, outputs):
    scene, camera, reason = CASES[case]
    with pytest.warns(rd.RendererWarning, match=reason) as warnings:
        frame = rd.render(scene, camera, size=SIZE, outputs=outputs)
    assert [warning.filename for warning in warnings] == [__file__]
    for array in frame.outputs.values():
        assert_everywhere(array, 0)


@pytest.mark.parametrize("background", ["red", "environment"])
def test_a_background_does_not_hide_that_the_frame_is_empty(background):
    with pytest.warns(rd.RendererWarning, match="behind the camera"):
        frame = rd.render(rd.box(), AWAY, size=SIZE, background=background)
    assert_everywhere(frame.color[..., 3], 255)


def test_many_views_warn_once_and_name_the_first_empty_one():
    with pytest.warns(rd.RendererWarning, match="2 of 4 views.*view 1.*behind") as warnings:
        frames = rd.render_views(rd.box(), [FRONT, AWAY, FRONT, AWAY], size=SIZE)
    assert len(warnings) == 1
    assert frames.color.any(axis=(1, 2, 3)).tolist() == [True, False, True, False]
