"""A plane's cut through a grid, as a textured polygon."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import BOX_EDGES, box_corners
from renderer.maths.grids import trilinear
from renderer.scene.color_maps import ColorMap
from renderer.scene.geometry import Mesh
from renderer.scene.material import Material
from renderer.scene.texture import Texture

_FEWEST_TEXELS, _MOST_TEXELS = 256, 2048


def slice_mesh(grid: Array, spacing: Array, bounds: Array, point: Array, normal: Array, colors: ColorMap) -> Mesh:
    # The picture's rows follow the grid's own wherever they can, so that a straight cut shows the samples themselves.
    across = np.eye(3)[np.abs(normal).argmin()]
    across -= normal * (across @ normal)
    axes = np.array([across, np.cross(normal, across)]) / np.linalg.norm(across)
    corners = _outline(box_corners(bounds), point, normal, axes)
    if len(corners) < 3:
        return Mesh(np.zeros((0, 3)), np.zeros((0, 3), int), name="slice")
    flat = (corners - point) @ axes.T
    lowest, span = flat.min(axis=0), np.ptp(flat, axis=0)
    cells = np.maximum(np.rint(span * np.linalg.norm(axes / spacing, axis=1)), 1)
    # Colours are mixed between texels, where it is values that should be, so a coarse grid gets finer ones.
    counts = np.minimum(cells * np.ceil(_FEWEST_TEXELS / cells), _MOST_TEXELS - 1).astype(int) + 1
    places = np.indices(counts[::-1])[::-1].reshape(2, -1) * (span / (counts - 1))[:, None] + lowest[:, None]
    values = trilinear(grid, (axes.T @ places + point[:, None]) / spacing[:, None]).reshape(counts[::-1])
    pixels = np.dstack([colors(values), np.isfinite(values) * np.uint8(255)])
    material = Material(shading="unlit", base_color_texture=Texture(pixels, wrap="clamp"), alpha_mode="mask")
    fan = [(0, corner, corner + 1) for corner in range(1, len(corners) - 1)]
    uvs = ((flat - lowest) / span * (counts - 1) + 0.5) / counts
    return Mesh(corners, fan, uvs=uvs, material=material, name="slice")


def _outline(box: Array, point: Array, normal: Array, axes: Array) -> Array:
    """Where the plane meets the box's edges, anticlockwise about the normal."""
    heights = (box - point) @ normal
    heights[np.abs(heights) < 1e-9 * np.ptp(heights)] = 0
    first, second = BOX_EDGES[heights[BOX_EDGES].prod(axis=1) < 0].T
    shares = (heights[first] / (heights[first] - heights[second]))[:, None]
    corners = np.vstack([box[heights == 0], box[first] + (box[second] - box[first]) * shares])
    if len(corners) < 3:
        return corners
    x, y = axes @ (corners - corners.mean(axis=0)).T
    return np.asarray(corners[np.argsort(np.arctan2(y, x))])
