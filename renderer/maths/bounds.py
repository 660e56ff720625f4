"""Axis-aligned boxes."""

from itertools import product

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.transforms import transform_points

CUBE_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
"""In the order of `box_corners`."""
BOX_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])
"""Pairs of places in `box_corners`."""
_FOLD = 128


def bounds_of(points: Array) -> Array:
    """The lowest and highest corner of (N, 3) points, as float64 (2, 3). No points give zeros."""
    if len(points) == 0:
        return np.zeros((2, 3))
    whole = len(points) // _FOLD * _FOLD
    if whole > 2 * _FOLD and points.flags.c_contiguous:
        # numpy reduces rows of three very slowly, so fold the points into long rows first.
        rows = points[:whole].reshape(-1, 3 * _FOLD)
        points = np.concatenate([rows.min(axis=0).reshape(-1, 3), rows.max(axis=0).reshape(-1, 3), points[whole:]])
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)


def box_corners(bounds: Array) -> Array:
    return np.array(list(product(*bounds.T.tolist())))


def transform_boxes(matrices: Array, centres: Array, extents: Array) -> tuple[Array, Array]:
    """The centres and half-sizes of the boxes around N transformed boxes (Arvo, Graphics Gems, 1990)."""
    return transform_points(matrices, centres), np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), extents)
