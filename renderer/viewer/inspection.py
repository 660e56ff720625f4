"""Asking the inspector about the window's picture. It is imported only when first asked."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from renderer.formats.atomic import write_atomically
from renderer.formats.frame import Frame
from renderer.pipeline.programmable.locating import given_numbers
from renderer.pipeline.renderer import Renderer
from renderer.scene.geometry import Lines
from renderer.viewer import saving
from renderer.viewer.picking import Pick
from renderer.viewer.rays import Pixel, pixel_of
from renderer.viewer.session import Session


class Answer(NamedTuple):
    title: str
    content: Any
    """A Frame, or a report with `as_dict`."""
    mark: Pixel | None
    """The place in the picture that it is about."""
    view: object
    """Once this is another, the mark is in the wrong place."""


class Inspection:
    def __init__(self, session: Session, renderer: Renderer, interrupt: Callable[[], object]) -> None:
        self._session, self._renderer, self._interrupt = session, renderer, interrupt
        self.is_probing = False
        """Whether a click asks for a pixel's history."""
        self.answer: Answer | None = None
        self._traced: tuple[Pick | None, int] = (None, 0)

    @property
    def mark(self) -> Pixel | None:
        return self.answer.mark if self.answer and self.answer.view == self._view else None

    @property
    def corners(self) -> list[int]:
        """The vertices of the triangle, segment or point that is picked."""
        picked = self._session.picked
        if picked is None or (mesh := picked.node.mesh) is None or not 0 <= picked.triangle < mesh.element_count:
            return []
        rows = mesh.segments if isinstance(mesh, Lines) else given_numbers(mesh)
        return list(rows[picked.triangle].tolist())

    def toggle_probing(self) -> None:
        self.is_probing = not self.is_probing

    def leave(self) -> bool:
        """Returns whether there was anything to leave."""
        was_active = self.is_probing or self.answer is not None
        self.is_probing, self.answer = False, None
        return was_active

    def probe(self, pixel: Pixel) -> None:
        from renderer.inspector.history import pixel_history

        x, y = map(math.floor, pixel)
        self._show("Pixel history", self._ask(pixel_history, x, y), (x + 0.5, y + 0.5))

    def trace(self, corner: int | None = None) -> None:
        """By default, the corner after the last one."""
        from renderer.inspector.vertex_trace import trace_vertex

        if (picked := self._picked()) is None:
            return
        corners = self.corners
        if corner is None:
            corner = (self._traced[1] + 1) % len(corners) if self._traced[0] is picked else 0
        trace, self._traced = self._ask(trace_vertex, picked.node, corners[corner]), (picked, corner)
        x, y = trace.window[:2].tolist()
        self._show("Vertex trace", trace, (x, y) if trace.clip[3] > 0 and np.isfinite([x, y]).all() else None)

    def magnify(self) -> None:
        from renderer.inspector.magnifier import magnify_triangle

        if (picked := self._picked()) is None:
            return
        pixel = pixel_of(self._session.navigator.camera, self._session.size, picked.position)
        around = pixel and tuple(map(math.floor, pixel))
        self._show(
            "Magnified triangle", self._ask(magnify_triangle, picked.node, picked.triangle, around=around), pixel
        )

    def count(self) -> None:
        from renderer.inspector.counting import profile

        self._show("Counters", self._ask(profile))

    def draw_sheet(self) -> None:
        from renderer.inspector.sheet import stage_sheet

        self._show("Stage sheet", self._ask(stage_sheet))

    def save(self) -> None:
        if self.answer is None:
            return
        content = self.answer.content

        def write_report(file: Path) -> None:
            write_atomically(file, json.dumps(content.as_dict(), indent=2).encode() + b"\n")

        extension, write = (".png", content.save) if isinstance(content, Frame) else (".json", write_report)
        ending = f"_{self.answer.title.lower().replace(' ', '_')}{extension}"
        self._session.messages.add("note", f"wrote {saving.save_new(self._session, None, ending, False, write)}")

    @property
    def _view(self) -> object:
        return self._session.navigator.camera, self._session.size

    def _picked(self) -> Pick | None:
        if not self.corners:
            self._session.messages.note("Click on a triangle first")
            return None
        return self._session.picked

    def _ask(self, question: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """At the fast quality, as the window waits meanwhile."""
        session = self._session
        session.tidy()
        self._interrupt()
        keywords |= session.render_settings | {"size": session.size, "quality": "fast"}
        return question(session.scene, session.navigator.camera, *arguments, renderer=self._renderer, **keywords)

    def _show(self, title: str, content: Any, mark: Pixel | None = None) -> None:
        self.answer = Answer(title, content, mark, self._view)
