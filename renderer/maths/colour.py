"""Colours as users write them, and the sRGB transfer function of IEC 61966-2-1."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, numeric_array

ColorLike: TypeAlias = str | ArrayLike
Rgba: TypeAlias = tuple[float, float, float, float]


def linear_from_srgb(encoded: ArrayLike) -> Array:
    values = np.asarray(encoded)
    return np.asarray(np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4))


def srgb_from_linear(linear: ArrayLike) -> Array:
    values = np.clip(linear, 0.0, 1.0)
    return np.asarray(np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055))


def channel_array(value: ArrayLike, name: str) -> Array:
    """Channels as uint8 or as floats from 0 to 1, not copied where they already are.

    Plain integers are bytes, unless none is above 1: nobody means near-black by `(1, 0, 0)`.
    """
    array = numeric_array(value, name)
    if array.dtype == np.uint8 or array.size == 0:
        return array
    if array.dtype == np.uint16:
        return array / np.float32(65535)
    lowest, highest = array.min(), array.max()
    if array.dtype.kind != "f" and lowest >= 0 and highest <= 255:
        return array.astype(np.uint8 if highest > 1 else np.float32)
    rounding = 1e-4
    if lowest < -rounding or highest > 1 + rounding:
        raise InputError(
            f"{name} must be floats from 0 to 1 or integers from 0 to 255, but runs from {lowest:g} to {highest:g}"
        )
    return array if lowest >= 0 and highest <= 1 else array.clip(0, 1)


def parse_color(value: ColorLike, name: str) -> Rgba:
    """A CSS name, a hex string, bytes or floats, as sRGB floats with alpha."""
    if isinstance(value, str):
        from PIL import ImageColor

        try:
            channels = [byte / 255 for byte in ImageColor.getrgb(value.strip())]
        except ValueError:
            raise InputError(f"{name} must be a colour name or a hex string such as '#ff8800', not {value!r}") from None
    elif isinstance(value, tuple | list) and all(type(channel) is float and 0 <= channel <= 1 for channel in value):
        channels = list(value)  # A file may hold thousands of materials, and numpy costs more than the check.
    else:
        array = channel_array(value, name)
        channels = (array / (255 if array.dtype == np.uint8 else 1)).tolist() if array.ndim == 1 else []
    if len(channels) not in (3, 4):
        raise InputError(f"{name} must have 3 or 4 channels, not {value!r}")
    red, green, blue, alpha = (*channels, 1.0)[:4]
    return red, green, blue, alpha
