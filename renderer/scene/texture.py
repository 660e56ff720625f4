"""An image, and how a material samples it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, one_of, read_only, whole_number
from renderer.maths.colour import channel_array

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
Filter: TypeAlias = Literal["linear", "nearest"]


def rgba_pixels(image: Any, name: str) -> Array:
    """A Pillow image, or an array of 1 to 4 channels, as read-only uint8 (H, W, 4).

    An array that is already in that form is shared, and so is uploaded once however many textures use it.
    """
    if hasattr(image, "getbands"):
        is_16_bit = image.mode.startswith("I")  # Pillow's own conversion clips these to 255.
        image = np.asarray(image).astype(np.uint16) if is_16_bit else np.asarray(image.convert("RGBA"))
    pixels = channel_array(image, name)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise InputError(f"{name} must be an image of shape (H, W), or (H, W, C) with C up to 4, not {pixels.shape}")
    channels = pixels.shape[2]
    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * 255).astype(np.uint8)
    elif channels == 4 and pixels.flags.c_contiguous and not pixels.flags.writeable:
        return pixels
    rgba = np.empty((*pixels.shape[:2], 4), np.uint8)
    rgba[..., :3] = pixels[..., : 3 if channels > 2 else 1]
    rgba[..., 3] = pixels[..., -1] if channels in (2, 4) else 255
    return read_only(rgba)


@dataclass(frozen=True, eq=False)
class Texture:
    """An image whose top-left corner is UV (0, 0). The material slot decides whether it is sRGB or data."""

    pixels: Array = field(repr=False)
    wrap: Wrap | tuple[Wrap, Wrap] = "repeat"
    mag_filter: Filter = "linear"
    min_filter: Filter = "linear"
    mip_filter: Filter | None = "linear"
    uv_set: int = 0
    transform: Array | None = None
    """A 2x3 matrix that is applied to (u, v, 1)."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", rgba_pixels(self.pixels, "a texture"))
        wrap = self.wrap if isinstance(self.wrap, tuple | list) else (self.wrap, self.wrap)
        if len(wrap) != 2:
            raise InputError(f"wrap must be one mode, or one each for u and v, not {wrap!r}")
        object.__setattr__(self, "wrap", tuple(one_of(mode, "wrap", get_args(Wrap)) for mode in wrap))
        one_of(self.mag_filter, "mag_filter", get_args(Filter))
        one_of(self.min_filter, "min_filter", get_args(Filter))
        one_of(self.mip_filter, "mip_filter", (*get_args(Filter), None))
        whole_number(self.uv_set, "uv_set", 0)
        if self.transform is not None:
            object.__setattr__(self, "transform", read_only(float_array(self.transform, "transform", (2, 3))))

    def tiled(self, across: float, down: float | None = None) -> "Texture":
        """A copy that repeats so many times where this one is seen once. The two share their pixels."""
        counts = float_array((across, across if down is None else down), "the tiling", (2,))
        return replace(self, transform=counts[:, None] * (np.eye(2, 3) if self.transform is None else self.transform))

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]
