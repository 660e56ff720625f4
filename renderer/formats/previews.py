"""8-bit pictures of any output, for people to look at. They are not data: EXR and NPZ keep the values."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import srgb_from_linear

_NEAREST_GREY, _FARTHEST_GREY = 0.9, 0.15
_SHEET_WIDTH = 1280


def _picture(colors: Array, alpha: Array) -> Array:
    pixels = np.empty((*alpha.shape, 4), np.uint8)
    pixels[..., :3] = np.rint(255 * np.clip(colors, 0, 1)) * (alpha > 0)[..., None]
    pixels[..., 3] = np.rint(255 * np.clip(alpha, 0, 1))
    return pixels


def _hdr(hdr: Array) -> Array:
    return _picture(srgb_from_linear(hdr[..., :3]), hdr[..., 3])


def _depth(depth: Array) -> Array:
    covered = depth != 0
    nearest, farthest = (depth[covered].min(), depth[covered].max()) if covered.any() else (0, 0)
    farness = (depth - nearest) / (farthest - nearest or 1)
    return _picture((_NEAREST_GREY + farness * (_FARTHEST_GREY - _NEAREST_GREY))[..., None], covered)


def _normal(normal: Array) -> Array:
    return _picture(normal * 0.5 + 0.5, np.asarray(normal.any(axis=-1)))


def _instance(ids: Array) -> Array:
    # Steps of the golden ratio keep the hues of neighbouring ids far apart; brightness parts those that come close.
    hue = ids * ((math.sqrt(5) - 1) / 2) % 1
    brightness = 0.7 + 0.3 * (ids * math.sqrt(2) % 1)
    wheel = 0.6 + 0.4 * np.cos(2 * np.pi * (hue[..., None] - (0, 1 / 3, 2 / 3)))
    return _picture(wheel * brightness[..., None], ids != 0)


PREVIEWS: dict[str, Callable[[Array], Array]] = {
    "color": np.asarray,
    "hdr": _hdr,
    "depth": _depth,
    "normal": _normal,
    "instance": _instance,
    "triangle": lambda numbers: _instance(numbers + 1),
    "face": lambda numbers: _instance(numbers + 1),
}
"""From one view of an output to uint8 (H, W, 4)."""


def contact_sheet(output: str, views: Sequence[Array] | Array) -> Array:
    """One picture of all the views, in rows, shrunk if need be to fit a page."""
    from PIL import Image

    height, width = views[0].shape[:2]
    columns = math.ceil(math.sqrt(len(views)))
    scale = min(1, _SHEET_WIDTH / (columns * max(width, height)))
    width, height = max(1, int(width * scale)), max(1, int(height * scale))
    sheet = Image.new("RGBA", (columns * width, math.ceil(len(views) / columns) * height))
    for place, view in enumerate(views):
        tile = Image.fromarray(PREVIEWS[output](view)).resize((width, height), Image.Resampling.BOX)
        sheet.paste(tile, (place % columns * width, place // columns * height))
    return np.asarray(sheet)
