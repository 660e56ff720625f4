"""The viewer's loop: take events, advance whatever moves by itself, and draw if anything changed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from renderer.errors import RendererError
from renderer.formats.frame import Frame
from renderer.gpu.context import open_window_context
from renderer.maths.arrays import Array, Size
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene
from renderer.scene.texture import rgba_pixels
from renderer.viewer import commands, events, saving
from renderer.viewer.flight import Flight
from renderer.viewer.folders import WATCH_SECONDS
from renderer.viewer.inspection import Inspection
from renderer.viewer.opening import Opener
from renderer.viewer.pacing import FrameTime
from renderer.viewer.picking import Pick, pick
from renderer.viewer.picture import Picture
from renderer.viewer.pointer import Pointer
from renderer.viewer.present import Presenter
from renderer.viewer.rays import Pixel
from renderer.viewer.screenshots import Screenshot
from renderer.viewer.session import Session
from renderer.viewer.ui.interface import Interface
from renderer.viewer.window import Window, wake
from renderer.viewer.window_renderer import WindowRenderer

_SHORTEST_FRAME = 1 / 120
"""For what moves by itself, on a display that does not hold the loop back."""
_TRIAL_SIZE = (16, 16)
_PROGRESS_SECONDS = 1 / 12
_open_apps: set["App"] = set()
"""Keeps them from the garbage collector, which would free a window's context on any thread, and leave the window."""


