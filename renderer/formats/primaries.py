"""Linear colours in other primaries, such as ACES or XYZ, as linear sRGB."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from renderer.formats.faults import FormatError
from renderer.maths.arrays import Array

Chromaticities: TypeAlias = Sequence[float]
"""CIE x and y of red, green, blue and white."""

XYZ = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3)
_SRGB = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)
_BRADFORD_CONES_FROM_XYZ = np.array([(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)])


def in_srgb_primaries(colors: Array, chromaticities: Chromaticities) -> Array:
    """White stays white. Colours that sRGB cannot show get negative channels."""
    if np.allclose(chromaticities, _SRGB, atol=1e-3):
        return colors
    srgb_from_source = np.linalg.solve(_adapted_cones_from_rgb(_SRGB), _adapted_cones_from_rgb(chromaticities))
    return np.asarray(colors @ srgb_from_source.T.astype(np.float32))


def _adapted_cones_from_rgb(chromaticities: Chromaticities) -> Array:
    """To cone responses that are all 1 for this white."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    primaries, white = np.hsplit(_BRADFORD_CONES_FROM_XYZ @ np.array([x, y, 1 - x - y]), [3])
    if not ((white > 0).all() and abs(np.linalg.det(primaries)) > 1e-6):
        raise FormatError(f"its chromaticities, {tuple(chromaticities)}, are not a colour space")
    return np.asarray(primaries * np.linalg.solve(primaries, white).T / white)
