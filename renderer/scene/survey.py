"""What a volume's values are like, and the window, level and transfer functions that suit them."""

import math
from functools import cached_property

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.grids import finite_range, histogram
from renderer.scene.color_maps import Window, window_around
from renderer.scene.transfer import TransferFunction

_MOST_SAMPLES = 300_000
_STRAY_SHARE = 2e-4
"""Of the values at each end, which may be hot pixels or marks for missing data."""
_TYPICAL_OPTICAL_DEPTH = 2.5
_BONE = 300.0
_LEAST_SLOPE, _MOST_SLOPE = 0.003, 0.04
"""Windows for each voxel."""


class Survey:
    """Of a dense grid, or of the flat list of a sparse one's values. Each fact is found when it is first needed."""

    def __init__(self, values: Array) -> None:
        self._values = values

    @cached_property
    def range(self) -> tuple[float, float]:
        return finite_range(self._values)

    @cached_property
    def window(self) -> Window:
        """Where nearly all the values are, of those that differ from the background."""
        differing = self._sample[self._sample != self.background]
        if len(differing) < 100:
            return window_around(*self.range)
        low, high = np.quantile(differing, (_STRAY_SHARE, 1 - _STRAY_SHARE), method="nearest").tolist()
        return window_around(min(low, self.background), max(high, self.background))

    @cached_property
    def level(self) -> float:
        """Bone in a CT scan, and else the value that best parts the others in two (Otsu 1979)."""
        if self._is_ct:
            return _BONE
        counts, edges = histogram(self._sample, 256, *self.window)
        below, sums = np.cumsum(counts, dtype=float), np.cumsum(counts * np.arange(256.0))
        spread = (sums[-1] * below - sums * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
        return float(edges[1:][spread >= spread.max() * (1 - 1e-9)].mean())

    @cached_property
    def clear_slope(self) -> float:
        """The change from one sample to the next that stands out from the noise, which second differences measure."""
        width = self.window[1] - self.window[0]
        if self._values.ndim == 1 or len(self._values) < 3:
            return _LEAST_SLOPE * width
        stride, count = self._stride, len(self._values) - 2
        rows = self._values[:, ::stride, ::stride]
        before, middle, after = (rows[k : k + count : stride].astype(np.float64) for k in range(3))
        bends = np.abs(before + after - 2 * middle)[middle != self.background]
        bends = bends[np.isfinite(bends)]
        return float(np.clip(2.5 * np.median(bends) if len(bends) else 0, _LEAST_SLOPE * width, _MOST_SLOPE * width))

    def is_hollow(self, level: float) -> bool:
        """Whether the inside of this level's surface is its lower side, as in a field of distances."""
        return bool(len(self._border) and (self._border > level).mean() > 0.9 and self.range[0] < level)

    def transfer(self, mode: str, longest: float) -> TransferFunction:
        """`longest` is the length of the grid's first axis, in the layers that opacities are given for."""
        if mode in ("maximum", "average"):
            return TransferFunction(
                "gray" if self._is_ct else "inferno", ((0, 0), (0.03, 0), (0.3, 1)), self._projected_window(mode)
            )
        if self._is_ct:
            return TransferFunction.preset("ct-bone" if mode == "first" else "ct")
        if mode == "first":
            return TransferFunction(["#b9a48a", "#f2e6cf"], 1, self.window)
        if self._values.ndim == 1:
            return TransferFunction("viridis", (0.5, 0.9), self.window)
        (low, high), border = self.window, self._border
        middle = min(max((self.background - low) / (high - low), 0), 1)
        # The background and its noise stay clear, and whatever differs more is denser.
        noise = np.quantile(np.abs(border - self.background), 0.99) / (high - low) if len(border) else 0
        reach = max(middle, 1 - middle)
        clear = min(max(1.2 * float(noise), 0.04 * reach), 0.3 * reach)
        places = np.unique(np.clip([0, middle - clear, middle + clear, 1], 0, 1))
        ramp = np.maximum(np.abs(places - middle) - clear - 1e-9, 0) / (reach - clear)
        lengths = np.nansum(np.interp((self._coarse - low) / (high - low), places, ramp), axis=0)
        crossed = lengths[lengths > 0] * longest / len(self._coarse)
        peak = -math.expm1(-_TYPICAL_OPTICAL_DEPTH / crossed.mean()) if len(crossed) else 1
        colors = "coolwarm" if 0.35 < middle < 0.65 else "viridis"
        return TransferFunction(colors, np.column_stack([places, ramp * min(peak, 0.8)]), self.window)

    def _projected_window(self, mode: str) -> Window:
        low, high = self.window
        if self._is_ct:
            low, high = (-200.0, min(high, 1500.0)) if mode == "maximum" else (-1000.0, high)
        if mode == "average":
            is_present, sums = np.isfinite(self._coarse), np.nan_to_num(self._coarse)
            highest = max((sums.sum(axis) / np.where(n := is_present.sum(axis), n, np.inf)).max() for axis in range(3))
            high = min(float(highest), high) if highest > low else high
        return low, high

    @cached_property
    def _stride(self) -> int:
        return math.ceil(math.pow(self._values.size / _MOST_SAMPLES, 1 / self._values.ndim))

    @cached_property
    def _coarse(self) -> Array:
        return self._values[(slice(None, None, self._stride),) * self._values.ndim].astype(np.float64)

    @cached_property
    def _sample(self) -> Array:
        return np.asarray(self._coarse[np.isfinite(self._coarse)])

    @cached_property
    def _border(self) -> Array:
        if self._values.ndim == 1:
            return np.zeros(0)
        faces = np.concatenate([self._coarse.take((0, -1), axis).ravel() for axis in range(3)])
        return np.asarray(faces[np.isfinite(faces)])

    @cached_property
    def background(self) -> float:
        low, high = self.range
        if low == high:
            return 0.0
        return float(np.median(self._border)) if len(self._border) else low

    @cached_property
    def _is_ct(self) -> bool:
        """Hounsfield units put a peak of air at -1000 and one of tissue near 0, with little between."""
        if self._values.ndim == 1 or self.range[0] > -900 or self.range[1] < _BONE:
            return False
        air, _, between, _, tissue = np.histogram(self._sample, (-1050, -850, -500, -300, -100, 100))[0].tolist()
        return bool(min(air, tissue) > max(2 * between, 0.01 * len(self._sample)))
