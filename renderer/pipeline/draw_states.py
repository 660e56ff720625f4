"""The fixed-function state of a draw: its pass's, with whatever its material asks for."""

from functools import lru_cache

from renderer.gpu.state import Blend, Cull, PipelineState
from renderer.maths.arrays import Size
from renderer.pipeline.looks import Look
from renderer.pipeline.queue import Draw
from renderer.pipeline.settings import COLOR_OUTPUTS
from renderer.pipeline.variants import PassKind, Role
from renderer.pipeline.view import View
from renderer.scene.draw_state import BlendMode, DrawState, Stencil

_STATES: dict[Role, PipelineState] = {
    "data": PipelineState(),
    "solid": PipelineState(),
    "peel": PipelineState(depth_test="less_equal"),  # Surfaces that coincide are all in one layer.
    "layer": PipelineState(depth_test="equal", depth_write=False, blend="under"),
    "remainder": PipelineState(depth_test="greater", depth_write=False, blend="under"),
    "among": PipelineState(),
    "backing": PipelineState(),
    "over": PipelineState(depth_write=False, blend="over"),
    "tint": PipelineState(depth_write=False, blend="product"),
    "wireframe": PipelineState(blend="over", polygon="wireframe"),
    "count": PipelineState(depth_test=None, blend="sum"),
    "cover": PipelineState(),
    "capture": PipelineState(depth_test=None),
}
_ADDING: dict[Role, Blend] = {"among": "add colour", "backing": "add alpha"}
"""Among see-through layers a glow must hide nothing, so the alpha that shows it over nothing goes behind them all."""
_PREPASS_STATES = {
    "lay": PipelineState(color_write=False),
    "match": PipelineState(depth_test="equal", depth_write=False),
}
_UNSEEN = PipelineState(depth_test=None, color_write=False)
_INSIDE, _WIPED = Stencil("not_equal"), Stencil(on_pass="zero")
_CAP_STATES = {
    "count": _UNSEEN._replace(stencils=(Stencil(on_pass="decrement_wrap"), Stencil(on_pass="increment_wrap"))),
    "fill": PipelineState(stencils=(_INSIDE, _INSIDE)),
    "wipe": _UNSEEN._replace(stencils=(_WIPED, _WIPED)),
}
"""A point of a plane is inside a solid if, beyond it, the ray leaves more often than it enters."""


def blend_of(draw: Draw, kind: PassKind) -> BlendMode | None:
    """Only colour is ever blended."""
    if (
        draw.state is None
        or kind.role not in ("solid", *_ADDING)
        or not kind.outputs
        or kind.outputs[0] not in COLOR_OUTPUTS
    ):
        return None
    return draw.state.blend


def is_clockwise(view: View, look: Look, is_mirrored: bool) -> bool:
    """Whether a front face's corners run clockwise in GL's window space."""
    return view.is_clockwise ^ is_mirrored ^ (look.state is not None and look.state.front_face == "cw")


def state_of(draw: Draw, kind: PassKind, view: View, slope_bias: float, margin: int, clip_planes: int) -> PipelineState:
    """`margin` is how many pixels wider than the frame the viewport must be."""
    look, state = draw.batch.look, _STATES[kind.role]
    if kind.prepass:
        state = _PREPASS_STATES[kind.prepass]
    if draw.cap is not None:
        state = _CAP_STATES[draw.cap.step]
    elif look.state is not None and kind.role != "wireframe" and not look.is_mark:
        state = state._replace(polygon=look.state.polygon)
    if draw.state is not None:
        state = _ordered(state, draw.state, blend_of(draw, kind), kind.role, view)
        slope_bias += draw.state.slope_bias
    cull: Cull = None if look.is_mark or draw.faces == "both" else "front" if draw.faces == "back" else "back"
    return _placed(state, cull, is_clockwise(view, look, draw.is_mirrored), slope_bias, clip_planes, view.size, margin)


@lru_cache(256)
def _placed(
    state: PipelineState, cull: Cull, clockwise: bool, slope_bias: float, clip_planes: int, size: Size, margin: int
) -> PipelineState:
    viewport = -margin, -margin, size[0] + 2 * margin, size[1] + 2 * margin
    return state._replace(
        cull=cull, clockwise=clockwise, slope_bias=slope_bias, clip_planes=clip_planes, viewport=viewport
    )


def _ordered(state: PipelineState, own: DrawState, blend: BlendMode | None, role: Role, view: View) -> PipelineState:
    if own.scissor is not None:
        x, y, width, height = own.scissor
        state = state._replace(scissor=(x - view.corner[0], y - view.corner[1], width, height))
    if role in ("wireframe", "count"):
        return state._replace(color_write=own.color_write or role == "count")
    front = own.stencil or Stencil()
    return state._replace(
        depth_test=own.depth_test,
        depth_write=blend is None if own.depth_write is None else own.depth_write,
        blend=_ADDING.get(role, blend) if blend == "add" else blend,
        color_write=own.color_write,
        stencils=(front, own.back_stencil or front) if own.stencil or own.back_stencil else None,
    )
