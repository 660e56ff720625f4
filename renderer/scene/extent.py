"""Where a scene's visible geometry is in world space."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of, box_corners
from renderer.maths.transforms import transform_points
from renderer.scene.geometry import Geometry
from renderer.scene.table import NodeTable

_EXACT_VERTICES = 4_000_000
"""Past this many posed vertices, nodes that share a mesh stand in by the corners of their boxes."""


def posed_positions(table: NodeTable, row: int, geometry: Geometry) -> Array:
    """(N, 3): where the vertex shader puts the vertices of a row's geometry."""
    world, positions = table.world()[0], geometry.positions
    if geometry.morphing is not None:
        positions = geometry.morphing.moved(positions, table.weights[table.weight_span(row)])
    if geometry.skinning is None or row not in table.skins:
        return transform_points(world[row], positions)
    (joints, joint_from_bind), used = table.skins[row], geometry.skinning.used_joints
    return geometry.skinning.moved(positions, world[joints[used]] @ joint_from_bind[used])


def outline_points(table: NodeTable) -> Array:
    """(3, N) world points: the vertices that are drawn or, in a crowd, boxes around them; and volumes' corners."""
    world, shown = table.world()
    rows_of_geometry = {
        geometry: visible
        for geometry, rows in table.rows_of_geometries().items()
        if geometry.element_count and (visible := [row for row in rows if shown[row]])
    }
    is_crowd = sum(len(geometry.positions) * len(rows) for geometry, rows in rows_of_geometry.items()) > _EXACT_VERTICES
    pieces = [np.zeros((3, 0))]
    for geometry, rows in rows_of_geometry.items():
        if geometry.is_deformable:
            for row in rows:
                posed = geometry.drawn_positions(posed_positions(table, row, geometry))
                pieces.append((box_corners(bounds_of(posed)) if is_crowd and len(rows) > 1 else posed).T.copy())
            continue
        points = box_corners(geometry.bounds) if is_crowd and len(rows) > 1 else geometry.drawn_positions()
        if geometry.margin:
            points = box_corners(geometry.bounds + np.array([[-1], [1]]) * geometry.margin)
        matrices = world[rows, :3].swapaxes(0, 1).reshape(-1, 4)
        pieces.append((matrices[:, :3] @ points.T + matrices[:, 3:]).reshape(3, -1))
    pieces += [transform_points(world[row], box_corners(each.bounds)).T for row, each in table.shown_volumes()]
    return pieces[1] if len(pieces) == 2 else np.hstack(pieces)
