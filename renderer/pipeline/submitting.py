"""Turning a draw's items into as few calls of the device as it allows."""

from itertools import pairwise

import numpy as np

from renderer.gpu.geometry import GeometryBuffers
from renderer.gpu.programs import Program
from renderer.maths.arrays import Array
from renderer.pipeline.hidden_points import points_in_view
from renderer.pipeline.layout import Layout
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight


def ranges_of(draw: Draw, layout: Layout) -> tuple[Array, Array]:
    """For each of its items, the first element in the batch's buffer and the number of them."""
    return draw.ranges or (layout.starts.take(draw.items, mode="wrap"), layout.counts.take(draw.items, mode="wrap"))


def element_count(draw: Draw, layout: Layout) -> int:
    return int(ranges_of(draw, layout)[1].sum())


def part_of(draw: Draw, layout: Layout, first: int, last: int) -> Draw:
    """Its elements from `first` up to `last`, counted through all its items."""
    starts, counts = ranges_of(draw, layout)
    ends = np.cumsum(counts)
    lows, highs = (np.clip(edge - (ends - counts), 0, counts) for edge in (first, last))
    kept = highs > lows
    return draw._replace(items=draw.items[kept], ranges=((starts + lows)[kept], (highs - lows)[kept]))


def submit(sight: Sight, draw: Draw, program: Program, is_numbered: bool = False, samples: int | None = None) -> None:
    """Given the target's `samples`, points that cannot show in it may be left out."""
    if draw.cap is not None and draw.cap.step != "count":
        program.cover_target()
        return
    scene, batch, look = sight.shot.scene, draw.batch, draw.batch.look
    buffers = scene.vertices(batch).buffers
    buffers.feed(program)
    if samples and (points := points_in_view(sight, draw, samples)) is not None:
        program.set_integer("first_element", 0)
        buffers.draw_points(points)
    elif is_numbered or (look.shader and look.shader.code.counts_primitives):
        _submit_numbered(scene.layout, draw, buffers, program)
    elif batch.is_instanced and draw.ranges is None:
        buffers.draw_instances(batch.pieces[0].start, batch.pieces[0].count, draw.items - batch.first_item)
    elif batch.is_instanced:
        starts, counts = ranges_of(draw, scene.layout)
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(draw.items)) + 1).tolist(), len(starts)]):
            buffers.choose_instance(draw.items[first] - batch.first_item)
            buffers.draw_ranges(starts[first:last], counts[first:last])
    else:
        may_trim = draw.faces != "both" and draw.ranges is None and look.is_plain and not sight.shot.is_thorough
        shortcuts = scene.shortcuts if may_trim else None
        trimmed = shortcuts.ranges(batch, scene.poses, sight.view, draw.faces == "back") if shortcuts else None
        starts, counts = trimmed or ranges_of(draw, scene.layout)
        if len(starts):
            buffers.draw_ranges(starts, counts)


def _submit_numbered(layout: Layout, draw: Draw, buffers: GeometryBuffers, program: Program) -> None:
    """A call for each range, because the device counts primitives from the start of a call."""
    batch, (starts, counts) = draw.batch, ranges_of(draw, layout)
    numbers = layout.element_numbers(draw.items, starts)
    if batch.look.is_mark and batch.look.corners == 1:
        numbers = numbers - starts  # A dot is known by its vertex, which is counted from the start of the buffer.
    for item, start, count, number in zip(
        *(each.tolist() for each in (draw.items, starts, counts, numbers)), strict=True
    ):
        program.set_integer("first_element", number)
        if batch.is_instanced:
            buffers.choose_instance(item - batch.first_item)
        buffers.draw_unbroken(start, count)
