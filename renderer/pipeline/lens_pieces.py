"""The plain pictures that cover a distorting lens's view, and where each pixel's ray is in them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.maths.distortion import Distortion
from renderer.maths.triangles import cross, normalised

OVERSAMPLING = 2
_WIDEST_SINGLE = math.tan(math.radians(65))
_LONGEST_SIDE = 8192


class Piece(NamedTuple):
    """A plain picture, and the pixels that look things up in it."""

    pixels: Array
    rays: Array
    """(3, N), in the lens's own space, with z = 1."""
    piece_from_lens: Array
    intrinsics: Array
    size: Size
    places: Array
    """(2, N): where each ray is in the picture. Texel centres are whole numbers."""
    taps: Array
    """(4, N): the texels nearest to four points spread over each pixel."""


@lru_cache(2)
def pieces_of(distortion: Distortion, intrinsics: tuple[float, ...], size: Size) -> list[Piece]:
    rows, columns = np.indices(size[::-1]).reshape(2, -1)
    inverse = np.linalg.inv(np.reshape(intrinsics, (3, 3)))
    flat = distortion.undistorted(inverse[:2] @ np.array([columns, rows, np.ones(len(rows))]))
    pixels = np.flatnonzero(np.isfinite(flat[0]))
    flat = flat[:, pixels]
    # How each ray moves for a step right and a step down, from how the lens moves it.
    nudge, bent = 1e-6 * np.hypot(1, np.hypot(*flat)), distortion.distorted(flat)
    (a, c), (b, d) = ((distortion.distorted(flat + axis[:, None] * nudge) - bent) / nudge for axis in np.eye(2))
    steps = np.array([[d * x - b * y, a * y - c * x, 0 * a] for x, y in inverse[:2, :2].T]) / (a * d - b * c)
    rays = np.array([*flat, np.ones(len(pixels))])
    if np.hypot(*flat).max(initial=0) <= _WIDEST_SINGLE:
        return [_piece(pixels, rays, steps, np.eye(3))] if len(pixels) else []
    pieces = []
    for right, down in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        if (inside := ((flat[0] >= 0) == (right > 0)) & ((flat[1] >= 0) == (down > 0))).any():
            ahead, across = normalised(np.array([right, down, 1.0])), normalised(np.array([1.0, 0, -right]))
            turn = np.array([across, cross(ahead, across), ahead])
            pieces.append(_piece(pixels[inside], rays[:, inside], steps[..., inside], turn))
    return pieces


def _piece(pixels: Array, rays: Array, steps: Array, piece_from_lens: Array) -> Piece:
    own, own_steps = piece_from_lens @ rays, piece_from_lens @ steps
    flat = own[:2] / own[2]
    right, down = (own_steps[:, :2] - flat * own_steps[:, 2:]) / own[2]
    lowest, span = flat.min(axis=1), np.ptp(flat, axis=1)
    finest = min(np.hypot(*right).min(), np.hypot(*down).min())
    focal = min(OVERSAMPLING / finest, (_LONGEST_SIDE - 6) / max(span.max(), 1e-300))
    centre = 2 - lowest * focal
    width, height = (span * focal + 6).astype(int).tolist()
    places = flat * focal + centre[:, None]
    grid = (-0.125, -0.375), (0.375, -0.125), (-0.375, 0.125), (0.125, 0.375)
    taps = [texel_numbers(np.rint(places + focal * (x * right + y * down)), (width, height)) for x, y in grid]
    intrinsics = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
    return Piece(pixels, rays, piece_from_lens, intrinsics, (width, height), places, np.array(taps))


def texel_numbers(places: Array, size: Size) -> Array:
    return np.asarray(places[1].clip(0, size[1] - 1) * size[0] + places[0].clip(0, size[0] - 1), np.int32)
