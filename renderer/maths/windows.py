"""The greatest value in each of many rectangles of a grid."""

import numpy as np

from renderer.maths.arrays import Array


def greatest_around(grid: Array, firsts: Array, lasts: Array) -> Array:
    """At least the greatest in each rectangle, whose corner cells are (2, N) columns and rows, inside the grid.

    Four squares cover it, each with a side that is a power of two. They reach past a thin one.
    """
    levels = np.frexp((lasts - firsts + 1).max(axis=0))[1] - 1
    squares = np.empty((levels.max() + 1, *grid.shape), grid.dtype)
    squares[0] = grid
    for level in range(1, len(squares)):
        own, half = squares[level], 2 ** (level - 1)
        own[:] = squares[level - 1]
        own[:-half] = np.maximum(own[:-half], own[half:])
        own[:, :-half] = np.maximum(own[:, :-half], own[:, half:])
    columns, rows = np.stack([firsts, np.maximum(lasts + 1 - (1 << levels), firsts)], axis=1)
    return np.asarray(squares[levels, rows[:, None], columns].max(axis=(0, 1)))
