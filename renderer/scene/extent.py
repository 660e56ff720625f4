"""Where a scene's visible geometry is in world space."""

from typing import Any

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import box_corners
from renderer.scene.geometry import Geometry
from renderer.scene.table import NodeTable

_EXACT_VERTICES = 4_000_000
"""Past this many posed vertices, nodes that share a mesh stand in by the corners of their boxes."""


def outline_points(table: NodeTable) -> Array:
    """(3, N) world points: the vertices that are drawn or, in a crowd, boxes around them."""
    world, shown = table.world()
    contents: list[Any] = table.contents
    rows_of_geometry: dict[Geometry, list[int]] = {}
    for row in table.rows_holding(Geometry):
        if shown[row] and contents[row].element_count:
            rows_of_geometry.setdefault(contents[row], []).append(row)
    is_crowd = sum(len(geometry.positions) * len(rows) for geometry, rows in rows_of_geometry.items()) > _EXACT_VERTICES
    pieces = [np.zeros((3, 0))]
    for geometry, rows in rows_of_geometry.items():
        points = box_corners(geometry.bounds) if is_crowd and len(rows) > 1 else geometry.drawn_positions()
        matrices = world[rows, :3].swapaxes(0, 1).reshape(-1, 4)
        pieces.append((matrices[:, :3] @ points.T + matrices[:, 3:]).reshape(3, -1))
    return pieces[1] if len(pieces) == 2 else np.hstack(pieces)
