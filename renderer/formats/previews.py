"""8-bit pictures of any output, for people to look at. They are not data: EXR and NPZ keep the values."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import srgb_from_linear
from renderer.maths.golden import GOLDEN_STEP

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
    hue = ids * GOLDEN_STEP % 1
    brightness = 0.7 + 0.3 * (ids * math.sqrt(2) % 1)
    wheel = 0.6 + 0.4 * np.cos(2 * np.pi * (hue[..., None] - (0, 1 / 3, 2 / 3)))
    return _picture(wheel * brightness[..., None], ids != 0)


def _stretched(values: Array) -> Array:
    """Each axis over its own range in this frame."""
    covered = np.asarray(values.any(axis=-1))
    lowest, span = (values[covered].min(axis=0), np.ptp(values[covered], axis=0)) if covered.any() else (0, 0)
    return _picture((values - lowest) / np.where(span, span, 1), covered)


def _any_values(values: Array) -> Array:
    """A count, or a shader's own output: one number as grey, and more as red, green and blue."""
    finite = np.nan_to_num(np.atleast_3d(values)[..., :3].astype(np.float64), posinf=0, neginf=0)
    lowest, highest = min(finite.min(), 0), max(finite.max(), 0)
    shares = (finite - lowest) / (highest - lowest or 1)
    return _picture(np.pad(shares, ((0, 0), (0, 0), (0, int(shares.shape[2] == 2)))), np.ones(values.shape[:2]))


def _uv(uv: Array) -> Array:
    return _picture(np.dstack([uv % 1, np.zeros(uv.shape[:2])]), np.asarray(uv.any(axis=-1)))


def _flow(flow: Array) -> Array:
    """The direction as a hue, which fades to white for the slowest points."""
    right, down = np.moveaxis(np.nan_to_num(flow), -1, 0)
    speed = np.hypot(right, down)
    wheel = 0.5 + 0.5 * np.cos(np.arctan2(down, right)[..., None] - 2 * np.pi * np.arange(3) / 3)
    return _picture(1 - (1 - wheel) * (speed / (speed.max() or 1))[..., None], np.ones(speed.shape))


_PREVIEWS: dict[str, Callable[[Array], Array]] = {
    "color": np.asarray,
    "hdr": _hdr,
    "depth": _depth,
    "normal": _normal,
    "instance": _instance,
    "triangle": lambda numbers: _instance(numbers + 1),
    "uv": _uv,
    "position": _stretched,
    "barycentric": lambda weights: _picture(weights, np.asarray(weights.any(axis=-1))),
    "flow": _flow,
    "face": lambda numbers: _instance(numbers + 1),
}


def preview(output: str, values: Array) -> Array:
    """From one view of an output to uint8 (H, W, 4)."""
    return _PREVIEWS.get(output, _any_values)(values)


def contact_sheet(output: str, views: Sequence[Array] | Array) -> Array:
    """One picture of all the views, in rows, shrunk if need be to fit a page."""
    from PIL import Image

    height, width = views[0].shape[:2]
    columns = math.ceil(math.sqrt(len(views)))
    scale = min(1, _SHEET_WIDTH / (columns * max(width, height)))
    width, height = max(1, int(width * scale)), max(1, int(height * scale))
    sheet = Image.new("RGBA", (columns * width, math.ceil(len(views) / columns) * height))
    for place, view in enumerate(views):
        tile = Image.fromarray(preview(output, view)).resize((width, height), Image.Resampling.BOX)
        sheet.paste(tile, (place % columns * width, place // columns * height))
    return np.asarray(sheet)
