"""What the picture's colours mean: the keys of the counting channels, and a volume's colour bar."""

from itertools import pairwise

import numpy as np
from slimgui import imgui

from renderer.formats.color_bars import ticks_of
from renderer.scene.color_maps import ColorMap
from renderer.viewer.rays import Pixel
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
_BANDS = 64


def draw(form: Form) -> None:
    session = form.session
    corner = session.size[0] - MARGIN_POINTS * form.scale, _BELOW_COMPASS_POINTS * form.scale
    if key := KEYS.get(session.settings["channel"]):
        with form.card("legend", corner, (1, 0)):
            form.text(key[0], theme.DIM)
            for meaning, color in key[1].items():
                form.swatch(tuple(np.divide(color, 255)))
                imgui.same_line()
                form.text(meaning)
    elif session.volumes.shows_color_bar and (colors := _colors_in_use(form)):
        with form.card("colour bar", corner, (1, 0)):
            _color_bar(form, colors)


def gradient(colors: ColorMap, top_left: Pixel, bottom_right: Pixel, is_upright: bool) -> None:
    """Values rise to the right, or upwards."""
    (left, top), (right, bottom), canvas = top_left, bottom_right, imgui.get_window_draw_list()
    inks = [theme.packed(tuple(color)) for color in (colors(np.linspace(*colors.window, _BANDS + 1)) / 255).tolist()]
    ends = np.linspace(*((bottom, top) if is_upright else (left, right)), _BANDS + 1).tolist()
    for (start, low), (stop, high) in pairwise(zip(ends, inks, strict=True)):
        if is_upright:
            canvas.add_rect_filled_multi_color((left, stop), (right, start), high, high, low, low)
        else:
            canvas.add_rect_filled_multi_color((start, top), (stop, bottom), low, high, high, low)


def _colors_in_use(form: Form) -> ColorMap | None:
    """The volume's own or, while it is hidden, those of a slice of it."""
    tools = form.session.volumes
    if (node := tools.node) is None or node.volume is None or form.session.settings["channel"]:
        return None
    if node.visible:
        return node.volume.transfer.color_map
    return next((each.color_map for each in tools.slices if each.source == node and each.node.visible), None)


def _color_bar(form: Form, colors: ColorMap) -> None:
    line, (low, high) = imgui.get_text_line_height(), colors.window
    height, width = max(min(180 * form.scale, form.session.size[1] * 0.4), 7 * line), 14 * form.scale
    (left, top), (x, y) = imgui.get_cursor_screen_pos(), imgui.get_cursor_pos()
    gradient(colors, (left, top + line / 2), (left + width, top + line / 2 + height), is_upright=True)
    imgui.dummy((width, height + line))
    for value, label in ticks_of(low, high).items():
        imgui.set_cursor_pos((x + width + 5 * form.scale, y + (high - value) / (high - low) * height))
        form.text(label)
