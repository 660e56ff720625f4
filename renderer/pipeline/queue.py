"""Culling and sorting a layout's items into the draws of one view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, cast

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.layout import Batch, Layout
from renderer.pipeline.looks import Look
from renderer.pipeline.poses import Poses
from renderer.pipeline.view import View
from renderer.scene.draw_state import BlendMode, DrawState

_NEAREST_SHARE = 1e-6
"""An item that reaches past the eye is clipped at this share of its own farthest depth."""
Faces = Literal["front", "back", "both"]


class Cap(NamedTuple):
    """One step in closing the cut that a clip plane makes."""

    step: Literal["count", "fill", "wipe"]
    plane: int
    uniforms: dict[str, Array]
    look: Look
    """The one whose clip planes are meant."""


class Draw(NamedTuple):
    batch: Batch
    items: Array
    """In the order in which they are drawn."""
    is_mirrored: bool
    faces: Faces
    state: DrawState | None = None
    """Where its place among the draws matters, the state that it is drawn with."""
    ranges: tuple[Array, Array] | None = None
    """Starts and counts, where only some of each item's elements are drawn. An item may then come many times."""
    cap: Cap | None = None


@dataclass(frozen=True)
class DrawList:
    near: float
    far: float
    depths: tuple[float, float]
    """Those of the nearest and farthest boxes in view."""
    surfaces: list[Draw]
    """Every item in view, nearest first within its batch. All the front faces come before any back face."""
    has_states: bool = False
    """Whether any draw has a state, or is a cap's."""

    @cached_property
    def _first_late(self) -> int:
        states = (draw.state for draw in self.surfaces) if self.has_states else ()
        return next((at for at, own in enumerate(states) if own and own.blend and own.order >= 0), len(self.surfaces))

    @cached_property
    def solid(self) -> list[Draw]:
        """Where a blended texture is solid it joins in, which leaves fewer layers to peel."""
        early = self.surfaces[: self._first_late]
        return [d for d in early if not d.batch.look.is_see_through or d.batch.look.may_be_solid or d.state or d.cap]

    @cached_property
    def see_through(self) -> list[Draw]:
        return [draw for draw in self.surfaces if draw.batch.look.is_see_through and not (draw.state or draw.cap)]

    @property
    def late(self) -> list[Draw]:
        """Those that come after the see-through surfaces: the first with a blend mode of its own, and all after it."""
        return self.surfaces[self._first_late :]

    @property
    def blends(self) -> set[BlendMode]:
        return {d.state.blend for d in self.surfaces if d.state and d.state.blend} if self.has_states else set()


class Reach(NamedTuple):
    """How each item's box lies in a view."""

    in_frame: Array
    nearest: Array
    farthest: Array


def reach_of(layout: Layout, poses: Poses, view: View) -> Reach:
    planes = view.planes(margin=layout.largest_mark * view.mark_scale / 2 + 1)
    middles = planes[:, :3] @ (poses.centres - view.eye[:, None]) + planes[:, 3:]
    radii = np.abs(planes[:, :3]) @ poses.extents
    highest = middles + radii
    return Reach(poses.is_shown & (highest[:4].min(axis=0) >= 0), middles[4] - radii[4], highest[4])


