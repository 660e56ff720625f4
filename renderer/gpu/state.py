"""The fixed-function state of a draw, as one immutable value."""

from typing import Literal, NamedTuple

import moderngl

from renderer.gpu import functions
from renderer.gpu.context import Context


class PipelineState(NamedTuple):
    cull: Literal["back", "front"] | None = None
    clockwise: bool = False
    """Whether a front face's corners run clockwise in GL's window space."""
    depth_test: bool = True
    """Depth is reversed, so the greater value is nearer and passes."""
    depth_write: bool = True
    slope_bias: float = 0.0
    """Pushes the surface away by as much as its depth changes over this many pixels."""
    blend: bool = False
    """Premultiplied "over"."""
    viewport: tuple[int, int, int, int] | None = None
    """x, y, width and height. None is for a target that has just been bound, which covers itself."""


class StateTracker:
    """Sends the driver only what differs from the last draw."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._state: PipelineState | None = None
        context.mgl.depth_func = ">"
        context.mgl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

    def apply(self, state: PipelineState) -> None:
        # moderngl rewrites these two whenever a framebuffer is bound, so they are never taken on trust.
        self._context.gl.glDepthMask(state.depth_write)
        if state.viewport is not None:
            self._context.gl.glViewport(*state.viewport)
        if state == self._state:
            return
        self._state, mgl = state, self._context.mgl
        mgl.enable_only(
            moderngl.PROGRAM_POINT_SIZE
            | (moderngl.DEPTH_TEST if state.depth_test else 0)
            | (moderngl.CULL_FACE if state.cull else 0)
            | (moderngl.BLEND if state.blend else 0)
        )
        mgl.cull_face = state.cull or "back"
        mgl.front_face = "cw" if state.clockwise else "ccw"
        (mgl.enable_direct if state.slope_bias else mgl.disable_direct)(functions.POLYGON_OFFSET_FILL)
        self._context.gl.glPolygonOffset(-state.slope_bias, 0)
