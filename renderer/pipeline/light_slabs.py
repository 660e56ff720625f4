"""Which local lights can reach each place, so that a shader need not try them all.

Space is cut into slabs along each axis, and each slab has a bit for each light. A light is tried where all three
slabs have its bit. Nothing depends on the camera, so one table serves every view and pass.
"""

from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array

SLABS = 32
"""As in shaders/lib/lights.glsl."""
_LEAST_BOUNDED = 6
_MARGIN = 0.01
"""Of a slab, for the device's rounding."""


class LightSlabs(NamedTuple):
    corner: Array
    """Where the first slabs start. The first and last along an axis also hold all that lies beyond them."""
    per_unit: Array
    bits: Array
    """(3, SLABS, bytes): a bit for each light, the first one lowest."""


def light_slabs(positions: Array, ranges: Array, directions: Array, cones: Array) -> LightSlabs | None:
    """None where too few lights are bounded for it to pay. Cones are degrees from the axis, and 180 for none."""
    if np.count_nonzero(np.isfinite(ranges) | (cones < 90)) < _LEAST_BOUNDED:
        return None
    turns = np.arccos(np.clip([-directions, directions], -1, 1)) - np.radians(cones)[:, None]
    shares = np.cos(np.maximum(turns, 0))
    reaches = np.multiply(shares, ranges[:, None], out=np.zeros_like(shares), where=shares > 0)
    lowest, highest = positions - reaches[0], positions + reaches[1]
    ends = np.concatenate([np.where(np.isfinite(each), each, positions) for each in (lowest, highest)])
    corner, lengths = ends.min(axis=0), np.ptp(ends, axis=0)
    per_unit = SLABS / np.where(lengths > 0, lengths, 1)
    firsts, lasts = (
        np.floor(((each - corner) * per_unit + margin).clip(0, SLABS - 1)).T[:, None]
        for each, margin in ((lowest, -_MARGIN), (highest, _MARGIN))
    )
    slabs = np.arange(SLABS)[:, None]
    return LightSlabs(corner, per_unit, np.packbits((firsts <= slabs) & (slabs <= lasts), axis=-1, bitorder="little"))
