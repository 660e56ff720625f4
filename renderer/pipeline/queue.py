"""Culling and sorting a layout's items into the draws of one view."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple, cast

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.batches import Batch
from renderer.pipeline.layout import Layout
from renderer.pipeline.looks import Look
from renderer.pipeline.poses import Poses
from renderer.pipeline.view import View
from renderer.scene.draw_state import BlendMode, DrawState

_NEAREST_SHARE = 1e-6
"""An item that reaches past the eye is clipped at this share of its own farthest depth."""
_ITEMS_PER_CHUNK = 7168
"""Few enough that a chunk's heights stay in the processor's cache, and that BLAS wakes no threads."""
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

    @cached_property
    def among_layers(self) -> list[Draw]:
        """The first that have a blend mode of their own, as far as they can go between the see-through surfaces."""
        blending = self.surfaces[self._first_late :] if self.see_through else []
        return list(takewhile(lambda draw: draw.state and draw.state.goes_among_layers, blending))

    @property
    def late(self) -> list[Draw]:
        """Those that come after the see-through surfaces: the next with a blend mode of its own, and all after it."""
        return self.surfaces[self._first_late + len(self.among_layers) :]

    @property
    def blends(self) -> set[BlendMode]:
        return {d.state.blend for d in self.surfaces if d.state and d.state.blend} if self.has_states else set()


class Reach(NamedTuple):
    """How each item's box lies in a view."""

    in_frame: Array
    nearest: Array
    farthest: Array


def reach_of(layout: Layout, poses: Poses, view: View) -> Reach:
    """One product gives each box's two depths, and how far it reaches inside each side."""
    planes = _reached_planes(view, layout.largest_mark * view.mark_scale / 2 + 1)
    if len(layout) > _ITEMS_PER_CHUNK:
        is_needed = (poses.corners_round_centres @ planes[:, :3].T).min(axis=0) < planes[:, 6]
        is_needed[:2] = True
        planes = planes[is_needed]
    mixing, levels = planes[:, :6], planes[:, 6:]
    in_frame, depths = poses.is_shown.copy(), np.empty((2, len(layout)))
    for start in range(0, len(layout), _ITEMS_PER_CHUNK):
        run = slice(start, start + _ITEMS_PER_CHUNK)
        heights = mixing @ poses.boxes[:, run]
        np.subtract(heights[:2], levels[0], out=depths[:, run])
        if len(levels) > 2:
            in_frame[run] &= np.logical_and.reduce(heights[2:] >= levels[2:])
    return Reach(in_frame, depths[0], depths[1])


def _reached_planes(view: View, margin: float) -> Array:
    """(6, 7): what multiplies a box's centre and its half-size, and what is then taken off, in world space."""
    (x, y, z), (*sides, depth) = view.eye.tolist(), view.planes(margin).tolist()
    rows = [(a, b, c, abs(a), abs(b), abs(c), a * x + b * y + c * z - d) for a, b, c, d in (depth, *sides)]
    a, b, c, *_, level = rows[0]
    return np.array([(a, b, c, -abs(a), -abs(b), -abs(c), level), *rows])


