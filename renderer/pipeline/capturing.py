"""Asking the device where the real shaders put a batch's vertices."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.batches import Batch
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.submitting import element_count, part_of, submit
from renderer.pipeline.surface_programs import TRACED
from renderer.pipeline.tracing import Call
from renderer.pipeline.workbench import Workbench


def placed_vertices(bench: Workbench, sight: Sight, batch: Batch, items: Array) -> Array:
    """(items, vertices, 3), in relative space, as they leave the vertex stage. Merged items come as one."""
    return _from_vertex_stage(bench, sight, batch, items, (), None)


def traced_vertices(
    bench: Workbench, sight: Sight, batch: Batch, items: Array, span: range | None = None
) -> dict[str, Array]:
    """As `placed_vertices`, but with each of `TRACED`, and perhaps for only some of the vertices."""
    values = _from_vertex_stage(bench, sight, batch, items, ("trace",), span)
    return dict(zip(TRACED, np.split(values, np.cumsum(list(TRACED.values()))[:-1], axis=-1), strict=True))


def placed_primitives(bench: Workbench, sight: Sight, draw: Draw) -> Iterator[Array]:
    """(primitives, corners, 3), in relative space, as they reach the rasteriser: in parts, if there are very many."""
    program = bench.surfaces.prepare(_call(bench, sight, draw, ("primitives",)))
    layout, corners = sight.shot.scene.layout, draw.batch.look.drawn_corners
    total = element_count(draw, layout)
    if (found := bench.feedback.captured(partial(submit, sight, draw, program), corners, 3, total > 1)) is not None:
        yield found
        return
    for first, last in ((0, total // 2), (total // 2, total)):
        yield from placed_primitives(bench, sight, part_of(draw, layout, first, last))


def _from_vertex_stage(
    bench: Workbench, sight: Sight, batch: Batch, items: Array, outputs: tuple[str, ...], span: range | None
) -> Array:
    uploaded = sight.shot.scene.vertices(batch)
    buffers, items = uploaded.buffers, items[:1] if batch.is_merged else items
    span = span or range(len(uploaded.vertices.attributes["positions"]))

    def run() -> None:
        for item in items.tolist():
            if batch.is_instanced:
                buffers.choose_instance(item - batch.first_item)
            buffers.draw_vertices(span.start, len(span))

    bench.surfaces.prepare(_call(bench, sight, Draw(batch, items, False, "both"), outputs))
    values = bench.feedback.captured(run, 1, sum(TRACED.values()) if outputs else 3, may_refuse=False)
    assert values is not None
    return values.reshape(len(items), len(span), -1)


def _call(bench: Workbench, sight: Sight, draw: Draw, outputs: tuple[str, ...]) -> Call:
    bench.feedback.nowhere.use()
    bench.look_through(sight)
    return Call(sight, draw, bench.kind(sight, "capture", outputs)._replace(writes_depth=False))
