"""Opening, stepping, reloading and saving."""

import threading
from pathlib import Path

import numpy as np
import pytest

import renderer as rd
from renderer.cli import main
from renderer.pipeline import residency
from renderer.viewer import opening
from tests.image_files import pixels_of
from tests.viewer.scenes import count, triangle_obj
from tests.viewer.user import WINDOW
from tools.displays import xdotool


@pytest.fixture(autouse=True)
def _parts(folder):
    (folder / "parts").mkdir()
    for width in (1, 2, 10):
        (folder / f"parts/part{width}.obj").write_text(triangle_obj(width))
    (folder / "parts/part3.ply").write_text("ply\nformat ascii 1.0\nelement vertex 3\n")
    (folder / "parts/notes.txt").write_text("not a model")
    (folder / "sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 2 +X 4\n" + bytes([20, 60, 200, 129]) * 8)


def width_of(user):
    return user.viewer.scene.bounds[1, 0]


def test_stepping_through_a_folder_past_a_bad_file(open_viewer):
    user = open_viewer("parts/part2.obj")
    before = user.sees()
    assert width_of(user.press("Right")) == 2
    (error,) = user.take_errors()
    assert "part3.ply" in error
    assert user.reads("part3.ply: ")
    assert np.array_equal(user.sees()[200:], before[200:])
    assert [width_of(user.press(key)) for key in ("Right", "Right", "Left")] == [10, 1, 10]
    assert not user.reads("part3.ply: ")
    assert xdotool(user.display, "search", "--name", "^part10.obj - renderer$")


def test_files_that_are_named_together_are_the_ones_stepped_through(open_viewer):
    user = open_viewer(["parts/part10.obj", Path("parts/part1.obj")])
    assert [width_of(user), width_of(user.press("Right")), width_of(user.press("Right"))] == [10, 1, 10]


def test_dropping_a_map_a_folder_and_a_stranger(open_viewer):
    user = open_viewer("parts/part10.obj").drop("sky.hdr").press("u").drop("parts")
    scene = user.viewer.scene
    assert (width_of(user), scene.environment.radiance.shape, scene.up[2]) == (1, (2, 4, 3), 1)
    assert user.drop("parts/notes.txt").drop("gone.glb").viewer.scene is scene
    assert ["not a known format" in error for error in user.take_errors()] == [True, False]


def test_the_window_answers_while_a_file_loads_and_the_last_request_wins(open_viewer, monkeypatch):
    user, may_finish = open_viewer("parts/part10.obj"), threading.Event()
    monkeypatch.setattr(opening, "load", lambda *given, **named: may_finish.wait(60) and rd.load(*given, **named))
    xdotool(user.display, "key", "Right")
    user.until(lambda: user.reads("Loading part1.obj"))
    xdotool(user.display, "key", "Right", "o")
    user.until(lambda: not user.viewer.camera.is_perspective)
    assert width_of(user) == 10
    may_finish.set()
    assert user.until(lambda: width_of(user) != 10 and width_of(user)) == 2


def test_a_files_vertices_are_prepared_off_the_windows_thread(open_viewer, monkeypatch):
    user, threads, prepare = open_viewer("parts/part10.obj"), [], residency.prepare_vertices

    def noted(*arguments):
        threads.append(threading.current_thread())
        return prepare(*arguments)

    monkeypatch.setattr(residency, "prepare_vertices", noted)
    assert width_of(user.press("Right")) == 1
    assert len(threads) == 1
    assert threading.main_thread() not in threads


def test_an_animation_that_the_file_lacks_is_refused_once(open_viewer):
    user = open_viewer("parts/part2.obj", animation="walk", background="#ff0000").settle()
    (error,) = user.take_errors()
    assert "no animation 'walk'" in error
    assert 1000 < count(user.press("Escape").sees(), (255, 0, 0)) < 0.9 * np.prod(WINDOW)


def test_a_changed_file_is_reloaded_and_the_view_kept(open_viewer, folder):
    model, library = folder / "model.obj", folder / "paint.mtl"
    library.write_text("newmtl paint\nKd 1 0 0\n")
    second = "o other\nv 0 0 1\nf 1 2 4\n"
    model.write_text("mtllib paint.mtl\nusemtl paint\n" + triangle_obj(1) + second)
    user = open_viewer(model, channel="base_color").drag((200, 150), (210, 150))
    user.viewer.selection = user.viewer.scene.node("other")
    camera = user.press("Delete").viewer.camera

    model.write_text("mtllib paint.mtl\nusemtl paint\n" + triangle_obj(1.5) + second)
    user.until(lambda: width_of(user) == 1.5)
    assert user.viewer.camera is camera
    assert not user.viewer.scene.node("other").visible

    library.write_text("newmtl paint\nKd 0 0 1.0\n")
    user.until(lambda: user.viewer.scene.node("part").mesh.material.base_color[2] > 0.9)
    assert count(user.settle().sees(), (0, 0, 255)) > 1000

    model.write_text("v 0 0 0\nf 1 2 3\n")
    assert "model.obj" in user.until(user.take_errors)[0]
    assert width_of(user) == 1.5
    model.write_text(triangle_obj(3))
    user.until(lambda: width_of(user) == 3)


def test_a_saved_view_renders_as_the_screenshot_and_opens_as_it_was(open_viewer, folder):
    (folder / "model.obj").write_text(triangle_obj(2) + "o other\nv 0 0 1\nf 1 2 4\no third\nf 1 3 4\n")
    (folder / "model_001.png").write_text("precious")
    user = open_viewer(["model.obj", "sky.hdr"], exposure=0.7)
    user.viewer.selection = user.viewer.scene.node("third")
    user.press("Delete", "u", "o", "w", "e", "g", "k").drag((30, 250), (60, 230)).press("s").press("j")
    assert (folder / "model_001.png").read_text() == "precious"
    screenshot = pixels_of("model_002.png")
    assert screenshot.shape == (*WINDOW[::-1], 4)
    assert len(np.unique(screenshot[..., 2])) > 5
    assert main(["render", "--view", "model_001.json", "-o", "again.png"]) == 0
    assert np.array_equal(pixels_of("again.png"), screenshot)
    assert np.array_equal(pixels_of(user.viewer.screenshot()), screenshot)

    user.viewer.close()
    reopened = open_viewer("model_001.json")
    assert np.array_equal(pixels_of(reopened.viewer.screenshot()), screenshot)
    assert reopened.session.navigator.orbit.pivot == pytest.approx(user.session.navigator.orbit.pivot)
    assert reopened.session.section.clip_plane == user.session.section.clip_plane


def test_the_whole_window_is_saved(open_viewer):
    user = open_viewer("parts/part2.obj", panel=True)
    seen = user.sees()
    user.press("shift+s")
    assert np.array_equal(pixels_of("part2_001.png")[..., :3], seen)


def test_a_named_file_is_replaced_only_when_asked(open_viewer, folder):
    viewer = open_viewer("parts/part2.obj").viewer
    for save, name in ((viewer.screenshot, "shot.png"), (viewer.save_view, "view.json")):
        (folder / name).write_text("precious")
        with pytest.raises(rd.SaveError, match="overwrite=True"):
            save(name)
        assert (folder / name).read_text() == "precious"
        assert save(name, overwrite=True).stat().st_size > 100
    with pytest.raises(rd.InputError, match=r"\.png"):
        viewer.screenshot("shot.bmp")
    assert not (folder / "shot.bmp").exists()
