"""Masks and boxes of the instances in an `instance` output."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from renderer.maths.arrays import Array, Size

Box: TypeAlias = tuple[int, int, int, int]
"""The left column, the top row, the width and the height, in whole pixels, as in COCO."""


class Region(NamedTuple):
    """Some pixels of a frame, kept as runs so that thousands of instances take little memory.

    Pixels are counted down each column in turn, as COCO counts them.
    """

    size: Size
    starts: Array
    stops: Array

    @classmethod
    def empty(cls, size: Size) -> "Region":
        return cls(size, np.zeros(0, np.int64), np.zeros(0, np.int64))

    @classmethod
    def of(cls, mask: Array) -> "Region":
        return dict(regions_of(mask)).get(True, cls.empty((mask.shape[1], mask.shape[0])))

    @property
    def area(self) -> int:
        return int((self.stops - self.starts).sum())

    @property
    def box(self) -> Box | None:
        if not len(self.starts):
            return None
        height = self.size[1]
        (first_columns, tops), (last_columns, bottoms) = divmod(self.starts, height), divmod(self.stops - 1, height)
        top, bottom = (0, height - 1) if (first_columns != last_columns).any() else (tops.min(), bottoms.max())
        return int(first_columns[0]), int(top), int(last_columns[-1] - first_columns[0] + 1), int(bottom - top + 1)

    @property
    def mask(self) -> Array:
        """bool (H, W)."""
        counts = self._counts()
        return np.ascontiguousarray(np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(self.size).T)

    def run_lengths(self) -> dict[str, Any]:
        """COCO's compressed run-length encoding."""
        counts = self._counts()
        values = counts.copy()
        values[3:] -= counts[1:-2]
        # Each value is cut into groups of five bits, lowest first, until only its sign is left. A sixth says "more".
        shifted = values[:, None] >> 5 * np.arange(8)
        goes_on = (shifted >> 4 != 0) & (shifted >> 4 != -1)
        is_written = np.hstack([np.ones((len(values), 1), bool), goes_on[:, :-1]])
        letters = (48 + (shifted & 31) + 32 * goes_on)[is_written]
        return {"size": [self.size[1], self.size[0]], "counts": letters.astype(np.uint8).tobytes().decode()}

    def _counts(self) -> Array:
        """The lengths of the gaps and the runs in turn, a gap first."""
        edges = np.stack([self.starts, self.stops], axis=1).ravel()
        counts = np.diff(edges, prepend=0, append=self.size[0] * self.size[1])
        return counts if counts[-1] else counts[:-1]


def regions_of(instances: Array) -> Iterator[tuple[int, Region]]:
    """Each id but 0, lowest first, with its pixels."""
    pixels = instances.T.ravel()
    edges = np.concatenate([[0], np.flatnonzero(pixels[1:] != pixels[:-1]) + 1, [len(pixels)]])
    ids = pixels[edges[:-1]]
    order = np.argsort(ids, kind="stable")
    for runs in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        if ids[runs[0]]:
            yield ids[runs[0]].item(), Region((instances.shape[1], instances.shape[0]), edges[runs], edges[runs + 1])
