"""Boxes that may be turned and sheared, each given by its eight corners in the order of `box_corners`."""

import numpy as np

from renderer.maths.arrays import Array

_TOUCHING = 1e-6
"""Boxes that overlap by this share of their size only touch."""


def separating_plane(first: Array, second: Array) -> Array | None:
    """(a, b, c, d), with the first box on its positive side, or None if they overlap: the separating axis test."""
    edges = np.vstack([box[[1, 2, 4]] - box[0] for box in (first, second)])
    one, other = np.triu_indices(len(edges), 1)
    normals = np.cross(edges[one], edges[other])
    lengths = np.linalg.norm(normals, axis=1)
    normals = normals[lengths > 0] / lengths[lengths > 0, None]
    normals = np.vstack([normals, -normals])
    above, below = (normals @ first.T).min(axis=1), (normals @ second.T).max(axis=1)
    best = (above - below).argmax()
    if above[best] - below[best] < -_TOUCHING * np.abs(edges).max():
        return None
    return np.append(normals[best], -(above[best] + below[best]) / 2)