def build_draw_list(
    layout: Layout, poses: Poses, view: View, is_solid: Array | None = None, all_sides: bool = False
) -> DrawList:
    """`is_solid` marks the geometries whose back faces are hidden from anywhere outside them.

    Light is blocked by `all_sides` of a surface, though a camera may see only one. They are drawn in one go.
    """
    in_frame, nearest, farthest = reach_of(layout, poses, view)
    for batch in layout.stated_batches if all_sides else ():
        in_frame[batch.items] &= cast(DrawState, batch.look.state).blocks_light
    is_seen = farthest > view.near_limit
    is_seen &= in_frame if view.far_limit == math.inf else in_frame & (nearest <= view.far_limit)
    items, keys = is_seen.nonzero()[0], poses.keys
    if len(items) == 0:
        return DrawList(1.0, 2.0, (1.0, 2.0), [])
    fronts, backs, own_keys = nearest, farthest, keys
    if len(items) < len(keys):
        # All are in range, and this mode checks that fastest.
        fronts, backs, own_keys = (each.take(items, mode="wrap") for each in (nearest, farthest, keys))
    front, back = fronts.item(fronts.argmin()), backs.item(backs.argmax())
    if view.is_perspective or not layout.largest_bias:
        near, far = _fitted_planes(view, fronts, backs, front, back)
    else:
        room = 2 * layout.largest_bias * np.abs(backs).max()
        near, far = fit_clip_planes(view, fronts - room, backs + room)

    if len(items) > 1:
        # One key sorts several times faster than two: the depth becomes a fraction below 1.
        places = fronts + backs
        places -= 2 * near
        places *= 1 / (4 * (far - near))
        if front < near or back > far:
            places.clip(0, 0.9, out=places)
        places += own_keys
        if layout.has_see_through:
            # Coincident surfaces blend in the order drawn, which must not be the order in which they were added.
            items = items.take(np.lexsort((*layout.material_records[items, 0].T, places)))
        else:
            items = _sorted_by(places, items)
    before, after = list[Draw](), list[Draw]()
    if layout.stated_batches and not all_sides:
        items, before, after = _ordered(layout, items, keys, nearest + farthest)
    shows_back = np.ones(len(layout), bool) if all_sides else layout.is_two_sided
    if is_solid is not None and (solids := np.count_nonzero(is_solid)):
        hides_back = in_frame if solids == len(is_solid) else is_solid[layout.geometry_of_item]
        shows_back = shows_back & ~(hides_back if front > near else hides_back & (nearest > near))
    backs_shown = np.count_nonzero(shows_back & is_seen)
    backed = items[:0] if backs_shown == 0 else items if backs_shown == len(keys) else items[shows_back[items]]
    if all_sides:
        surfaces = _runs(layout, items[~shows_back[items]], keys, "front") + _runs(layout, backed, keys, "both")
    else:
        surfaces = _runs(layout, items, keys, "front")
        if len(backed) == len(items):
            surfaces += [draw._replace(faces="back") for draw in surfaces]
        elif len(backed):
            surfaces += _runs(layout, backed, keys, "back")
    return DrawList(near, far, (max(near, front), min(far, back)), before + surfaces + after, bool(before or after))


def _sorted_by(places: Array, items: Array) -> Array:
    """Rising `items`, in the order of `places`, which are not negative and are spoilt.

    Each item takes the last bits of its place, because numpy sorts values three times as fast as it finds an order.
    """
    mask, words = (1 << items.item(-1).bit_length()) - 1, places.view(np.int64)
    words &= ~mask
    words |= items
    words.sort()
    words &= mask
    return words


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
        [in_order(draw, draw.batch.look.ordering) for draw in _runs(layout, part, keys, "both", False)]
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
    return _fitted_planes(view, nearest, farthest, float(nearest.min()), float(farthest.max()))


def _fitted_planes(view: View, nearest: Array, farthest: Array, front: float, back: float) -> tuple[float, float]:
    if view.is_perspective:
        near, far = front / 2, 2 * back
        if near < back * _NEAREST_SHARE:
            near = float(np.maximum(nearest / 2, farthest * _NEAREST_SHARE).min())
        if view.near_limit and front < near:
            near = 0.0  # Something comes nearer than the fitted plane, and the user has said how near to look.
    else:
        near, far = front, back
        slack = 0.01 * max(abs(near), abs(far)) or 1.0
        near, far = near - slack, far + slack
    near = max(near, view.near_limit)
    return near, min(far, view.far_limit)


def _runs(layout: Layout, items: Array, keys: Array, faces: Faces, are_sorted: bool = True) -> list[Draw]:
    """A draw for each run of items that have one key. Where the keys are sorted, most need not be looked at."""
    draws, start = [], 0
    ends = iter(() if are_sorted else np.flatnonzero(np.diff(keys.take(items), append=-1)) + 1)
    while start < len(items):
        key = keys.item(items.item(start))
        stop = bisect_right(items, key, start, key=keys.item) if are_sorted else int(next(ends))
        draws.append(Draw(layout.batches[key // 2], items[start:stop], bool(key % 2), faces))
        start = stop
    return draws