def build_draw_list(
    layout: Layout, poses: Poses, view: View, is_solid: Array | None = None, all_sides: bool = False
) -> DrawList:
    """`is_solid` marks the geometries whose back faces are hidden from anywhere outside them.

    Light is blocked by `all_sides` of a surface, though a camera may see only one. They are drawn in one go.
    """
    in_frame, nearest, farthest = reach_of(layout, poses, view)
    for batch in layout.stated_batches if all_sides else ():
        in_frame[batch.items] &= cast(DrawState, batch.look.state).blocks_light
    items = np.flatnonzero(in_frame & (farthest > view.near_limit) & (nearest <= view.far_limit))
    if len(items) == 0:
        return DrawList(1.0, 2.0, (1.0, 2.0), [])
    fronts, backs = nearest.take(items), farthest.take(items)
    room = 0.0 if view.is_perspective or not layout.largest_bias else 2 * layout.largest_bias * np.abs(backs).max()
    near, far = fit_clip_planes(view, fronts - room, backs + room) if room else fit_clip_planes(view, fronts, backs)

    keys = 2 * layout.batch_of_item + poses.is_mirrored
    # One key sorts several times faster than two: the depth becomes a fraction below 1.
    places = keys.take(items) + np.clip((fronts + backs - 2 * near) / (4 * (far - near)), 0, 0.9)
    if layout.has_see_through:
        # Coincident surfaces blend in the order drawn, which must not be the order in which they were added.
        items = items.take(np.lexsort((*layout.material_records[items, 0].T, places)))
    else:
        items = items.take(np.argsort(places))
    before, after = list[Draw](), list[Draw]()
    if layout.stated_batches and not all_sides:
        items, before, after = _ordered(layout, items, keys, nearest + farthest)
    shows_back = (layout.is_two_sided | all_sides).take(items)
    if is_solid is not None:
        shows_back &= ~(is_solid.take(layout.geometry_of_item.take(items)) & (nearest.take(items) > near))
    if all_sides:
        surfaces = _runs(layout, items[~shows_back], keys, "front") + _runs(layout, items[shows_back], keys, "both")
    else:
        surfaces = _runs(layout, items, keys, "front") + _runs(layout, items[shows_back], keys, "back")
    depths = max(near, float(fronts.min())), min(far, float(backs.max()))
    return DrawList(near, far, depths, before + surfaces + after, bool(before or after))


def _ordered(layout: Layout, items: Array, keys: Array, depths: Array) -> tuple[Array, list[Draw], list[Draw]]:
    """The items whose order is free, and the draws of the others: those that come before them, and those after.

    Of one order, the opaque are drawn as they were added, and then the blended from back to front.
    """
    states = [batch.look.ordering for batch in layout.batches]
    columns = np.array([(1, state.order, state.blend is not None) if state else (0, 0, 0) for state in states])
    is_ordered = columns[layout.batch_of_item.take(items), 0] == 1
    own = items[is_ordered]
    _, orders, blends = columns[layout.batch_of_item.take(own)].T
    sequence = np.lexsort((own, layout.rows.take(own), -depths.take(own) * blends, blends, orders))
    before, after = (
        [in_order(draw, draw.batch.look.ordering) for draw in _runs(layout, part, keys, "both")]
        for part in np.split(own.take(sequence), [np.count_nonzero(orders < 0)])
    )
    return items[~is_ordered], before, after


def in_order(draw: Draw, state: DrawState | None) -> Draw:
    """A draw of all the sides that are seen, in one go, so that its triangles come in their own order."""
    is_inside_out = state is not None and state.cull == "front"
    faces: Faces = "back" if is_inside_out else "both" if draw.batch.look.is_two_sided else "front"
    return draw._replace(state=state, faces=faces)


def fit_clip_planes(view: View, nearest: Array, farthest: Array) -> tuple[float, float]:
    """The tightest planes that cut nothing that the camera's own planes leave in."""
    if view.is_perspective:
        near, far = float(np.maximum(nearest / 2, farthest * _NEAREST_SHARE).min()), 2 * float(farthest.max())
        if view.near_limit and nearest.min() < near:
            near = 0.0  # Something comes nearer than the fitted plane, and the user has said how near to look.
    else:
        near, far = float(nearest.min()), float(farthest.max())
        slack = 0.01 * max(abs(near), abs(far)) or 1.0
        near, far = near - slack, far + slack
    near = max(near, view.near_limit)
    return near, min(far, view.far_limit)


def _runs(layout: Layout, items: Array, keys: Array, faces: Faces) -> list[Draw]:
    """A draw for each run of items that have one batch and one handedness."""
    if len(items) == 0:
        return []
    keys = keys.take(items)
    edges = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(items)]
    return [
        Draw(layout.batches[key // 2], items[start:stop], bool(key % 2), faces)
        for start, stop, key in zip(edges, edges[1:], keys[edges[:-1]].tolist(), strict=False)
    ]
