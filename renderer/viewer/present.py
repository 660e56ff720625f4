"""From a picture in the pipeline's targets to the window."""

from collections.abc import Mapping

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.programs import Programs
from renderer.gpu.screen import IntegerTable, Screen, SmoothCanvas
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.targets import Target
from renderer.maths.arrays import Array, Size
from renderer.viewer.guides import ACCENT

UNITS = {"picture": 74, "instances": 75, "selected_ids": 76, "selection": 77, "atlas": 78}
"""Near the end of the 80 texture units that OpenGL 4.1 promises, so that what the pipeline has bound stays bound."""
FLAT = PipelineState(depth_test=None, depth_write=False)
_CHEQUER_POINTS, _OUTLINE_POINTS = 10, 1.0


class Presenter:
    """Keeps its own copy of the last picture, so the panel can be redrawn, and the renderer reused, without it."""

    def __init__(self, context: Context, state: StateTracker) -> None:
        self._context = context
        self.programs = Programs(context, UNITS)
        self.state = state
        self.screen = Screen(context)
        self._canvas, self._mask = SmoothCanvas(context, (1, 1)), SmoothCanvas(context, (1, 1))
        self._selected: tuple[Array, IntegerTable] | None = None

    def compose(
        self, targets: Mapping[str, Target], size: Size, selected_ids: Array | None, is_opaque: bool, density: float
    ) -> None:
        """`density` is how many of the picture's pixels there are to a point."""
        if self._canvas.size != size:
            self._canvas = SmoothCanvas(self._context, size)
        defines: list[tuple[str, object]] = [] if is_opaque else [("CHEQUER", 1)]
        if selected_ids is not None:
            self._draw_mask(targets["instance"], size, selected_ids)
            defines.append(("OUTLINE", 1))
        self._canvas.use()
        self.state.apply(FLAT)
        targets["color"].bind_as_texture("color", UNITS["picture"])
        program = self.programs.get("fullscreen.vert", "viewer/compose.frag", tuple(defines))
        program.set("chequer_pixels", np.array(_CHEQUER_POINTS * density, np.float32))
        program.set("outline_reach", (max(_OUTLINE_POINTS * density, 0.5) / np.array(size)).astype(np.float32))
        program.set("outline_color", np.array(ACCENT, np.float32))
        program.cover_target()

    def present(self, window_size: Size, picture_size: Size) -> None:
        self.screen.use(window_size)
        self.state.apply(FLAT._replace(viewport=(0, 0, *picture_size)))
        self._canvas.bind(UNITS["picture"])
        self.programs.get("viewer/present.vert", "viewer/present.frag").cover_target()

    def _draw_mask(self, instances: Target, size: Size, ids: Array) -> None:
        if self._mask.size != size:
            self._mask = SmoothCanvas(self._context, size)
        if self._selected is None or self._selected[0] is not ids:
            self._selected = ids, IntegerTable(self._context, ids)
        self._mask.use()
        self.state.apply(FLAT)
        instances.bind_as_texture("instance", UNITS["instances"])
        self._selected[1].bind(UNITS["selected_ids"])
        program = self.programs.get("fullscreen.vert", "viewer/selection.frag", (("TABLE_ROW", IntegerTable.ROW),))
        program.set("selected_count", np.array(len(ids), np.int32))
        program.cover_target()
        self._mask.bind(UNITS["selection"])
