"""A transfer function as running sums, from which a shader gets its exact mean over any range of values.

That is pre-integration (Engel, Kraus and Ertl 2001), in the form that does not depend on the step's length.
"""

from functools import cached_property

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb
from renderer.scene.color_maps import window_around
from renderer.scene.transfer import TransferFunction

BINS = 8190
"""As in shaders/volume/field.glsl."""
_MOST_OPACITY = 0.9999
_REACH = 4
"""Windows, on each side of the window. Values that are farther out count as that far, and leave it enough bins."""


class Table:
    def __init__(self, transfer: TransferFunction, value_range: tuple[float, float]) -> None:
        (least, most), (low, high) = window_around(*value_range), transfer.window
        reach = _REACH * (high - low)
        self._first, last = np.clip((least, most), low - reach, high + reach).tolist()
        if last == self._first:
            self._first, last = low - reach, high + reach
        self.bin_width = (last - self._first) / BINS

        def at(share: float) -> Array:
            return transfer(self._first + (np.arange(BINS) + share) * self.bin_width)

        self.colors = at(0.5)
        """Linear, with the opacity."""
        self.colors[:, :3] = linear_from_srgb(self.colors[:, :3])
        # A value at the very foot of a ramp must be clear, or a background of it would fog the whole box.
        self.colors[(at(-0.05)[:, 3] == 0) | (at(1.05)[:, 3] == 0), 3] = 0
        self.extinction = -np.log1p(-np.minimum(self.colors[:, 3], _MOST_OPACITY))
        """The optical depth of one layer."""
        self.unit = float(self.extinction.sum() or 1) / 2**30
        """The extinction that 1 stands for in the sums."""

    def places(self, values: Array | float) -> Array:
        """In bins from the start of the first."""
        return np.asarray((np.asarray(values, np.float64) - self._first) / self.bin_width)

    def bins(self, values: Array, nudge: float = 0) -> Array:
        return np.asarray(np.nan_to_num(self.places(values) + nudge).clip(0, BINS - 1), np.int32)

    def is_visible(self, least: Array, most: Array) -> Array:
        """Whether any value in each range has some opacity."""
        counts = np.concatenate([[0], np.cumsum(self.extinction > 0)])
        is_any = counts.take(self.bins(most) + 1) > counts.take(self.bins(least))
        return np.asarray(is_any & ~np.isnan(most))

    @cached_property
    def last_alike(self) -> int:
        """The end of the first run of bins that are all clear, or all alike."""
        shown = self.colors * (self.colors[:, 3:] > 0)
        return int(np.append((shown != shown[0]).any(axis=1), True).argmax()) - 1

    @cached_property
    def texels(self) -> Array:
        """(2, BINS + 1, 4) words: the sums of colour times extinction, and of extinction; then each bin's colour.

        The sums are integers, because a difference of floats would lose a faint range that follows a dense one.
        """
        rows = np.zeros((2, BINS + 1, 4), np.int32)
        weighted = np.column_stack([self.colors[:, :3], np.ones(BINS)]) * self.extinction[:, None]
        rows[0, 1:] = np.rint(np.cumsum(weighted, axis=0) / self.unit)
        rows[1, :-1] = self.colors.astype(np.float32).view(np.int32)
        return rows
