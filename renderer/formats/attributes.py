"""Checking the numbers that mesh files hold, and bringing them to this package's conventions."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.levels import full_scale
from renderer.formats.model_files import ModelFiles
from renderer.maths.arrays import Array, all_finite
from renderer.scene.material import default_material

Locate: TypeAlias = Callable[[int], str]
"""Says where a row is in the file, such as "line 7" or "face 3"."""


def owner_of(place: int, sizes: Array) -> int:
    """Which of some lists, laid end to end, holds `place`."""
    return int(np.searchsorted(np.cumsum(sizes), place, side="right"))


def checked_positions(positions: Array, locate: Locate) -> Array:
    if not all_finite(positions):
        raise FormatError(f"{locate(int(np.isfinite(positions).argmin()) // 3)}: a position is NaN or infinite")
    return positions


def checked_indices(indices: Array, count: int, locate: Locate, lowest: int = 0) -> Array:
    """Vertex numbers of any type, as int32."""
    numbers = indices.astype(np.int32, copy=False)
    is_exact = np.can_cast(indices.dtype, np.int32) or np.array_equal(numbers, indices)
    # Read as unsigned, a negative number is huge, so one pass checks both ends.
    unsigned = (numbers - lowest if lowest else numbers).view(np.uint32)
    if numbers.size and not (is_exact and unsigned.max() < count - lowest):
        place = int(((numbers != indices) | (numbers < lowest) | (numbers >= count)).argmax())
        raise FormatError(
            f"{locate(place)}: there is no vertex {indices[place]:.12g}; the file has {count}, numbered from 0"
        )
    return numbers


def usable_normals(normals: Array) -> Array:
    """Exporters write NaN where they could not work a normal out. Zero asks for one to be made."""
    normals = normals.astype(np.float32)
    if not np.isfinite(normals).all():
        normals[~np.isfinite(normals).all(axis=1)] = 0
    return normals


def top_left_uvs(uvs: Array, files: ModelFiles) -> Array:
    """From (N, 2) texture points whose v runs upwards."""
    flipped = uvs.astype(np.float32)
    if not (is_finite := np.isfinite(flipped)).all():
        files.warn(f"{np.count_nonzero(~is_finite)} texture coordinates are NaN or infinite, and are taken as 0")
        flipped[~is_finite] = 0
    flipped[:, 1] = 1 - flipped[:, 1]
    return flipped


def usable_colors(channels: Array) -> Array | None:
    """From (N, 3 or 4) bytes, or numbers whose scale must be inferred and in which NaN means "not given"."""
    if channels.dtype != np.uint8:
        channels = channels.astype(np.float32)
        if np.isnan(channels[:, 0]).all():
            return None
        # Alpha is scaled apart, because "255 0 0 1" is a common way to write opaque red.
        for group in (channels[:, :3], channels[:, 3:]):
            group /= full_scale(np.fmax.reduce(group, axis=None, initial=0))
        not_given = np.asarray(default_material().base_color, np.float32)[: channels.shape[1]]
        channels = np.where(np.isnan(channels), not_given, channels).clip(0, 1)
    # Scanners leave alpha at zero throughout, and nobody means a wholly invisible model.
    if channels.shape[1] == 4 and not channels[:, 3].any():
        return channels[:, :3]
    return channels


def is_one_color(colors: Array) -> bool:
    return bool((colors[1:] == colors[:-1]).all())
