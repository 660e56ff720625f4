"""Leaving out the items that large, simple ones hide, as walls do in a building.

The large ones' depths are drawn aside, at the very samples that the picture takes, and every other box is tested
against them. What is left keeps its order and its clip planes, so the picture cannot change.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from renderer.gpu.targets import Target
from renderer.maths.arrays import Array
from renderer.maths.bounds import CUBE_CORNERS
from renderer.maths.windows import greatest_around
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.workbench import Workbench

_LEAST_TRIANGLES = {True: 50_000, False: 2_000_000}
"""By whether the device is a software one. Fewer would not repay the test. A GPU's figure is an estimate."""
_PIXELS_PER_TRIANGLE = 8
_LEAST_WALL_SHARE, _LEAST_WALLS_SHARE, _MOST_WALLS_SHARE = 0.01, 0.3, 16.0
"""Of the frame, for the rectangle round one wall's box, and for the sum of them all."""
_MOST_COST_SHARE, _LEAST_GAIN_SHARE = 0.2, 0.3
"""Of the triangles in view: those of the walls, and those that must be hidden for the test to have paid."""
_VIEWS_TO_REST = 24
_SQUARES_ALONG = 96
_DEPTH_SLACK = 1e-3


def without_hidden(bench: Workbench, sight: Sight, sample_counts: Collection[int]) -> Sight:
    """`sample_counts` are those of the passes that will draw it."""
    scene, draw_list = sight.shot.scene, sight.draw_list
    least = _LEAST_TRIANGLES[bench.context.is_software]
    if len(scene.layout) < 2 or scene.layout.element_count < least or draw_list.has_states:
        return sight
    if sight.shot.is_thorough or sight.shot.tracer or sight.shot.settings.wireframe:
        return sight
    if scene.views_to_rest:
        scene.views_to_rest -= 1
        return sight
    fronts = [draw.items for draw in draw_list.surfaces if draw.faces == "front" and _may_hide(draw)]
    items = np.concatenate(fronts) if fronts else np.zeros(0, np.intp)
    triangles = scene.layout.counts.take(items)
    if triangles.sum() < max(least, sight.view.size[0] * sight.view.size[1] / _PIXELS_PER_TRIANGLE):
        return sight
    is_hidden = _are_hidden(bench, sight, items, triangles, sample_counts)
    if triangles[is_hidden].sum() < _LEAST_GAIN_SHARE * triangles.sum():
        scene.views_to_rest = _VIEWS_TO_REST
    return sight._replace(draw_list=replace(draw_list, surfaces=_draws_of(sight, items[is_hidden], wanted=False)))


def _may_hide(draw: Draw) -> bool:
    """Whether it shows nowhere but where its triangles pass the usual depth test."""
    look = draw.batch.look
    return look.corners == 3 and look.is_plain and not look.is_see_through


def _are_hidden(bench: Workbench, sight: Sight, items: Array, triangles: Array, samples: Collection[int]) -> Array:
    size = np.array(sight.view.size)[:, None]
    lowest, highest, nearest = _on_screen(sight, items)
    shares = ((highest - lowest) / size).prod(axis=0)
    large = np.flatnonzero(shares > _LEAST_WALL_SHARE)
    large = large[np.argsort(triangles[large] / shares[large], kind="stable")]
    is_cheap = triangles[large].cumsum() <= _MOST_COST_SHARE * triangles.sum()
    walls = large[is_cheap & (shares[large].cumsum() <= _MOST_WALLS_SHARE)]
    if shares[walls].sum() < _LEAST_WALLS_SHARE:
        return np.zeros(len(items), bool)
    side, draws = -(-int(size.max()) // _SQUARES_ALONG), _draws_of(sight, items[walls], wanted=True)
    farthest = np.max([_farthest_depths(bench, sight, draws, count, side) for count in samples], axis=0)
    firsts, lasts = ((corner.clip(0, size - 1) // side).astype(np.intp) for corner in (lowest - 1, highest + 1))
    slack = _DEPTH_SLACK * (
        np.abs(nearest) if sight.view.is_perspective else sight.draw_list.far - sight.draw_list.near
    )
    return np.asarray(nearest - slack > greatest_around(farthest, firsts, lasts))


def _on_screen(sight: Sight, items: Array) -> tuple[Array, Array, Array]:
    """The corners (2, N) of the rectangles round the items' boxes, in pixels; and their least depths."""
    view, boxes = sight.view, sight.shot.scene.poses.boxes.take(items, axis=1)
    matrix = view.map_from(view.eye)
    middles = matrix[:, :3] @ (boxes[:3] - view.eye[:, None]) + matrix[:, 3:]
    corners = (matrix[:, None, :3] * CUBE_CORNERS) @ boxes[3:] + middles[:, None]
    lowest, highest = (each.clip(0, np.array(view.size)[:, None]) for each in view.rectangles(corners))
    return lowest, highest, corners[2].min(axis=0)


def _draws_of(sight: Sight, items: Array, wanted: bool) -> list[Draw]:
    """The view's draws with only these items, or with all but these."""
    is_kept = np.full(len(sight.shot.scene.layout), not wanted)
    is_kept[items] = wanted
    draws = (draw._replace(items=draw.items[is_kept[draw.items]]) for draw in sight.draw_list.surfaces)
    return [draw for draw in draws if len(draw.items)]


def _farthest_depths(bench: Workbench, sight: Sight, draws: list[Draw], samples: int, side: int) -> Array:
    """For each square of `side` pixels."""
    size = sight.view.size
    walls = bench.clear(bench.target("walls", size, {}, samples, depth=True))
    bench.look_through(sight)
    bench.draw(sight, draws, "solid", (), samples)
    assert walls.depth is not None
    walls.depth.bind(SLOTS["solid_depth"])
    farthest = np.empty((-(-size[1] // side), -(-size[0] // side)), np.float32)
    squares = bench.kept(size, "squares", lambda: Target(bench.context, farthest.shape[::-1], {"depth": "r32f"}))
    defines = bench.depth_defines(sight) | {"SAMPLES": samples}
    bench.cover(squares, bench.screen_program("farthest.frag", defines, square_side=side)).read_into("depth", farthest)
    return farthest
