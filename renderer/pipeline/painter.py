"""The painter's algorithm: every triangle from back to front, each drawn over all that came before it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from renderer.maths.arrays import Array, concatenated_ranges
from renderer.pipeline.capturing import placed_vertices
from renderer.pipeline.overrides import ordering_of
from renderer.pipeline.queue import Draw, in_order
from renderer.pipeline.shot import Sight
from renderer.pipeline.submitting import ranges_of
from renderer.pipeline.workbench import Workbench
from renderer.scene.draw_state import DrawState


def painted(bench: Workbench, sight: Sight) -> Sight:
    """Glass is still peeled, in front of whatever was painted last."""
    surfaces = sight.draw_list.surfaces
    glass = [draw for draw in surfaces if draw.batch.look.is_glass]
    draws = [_overpainting(d) for d in surfaces if not d.batch.look.is_glass and (d.state or d.faces != "back")]
    if not draws:
        return sight
    columns = [_triangles_of(bench, sight, draw) for draw in draws]
    owners = np.repeat(np.arange(len(draws)), [len(own[0]) for own in columns])
    items, places, depths = map(np.concatenate, zip(*columns, strict=True))
    orders = np.array([draw.state.order for draw in draws if draw.state]).take(owners)
    sequence = np.lexsort((-depths, orders))
    owners, items, places = owners.take(sequence), items.take(sequence), places.take(sequence)
    runs = pairwise([0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)])
    strokes = [
        draws[owners[start]]._replace(
            items=items[start:stop], ranges=(places[start:stop], np.ones(stop - start, np.intp))
        )
        for start, stop in runs
    ]
    return sight._replace(draw_list=replace(sight.draw_list, surfaces=glass + strokes, has_states=True))


def _overpainting(draw: Draw) -> Draw:
    look = draw.batch.look
    return in_order(draw, replace(ordering_of(look, look.state or DrawState()), depth_test="always"))


def _triangles_of(bench: Workbench, sight: Sight, draw: Draw) -> tuple[Array, Array, Array]:
    """Each one's item, its place in the buffer, and the mean depth of its corners."""
    scene, (starts, counts) = sight.shot.scene, ranges_of(draw, sight.shot.scene.layout)
    depths = placed_vertices(bench, sight, draw.batch, draw.items) @ sight.view.forward
    places, copies = concatenated_ranges(starts, counts), np.arange(len(counts)).repeat(counts) % len(depths)
    corners = scene.vertices(draw.batch).vertices.elements.take(places, axis=0)
    return draw.items.repeat(counts), places, depths[copies[:, None], corners].mean(axis=1)
