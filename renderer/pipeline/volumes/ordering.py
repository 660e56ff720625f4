"""The order in which clouds are laid over one another, and which must be marched through together."""

from itertools import combinations

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array
from renderer.pipeline.view import View
from renderer.pipeline.volumes.resident import Placed, ResidentVolumes

MOST_TOGETHER = 6
"""Each takes one of a shader's 16 texture units."""


def rectangle_of(clouds: list[Placed], view: View) -> Array:
    """(2, 2): the first pixel that they may cover, and the one past the last."""
    corners = np.vstack([each.corners for each in clouds]) - view.eye
    matrix = view.map_from(view.eye)
    lowest, highest = view.rectangles(matrix[:, :3] @ corners.T + matrix[:, 3:])
    return np.asarray(np.clip((np.floor(lowest - 1), np.ceil(highest + 1)), 0, view.size), int)


def back_to_front(volumes: ResidentVolumes, clouds: list[Placed], view: View) -> list[list[Placed]]:
    """Groups. Boxes that overlap, or hide one another in a ring, have no order, and their rays are cast together."""
    hides = np.eye(len(clouds), dtype=bool)
    rectangles = [rectangle_of([each], view) for each in clouds] if len(clouds) > 1 else []
    eye = np.append(view.eye, 1) if view.is_perspective else np.append(-view.forward, 0)
    for first, second in combinations(range(len(clouds)), 2):
        (low, high), (other_low, other_high) = rectangles[first], rectangles[second]
        if (np.maximum(low, other_low) < np.minimum(high, other_high)).all():
            plane = volumes.plane_between(clouds[first], clouds[second])
            hides[first, second] = plane is None or plane @ eye >= 0
            hides[second, first] = plane is None or plane @ eye < 0
    for middle in range(len(clouds)):
        hides |= hides[:, middle, None] & hides[middle]
    leaders = sorted(set((hides & hides.T).argmax(axis=1).tolist()), key=lambda index: hides[index].sum())
    return [
        group
        for leader in leaders
        for group in _split([clouds[index] for index in np.flatnonzero(hides[leader] & hides[:, leader])], view)
    ]


def _split(knot: list[Placed], view: View) -> list[list[Placed]]:
    """Projections and sparse volumes cannot join a march. They go over it, the nearest last."""
    dense = [each for each in knot if each.volume.mode == "composite" and each.look.grid is not None]
    if len(dense) > MOST_TOGETHER:
        raise InputError(f"{len(dense)} volumes overlap, and the limit is {MOST_TOGETHER}: merge some, or part them")
    others = sorted((each for each in knot if each not in dense), key=lambda each: -each.corners.sum(0) @ view.forward)
    return [dense] * bool(dense) + [[each] for each in others]
