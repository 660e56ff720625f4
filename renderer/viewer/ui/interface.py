"""The panel and the overlays as one thing: which events are theirs, and when they need a frame."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from slimgui import imgui

from renderer.gpu.context import Context
from renderer.maths.arrays import Size
from renderer.viewer import events
from renderer.viewer.present import Presenter
from renderer.viewer.rays import Pixel
from renderer.viewer.ui import marks, overlays
from renderer.viewer.ui.answers import AnswerBox
from renderer.viewer.ui.backend import Backend
from renderer.viewer.ui.panel import Panel
from renderer.viewer.ui.widgets import Box, Form

if TYPE_CHECKING:
    from renderer.viewer.app import App

Held = TypeVar("Held")
_PANEL_POINTS = 300
_SETTLING_FRAMES = 2
"""A box takes its size from the frame before, so a change needs a second frame."""


class Interface:
    def __init__(self, app: "App", context: Context, presenter: Presenter) -> None:
        self._app = app
        self._backend = Backend(context, presenter)
        self._panel, self._answer_box = Panel(), AnswerBox(self._backend)
        self._boxes: list[Box] = []
        self._actions: list[Callable[[], object]] = []
        self._held_buttons: set[int] = set()
        self._held_keys: set[str] = set()
        self._has_cursor = self._has_popup = False
        self._frames_owed = _SETTLING_FRAMES

    @property
    def owes_frames(self) -> bool:
        return self._frames_owed > 0

    @property
    def is_held(self) -> bool:
        """Whether a button is down on a widget, such as a slider."""
        return bool(self._held_buttons)

    def panel_width(self, window_width: int, scale: float) -> int:
        return min(round(_PANEL_POINTS * scale), window_width // 2) if self._app.session.shows_panel else 0

    def redraw(self) -> None:
        self._frames_owed = _SETTLING_FRAMES

    def take(self, event: events.Event, picture_has_mouse: bool) -> bool:
        """Returns whether the event is for a widget, and so not for the picture."""
        is_ours = self._owns(event, picture_has_mouse)
        if is_ours:
            self._backend.feed(event)
        if isinstance(event, events.Move | events.Leave):
            had_cursor, self._has_cursor = self._has_cursor, is_ours
            if had_cursor and not is_ours and not self.is_held:
                self._backend.feed(events.Leave())
            elif not is_ours:
                return False  # A mouse that only crosses the picture changes nothing.
        self.redraw()
        return is_ours

    def draw(self, size: Size, scale: float) -> None:
        form, has_input = Form(self._app, scale), bool(self._backend.waiting)
        with self._backend.frame(size, scale):
            if form.session.shows_panel:
                self._panel.draw(form, size)
            marks.draw(form)
            self._answer_box.draw(form)
            overlays.draw(form)
            self._has_popup = imgui.is_popup_open("", imgui.PopupFlags.ANY_POPUP)
        self._boxes, self._actions = form.boxes, form.actions
        self._frames_owed = _SETTLING_FRAMES if has_input or form.actions else max(self._frames_owed - 1, 0)

    def take_actions(self) -> list[Callable[[], object]]:
        actions, self._actions = self._actions, []
        return actions

    def close(self) -> None:
        self._backend.close()

    def _owns(self, event: events.Event, picture_has_mouse: bool) -> bool:
        is_typing = self._backend.io.want_text_input
        match event:
            case events.Typed():
                return is_typing
            case events.Key():
                return _follows(self._held_keys, event.name, event.is_down, is_typing)
            case events.Button():
                # A click anywhere must end typing, or the keys would seem dead.
                is_wanted = not picture_has_mouse and (is_typing or self._covers(event.pixel))
                return _follows(self._held_buttons, event.button, event.is_down, is_wanted)
            case events.Move() | events.Wheel():
                return not picture_has_mouse and self._covers(event.pixel)
        return False

    def _covers(self, pixel: Pixel) -> bool:
        x, y = pixel
        is_inside = any(left <= x < right and top <= y < bottom for left, top, right, bottom in self._boxes)
        return is_inside or self._has_popup or self.is_held


def _follows(held: set[Held], which: Held, is_down: bool, is_wanted: bool) -> bool:
    """A release goes to whoever had the press."""
    if is_down and is_wanted:
        held.add(which)
    is_ours = which in held
    if not is_down:
        held.discard(which)
    return is_ours
