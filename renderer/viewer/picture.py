"""Keeping the picture up to date: rough while things move, finished at rest, and not drawn at all after that."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from renderer.gpu.context import Context
from renderer.maths.arrays import Array, Size
from renderer.pipeline.passes import Step
from renderer.pipeline.renderer import Renderer
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene
from renderer.viewer.guides import Guides
from renderer.viewer.pacing import FrameTime, Pacer
from renderer.viewer.present import Presenter
from renderer.viewer.screenshots import pixels_of
from renderer.viewer.session import Session
from renderer.viewer.thinning import Thinner

Stage = Literal["draft", "fast", "best", "final"]
"""What the window holds: a moving frame; fast quality, with best to come; part of best; or all that was asked for."""
_REST_SECONDS = 0.12
_REST_SECONDS_WHILE_HELD = 0.4
"""A pause in a drag is often short, and a finished frame would make the next move late."""
_BEFORE_A_SCENE: dict[str, Any] = {"animation": None, "quality": "fast", "samples": 1, "ambient_occlusion": False}
_BEFORE_A_SCENE |= {"post": None}
"""Until the first scene is read there is only the background to draw, and the processor is needed for reading."""


@dataclass
class Statistics:
    """Of the last picture."""

    pictures: int = 0
    seconds: float = 0.0
    size: Size = (0, 0)
    samples: int = 0
    draws: int = 0
    triangles: int = 0
    progress: float = 1.0
    """Of a picture at best quality."""


class Picture:
    def __init__(self, session: Session, renderer: Renderer, context: Context, presenter: Presenter) -> None:
        self._session, self._renderer, self._context, self._presenter = session, renderer, context, presenter
        self.stage: Stage = "final"
        self.statistics = Statistics()
        self._pacer = Pacer(context.is_software)
        self._thinner = Thinner(context.is_software)
        self._drawn: tuple[object, ...] = ()
        self._drawn_scene: Scene | None = None
        self._drawn_camera: Camera | None = None
        self._changed_at = self._rest_at = 0.0
        self._best: Iterator[Step] | None = None
        self._best_pixels: Array | None = None
        self._guides = Guides(session)
        self._record: Callable[[FrameTime], None] | None = None
        """Who wants to know the time of the frame that is being drawn."""

    @property
    def camera(self) -> Camera:
        """The one that the window shows, which lags behind the session's during a glide."""
        return self._drawn_camera or self._session.navigator.camera

    def patience(self, scale: float) -> float:
        """How long it can wait before there is something to draw."""
        if self._session.navigator.is_gliding or self._has_changed(self._session.navigator.camera, scale):
            return 0.0
        return float("inf") if self.stage == "final" else max(self._rest_at - time.monotonic(), 0.0)

    def finished_pixels(self, scale: float) -> Array | None:
        """A screenshot that need not be drawn, as the window has just spent long on that very picture."""
        return None if self._has_changed(self._session.navigator.camera, scale) else self._best_pixels

    def interrupt(self) -> None:
        """The renderer is about to be used for something else, which a picture in progress does not survive."""
        if self.stage == "best":
            self.stage, self._best = "fast", None

    def update(self, scale: float, is_held: bool) -> bool:
        """Draw the next thing that is due, if any is. Returns whether the picture is another now."""
        session, self._record = self._session, None
        camera = session.navigator.shown_camera()
        if self._has_changed(camera, scale):
            is_new = session.scene is not self._drawn_scene
            if is_new and session.model is not None:  # A program may give a new scene for every frame.
                self._pacer.forget_scene()
            follows_a_change = time.monotonic() < self._changed_at + _REST_SECONDS
            is_moving = follows_a_change or camera is not self._drawn_camera or is_held
            self._best = self._best_pixels = None
            self._drawn_scene, self._drawn_camera = session.scene, camera
            try:
                # A large cloud takes seconds, and a click should be answered before that.
                if is_moving or self._thinner.is_needed(session.scene):
                    self._draw_draft(scale)
                else:
                    self._draw_fast(scale)
            finally:
                self._drawn, self._changed_at = self._stamp(scale), time.monotonic()
                self._rest_at = self._changed_at + (_REST_SECONDS_WHILE_HELD if is_held else _REST_SECONDS)
            return True
        if not is_held:
            self._rest_at = min(self._rest_at, self._changed_at + _REST_SECONDS)
        if self.stage == "final" or time.monotonic() < self._rest_at:
            return False
        self._draw_fast(scale) if self.stage == "draft" else self._draw_best(scale)
        self._drawn = self._stamp(scale)
        return True

    def note_frame(self, frame: FrameTime) -> None:
        """How long the whole frame took, once the device had finished it."""
        self.statistics.seconds = frame.seconds
        if self._record is not None:
            self._record(frame)

    def _has_changed(self, camera: Camera, scale: float) -> bool:
        return camera is not self._drawn_camera or self._stamp(scale) != self._drawn

    def _stamp(self, scale: float) -> tuple[object, ...]:
        session = self._session
        # A background may be an array, which `==` would not compare as one value.
        settings = [id(value) if isinstance(value, np.ndarray) else value for value in session.settings.values()]
        tools = session.selection, session.section, session.shows_grid, session.shows_axes
        return session.scene, session.scene.revision, session.size, scale, settings, tools

    def _draw_draft(self, scale: float) -> None:
        compiles = self._context.counters.compiles
        if self._pacer.level == 0:
            self._draw_fast(scale)
        else:
            scene, size = self._thinner.thinned(self._session.scene), self._pacer.size(self._session.size)
            self._draw(self._steps(size, scale, scene, quality="fast", samples=1), scale)
            self.stage = "draft"
        self._record = self._pacer.record if compiles == self._context.counters.compiles else None

    def _draw_fast(self, scale: float) -> None:
        self._draw(self._steps(self._session.size, scale, quality="fast"), scale)
        self.stage = "fast" if self._session.settings["quality"] == "best" else "final"
        # The empty stand-in before the first scene says nothing of how fast that will be.
        self._record = self._pacer.record_finished if self._session.has_scene else None

    def _draw_best(self, scale: float) -> None:
        self._best = self._best or self._steps(self._session.size, scale)
        step = self._draw(self._best, scale)
        self.stage = "best" if step.done < 1 else "final"
        if step.done == 1 and self._guides.scene(scale) is None:
            self._best_pixels = pixels_of(step, self._session.size)

    def _steps(self, size: Size, scale: float, stand_in: Scene | None = None, **overrides: Any) -> Iterator[Step]:
        session = self._session
        settings = session.render_settings | overrides | ({} if session.has_scene else _BEFORE_A_SCENE)
        self.statistics.size, self.statistics.samples = size, settings["samples"]
        outputs = ("color",) if session.selection is None else ("color", "instance")
        guide_lines = self._guides.scene(scale)
        return self._renderer.steps(
            stand_in or session.scene, self.camera, guide_lines, size=size, outputs=outputs, **settings
        )

    def _draw(self, steps: Iterator[Step], scale: float) -> Step:
        session, statistics, counters = self._session, self.statistics, self._context.counters
        draws, triangles = counters.draws, counters.triangles
        self.stage = "final"  # If this fails, it is not tried again until something changes.
        step = next(steps)
        statistics.progress = step.done
        statistics.draws, statistics.triangles = counters.draws - draws, counters.triangles - triangles
        if step.targets:
            statistics.pictures += 1
            background = session.settings["background"]
            is_opaque = isinstance(background, tuple) and background[3] == 1
            density = scale * statistics.size[1] / session.size[1]
            self._presenter.compose(step.targets, statistics.size, session.selected_ids(), is_opaque, density)
        return step
