"""The viewer beside a program's own work, and as a command."""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import renderer as rd
from renderer.viewer.ui import theme
from tests.processes import ROOT, output_of, run_python
from tests.viewer.scenes import FRONT, count, flat, triangle_obj, two_boxes
from tests.viewer.user import WITH_PANEL, grab, wait_until
from tools.displays import virtual_display, xdotool

RED, GREEN = (255, 0, 0), (0, 255, 0)


def test_a_simulation_is_shown_step_by_step_beside_headless_rendering(open_viewer):
    scene = rd.Scene()
    user = open_viewer(scene)
    node = scene.add(rd.box(material=flat("#ff0000")))
    assert count(user.settle().sees(), RED) > 30_000
    user.viewer.camera, columns = FRONT, []
    for x in (-1, 0, 1):
        node.matrix = rd.translation(x, 0, 0)
        assert rd.render(scene, FRONT, size=(41, 31), outputs="depth").depth.max() > 7.49
        assert user.viewer.step()
        columns.append(np.argwhere((user.sees() == RED).all(axis=-1))[:, 1].mean())
    assert np.diff(columns) == pytest.approx([75, 75], abs=4)

    user.viewer.selection = node
    scene.remove(node)
    assert user.settle().viewer.selection is None
    user.viewer.scene = two_boxes()
    assert count(user.settle().sees(), GREEN) > 1000
    assert user.viewer.camera is FRONT
    assert not user.press("ctrl+q").viewer.step()
    assert rd.render(two_boxes(), size=(9, 9)).color.any()


def test_two_viewers_and_the_programs_own_window(open_viewer):
    import glfw

    first = open_viewer(rd.box(material=flat("#ff0000")))
    glfw.window_hint(glfw.VISIBLE, False)
    own = glfw.create_window(32, 32, "mine", None, None)
    glfw.make_context_current(own)
    current = ctypes.CDLL("libGLX.so.0").glXGetCurrentContext
    before = current()
    second = open_viewer(rd.box(material=flat("#00ff00")))
    assert count(first.settle().sees(), GREEN) > 30_000
    second.viewer.close()
    assert count(first.settle().sees(), RED) > 30_000
    assert current() == before != 0
    glfw.destroy_window(own)


@pytest.mark.usefixtures("display")
def test_a_program_may_end_with_its_viewer_open():
    script = "import gc, renderer as rd; rd.view(rd.box(), block=False, size=(90, 90)).step(); gc.collect()"
    result = run_python("-c", script, cwd=ROOT)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_panel_is_drawn_with_no_font_installed(open_viewer, monkeypatch):
    monkeypatch.setattr(theme, "_FONTS", ())
    title = open_viewer(two_boxes(), **WITH_PANEL).sees()[:25, -300:]
    assert (title.min(axis=-1) > 150).sum() > 30


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "words"),
    [
        (["gone.glb"], {}, rd.LoadError, "gone.glb"),
        (["."], {}, rd.LoadError, "no .gltf"),
        ([3], {}, rd.InputError, "int"),
        ([rd.box(), "front"], {}, rd.InputError, "Camera"),
        ([], {"size": (0, 5)}, rd.InputError, "width"),
        ([], {"exposur": 2}, rd.InputError, "'exposure'"),
        ([], {"outputs": "depth"}, rd.InputError, "channel"),
    ],
)
@pytest.mark.usefixtures("folder")
def test_a_wrong_call_is_refused_before_a_window_opens(arguments, keywords, error, words):
    with pytest.raises(error, match=words):
        rd.view(*arguments, block=False, **keywords)


@pytest.mark.usefixtures("display", "folder")
def test_the_manuals_example_runs():
    names = {}
    exec((ROOT / "docs/viewer.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0], names)
    assert names["view"].settings["size"] == [500, 500]
    assert not names["viewer"].is_open


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_points_to_render():
    result = run_python("-m", "renderer", "view", DISPLAY=None, WAYLAND_DISPLAY=None, XDG_SESSION_TYPE=None, cwd=ROOT)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "no display" in line
    assert "`renderer render`" in line


@contextmanager
def command(*words):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    line = [sys.executable, "-m", "renderer", "view", *words]
    # A shell's background job ignores interrupts, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, before)
        try:
            yield process
        finally:
            process.kill()


def test_the_command_takes_its_flags_reports_and_quits(display, folder):
    (folder / "a\x1b.obj").write_text("mtllib gone.mtl\n" + triangle_obj(2))
    flags = "--size 300x200 --no-panel --background #ff0000 --up z --azimuth 10 --elevation 80 --orthographic"
    with command("a\x1b.obj", *flags.split()) as process:
        wait_until(lambda: 10_000 < count(grab(display, (300, 200)), RED) < 50_000)
        xdotool(display, "mousemove", 5, 190, "key", "j")
        assert process.stdout.readline() == "wrote a\\x1b_001.json\n"
        xdotool(display, "key", "ctrl+q")
        assert process.wait(60) == 0
        (warning,) = process.stderr.read().splitlines()
    assert warning.startswith("renderer: warning: ")
    assert "gone.mtl" in warning
    view = rd.load_view("a\x1b_001.json")
    assert (view.settings["size"], view.up.tolist(), view.camera.is_perspective) == ([300, 200], [0, 0, 1], False)
    assert view.camera.view_from_world[2, 2] == pytest.approx(np.sin(np.radians(80)))


def test_an_interrupt_ends_the_command_quietly(display, folder):
    (folder / "part.obj").write_text(triangle_obj(2))
    with command("part.obj", "--size", "300x200", "--no-panel", "--background", "#00ff00") as process:
        wait_until(lambda: count(grab(display, (300, 200)), GREEN))
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")


@pytest.mark.usefixtures("display")
def test_a_dense_display_gets_more_pixels_and_the_same_layout():
    script = """
        import ctypes, os, pytest, renderer as rd
        from tests.viewer.scenes import *
        from tests.viewer.user import User
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        connection, resources = ctypes.c_void_p(x11.XOpenDisplay(None)), b"Xft.dpi: 192"
        RESOURCE_MANAGER, STRING, root = 23, 31, x11.XDefaultRootWindow(connection)
        x11.XChangeProperty(connection, root, RESOURCE_MANAGER, STRING, 8, 0, resources, len(resources))
        x11.XCloseDisplay(connection)
        viewer = rd.view(two_boxes(), FRONT, block=False, size=(620, 260), samples=1)
        user = User(viewer, os.environ["DISPLAY"], pytest.MonkeyPatch()).settle()
        user.click(project(FRONT, user.session.size, GREEN_FRONT))
        _, top, _, bottom = user.widgets["Help (H)"][0]
        print(user.app.window.size, user.app.picture.statistics.size, viewer.selection.name, bottom - top)
    """
    with virtual_display((1300, 600)) as dense:
        assert output_of(script, DISPLAY=dense, cwd=ROOT) == "(1240, 520) (640, 520) green 42.0"
