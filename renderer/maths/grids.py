"""Values on a regular grid. NaN and infinity stand for no value."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, as_array

_PIECE = 2**16


def value_array(value: ArrayLike, name: str) -> Array:
    """`value` as an array of real numbers, not copied if it is one. What a masked array hides becomes NaN."""
    array = as_array(value, name)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, not {array.dtype if array.ndim else repr(value)}")
    if np.ma.is_masked(value):
        return np.where(np.ma.getmaskarray(np.asanyarray(value)), np.nan, array)
    return array.astype(np.uint8) if array.dtype.kind == "b" else array


def finite_range(values: Array) -> tuple[float, float]:
    """Zeros if nothing is finite."""
    if values.size == 0:
        return 0.0, 0.0
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    return (low, high) if np.isfinite([low, high]).all() else finite_range(values[np.isfinite(values)])


def histogram(values: Array, bins: int, low: float, high: float) -> tuple[Array, Array]:
    """As numpy's, which refuses a range that is narrow beside its distance from zero."""
    counts, flat = np.zeros(bins, np.int64), values.ravel("K")
    for start in range(0, len(flat), _PIECE):
        counts += np.histogram(flat[start : start + _PIECE] - np.float64(low), bins, (0, high - low))[0]
    return counts, np.linspace(low, high, bins + 1)


def trilinear(grid: Array, points: Array) -> Array:
    """The grid at (3, N) fractional indices, which are held inside it. NaN where most of the weight has no value."""
    if not grid.flags.c_contiguous and grid.flags.f_contiguous:
        return trilinear(grid.T, points[::-1])
    flat, last = grid.ravel(), np.array(grid.shape)[:, None] - 1
    points = points.clip(0, last)
    lower = np.minimum(points.astype(np.intp), np.maximum(last - 1, 0))
    shares, strides = points - lower, np.array([grid.shape[1] * grid.shape[2], grid.shape[2], 1])
    first, steps = strides @ lower, strides * (last[:, 0] > 0)
    sides = 1 - shares, shares
    total, present = np.zeros(len(first)), np.ones(len(first))
    for x, y, z in product((0, 1), repeat=3):
        values, weights = flat.take(first + steps @ (x, y, z)), sides[x][0] * sides[y][1] * sides[z][2]
        if flat.dtype.kind == "f" and (is_missing := ~np.isfinite(values)).any():
            values[is_missing] = 0
            present -= weights * is_missing
        total += values * weights
    return np.asarray(total / np.where(present >= 0.5, present, np.nan))


def gradients(grid: Array, points: Array) -> Array:
    """(3, N) central differences, for each step of an index. They are one-sided at the grid's faces."""
    last, slopes = np.array(grid.shape)[:, None] - 1, []
    for axis, step in enumerate(np.eye(3)[..., None]):
        after, before = np.minimum(points + step, last), np.maximum(points - step, 0)
        slopes.append((trilinear(grid, after) - trilinear(grid, before)) / np.maximum((after - before)[axis], 1e-9))
    return np.nan_to_num(slopes)


def over_blocks(combine: np.ufunc, grid: Array, side: int) -> Array:
    """`combine` over each block of `side` cells. Neighbouring blocks share the samples on the face between them."""
    for _ in range(grid.ndim):
        count = max(1, -(-(len(grid) - 1) // side))
        blocks = grid[: count * side : side].copy()
        for offset in range(1, side + 1):
            layer = grid[offset::side]
            combine(blocks[: len(layer)], layer, out=blocks[: len(layer)])
        grid = np.ascontiguousarray(np.moveaxis(blocks, 0, -1))
    return grid


def dilated(grid: Array) -> Array:
    """Each cell's greatest value, of its own and those of all the cells that it touches."""
    for axis in range(grid.ndim):
        rows, grid = grid.swapaxes(0, axis), grid.copy()
        wider = grid.swapaxes(0, axis)
        np.maximum(wider[1:], rows[:-1], out=wider[1:])
        np.maximum(wider[:-1], rows[1:], out=wider[:-1])
    return grid


def distances_to(is_taken: Array, most: int) -> Array:
    """uint16: how many moves of a chess king each cell is from the nearest that is taken, or `most` if that is less."""
    reached, distances = is_taken, np.zeros(is_taken.shape, np.uint16)
    for _ in range(most):
        if reached.all():
            break
        distances += ~reached
        reached = dilated(reached)
    return distances
