"""How different two pictures look."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb

# Ottosson 2020, "A perceptual color space for image processing".
_CONES_FROM_LINEAR = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ],
    np.float32,
)
_OKLAB_FROM_ROOTS = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ],
    np.float32,
)
_FLARE = 0.01
"""The light that a room adds to a screen's black. Without it, the cube root makes 0 and 1 of 255 look far apart."""


def differences(first: Array, second: Array, shift: int) -> Array:
    """For each pixel of two uint8 RGBA pictures, a distance in Oklab, with black to white about 80 and 2 just seen.

    A colour is no difference if it lies between those that the other picture has within `shift` pixels, which
    is how drivers' edges differ. Alpha counts by how the pictures look over black and over white.
    """
    found = np.zeros(first.shape[:2], np.float32)
    is_opaque = min(first[..., 3].min(), second[..., 3].min()) == 255
    for backdrop in (0,) if is_opaque else (0, 1):
        one, other = _oklab(first, backdrop), _oklab(second, backdrop)
        found = np.maximum.reduce([found, _outside(one, other, shift), _outside(other, one, shift)])
    return 100 * found


def _oklab(pixels: Array, backdrop: float) -> Array:
    alpha = pixels[..., 3:] / np.float32(255)
    linear = linear_from_srgb(np.arange(256) / 255).astype(np.float32)[pixels[..., :3]]
    mixed = linear * alpha + backdrop * (1 - alpha) + _FLARE
    return np.asarray(np.cbrt(mixed @ _CONES_FROM_LINEAR.T) @ _OKLAB_FROM_ROOTS.T)


def _outside(colors: Array, others: Array, shift: int) -> Array:
    lowest, highest = others.copy(), others.copy()
    for extreme, choose in ((lowest, np.minimum), (highest, np.maximum)):
        for lines in (extreme, extreme.swapaxes(0, 1)) * shift:
            lines[1:] = choose(lines[1:], lines[:-1])
            lines[:-1] = choose(lines[:-1], lines[1:])
    return np.asarray(np.linalg.norm(colors - colors.clip(lowest, highest), axis=-1))
