"""Where values cross a level: surfaces in a grid, and lines in a picture or on a mesh."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError, RendererError
from renderer.maths.arrays import Array, float_array, number, whole_number
from renderer.maths.grids import finite_range, gradients, value_array
from renderer.scene.color_maps import ColorMap
from renderer.scene.geometry import Lines, Mesh
from renderer.scene.material import Material
from renderer.scene.volume import Volume, checked_spacing

NEEDS_EXTRA = "the extra 'volume' (pip install 'gl-renderer[volume]')"
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_QUARTERS = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])


def isosurface(
    array: ArrayLike | Volume, level: float, spacing: ArrayLike | None = None, material: Material | None = None
) -> Mesh:
    """The surface where an array or a Volume has this value, by marching cubes. It has no faces if there is none.

    Its outside is the lower side, unless nearly all the grid's border is higher. NaN is outside. `spacing` is by
    default (1, 1, 1), or the Volume's own.
    """
    try:
        from skimage.measure import marching_cubes
    except ImportError:
        raise RendererError(f"isosurface needs {NEEDS_EXTRA}") from None
    volume, level = array if isinstance(array, Volume) else Volume(array), number(level, "level")
    lengths = np.array(volume.spacing if spacing is None else checked_spacing(spacing, "spacing"))
    low, high = volume.range
    # Heights above the level, about 1 in size: the library works in float32, and with an absolute tolerance.
    scale = (-1 if volume.survey.is_hollow(level) else 1) / (high - low or abs(high - level) or 1)
    heights = np.empty(volume.array.shape, np.float32)
    for layer, values in zip(heights, volume.array, strict=True):
        layer[:] = np.nan_to_num((values - np.float64(level)) * scale, nan=-1.0)
    if min(heights.shape) < 2 or not heights.min() <= 0 < heights.max():
        return Mesh(np.zeros((0, 3)), np.zeros((0, 3), int), material=material, name="isosurface")
    points, faces, *_ = marching_cubes(heights, 0.0, gradient_direction="ascent")  # type: ignore[no-untyped-call]
    normals = -gradients(heights, points.T.astype(np.float64)).T / lengths
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    return Mesh(points * lengths, faces, normals, material=material, crease_angle=180, name="isosurface")


def isolines(
    values: ArrayLike,
    levels: ArrayLike = 10,
    mesh: Mesh | None = None,
    spacing: ArrayLike = (1, 1),
    *,
    colors: Any = "black",
    size: float = 1.5,
) -> Lines:
    """The lines where a 2D array, or a value for each vertex of `mesh`, crosses each of the levels.

    `values[i, j]` is at `(i, j) * spacing`, with z = 0. `levels` is a list, or one float; an integer asks for that
    many, evenly spread. `colors` is one colour, or a ColorMap.
    """
    field = value_array(values, "values").astype(np.float64)
    field[np.isinf(field)] = np.nan
    if isinstance(levels, int | np.integer):
        levels = np.linspace(*finite_range(field), whole_number(levels, "levels", 1, 10_000) + 2)[1:-1]
    heights = float_array(np.atleast_1d(levels), "levels", (None,))
    if mesh is None:
        if field.ndim != 2:
            raise InputError(f"values must have two axes, or come with mesh=, and they have shape {field.shape}")
        lengths = (*checked_spacing(spacing, "spacing", 2), 0)
        pieces = [_crossings(*_cells_crossing(field, level), level) * lengths for level in heights]
    elif not isinstance(mesh, Mesh) or field.shape != (len(mesh.positions),):
        raise InputError("mesh must be a Mesh, and values must have one entry for each of its vertices")
    else:
        pieces = [_crossings(mesh.positions, mesh.faces, field, level) for level in heights]
    ends = np.concatenate([np.zeros((0, 3)), *pieces])
    if isinstance(colors, ColorMap):
        colors = colors(heights).repeat([len(piece) for piece in pieces], axis=0)
    return Lines(ends, np.arange(len(ends)).reshape(-1, 2), colors, size, name="isolines")


def _cells_crossing(field: Array, level: float) -> tuple[Array, Array, Array]:
    """Positions, triangles and values. Each cell is four triangles about its middle, which settles the saddles."""
    is_above = field > level
    counts = np.sum([is_above[i : len(field) - 1 + i, j : field.shape[1] - 1 + j] for i, j in _SQUARE], axis=0)
    corners = np.argwhere((counts > 0) & (counts < 4))[:, None] + _SQUARE
    points = np.dstack([corners, field[corners[..., 0], corners[..., 1]]])
    points = np.hstack([points, points.mean(axis=1, keepdims=True)]).reshape(-1, 3)
    triangles = (5 * np.arange(len(corners))[:, None, None] + _QUARTERS).reshape(-1, 3)
    return np.column_stack([points[:, :2], np.zeros(len(points))]), triangles, points[:, 2]


def _crossings(positions: Array, triangles: Array, values: Array, level: float) -> Array:
    """(2 N, 3): the two ends of each crossed triangle's segment."""
    is_above = (values > level)[triangles]
    is_whole = np.isfinite(values)[triangles].all(axis=1, keepdims=True)
    is_crossed = (is_above != np.roll(is_above, -1, axis=1)) & is_whole
    rows, sides = np.nonzero(is_crossed)
    first, second = triangles[rows, sides], triangles[rows, (sides + 1) % 3]
    shares = ((level - values[first]) / (values[second] - values[first]))[:, None]
    return np.asarray(positions[first] * (1 - shares) + positions[second] * shares)
