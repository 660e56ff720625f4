"""Driving a viewer in this process with real X input, and looking at the real screen."""

import os
import time

import numpy as np
from PIL import ImageGrab

from tools.displays import xdotool

SCREEN = (1400, 900)
WINDOW = (421, 303)
WITH_PANEL = {"size": (721, 560), "panel": True}
_PATIENCE = 60
_WIDGETS = (
    "button",
    "arrow_button",
    "checkbox",
    "selectable",
    "slider_float",
    "slider_int",
    "color_edit3",
    "invisible_button",
    "input_text_with_hint",
)


def wait_until(condition, between=lambda: time.sleep(0.01)):
    deadline = time.monotonic() + _PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        between()
    return result


def grab(display, size):
    return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=display).convert("RGB"))


def without_compass(pixels):
    """RGB, with the corner that holds the compass blanked."""
    pixels = pixels[..., :3].copy()
    pixels[:95, -95:] = 0
    return pixels


class User:
    def __init__(self, viewer, display, monkeypatch):
        self.viewer, self.display, self.app, self.session = viewer, display, viewer._app, viewer._session
        self.errors, self.widgets, self.texts = [], {}, []
        self.session.messages.echo = lambda kind, text: kind == "error" and self.errors.append(text)
        self._on_drop = None
        self._watch_widgets(monkeypatch)
        xdotool(display, "mousemove", 5, 150)

    def step(self):
        self.viewer.step()
        time.sleep(0.002)

    def until(self, condition):
        return wait_until(condition, self.step)

    def settle(self):
        """Step until the window has taken all input, and has nothing left to draw."""
        for _ in range(2):
            if self.viewer.is_open:
                assert self.app.window.size  # A round trip, behind which all the input sent so far has arrived.
            self.step()
        self.until(lambda: not self.viewer.is_open or self.session.timeline.is_playing or self.app.is_settled)
        return self

    def do(self, *words):
        xdotool(self.display, *words)
        return self.settle()

    def press(self, *keys):
        return self.do("key", "--delay", 1, *keys)

    def click(self, pixel, times=1):
        return self.do("mousemove", *map(int, pixel), "click", "--delay", 1, "--repeat", times, 1)

    def drag(self, start, end, button=1, holding=None):
        keys = (["keydown", holding], ["keyup", holding]) if holding else ([], [])
        start, end = map(int, start), map(int, end)
        return self.do(
            *keys[0], "mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button, *keys[1]
        )

    def use(self, label, number=0, share=0.5):
        """Click on a widget of the panel, `share` of the way along it."""
        left, top, right, bottom = self.widgets[label][number]
        return self.click((left + (right - left) * share, (top + bottom) / 2))

    def choose(self, menu, place):
        return self.use(f"##{menu}").use(f"##{place}")

    def drop(self, *paths):
        """xdotool cannot drag files, so this calls what glfw would."""
        import glfw

        handle = self.app.window.handle
        self._on_drop = self._on_drop or glfw.set_drop_callback(handle, None)
        self._on_drop(handle, len(paths), list(map(os.fsencode, paths)))
        return self.settle()

    def sees(self):
        assert self.app.window.size
        return grab(self.display, self.app.window.size)

    def reads(self, words):
        return any(words in text for text in self.texts)

    def take_errors(self):
        errors, self.errors = self.errors, []
        return errors

    def _watch_widgets(self, monkeypatch):
        """Note where the last frame put each widget, and what text it drew, so that no test depends on the font."""
        from slimgui import imgui

        def watch(name, note):
            original = getattr(imgui, name)
            monkeypatch.setattr(imgui, name, lambda *arguments: note(lambda: original(*arguments), *arguments))

        def widget(make, label, *_):
            result = make()
            self.widgets.setdefault(label, []).append((*imgui.get_item_rect_min(), *imgui.get_item_rect_max()))
            return result

        def menu(make, label, *_):
            left, top = imgui.get_cursor_screen_pos()
            self.widgets[label] = [(left, top, left + imgui.calc_item_width(), top + imgui.get_frame_height())]
            return make()

        def text(make, _, words):
            self.texts.append(words)
            make()

        def frame(make):
            self.widgets, self.texts = {}, []
            make()

        for name in _WIDGETS:
            watch(name, widget)
        watch("begin_combo", menu)
        watch("text_colored", text)
        watch("new_frame", frame)
