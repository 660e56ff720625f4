"""The inspector, asked with the mouse and the keys."""

import json
from pathlib import Path

import numpy as np
import pytest

import renderer as rd
from tests.image_files import pixels_of
from tests.viewer.scenes import RED_FRONT, count, project, two_boxes
from tests.viewer.user import WITH_PANEL


@pytest.fixture
def user(open_viewer):
    return open_viewer(two_boxes(), rd.Camera.look_at((0, 0, 14), yfov=30), **WITH_PANEL)


def test_a_click_gives_the_history_that_python_gives(user):
    viewer = user.viewer
    x, y = project(viewer.camera, user.session.size, RED_FRONT).astype(int).tolist()
    assert not user.click((x, y)).reads("Pixel history")
    user.use("Inspect").use("##Click for history").click((x + 6, y))
    expected = rd.pixel_history(viewer.scene, viewer.camera, x + 6, y, **viewer.settings)
    assert "written" in str(expected)
    assert all(map(user.reads, str(expected).splitlines()))
    user.use("Save")
    assert json.loads(Path("scene_001_pixel_history.json").read_text()) == expected.as_dict()
    assert not user.press("Escape").click((x - 6, y)).reads("Pixel history")


def test_each_corner_of_the_picked_triangle_is_traced_and_marked(user):
    assert user.press("t").reads("Click on a triangle first")
    camera, size = user.viewer.camera, user.session.size
    picked = user.click(project(camera, size, RED_FRONT)).session.picked
    for vertex in picked.node.mesh.faces[picked.triangle]:
        assert user.press("t").reads(f"Vertex {vertex} of node 7")
        assert user.app.inspection.mark == pytest.approx(project(camera, size, picked.node.world_positions[vertex]))
    assert user.press("3").app.inspection.mark is None


def test_counters_and_pictures_are_shown_and_saved(user):
    assert user.press("n").reads("triangles")
    assert user.reads("Counters")
    user.click(project(user.viewer.camera, user.session.size, RED_FRONT)).press("z").use("Full size").use("Save")
    picture = pixels_of("scene_001_magnified_triangle.png")
    colors, counts = np.unique(picture.reshape(-1, 4), axis=0, return_counts=True)
    assert count(user.sees(), colors[counts.argmax(), :3]) > 5000
    assert user.press("shift+n").reads("Stage sheet")
    assert not user.use("Close").reads("Stage sheet")
