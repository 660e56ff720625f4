import os
import shutil
import sys

import pytest

import renderer as rd
from renderer.viewer import navigation, picture
from tests.viewer.user import SCREEN, WINDOW, User
from tools.displays import virtual_display


@pytest.fixture(scope="package")
def display():
    if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool, which tools/test installs")
    with virtual_display(SCREEN) as name, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", name)
        patch.setenv("PYGLFW_LIBRARY_VARIANT", "x11")
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        yield name
        import glfw

        glfw.terminate()  # Xlib ends a process whose server goes away.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def open_viewer(display, folder, monkeypatch):
    """Opens a window at the screen's corner, and gives a user who sits before it."""
    users = []
    # Every action glides and rests as ever, but without the time that a person's eye needs.
    monkeypatch.setattr(picture, "_REST_SECONDS", 0.03)
    monkeypatch.setattr(navigation, "_GLIDE_SECONDS", 0.06)

    def open_one(content, camera=None, **options):
        viewer = rd.view(content, camera, block=False, **{"size": WINDOW, "panel": False} | options)
        users.append(User(viewer, os.environ["DISPLAY"], monkeypatch))
        return users[-1].settle()

    yield open_one
    for user in users:
        user.viewer.close()
    assert [user.errors for user in users if user.errors] == []
