"""Turning a draw's items into as few calls of the device as it allows."""

from itertools import pairwise, starmap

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
        for part in _in_portions(draw, scene.layout, buffers):
            _submit_numbered(scene.layout, part, buffers, program)
    elif batch.is_instanced and draw.ranges is None:
        buffers.draw_instances(batch.pieces[0].start, batch.pieces[0].count, draw.items, batch.first_item)
    elif batch.is_instanced:
        starts, counts = ranges_of(draw, scene.layout)
        for run in _runs_of(draw.items):
            buffers.choose_instance(draw.items[run.start] - batch.first_item)
            buffers.draw_ranges(starts[run], counts[run])
    else:
        may_trim = draw.faces != "both" and draw.ranges is None and look.is_plain and not sight.shot.is_thorough
        shortcuts = scene.shortcuts if may_trim else None
        trimmed = shortcuts.ranges(batch, scene.poses, sight.view, draw.faces == "back") if shortcuts else None
        starts, counts = trimmed or ranges_of(draw, scene.layout)
        if len(starts):
            buffers.draw_ranges(starts, counts)


def _in_portions(draw: Draw, layout: Layout, buffers: GeometryBuffers) -> list[Draw]:
    """One large mesh is cut here, where each part can be told the number that it starts from."""
    if len(draw.items) > 1 or draw.batch.look.corners != 3:
        return [draw]
    step = buffers.portion(count := element_count(draw, layout))
    return [part_of(draw, layout, first, first + step) for first in range(0, count, step)] if count > step else [draw]


def _submit_numbered(layout: Layout, draw: Draw, buffers: GeometryBuffers, program: Program) -> None:
    """The device counts primitives from the start of a call or an instance, so no range is cut or joined to another."""
    batch, (starts, counts) = draw.batch, ranges_of(draw, layout)
    numbers = layout.element_numbers(draw.items, starts)
    if batch.look.is_mark and batch.look.corners == 1:
        numbers = numbers - starts  # A dot is known by its vertex, which is counted from the start of the buffer.
    if not len(numbers):
        return
    if batch.is_instanced and draw.ranges is None:
        program.set_integer("first_element", numbers.item(0))
        buffers.draw_instances(starts.item(0), counts.item(0), draw.items, batch.first_item)
        return
    for run in _runs_of(np.arange(len(numbers)) if batch.is_instanced else numbers):
        program.set_integer("first_element", numbers.item(run.start))
        if batch.is_instanced:
            buffers.choose_instance(draw.items[run.start] - batch.first_item)
        buffers.draw_unbroken(starts[run].tolist(), counts[run].tolist())


def _runs_of(values: Array) -> list[slice]:
    """Of equal ones."""
    return list(starmap(slice, pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)])))
