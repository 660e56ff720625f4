"""Leaving out the points of a large cloud that are hidden or out of view.

llvmpipe takes ten times as long to set a point up as numpy takes to find that it cannot be seen. A GPU is
quicker than either, and draws them all.
"""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.dots import Dots, Footprint, visible_dots
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight

_LEAST_POINTS = 50_000
_LARGEST_SIZE = 12
"""Pixels. The work grows with a dot's area."""
_LARGEST_SQUARE = 2
"""As in shaders/surface.frag."""
_SAMPLE_PLACES = {1: [(0.5, 0.5)], 4: [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)]}
_ROUNDING = 4e-6
"""Of the sums that give a depth: a few of float32's steps, here and on the device."""


def points_in_view(sight: Sight, draw: Draw, samples: int) -> Array | None:
    """The numbers of the draw's points that are worth drawing, or None for all of them."""
    scene, view, batch = sight.shot.scene, sight.view, draw.batch
    look, piece = batch.look, batch.pieces[0]
    if look.corners != 1 or piece.count < _LEAST_POINTS or batch.item_count > 1 or scene.shortcuts is None:
        return None
    if draw.ranges is not None or sight.shot.is_thorough or not look.is_plain:
        return None
    size = look.mark_size * view.mark_scale
    is_simple = look.is_opaque and not piece.geometry.is_deformable and not look.is_sized_in_scene
    if not is_simple or size > _LARGEST_SIZE or samples not in _SAMPLE_PLACES:
        return None
    positions = scene.vertices(batch).vertices.attributes["positions"][piece.start :][: piece.count]
    item, (near, far) = batch.first_item, (sight.draw_list.near, sight.draw_list.far)
    place, axes = scene.poses.places[item], scene.poses.axes[item]
    x, y, depth, w = view.map_from(place)
    cuts = [(*plane[:3], np.dot(plane[:3], place) + plane[3]) for plane in sight.shot.settings.clip_planes]
    # A parallel camera's depths may be negative, so they are measured from the near plane.
    rows = np.array([(x + w) * view.size[0] / 2, (y + w) * view.size[1] / 2, w, depth, -depth, *cuts])
    rows[3:5, 3] += -near, far
    rows[:, :3] = rows[:, :3] @ axes
    reach = np.abs(piece.geometry.bounds - scene.layout.anchors[item]).max(axis=0)
    errors = _ROUNDING * (np.abs(rows[:, :3]) @ reach + np.abs(rows[:, 3]))
    matrix, margins = rows.astype(np.float32), errors[3:, None].astype(np.float32)

    def project(which: slice | Array) -> Dots:
        chosen = positions[which] if isinstance(which, slice) else positions.take(which, axis=0)
        placed = matrix[:, :3] @ chosen.T
        placed += matrix[:, 3:]
        may_be_drawn, is_drawn = (placed[3:] >= -margins).all(axis=0), (placed[3:] > margins).all(axis=0)
        return Dots(placed[0] / placed[2], placed[1] / placed[2], np.abs(placed[3]), may_be_drawn, is_drawn)

    depth_error = float(errors[3] + errors[4] * (not view.is_perspective))
    return visible_dots(project, piece.count, view.size, _footprints(size, samples), depth_error) + piece.start


def _footprints(size: float, samples: int) -> list[Footprint]:
    """A round dot's rim covers the first few samples of a pixel, by the distance to the pixel's centre."""
    if size <= _LARGEST_SQUARE:
        return [Footprint(x, y, max(size, 1) / 2, True) for x, y in _SAMPLE_PLACES[samples]]
    return [Footprint(0.5, 0.5, size / 2 + 0.5 - (index + 0.5) / samples, False) for index in range(samples)]
