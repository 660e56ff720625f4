"""Drawing a picture that is too large for one framebuffer as several that overlap."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.pipeline.backdrop import covering
from renderer.pipeline.settings import Settings
from renderer.pipeline.view import View

MOST_PIXELS = 2**31
_MOST_AT_ONCE = 8192 * 4608
"""Pixels. With four samples of float colour, more would pass the 2 GiB that drivers allow a texture."""
_TILE_SIDE = 4096
_OVERLAP_SHARE = 16
"""Glass and occlusion read their neighbours, so a tile is drawn with a sixteenth more on each side."""


def needs_tiles(size: Size, longest_side: int) -> bool:
    return max(size) > longest_side or size[0] * size[1] > _MOST_AT_ONCE


def draw_in_tiles(
    draw: Callable[[View, Settings], dict[str, Array]],
    view: View,
    settings: Settings,
    longest_side: int,
    arrays: dict[str, Array],
) -> None:
    """Fill one view's arrays."""
    (width, height), side = view.size, min(_TILE_SIDE, longest_side)
    photo = covering(settings.background, view.size) if isinstance(settings.background, np.ndarray) else None
    for (rows, kept_rows), (columns, kept_columns) in product(_spans(height, side), _spans(width, side)):
        size = columns.stop - columns.start, rows.stop - rows.start
        tile = view.tile((columns.start, rows.start), size)
        own = settings if photo is None else replace(settings, background=np.ascontiguousarray(photo[rows, columns]))
        for name, values in draw(tile, own).items():
            arrays[name][rows, columns][kept_rows, kept_columns] = values[kept_rows, kept_columns]


def _spans(length: int, side: int) -> list[tuple[slice, slice]]:
    """Each tile's part of the picture, and the part of the tile that is kept. All tiles are the same size."""
    if length <= side:
        return [(slice(0, length), slice(None))]
    overlap, spans = side // _OVERLAP_SHARE, []
    for first in range(0, length, side - 2 * overlap):
        start = min(max(first - overlap, 0), length - side)
        spans.append((slice(start, start + side), slice(first - start, first - start + side - 2 * overlap)))
    return spans
