"""Which of millions of opaque dots can be seen at all, found without drawing them.

The nearest dot of each pixel is rasterised into a depth picture. A dot that is behind that picture at every
sample that it covers cannot show. Each test errs towards keeping a dot, so the picture stays exactly the same.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array, Size

_CHUNK = 2**15
"""Points, whose working arrays then stay in a processor's cache."""
_PIXEL_ERROR = 0.008
"""More than rounding, and a device's snapping to 1/256 of a pixel, can move a dot."""
_WORTH_ANOTHER_LOOK = 1.5
"""Dots kept for each pixel that has one. Those that were tested early may have been hidden since."""
_NO_DOT = np.iinfo(np.int64).max


class Footprint(NamedTuple):
    """When a dot covers one of a pixel's samples."""

    x: float
    y: float
    """The place in the pixel, from 0 to 1, that distances are measured to."""
    radius: float
    is_square: bool


class Dots(NamedTuple):
    x: Array
    y: Array
    """In pixels from the picture's corner."""
    depths: Array
    """Positive float32."""
    may_be_drawn: Array
    is_drawn: Array
    """These two differ only for dots within rounding of a plane that clips them."""


@np.errstate(all="ignore")
def visible_dots(
    project: Callable[[slice | Array], Dots],
    count: int,
    size: Size,
    footprints: Sequence[Footprint],
    depth_error: float,
) -> Array:
    """The numbers, in order, of the dots that may show. `depth_error` is more than any depth may be out by."""
    reach = math.ceil(max(each.radius + max(abs(each.x - 0.5), abs(each.y - 0.5)) for each in footprints) - 0.45)
    grid = _Grid(size, reach)
    cells, depths = np.empty(count, np.int32), np.empty(count, np.float32)
    nearest = np.full(grid.count + 1, _NO_DOT)
    for part in _chunks(count):
        dots = project(part)
        cells[part], depths[part] = grid.cells_of(dots), dots.depths
        # Positive floats sort as their bits do, so one minimum finds both a depth and whose it is.
        keys = dots.depths.view(np.int32).astype(np.int64) << 32 | np.arange(part.start, part.stop)
        np.minimum.at(nearest, cells[part], keys)

    pictures = grid.blank(len(footprints))

    def sift(numbers: Array, may_hide: bool) -> Array:
        """Those that are not behind the pictures. If they may hide others, they join the pictures."""
        is_seen = np.zeros(len(numbers), bool)
        for part in _chunks(len(numbers)):
            dots, own_seen = project(numbers[part]), is_seen[part]
            hiding = np.where(dots.is_drawn, dots.depths + np.float32(depth_error), np.float32(np.inf))
            for layer, places, distances in grid.around(dots, footprints):
                picture, radius = pictures[layer], footprints[layer].radius
                behind = picture.take(places)
                own_seen |= (distances < (radius + _PIXEL_ERROR) ** 2) & (dots.depths <= behind)
                if may_hide:
                    # Of several that go to one place, any will do: each is nearer than what was there.
                    nearer = np.flatnonzero((distances < (radius - _PIXEL_ERROR) ** 2) & (hiding < behind))
                    picture[places.take(nearer)] = hiding.take(nearer)
        return np.asarray(numbers[is_seen])

    sift(winners := nearest[:-1][nearest[:-1] != _NO_DOT] & 0xFFFFFFFF, may_hide=True)
    farthest = np.append(grid.farthest_within_reach(pictures.max(axis=0)), np.float32(-np.inf))
    doubtful = np.concatenate([np.flatnonzero(depths[p] <= farthest.take(cells[p])) + p.start for p in _chunks(count)])
    kept = sift(doubtful, may_hide=True)
    return (sift(kept, may_hide=False) if len(kept) > _WORTH_ANOTHER_LOOK * len(winners) else kept).astype(np.int32)


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, count)) for start in range(0, count, _CHUNK))


class _Grid:
    """The picture's pixels in one row, with a border that no footprint can reach across."""

    def __init__(self, size: Size, reach: int) -> None:
        self._size, self._reach, self._border = size, reach, 2 * reach
        self._width, self._height = (length + 2 * self._border for length in size)
        self.count = self._width * self._height

    def cells_of(self, dots: Dots) -> Array:
        """`count` for a dot that cannot touch the picture."""
        (width, height), reach = self._size, self._reach
        is_near = (dots.x >= -reach) & (dots.x < width + reach) & (dots.y >= -reach) & (dots.y < height + reach)
        cells = np.floor(dots.y).astype(np.int32) * self._width + np.floor(dots.x).astype(np.int32)
        return np.where(is_near & dots.may_be_drawn, cells + self._border * (self._width + 1), self.count)

    def around(self, dots: Dots, footprints: Sequence[Footprint]) -> Iterator[tuple[int, Array, Array]]:
        """For each footprint and each cell that it may reach: its number, the cells, and the squared distances."""
        steps, within = range(-self._reach, self._reach + 1), (dots.x - np.floor(dots.x), dots.y - np.floor(dots.y))
        # A point that is projected again may round across the edge of the border.
        most = self._reach * (self._width + 1)
        cells = self.cells_of(dots).clip(most, self.count - 1 - most).astype(np.intp)
        for layer, (*centre, radius, is_square) in enumerate(footprints):
            combine = np.maximum if is_square else np.add
            across, down = ({k: (k + at - own) ** 2 for k in steps} for at, own in zip(centre, within, strict=True))
            least = [{k: max(k + at - 1, -k - at, 0) ** 2 for k in steps} for at in centre]
            for y, x in product(steps, steps):
                if combine(least[0][x], least[1][y]) < (radius + _PIXEL_ERROR) ** 2:
                    yield layer, cells + (y * self._width + x), combine(across[x], down[y])

    def blank(self, layers: int) -> Array:
        """Depth pictures in which anything shows, except in the border."""
        pictures, border = np.full((layers, self._height, self._width), -np.inf, np.float32), self._border
        pictures[:, border:-border, border:-border] = np.inf
        return pictures.reshape(layers, -1)

    def farthest_within_reach(self, picture: Array) -> Array:
        for stride in (1, self._width):
            for _ in range(self._reach):
                picture[stride:] = np.maximum(picture[stride:], picture[:-stride])
                picture[:-stride] = np.maximum(picture[stride:], picture[:-stride])
        return picture
