"""Closed surfaces, wound outwards, of about unit radius."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Surface(NamedTuple):
    positions: Array
    faces: Array
    normals: Array
    uvs: Array | None = None


def vertex_normals(positions: Array, faces: Array) -> Array:
    """Area-weighted unit normals. Some engines are timed on this, so it works on contiguous columns."""
    corners = np.ascontiguousarray(faces.T, np.intp)
    first, second, third = np.ascontiguousarray(positions.T).take(corners, axis=1).swapaxes(0, 1)
    (ax, ay, az), (bx, by, bz) = second - first, third - first
    areas = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    sums = np.array([np.bincount(corners.ravel(), np.tile(area, 3), len(positions)) for area in areas], np.float32)
    return np.ascontiguousarray((sums / np.sqrt((sums * sums).sum(axis=0))).T)


def fractal_noise(rng: np.random.Generator, points: Array, octaves: int) -> Array:
    """A smooth field of about -1 to 1 at (N, 3) points, from plane waves that get finer and fainter."""
    points, field = points.astype(np.float32), np.zeros(len(points), np.float32)
    for octave in range(octaves):
        for direction in _unit(rng.normal(size=(6, 3))):
            wave = (direction * 2.5 * 2**octave).astype(np.float32)
            field += 0.25 * 0.52**octave * np.sin(points @ wave + rng.uniform(0, 2 * np.pi))
    return field


def boulder(rng: np.random.Generator, cells: int, octaves: int, *, with_uvs: bool = False) -> Surface:
    """A bumpy ball of 12 * cells² triangles. With UVs, vertices are doubled along the seams, as exporters do."""
    directions, split_faces, merged_of_split, uvs = _cube_sphere(cells)
    radii = 1 + 0.2 * fractal_noise(rng, directions, octaves)
    ball = _smooth(directions * (radii / radii.max())[:, None], merged_of_split[split_faces])
    if not with_uvs:
        return ball
    return Surface(ball.positions[merged_of_split], split_faces, ball.normals[merged_of_split], uvs)


def small_part(rng: np.random.Generator, triangles: int) -> Surface:
    """A block, a ring or a turned piece of random proportions, with roughly this many triangles."""
    make = (_block, _ring, _turned_piece)[rng.integers(3)]
    positions, faces = make(rng, triangles)
    return _smooth(positions / np.linalg.norm(positions, axis=1).max(), faces)


def tapered_arm(levels: int, segments: int) -> Surface:
    """From the origin to (0, 1, 0)."""
    heights = np.linspace(0, 1, levels)
    return _smooth(*_capped(0.2 - 0.17 * heights, heights, segments))


def round_table(segments: int) -> Surface:
    """A disc whose top is at y = 0. A ring just inside the rim keeps the top's normals upright."""
    return _smooth(*_capped(np.array([1, 1, 0.99, 0.98]), np.array([-0.04, -0.01, 0, 0]), segments))


def _block(rng: np.random.Generator, triangles: int) -> tuple[Array, Array]:
    directions, split_faces, merged_of_split, _ = _cube_sphere(round((triangles / 12) ** 0.5))
    rounded_cube = directions / np.linalg.norm(directions, rng.uniform(3, 10), axis=1, keepdims=True)
    return rounded_cube * rng.uniform(0.45, 1, 3), merged_of_split[split_faces]


def _ring(rng: np.random.Generator, triangles: int) -> tuple[Array, Array]:
    sides = round((triangles / 4) ** 0.5)
    angles, thickness = np.arange(sides) * 2 * np.pi / sides, rng.uniform(0.25, 0.55)
    radii, heights = 1 + thickness * np.cos(angles), thickness * rng.uniform(1, 2) * np.sin(angles)
    positions, grid = _revolved(radii, heights, 2 * sides)
    return positions, _grid_faces(np.vstack([grid, grid[:1]]))


def _turned_piece(rng: np.random.Generator, triangles: int) -> tuple[Array, Array]:
    levels = round((triangles / 3) ** 0.5)
    return _capped(rng.uniform(0.35, 0.75, levels), np.linspace(-1, 1, levels), triangles // (2 * levels))


def _capped(radii: Array, heights: Array, segments: int) -> tuple[Array, Array]:
    """A profile turned about Y, and closed with flat ends."""
    positions, grid = _revolved(radii, heights, segments)
    bottom, top = np.full((2, 1, grid.shape[1]), len(positions)) + np.arange(2)[:, None, None]
    faces = _grid_faces(np.vstack([bottom, grid, top]))
    # Each cell that touches an end's centre has one triangle with no area.
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    return np.vstack([positions, (0, heights[0], 0), (0, heights[-1], 0)]), faces[has_area]


def _revolved(radii: Array, heights: Array, segments: int) -> tuple[Array, Array]:
    """A profile turned about Y, and its grid of vertex numbers, whose last column repeats the first."""
    angles = np.arange(segments) * 2 * np.pi / segments
    x, z = np.outer(radii, np.sin(angles)), np.outer(radii, np.cos(angles))
    positions = np.stack([x, np.broadcast_to(heights[:, None], x.shape), z], axis=-1).reshape(-1, 3)
    grid = np.arange(len(positions)).reshape(x.shape)
    return positions, np.hstack([grid, grid[:, :1]])


def _cube_sphere(cells: int) -> tuple[Array, Array, Array, Array]:
    """Unit directions; and, for six separate square charts, the faces and each vertex's direction number and UV."""
    across, up = np.meshgrid(np.arange(cells + 1), np.arange(cells + 1))
    front = np.stack([across, up, np.full_like(up, cells)], axis=-1)
    back = np.stack([up, across, np.zeros_like(up)], axis=-1)
    lattice = np.stack([np.roll(side, turn, axis=-1) for side in (front, back) for turn in range(3)]).reshape(-1, 3)
    keys = np.ravel_multi_index(tuple(lattice.T), (cells + 1,) * 3)
    _, firsts, merged_of_split = np.unique(keys, return_index=True, return_inverse=True)
    # Equal angles, not equal steps along the cube, keep the triangles about the same size.
    directions = _unit(np.tan((lattice[firsts] / cells - 0.5) * np.pi / 2))
    faces = np.vstack([_grid_faces(chart) for chart in np.arange(len(lattice)).reshape(6, *up.shape)])
    chart_uvs = np.stack([across, up], axis=-1).reshape(-1, 2) / cells
    uvs = np.vstack([np.add(chart_uvs, (chart % 3, chart // 3)) / (3, 2) for chart in range(6)])
    return directions, faces, merged_of_split, uvs.astype(np.float32)


def _grid_faces(grid: Array) -> Array:
    """Two triangles for each cell of a grid of vertex numbers: anticlockwise if columns go right and rows go up."""
    low_left, low_right, high_right, high_left = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([low_left, low_right, high_right, low_left, high_right, high_left], axis=-1).reshape(-1, 3)


def _smooth(positions: Array, faces: Array) -> Surface:
    return Surface(positions.astype(np.float32), faces, vertex_normals(positions, faces))


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units
