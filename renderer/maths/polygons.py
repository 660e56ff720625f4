"""Cutting polygons and strips into triangles that keep their winding."""

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, concatenated_ranges

MOST_CONCAVE_CORNERS = 10_000
"""Ear clipping takes quadratic time. A polygon that a fan covers may have any number of corners."""

_BATCH = 1 << 15
_ROUNDING = 1e-6


def triangulate(positions: Array, corners: Array, sizes: Array) -> tuple[Array, Array]:
    """Cut polygons, whose vertex numbers stand end to end in `corners`, into `size - 2` triangles each.

    Returns (T, 3) places in `corners`, so that whatever belongs to a corner can follow it, and each
    triangle's polygon. Triangles are in their polygons' order.
    """
    starts = (np.cumsum(sizes) - sizes).astype(np.int32)
    counts = np.maximum(sizes - 2, 0)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    polygons = np.repeat(np.arange(len(sizes), dtype=np.int32), counts)
    triangles = np.empty((len(polygons), 3), np.int32)
    triangles[:, 0] = starts.take(polygons)
    triangles[:, 1] = np.arange(1, len(polygons) + 1) + (starts - bounds[:-1]).take(polygons)
    triangles[:, 2] = triangles[:, 1] + 1

    large = np.flatnonzero(sizes > 3)
    normals, folded = np.empty((len(large), 3)), np.empty(len(large), bool)
    for first in range(0, len(large), _BATCH // 4):
        batch = slice(first, first + _BATCH // 4)
        fans = triangles.take(concatenated_ranges(bounds[large[batch]], counts[large[batch]]), axis=0)
        normals[batch], folded[batch] = _inspect_fans(positions, corners.take(fans.T), counts[large[batch]])
    concave, normals = large[folded], normals[folded]
    if len(concave) and (largest := sizes[concave].max()) > MOST_CONCAVE_CORNERS:
        raise InputError(f"a concave polygon has {largest} corners, and the limit is {MOST_CONCAVE_CORNERS}")

    # Polygons of about one size are clipped in step, so Python runs once for each corner of the largest.
    widths = 1 << np.ceil(np.log2(sizes[concave], dtype=np.float64)).astype(np.int64)
    for width in np.unique(widths).tolist():
        alike = np.flatnonzero(widths == width)
        for group in np.array_split(alike, min(len(alike), len(alike) * width // _BATCH + 1)):
            chosen = concave[group]
            places = starts[chosen, None] + np.minimum(np.arange(sizes[chosen].max()), sizes[chosen, None] - 1)
            ears = _clip_ears(*_flattened(positions[corners[places]], normals[group]), sizes[chosen])
            in_use = np.arange(ears.shape[1]) < counts[chosen, None]
            triangles[concatenated_ranges(bounds[chosen], counts[chosen])] = (ears + starts[chosen, None, None])[in_use]
    return triangles, polygons


def strip_triangles(vertices: Array, sizes: Array) -> Array:
    """The (T, 3) vertex numbers of strips that stand end to end, in which -1 also starts a new strip."""
    vertices = np.insert(vertices, np.cumsum(sizes), -1)
    is_break = vertices == -1
    a, b, c = vertices[:-2], vertices[1:-1], vertices[2:]
    # A repeated vertex only stitches two strips together.
    kept = np.flatnonzero(~(is_break[:-2] | is_break[1:-1] | is_break[2:]) & (a != b) & (b != c) & (a != c))
    strip_starts = np.maximum.accumulate(np.where(is_break, np.arange(1, len(vertices) + 1), 0))
    odd = (kept - strip_starts.take(kept)) & 1
    return np.stack([vertices.take(kept + odd), vertices.take(kept + 1 - odd), c.take(kept)], axis=1)


def _inspect_fans(positions: Array, fans: Array, counts: Array) -> tuple[Array, Array]:
    """Each polygon's normal, and whether its fan folds back on itself. `fans` is (3, T) vertex numbers."""
    hub, second, third = positions.take(fans, axis=0).astype(np.float64, copy=False)
    (ax, ay, az), (bx, by, bz) = (second - hub).T, (third - hub).T
    areas = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    owners = np.repeat(np.arange(len(counts)), counts)
    normals = np.array([np.bincount(owners, component) for component in areas])
    backward = np.bincount(owners, np.minimum((areas * normals.take(owners, axis=1)).sum(axis=0), 0))
    return normals.T, backward < -_ROUNDING * (normals * normals).sum(axis=0)


def _flattened(points: Array, normals: Array) -> tuple[Array, Array]:
    """(P, N, 3) outlines as anticlockwise x and y. Dropping an axis, unlike turning, keeps straight runs straight."""
    rows, axis = np.arange(len(points)), np.abs(normals).argmax(axis=1)
    points = points.astype(np.float64) - points[:, :1]
    return points[rows, :, (axis + 1) % 3], points[rows, :, (axis + 2) % 3] * np.sign(normals[rows, axis])[:, None]


def _clip_ears(x: Array, y: Array, sizes: Array) -> Array:
    """(P, N - 2, 3) corner numbers for P outlines that are padded to N corners (Meisters, 1975).

    A cursor goes round each outline, and steps back after a cut, since only a cut makes a new ear.
    """
    count, width = x.shape
    columns = np.arange(width)
    before, after = (columns - 1) % sizes[:, None], (columns + 1) % sizes[:, None]
    remains = columns < sizes[:, None]
    ears = np.zeros((count, width - 2, 3), np.int64)
    cursors, made, tries = np.zeros((3, count), np.int64)
    rows = np.arange(count)
    while len(rows):
        tip = cursors[rows]
        corners = np.array([before[rows, tip], tip, after[rows, tip]])
        # An outline that crosses itself may run out of ears. It is then cut anyhow.
        cut = _is_ear(x[rows], y[rows], remains[rows], corners) | (tries[rows] > 4 * sizes[rows])
        cursors[rows] = np.where(cut, corners[0], corners[2])
        tries[rows] += 1
        done, (left, tip, right) = rows[cut], corners[:, cut]
        ears[done, made[done]] = corners[:, cut].T
        after[done, left], before[done, right], remains[done, tip] = right, left, False
        made[done] += 1
        rows = rows[made[rows] < sizes[rows] - 2]
    return ears


def _is_ear(x: Array, y: Array, remains: Array, corners: Array) -> Array:
    """Whether each outline's triangle, given as (3, P) corner numbers, can be cut off."""
    rows = np.arange(len(x))
    corner_x, corner_y = x[rows, corners], y[rows, corners]
    edge_x, edge_y = corner_x[[1, 2, 0]] - corner_x, corner_y[[1, 2, 0]] - corner_y
    turn = edge_x[0] * edge_y[1] - edge_y[0] * edge_x[1]
    is_spike = (turn == 0) & (edge_x[0] * edge_x[1] + edge_y[0] * edge_y[1] <= 0)
    if not (turn > 0).any():
        return np.asarray(is_spike)
    dx, dy = x - corner_x[..., None], y - corner_y[..., None]
    # The bridge to a hole passes its ends twice, so a point on one of the triangle's corners is not in the way.
    inside = (edge_x[..., None] * dy >= edge_y[..., None] * dx) & ((dx != 0) | (dy != 0))
    return np.asarray(is_spike | ((turn > 0) & ~(inside.all(axis=0) & remains).any(axis=1)))
