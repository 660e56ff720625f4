"""What walls hide is left out of the draws. The picture must not show it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import renderer as rd
from renderer.maths.windows import greatest_around
from renderer.pipeline import hidden_items
from renderer.pipeline.renderer import default_renderer
from tests.picture.checks import assert_identical
from tests.picture.props import scene_of

SETTINGS = {"size": (203, 131), "outputs": ("color", "depth", "instance")}
CAMERAS = {
    "ahead": rd.Camera.look_at((0.3, 0.2, 4)),
    "close": rd.Camera.look_at((-1, 0.1, 0.4), (1, 0, -2), yfov=90),
    "parallel": rd.Camera.orthographic((0.1, 0.2, 4), height=3),
}


def behind_walls(gap, material=None):
    """Balls on both sides of two walls, and in them."""
    scene, ball = scene_of(environment=rd.Environment()), rd.sphere(0.12, 24)
    for side in (-1, 1):
        scene.add(rd.box((3, 2.6, 0.05), material=material), rd.translation(side * (1.5 + gap / 2), 0, 0))
    for place in np.random.default_rng(1).uniform((-2, -1.5, -3), (2, 1.5, 0.3), (300, 3)):
        scene.add(ball, rd.translation(place))
    return scene


@pytest.fixture
def with_and_without(monkeypatch):
    """The share of the triangles that are drawn with the test, which has been seen to change nothing."""

    def compare(scene, camera, **more):
        frames, counts = [], []
        for least in (10**9, 0):
            monkeypatch.setattr(hidden_items, "_LEAST_TRIANGLES", dict.fromkeys((True, False), least))
            counters = default_renderer().counters
            for _ in range(1 + bool(least)):
                before, frame = counters.triangles, rd.render(scene, camera, **SETTINGS | more)
            frames.append(frame)
            counts.append(counters.triangles - before)
        assert_identical(*frames)
        return counts[1] / counts[0]

    return compare


@pytest.mark.parametrize("gap", [0, 0.006, 0.3])
@pytest.mark.parametrize("camera", CAMERAS)
def test_fewer_triangles_give_the_same_frame(with_and_without, camera, gap, samples):
    assert with_and_without(behind_walls(gap), CAMERAS[camera], samples=samples) < 0.75


@pytest.mark.parametrize("fields", [{"opacity": 0.9}, {"opacity": 0.2, "alpha_mode": "mask"}])
def test_what_can_be_seen_through_hides_nothing(with_and_without, fields):
    assert with_and_without(behind_walls(0, rd.Material(**fields)), CAMERAS["ahead"]) > 0.9


def test_a_wall_that_is_cut_away_hides_nothing(with_and_without):
    assert with_and_without(behind_walls(0), CAMERAS["ahead"], clip_planes=[(0, 0, -1, -0.1)]) > 0.9


def test_what_is_hidden_still_casts_its_shadow(with_and_without):
    scene = behind_walls(0)
    scene.add(rd.DirectionalLight((0, -0.1, 1), 3, shadows=True))
    scene.add(rd.plane(8), rd.translation(0, -1.5, 0))
    assert with_and_without(scene, rd.Camera.look_at((0, 0, 6))) < 0.9


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 40), st.integers(1, 40))
def test_no_rectangle_holds_more_than_is_found_for_it(width, height):
    rng = np.random.default_rng([width, height])
    grid = rng.random((height, width))
    firsts, lasts = np.sort(rng.integers([[width], [height]], size=(2, 2, 30)), axis=0)
    for found, (x, y), (right, bottom) in zip(greatest_around(grid, firsts, lasts), firsts.T, lasts.T, strict=True):
        side = max(right - x, bottom - y) + 1
        assert grid[y : bottom + 1, x : right + 1].max() <= found <= grid[y : y + side, x : x + side].max()
