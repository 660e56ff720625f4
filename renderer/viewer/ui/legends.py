"""What the picture's colours mean: the keys of the counting channels, and a volume's colour bar."""

import numpy as np
from slimgui import imgui

from renderer.viewer.ui import theme
from renderer.viewer.ui.widgets import MARGIN_POINTS, Form

_STEPS = (
    *((40, 70, 200), (40, 190, 220), (50, 180, 70), (240, 220, 50)),
    *((245, 140, 30), (220, 40, 40), (220, 60, 210), (255, 255, 255)),
)
"""Those of shaders/lib/steps.glsl."""
KEYS: dict[str, tuple[str, dict[str, tuple[int, int, int]]]] = {
    "overdraw": ("Fragments", dict(zip([*"1234567", "8 or more"], _STEPS, strict=True))),
    "mip": ("Mip level", dict(zip([*"0123456", "7 or more"], _STEPS, strict=True)) | {"no map": (128, 128, 128)}),
    "nan": ("Faults", {"NaN": (255, 0, 255), "infinite": (0, 255, 255), "negative": (255, 255, 0)}),
}
"""A title, and each colour's meaning."""
_BELOW_COMPASS_POINTS = 100


def draw(form: Form) -> None:
    key = KEYS.get(form.session.settings["channel"])
    if key is None:
        return
    corner = form.session.size[0] - MARGIN_POINTS * form.scale, _BELOW_COMPASS_POINTS * form.scale
    with form.card("legend", corner, (1, 0)):
        form.text(key[0], theme.DIM)
        for meaning, color in key[1].items():
            form.swatch(tuple(np.divide(color, 255)))
            imgui.same_line()
            form.text(meaning)
