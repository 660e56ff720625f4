"""A primitive's run of indices as points, segments or triangles."""

import numpy as np

from renderer.formats.gltf import schema
from renderer.maths.arrays import Array


def elements_of(indices: Array, mode: int) -> Array:
    """(N, 1), (N, 2) or (N, 3) corners. A strip keeps its degenerate triangles, so faces keep the file's numbers."""
    if mode == schema.TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode == schema.LINES:
        return indices[: len(indices) // 2 * 2].reshape(-1, 2)
    if mode == schema.LINE_STRIP:
        return np.column_stack([indices[:-1], indices[1:]])
    if mode == schema.LINE_LOOP:
        return np.column_stack([indices, np.roll(indices, -1)])
    if mode == schema.TRIANGLE_STRIP:
        triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
        triangles[1::2] = triangles[1::2, (0, 2, 1)]
        return triangles
    if mode == schema.TRIANGLE_FAN:
        return np.column_stack([indices[1:-1], indices[2:], indices[:1].repeat(len(indices[2:]))])
    return indices.reshape(-1, 1)
