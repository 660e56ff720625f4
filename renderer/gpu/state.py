"""The fixed-function state of a draw, as one immutable value."""

from typing import Literal, NamedTuple

import moderngl
from moderngl import DST_COLOR, ONE, ONE_MINUS_DST_ALPHA, ONE_MINUS_SRC_ALPHA, ONE_MINUS_SRC_COLOR, ZERO

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.scene.draw_state import BlendMode, Comparison, Polygon, Rectangle, Stencil

Blend = BlendMode | Literal["over", "under", "sum", "product", "add colour", "add alpha"]
Cull = Literal["back", "front"] | None
_OVER = ONE, ONE_MINUS_SRC_ALPHA
_BLENDS: dict[Blend, tuple[int, ...]] = {
    "over": (moderngl.FUNC_ADD, *_OVER, *_OVER),
    "under": (moderngl.FUNC_ADD, ONE_MINUS_DST_ALPHA, ONE, ONE_MINUS_DST_ALPHA, ONE),
    "sum": (moderngl.FUNC_ADD, ONE, ONE, ONE, ONE),
    "product": (moderngl.FUNC_ADD, DST_COLOR, ZERO, DST_COLOR, ZERO),
    "alpha": (moderngl.FUNC_ADD, *_OVER, *_OVER),
    "premultiplied": (moderngl.FUNC_ADD, *_OVER, *_OVER),
    "add": (moderngl.FUNC_ADD, ONE, ONE, *_OVER),
    "add colour": (moderngl.FUNC_ADD, ONE, ONE, ZERO, ONE),
    "add alpha": (moderngl.FUNC_ADD, ZERO, ONE, *_OVER),
    "screen": (moderngl.FUNC_ADD, ONE, ONE_MINUS_SRC_COLOR, *_OVER),
    "subtract": (moderngl.FUNC_REVERSE_SUBTRACT, ONE, ONE, ZERO, ONE),
    "multiply": (moderngl.FUNC_ADD, DST_COLOR, ONE_MINUS_SRC_ALPHA, ZERO, ONE),
    "min": (moderngl.MIN, ONE, ONE, ONE, ONE),
    "max": (moderngl.MAX, ONE, ONE, ONE, ONE),
}
"""The equation; the source's and the destination's factors for colour; and theirs for alpha."""
_COMPARISONS: dict[Comparison, int] = {
    name: 0x0200 + index  # type: ignore[misc]
    for index, name in enumerate(
        ("never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always")
    )
}
_REVERSED: dict[Comparison, Comparison] = {
    "less": "greater",
    "less_equal": "greater_equal",
    "greater": "less",
    "greater_equal": "less_equal",
}
"""Depth is reversed on the device, so the greater value is nearer."""
_STENCIL_ACTIONS = {
    "zero": 0,
    "keep": 0x1E00,
    "replace": 0x1E01,
    "increment": 0x1E02,
    "decrement": 0x1E03,
    "invert": 0x150A,
    "increment_wrap": 0x8507,
    "decrement_wrap": 0x8508,
}
_POLYGON_MODES: dict[Polygon, int] = {"points": 0x1B00, "wireframe": 0x1B01, "fill": 0x1B02}


class PipelineState(NamedTuple):
    cull: Cull = None
    clockwise: bool = False
    """Whether a front face's corners run clockwise in GL's window space."""
    depth_test: Comparison | None = "less"
    """Less is nearer."""
    depth_write: bool = True
    slope_bias: float = 0.0
    """Pushes the surface away by as much as its depth changes over this many pixels."""
    blend: Blend | None = None
    """On premultiplied colours."""
    polygon: Polygon = "fill"
    clip_planes: int = 0
    viewport: Rectangle | None = None
    """None is for a target that has just been bound, which covers itself."""
    scissor: Rectangle | None = None
    stencils: tuple[Stencil, Stencil] | None = None
    """For front faces, and for back ones."""
    color_write: bool = True


class StateTracker:
    """Sends the driver only what differs from the last draw."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._state: PipelineState | None = None
        self._is_masked = False

    def apply(self, state: PipelineState) -> None:
        # Binding or clearing a framebuffer rewrites these, so they are never taken on trust.
        self._context.gl.glDepthMask(state.depth_write)
        if state.viewport is not None:
            self._context.gl.glViewport(*state.viewport)
        is_masked = state.scissor is not None or state.stencils is not None or not state.color_write
        if is_masked or self._is_masked:
            self._is_masked = is_masked
            self._apply_masks(state)
        if state != self._state:
            self._apply_changes(self._state or PipelineState(), state)
            self._state = state

    def _apply_changes(self, last: PipelineState, state: PipelineState) -> None:
        mgl, gl = self._context.mgl, self._context.gl
        mgl.enable_only(
            moderngl.PROGRAM_POINT_SIZE
            | (moderngl.DEPTH_TEST if state.depth_test else 0)
            | (moderngl.CULL_FACE if state.cull else 0)
            | (moderngl.BLEND if state.blend else 0)
        )
        if state.depth_test:
            gl.glDepthFunc(_COMPARISONS[_REVERSED.get(state.depth_test, state.depth_test)])
        if state.blend:
            equation, *factors = _BLENDS[state.blend]
            mgl.blend_func = tuple(factors)
            mgl.blend_equation = equation, moderngl.MAX if state.blend in ("min", "max") else equation
        mgl.cull_face = state.cull or "back"
        mgl.front_face = "cw" if state.clockwise else "ccw"
        self._switch(functions.POLYGON_OFFSET_FILL, bool(state.slope_bias))
        gl.glPolygonOffset(-state.slope_bias, 0)
        if state.polygon != last.polygon:
            gl.glPolygonMode(functions.FRONT_AND_BACK, _POLYGON_MODES[state.polygon])
        for plane in range(*sorted((last.clip_planes, state.clip_planes))):
            self._switch(functions.CLIP_DISTANCE0 + plane, plane < state.clip_planes)

    def _apply_masks(self, state: PipelineState) -> None:
        gl = self._context.gl
        gl.glColorMask(*[state.color_write] * 4)
        self._switch(functions.SCISSOR_TEST, state.scissor is not None)
        if state.scissor is not None:
            gl.glScissor(*state.scissor)
        self._switch(functions.STENCIL_TEST, state.stencils is not None)
        for face, stencil in zip((functions.FRONT, functions.BACK), state.stencils or (), strict=False):
            gl.glStencilFuncSeparate(face, _COMPARISONS[stencil.test], stencil.reference, stencil.read_mask)
            actions = stencil.on_fail, stencil.on_depth_fail, stencil.on_pass
            gl.glStencilOpSeparate(face, *(_STENCIL_ACTIONS[action] for action in actions))
            gl.glStencilMaskSeparate(face, stencil.write_mask)

    def _switch(self, capability: int, is_on: bool) -> None:
        (self._context.mgl.enable_direct if is_on else self._context.mgl.disable_direct)(capability)