class App:
    def __init__(self, opener: Opener, size: Size) -> None:
        session = opener.session
        self.opener: Opener = opener
        self.session: Session = session
        self.window: Window = Window(size, self._title())
        try:
            self._context = context = open_window_context(self.window)
            self.renderer = WindowRenderer(context)
            with context.current():
                self._presenter = Presenter(context, self.renderer.state_tracker)
                self.interface = Interface(self, context, self._presenter)
        except BaseException:
            self.window.close()
            raise
        self.is_open = True
        self.picture = Picture(session, self.renderer, context, self._presenter)
        self.inspection: Inspection = Inspection(session, self.renderer, self._interrupt)
        self.pointer = Pointer(session, self._pick, self.inspection)
        self.screenshot: Screenshot | None = None
        self._flight = Flight(session.navigator)
        self._frame_began = 0.0
        self._waits_for_display: bool | None = None
        self._wants_window_saved = False
        self._shown_status: object = None
        opener.loader.on_done, opener.prepare = wake, self.renderer.prepare
        self._fit_to_window()
        _open_apps.add(self)

    @property
    def is_settled(self) -> bool:
        """Whether the window shows all there is to show, and will stay so until something changes."""
        return (
            self.opener.loader.current is None and self._patience() == WATCH_SECONDS and self.picture.stage == "final"
        )

    def step(self, may_wait: bool) -> None:
        if may_wait != self._waits_for_display:
            # A program that steps the viewer must not be held to the display's rate.
            self.window.wait_for_display(may_wait)
            self._waits_for_display = may_wait
        taken = self.window.take_events(self._patience() if may_wait else 0)
        self._fit_to_window()
        with self._showing_errors():
            self.session.tidy()
        for event in taken:
            with self._showing_errors():
                self._dispatch(event)
        if self.window.should_close:
            self.close()
            return
        with self._showing_errors():
            self._advance()
        if not self.window.is_minimised:
            self._draw()

    def close(self) -> None:
        if self.is_open:
            self.is_open, self.screenshot = False, None
            self.opener.loader.on_done = lambda: None
            _open_apps.discard(self)
            self.interface.close()
            self.renderer.close()
            self.window.close()

    def render(self) -> Frame:
        session = self.session
        session.tidy()
        self._interrupt()
        return self.renderer.render(
            session.scene, session.navigator.camera, size=session.size, **session.render_settings
        )

    def start_screenshot(self) -> None:
        if (pixels := self.picture.finished_pixels(self.pointer.scale)) is not None:
            self._save_screenshot(pixels)
        else:
            self.screenshot = Screenshot(self.session, self.renderer, self._context)

    def cancel_screenshot(self) -> bool:
        """Returns whether one was under way."""
        was_under_way, self.screenshot = self.screenshot is not None, None
        return was_under_way

    def save_window(self) -> None:
        self._wants_window_saved = True

    def save_view(self) -> None:
        self.session.messages.add("note", f"wrote {saving.save_view(self.session)}")

    def _patience(self) -> float:
        """How long the loop may sleep if the user does nothing."""
        if self.window.is_minimised:
            return WATCH_SECONDS
        if self.interface.owes_frames or self.screenshot or self._wants_window_saved:
            return 0.0
        waits = [WATCH_SECONDS, self.picture.patience(self.pointer.scale)]
        if self.session.timeline.is_playing or self._flight.is_moving:
            waits.append(self._frame_began + _SHORTEST_FRAME - time.monotonic())
        if self.opener.loader.current is not None:
            waits.append(_PROGRESS_SECONDS)
        return max(min(waits), 0.0)

    def _fit_to_window(self) -> None:
        width, height = self._window_size = self.window.size
        self.pointer.scale = scale = self.window.scale
        if width and height:
            self.session.size = width - self.interface.panel_width(width, scale), height

    def _dispatch(self, event: events.Event) -> None:
        if self.interface.take(event, self.pointer.is_held):
            return
        match event:
            case events.Move():
                self.pointer.move(event.pixel)
            case events.Button():
                (self.pointer.press if event.is_down else self.pointer.release)(event)
            case events.Wheel():
                self.pointer.scroll(event)
            case events.Drop():
                self.opener.open(event.paths)
            case events.Key() if not self._flight.take(event) and event.is_down:
                command = commands.BY_CHORD.get(event.chord)
                if command is not None and (command.repeats or not event.is_repeat):
                    command.actions[event.chord](self)
                    self._fit_to_window()
                    self.session.tidy()

    def _advance(self) -> None:
        self._flight.tick()
        self.session.timeline.tick()
        self.opener.tick()
        self.session.shaders.tick(self._try_drawing)
        self.session.tidy()
        self.window.set_title(self._title())

    def _draw(self) -> None:
        session, scale = self.session, self.pointer.scale
        job = self.opener.loader.current
        status = session.messages.shown, session.shaders.errors, job and int(time.monotonic() / _PROGRESS_SECONDS)
        if status != self._shown_status:
            self._shown_status = status
            self.interface.redraw()
        is_due = self.interface.owes_frames or self._wants_window_saved or self.screenshot
        if not (is_due or self.picture.patience(scale) == 0):
            return
        self._frame_began, processor_began = time.monotonic(), time.thread_time()
        with self._context.current():
            is_new = False
            with self._showing_errors():
                if self.screenshot is not None:
                    self._continue_screenshot(self.screenshot)
                else:
                    is_new = self.picture.update(scale, self.pointer.is_dragging or self.interface.is_held)
            if is_new:
                self.interface.redraw()
            self._presenter.present(self._window_size, session.size)
            self.interface.draw(self._window_size, scale)
            fixed_seconds = time.thread_time() - processor_began  # Before the wait, in which some drivers spin.
            self._context.gl.glFinish()
            if is_new:
                self.picture.note_frame(FrameTime(time.monotonic() - self._frame_began, fixed_seconds))
            if self._wants_window_saved:
                self._wants_window_saved = False
                with self._showing_errors():
                    self._save_screenshot(rgba_pixels(self._presenter.screen.read(), "the window"))
            self.window.swap()
        for action in self.interface.take_actions():
            with self._showing_errors():
                action()

    def _continue_screenshot(self, screenshot: Screenshot) -> None:
        self.picture.interrupt()
        self.screenshot = None  # It stays so if this step fails.
        if (pixels := screenshot.advance()) is None:
            self.screenshot = screenshot
        else:
            self._save_screenshot(pixels)

    def _save_screenshot(self, pixels: Array) -> None:
        frame = Frame({"color": pixels}, self.picture.camera)
        self.session.messages.add("note", f"wrote {saving.save_new(self.session, None, '.png', False, frame.save)}")

    def _pick(self, pixel: Pixel) -> Pick | None:
        session = self.session
        self._interrupt()
        camera, settings = session.navigator.camera, session.render_settings
        return pick(self.renderer, self._context, session.scene, camera, session.size, pixel, settings)

    def _try_drawing(self, scene: Scene, changes: dict[str, Any]) -> None:
        """All of a scene, as only what is in view is compiled for, and with the variants of a moving picture."""
        self._interrupt()
        settings = self.session.render_settings | changes
        settings.update(quality="fast", samples=1, background="black")
        next(self.renderer.steps(scene, Camera.frame(scene, _TRIAL_SIZE), size=_TRIAL_SIZE, **settings))

    def _interrupt(self) -> None:
        self.picture.interrupt()
        if self.screenshot is not None:
            self.screenshot.restart()

    def _title(self) -> str:
        file = self.opener.file
        return f"{file.name if file and not self.session.has_scene else self.session.title} - renderer"

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        """What the user asked for in the window fails in the window, which stays open."""
        try:
            yield
        except RendererError as error:
            self.session.messages.add("error", error)
        except MemoryError:
            self.session.messages.add("error", "there is not enough memory")
