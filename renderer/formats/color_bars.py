"""The key to a colour map, drawn on a picture."""

import math

import numpy as np

from renderer.maths.arrays import Array
from renderer.scene.color_maps import ColorMap

_PAPER, _INK = (255, 255, 255, 215), (30, 30, 30, 255)
_MOST_TICKS = 6


def ticks_of(low: float, high: float) -> dict[float, str]:
    """Round values in a range, each with as many digits as tell them apart."""
    power = math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(size for size in (k * 10.0**power for k in (1, 2, 5, 10, 20)) if (high - low) / size < _MOST_TICKS)
    digits = math.floor(math.log10(largest := max(abs(low), abs(high)))) - math.floor(math.log10(step))
    form = f".{max(0, -math.floor(math.log10(step)))}f" if 1e-3 <= largest < 1e6 else f".{max(digits, 0)}e"
    values = [k * step for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return {value: format(value, form) if value else "0" for value in values}


def with_color_bar(pixels: Array, color_map: ColorMap, title: str) -> Array:
    """A copy of RGBA bytes, with a bar at the right on a pale card, which reads against any background."""
    from PIL import Image, ImageDraw, ImageFont

    height, width = pixels.shape[:2]
    unit = max(10, round(min(height, width) / 40))
    font, gap, (low, high) = ImageFont.load_default(unit), unit // 2, color_map.window
    title, ticks = " ".join(title.split()), ticks_of(low, high)
    length, top = max(height // 2, 7 * unit), unit + bool(title) * (unit + gap)
    inner = max(unit + gap + max(map(font.getlength, ticks.values())), min(font.getlength(title), width / 2))
    card = Image.new("RGBA", (math.ceil(inner) + 2 * gap, top + length + unit), _PAPER)
    ramp = color_map(np.linspace(high, low, length))[:, None].repeat(unit, axis=1)
    card.paste(Image.fromarray(ramp), (gap, top))
    pen = ImageDraw.Draw(card)
    pen.text((gap, gap), title, _INK, font)
    for value, label in ticks.items():
        row = top + round((high - value) / (high - low) * (length - 1))
        pen.line([(gap + unit, row), (gap + unit + gap // 2, row)], _INK)
        pen.text((2 * gap + unit, row), label, _INK, font, anchor="lm")
    picture = Image.fromarray(pixels).copy()
    picture.alpha_composite(card, (max(width - card.width - gap, 0), max((height - card.height) // 2, 0)))
    return np.array(picture)
