"""An image's smaller levels, each read from the one before through a linear filter, as `glGenerateMipmap` does."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb

_STEP = 64
_WHITE = 255 * _STEP
"""In linear words. Four can be added in 16 bits, and the high byte is then their mean."""
_TEXELS_PER_BAND = 65_536
"""Few enough that a band's temporaries stay in the processor's cache."""


def smaller_levels(pixels: Array, srgb: bool) -> Iterator[Array]:
    """For (H, W, 4) bytes, each level down to one texel. Colours that are `srgb` are averaged as linear light."""
    while max(pixels.shape[:2]) > 1:
        rows, columns = (_centres(length) for length in pixels.shape[:2])
        band = max(_TEXELS_PER_BAND // (2 * pixels.shape[1]), 1)
        pixels = np.concatenate(
            [
                _halved(
                    pixels[2 * top : 2 * (top + band) + len(pixels) % 2],
                    rows[top : top + band] - 2 * top,
                    columns,
                    srgb,
                )
                for top in range(0, len(rows), band)
            ]
        )
        yield pixels


def _centres(length: int) -> Array:
    """Those of the next level's texels, counted in this one's."""
    count = max(length // 2, 1)
    return (np.arange(count) + 0.5) * (length / count) - 0.5


def _halved(pixels: Array, rows: Array, columns: Array, srgb: bool) -> Array:
    if srgb:
        words = _srgb_tables()[0].take(pixels, mode="wrap")
        np.multiply(pixels[..., 3], _STEP, out=words[..., 3], dtype=np.uint16)
    else:
        words = np.multiply(pixels, _STEP, dtype=np.uint16, order="C")
    sums = _summed_in_pairs(_summed_in_pairs(words, rows, 0), columns, 1)
    # Halves go to the even byte, or each level would be brighter than the last.
    result: Array = ((sums + (127 + (sums >> 8 & 1))) >> 8).astype(np.uint8)
    if srgb:
        alpha, result = result[..., 3], _srgb_tables()[1].take(sums, mode="wrap")
        result[..., 3] = alpha
    return result


def _summed_in_pairs(words: Array, centres: Array, axis: int) -> Array:
    """Twice the linear filter's value at each centre."""
    if words.shape[axis] % 2 == 0:
        texels = words.view(np.uint64).swapaxes(0, axis)  # No channel's sum carries into the next.
        return np.ascontiguousarray((texels[::2] + texels[1::2]).swapaxes(0, axis)).view(np.uint16)
    firsts, shares = np.divmod(centres, 1)
    first, second = (words.take(firsts.astype(np.intp) + step, axis, mode="clip") for step in (0, 1))
    weights = np.expand_dims(2 * shares.astype(np.float32), (1 - axis, 2))
    return np.asarray(first * (2 - weights) + second * weights + 0.5, np.uint16)


@cache
def _srgb_tables() -> tuple[Array, Array]:
    """From bytes to linear words, and from the sum of four of those to a byte."""
    words = np.rint(linear_from_srgb(np.arange(256) / 255) * _WHITE).astype(np.uint16)
    firsts = np.ceil(linear_from_srgb((np.arange(255) + 0.5) / 255) * 4 * _WHITE).astype(np.intp)
    return words, np.arange(256, dtype=np.uint8).repeat(np.diff([0, *firsts, 2**16]))
