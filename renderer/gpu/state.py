"""The fixed-function state of a draw, as one immutable value."""

from typing import Literal, NamedTuple

import moderngl

from renderer.gpu import functions
from renderer.gpu.context import Context

Blend = Literal["over", "under", "add", "multiply"]
_BLEND_FACTORS = {
    "over": (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA),
    "under": (moderngl.ONE_MINUS_DST_ALPHA, moderngl.ONE),
    "add": (moderngl.ONE, moderngl.ONE),
    "multiply": (moderngl.DST_COLOR, moderngl.ZERO),
}
_DEPTH_FUNCTIONS = {"nearer": ">", "same": "==", "farther": "<"}
"""Depth is reversed, so the greater value is nearer."""


class PipelineState(NamedTuple):
    cull: Literal["back", "front"] | None = None
    clockwise: bool = False
    """Whether a front face's corners run clockwise in GL's window space."""
    depth_test: Literal["nearer", "same", "farther"] | None = "nearer"
    depth_write: bool = True
    slope_bias: float = 0.0
    """Pushes the surface away by as much as its depth changes over this many pixels."""
    blend: Blend | None = None
    """On premultiplied colours."""
    edges_only: bool = False
    clip_planes: int = 0
    viewport: tuple[int, int, int, int] | None = None
    """x, y, width and height. None is for a target that has just been bound, which covers itself."""


class StateTracker:
    """Sends the driver only what differs from the last draw."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._state: PipelineState | None = None
        self._clip_planes, self._edges_only = 0, False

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
        if state.depth_test:
            mgl.depth_func = _DEPTH_FUNCTIONS[state.depth_test]
        if state.blend:
            mgl.blend_func = _BLEND_FACTORS[state.blend]
        mgl.cull_face = state.cull or "back"
        mgl.front_face = "cw" if state.clockwise else "ccw"
        (mgl.enable_direct if state.slope_bias else mgl.disable_direct)(functions.POLYGON_OFFSET_FILL)
        self._context.gl.glPolygonOffset(-state.slope_bias, 0)
        if state.edges_only != self._edges_only:
            mgl.wireframe = self._edges_only = state.edges_only
        for plane in range(*sorted((self._clip_planes, state.clip_planes))):
            (mgl.enable_direct if plane < state.clip_planes else mgl.disable_direct)(functions.CLIP_DISTANCE0 + plane)
        self._clip_planes = state.clip_planes
