"""Sampling many keyframed curves at once, as appendix C of the glTF specification defines them."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from renderer.maths.arrays import Array

Interpolation: TypeAlias = Literal["step", "linear", "cubic"]
_FLOAT32_STEP = 2.0**-23


class Curves:
    """Curves of one width and one interpolation. Each holds its first value before its keys, and its last after.

    A curve's values are (K, width), or for a cubic (K, 3, width): the slope in, the value, and the slope out.
    """

    def __init__(
        self, times: Sequence[Array], values: Sequence[Array], interpolation: Interpolation, are_rotations: bool
    ) -> None:
        self._interpolation, self._are_rotations = interpolation, are_rotations
        counts = np.array([len(keys) for keys in times])
        self._lasts = np.cumsum(counts) - 1
        self._firsts = self._lasts - counts + 1
        self._numbers = np.arange(len(counts), dtype=np.complex128)
        # Complex numbers sort by their real part first, so one search finds every curve's key.
        self._keys = np.repeat(self._numbers, counts) + 1j * np.concatenate(times)
        self._values = np.concatenate(values)

    def at(self, time: float) -> Array:
        """(curves, width) float64."""
        # Files keep times in float32, and 1 / 3 must not fall just short of the key that stands for it.
        reached = self._numbers + 1j * (time + abs(time) * _FLOAT32_STEP)
        following = self._keys.searchsorted(reached, "right")
        before, after = np.maximum(following - 1, self._firsts), np.minimum(following, self._lasts)
        start: Array = self._values.take(before, axis=0).astype(np.float64)
        if self._interpolation == "step":
            return start
        end, start_times = self._values.take(after, axis=0), self._keys.take(before).imag
        spans = self._keys.take(after).imag - start_times
        shares = np.divide(np.maximum(time - start_times, 0), spans, np.zeros(len(spans)), where=spans > 0)[:, None]
        if self._interpolation == "cubic":
            values = _hermite(start[:, 1], start[:, 2] * spans[:, None], end[:, 1], end[:, 0] * spans[:, None], shares)
        else:
            values = _slerp(start, end, shares) if self._are_rotations else start + (end - start) * shares
        return unit_quaternions(values) if self._are_rotations else values


def unit_quaternions(quaternions: Array) -> Array:
    """One of no length becomes no turn."""
    lengths = np.sqrt(np.einsum("...i,...i", quaternions, quaternions))[..., None]
    if lengths.all():
        return np.asarray(quaternions / lengths)
    return np.where(lengths > 0, quaternions / np.where(lengths > 0, lengths, 1), (0, 0, 0, 1))


def _hermite(start: Array, start_slope: Array, end: Array, end_slope: Array, shares: Array) -> Array:
    rest = 1 - shares
    bend = shares * rest * (rest * start_slope - shares * end_slope)
    return np.asarray(start + shares * shares * (3 - 2 * shares) * (end - start) + bend)


def _slerp(start: Array, end: Array, shares: Array) -> Array:
    """The shorter way round, up to a positive factor. The floor on the angle leaves near turns mixed linearly."""
    cosines = np.einsum("ni,ni->n", start, end)[:, None]
    angles = np.maximum(np.arccos(np.minimum(np.abs(cosines), 1)), 1e-6)
    return np.asarray(np.sin(angles * (1 - shares)) * start + np.copysign(np.sin(angles * shares), cosines) * end)
