"""Simple solids, centred on the origin and wound outwards, with exact normals.

Seen from outside, a texture is upright and not mirrored. Vertices that are doubled for a seam, a pole or a
hard edge have bit-identical positions, so the solids are closed.
"""

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, positive, whole_number
from renderer.scene.geometry import Mesh
from renderer.scene.material import Material

_Patch = tuple[Array, Array, Array]
"""Positions, normals and UVs as (rows, columns, N) grids. From outside, rows run down and columns to the right."""

_X, _Y, _Z = np.eye(3)
_BOX_NORMALS_AND_TOPS = ((_Z, _Y), (_X, _Y), (-_Z, _Y), (-_X, _Y), (_Y, -_Z), (-_Y, _Z))
_MOST_SEGMENTS = 4096


def box(size: ArrayLike = 1.0, *, material: Material | None = None) -> Mesh:
    """`size` is one length, or one each along X, Y and Z. Each side shows the whole texture."""
    lengths = _lengths(size, 3)
    sides = [_rectangle(normal / 2, normal, top, lengths) for normal, top in _BOX_NORMALS_AND_TOPS]
    return _mesh(sides, material, "box")


def plane(size: ArrayLike = 1.0, *, material: Material | None = None) -> Mesh:
    """A rectangle that faces +Y. `size` is one length, or one each along X and Z. The texture's top is at -Z."""
    width, depth = _lengths(size, 2)
    return _mesh([_rectangle(np.zeros(3), _Y, -_Z, np.array([width, 0, depth]))], material, "plane")


def sphere(radius: float = 0.5, segments: int = 48, *, material: Material | None = None) -> Mesh:
    """`segments` round the equator, and half as many from pole to pole. The texture's centre faces +Z."""
    radius, outwards = positive(radius, "radius"), _ring(segments, "segments")
    latitudes = np.linspace(np.pi / 2, -np.pi / 2, max(2, segments // 2) + 1)
    spread = np.cos(latitudes)
    spread[[0, -1]] = 0
    normals = _revolved(outwards, spread, np.sin(latitudes))
    return _mesh([(normals * radius, normals, _grid_uvs(normals))], material, "sphere")


def cylinder(radius: float = 0.5, height: float = 1.0, segments: int = 48, *, material: Material | None = None) -> Mesh:
    """Along Y, with caps. The texture wraps the side with its centre facing +Z, and each cap shows a disc of it."""
    radius, half, outwards = positive(radius, "radius"), positive(height, "height") / 2, _ring(segments, "segments")
    side = _revolved(outwards, (radius, radius), (half, -half))
    patches = [(side, np.broadcast_to(outwards, side.shape), _grid_uvs(side))]
    for sign, radii in ((1, (0, radius)), (-1, (radius, 0))):
        cap = _revolved(outwards, radii, (sign * half, sign * half))
        patches.append((cap, np.broadcast_to(sign * _Y, cap.shape), 0.5 + cap[..., ::2] * (1, sign) / (2 * radius)))
    return _mesh(patches, material, "cylinder")


def torus(
    radius: float = 0.375,
    tube_radius: float = 0.125,
    segments: int = 48,
    tube_segments: int = 24,
    *,
    material: Material | None = None,
) -> Mesh:
    """A ring round Y. `radius` is to the middle of the tube. The texture's centre is on the outer rim, facing +Z."""
    radius, tube_radius = positive(radius, "radius"), positive(tube_radius, "tube_radius")
    if tube_radius >= radius:
        raise InputError(f"tube_radius must be less than radius, but they are {tube_radius:g} and {radius:g}")
    outwards, tube = _ring(segments, "segments"), _ring(tube_segments, "tube_segments")
    normals = _revolved(outwards, tube[:, 2], -tube[:, 0])
    return _mesh([(outwards * radius + normals * tube_radius, normals, _grid_uvs(normals))], material, "torus")


def _lengths(size: ArrayLike, count: int) -> Array:
    lengths = [size] * count if np.ndim(size) == 0 else float_array(size, "size", (count,)).tolist()
    return np.array([positive(length, "size") for length in lengths])


def _ring(segments: int, name: str) -> Array:
    """Unit vectors round Y, from -Z through -X, +Z and +X, and back to exactly the first."""
    count = whole_number(segments, name, 3, _MOST_SEGMENTS)
    angles = 2 * np.pi * (np.arange(count + 1) % count) / count
    return np.stack([-np.sin(angles), np.zeros_like(angles), -np.cos(angles)], axis=1)


def _revolved(outwards: Array, radii: ArrayLike, heights: ArrayLike) -> Array:
    """A grid with a row for each point of a profile, swept round Y."""
    return np.asarray(np.reshape(radii, (-1, 1, 1)) * outwards + np.reshape(heights, (-1, 1, 1)) * _Y)


def _grid_uvs(grid: Array) -> Array:
    return np.stack(np.meshgrid(np.linspace(0, 1, grid.shape[1]), np.linspace(0, 1, grid.shape[0])), axis=-1)


def _rectangle(centre: Array, normal: Array, top: Array, scale: Array) -> _Patch:
    uvs = _grid_uvs(np.empty((2, 2)))
    positions = centre + (uvs - 0.5) @ np.array([np.cross(top, normal), -top])
    return positions * scale, np.broadcast_to(normal, positions.shape), uvs


def _mesh(patches: list[_Patch], material: Material | None, name: str) -> Mesh:
    # Adding zero turns -0.0 into 0.0, whose bits differ.
    positions, normals, uvs = (
        np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids]) + 0.0
        for grids in zip(*patches, strict=True)
    )
    cells, first = [], 0
    for grid, _, _ in patches:
        at = first + np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
        top_left, top_right, bottom_left, bottom_right = at[:-1, :-1], at[:-1, 1:], at[1:, :-1], at[1:, 1:]
        cells.append(np.stack([top_left, bottom_left, bottom_right, top_left, bottom_right, top_right], axis=-1))
        first += at.size
    faces = np.concatenate([cell.reshape(-1, 3) for cell in cells])
    # At a pole or a cap's centre, one triangle of each cell has no area.
    corners = positions[faces]
    faces = faces[(corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)]
    used, renumbered = np.unique(faces, return_inverse=True)
    return Mesh(positions[used], renumbered.reshape(-1, 3), normals[used], uvs[used], material=material, name=name)
