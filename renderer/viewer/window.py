"""The glfw window: its context, its size, and its events."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import glfw

from renderer.errors import DeviceError
from renderer.formats.names import printable
from renderer.gpu.binding import borrowed_thread
from renderer.maths.arrays import Size
from renderer.viewer import events
from renderer.viewer.rays import Pixel

_HEADLESS_ADVICE = "Use `renderer render`, or `renderer.render` in Python, which need no display."
_HINTS = {
    glfw.CONTEXT_VERSION_MAJOR: 4,
    glfw.CONTEXT_VERSION_MINOR: 1,
    glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
    glfw.OPENGL_FORWARD_COMPAT: True,
    glfw.SCALE_TO_MONITOR: True,
    # Pictures are drawn in the pipeline's own targets, so the window holds only colour.
    glfw.DEPTH_BITS: 0,
    glfw.STENCIL_BITS: 0,
}
_KEY_NAMES = {code: name[4:].lower().removeprefix("kp_") for name, code in vars(glfw).items() if name[:4] == "KEY_"}
_MODIFIERS = {"ctrl": glfw.MOD_CONTROL | glfw.MOD_SUPER, "shift": glfw.MOD_SHIFT, "alt": glfw.MOD_ALT}
_LONGEST_TICK = 0.05


class Window:
    def __init__(self, size: Size, title: str) -> None:
        if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
            raise DeviceError("On macOS, a window can be opened only on the main thread.")
        self.handle = _open(size, printable(title))
        self._title = title
        self._events: list[events.Event] = []
        self._cursor: Pixel = (-1.0, -1.0)
        self._is_bound = False
        self._clock, self._last_poll = 0.0, time.monotonic()
        self._windowed: tuple[int, ...] | None = None
        glfw.set_cursor_pos_callback(self.handle, self._on_move)
        glfw.set_cursor_enter_callback(self.handle, self._on_crossing)
        glfw.set_mouse_button_callback(self.handle, self._on_button)
        glfw.set_scroll_callback(self.handle, lambda _, __, notches: self._add(events.Wheel(self._cursor, notches)))
        glfw.set_key_callback(self.handle, self._on_key)
        glfw.set_char_callback(self.handle, lambda _, character: self._add(events.Typed(character)))
        glfw.set_drop_callback(self.handle, lambda _, paths: self._add(events.Drop(paths)))
        for watch in (
            glfw.set_window_refresh_callback,
            glfw.set_framebuffer_size_callback,
            glfw.set_window_content_scale_callback,
        ):
            watch(self.handle, lambda *_: self._add(events.Expose()))
        self._cursor = self._in_pixels(*glfw.get_cursor_pos(self.handle))

    @property
    def size(self) -> Size:
        """In pixels, of which a dense display has several to a point."""
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    @property
    def scale(self) -> float:
        """How much larger than usual the panel must be drawn."""
        return float(glfw.get_window_content_scale(self.handle)[1]) or 1.0

    @property
    def is_minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self.handle, glfw.ICONIFIED)) or 0 in self.size

    @property
    def should_close(self) -> bool:
        return bool(glfw.window_should_close(self.handle))

    def ask_to_close(self) -> None:
        glfw.set_window_should_close(self.handle, True)

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self.handle, printable(title))

    def copy(self, text: str) -> None:
        glfw.set_clipboard_string(self.handle, text)

    def toggle_fullscreen(self) -> None:
        if self._windowed is not None:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)
            self._windowed = None
        elif monitor := glfw.get_primary_monitor():
            self._windowed = (*glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle))
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)

    def take_events(self, patience: float) -> list[events.Event]:
        """Those since the last call. If there are none, wait up to `patience` seconds for some."""
        self._clock += min(time.monotonic() - self._last_poll, _LONGEST_TICK)
        self._last_poll = time.monotonic()
        try:
            glfw.wait_events_timeout(patience) if patience > 0 and not self._events else glfw.poll_events()
        except UnicodeDecodeError as error:  # The binding insists that a dropped file's name is UTF-8.
            self._add(events.Drop([os.fsdecode(error.object)]))
        self._clock, self._last_poll = self._now(), time.monotonic()
        taken, self._events = self._events, []
        return taken

    def wait_for_display(self, wait: bool) -> None:
        """Whether `swap` waits for the display's next refresh."""
        with self.bound():
            glfw.swap_interval(int(wait))

    def swap(self) -> None:
        glfw.swap_buffers(self.handle)

    @contextmanager
    def bound(self) -> Iterator[bool]:
        """Between frames the thread has whichever context it had before, so the program's own GL is undisturbed."""
        if self._is_bound or self.handle is None:
            yield self._is_bound
            return
        before = glfw.get_current_context()
        with borrowed_thread(None):
            glfw.make_context_current(self.handle)
            self._is_bound = True
            try:
                yield True
            finally:
                self._is_bound = False
                glfw.make_context_current(before or None)

    def load_opengl_function(self, name: str) -> int:
        with self.bound():
            return int(glfw.get_proc_address(name) or 0)

    def release(self) -> None:
        """The context goes with the window, in `close`."""

    def close(self) -> None:
        """glfw itself is left running, as the program may have other windows."""
        if self.handle is not None:
            glfw.destroy_window(self.handle)
            self.handle = None
            glfw.poll_events()  # macOS takes the window off the screen only now.

    def _add(self, event: events.Event) -> None:
        self._events.append(event)

    def _now(self) -> float:
        return self._clock + time.monotonic() - self._last_poll

    def _in_pixels(self, x: float, y: float) -> Pixel:
        density = self.size[0] / (glfw.get_window_size(self.handle)[0] or 1)
        return x * density, y * density

    def _on_move(self, _: Any, x: float, y: float) -> None:
        # Asking X11 for a size is a round trip, and a mouse may report a thousand times a second.
        self._cursor = (x, y) if glfw.get_platform() == glfw.PLATFORM_X11 else self._in_pixels(x, y)
        if self._events and isinstance(self._events[-1], events.Move):
            self._events.pop()
        self._add(events.Move(self._cursor))

    def _on_crossing(self, _: Any, is_inside: int) -> None:
        if not is_inside:
            self._add(events.Leave())

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        if button <= events.MIDDLE:
            self._add(events.Button(self._cursor, button, action == glfw.PRESS, _named(modifiers), self._now()))

    def _on_key(self, _: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        place = _KEY_NAMES.get(key, "")
        label = glfw.get_key_name(key, scancode) if key != glfw.KEY_UNKNOWN else None
        # Commands follow the Latin letter on the key. A layout with none has them where a US keyboard does.
        name = label.lower() if label and label.isascii() and label.isalpha() else place
        self._add(events.Key(name, action != glfw.RELEASE, _named(modifiers), action == glfw.REPEAT, place))


def _named(modifiers: int) -> frozenset[str]:
    return frozenset(name for name, bits in _MODIFIERS.items() if modifiers & bits)


def _open(size: Size, title: str) -> Any:
    causes: list[str] = []
    reporter = glfw.set_error_callback(lambda _, cause: causes.append(cause.decode(errors="replace")))
    try:
        if not glfw.init() or glfw.get_platform() == glfw.PLATFORM_NULL:
            named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
            cause = f" ({causes[-1]})" if causes and named else ""
            raise DeviceError(f"There is no display to open a window on{cause}. {_HEADLESS_ADVICE}")
        glfw.default_window_hints()
        for hint, value in _HINTS.items():
            glfw.window_hint(hint, value)
        with borrowed_thread(None):  # glfw binds the new context, which GLX cannot do beside an EGL one.
            handle = glfw.create_window(*size, title, None, None)
        glfw.default_window_hints()
        if not handle:
            raise DeviceError(f"This display has no OpenGL 4.1 window ({'; '.join(causes)}). {_HEADLESS_ADVICE}")
        return handle
    finally:
        glfw.set_error_callback(reporter)


def wake() -> None:
    """End a wait for events. Any thread may call it."""
    glfw.post_empty_event()
