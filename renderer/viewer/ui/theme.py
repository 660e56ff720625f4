"""The panel's font, colours and spacing."""

from pathlib import Path

from slimgui import imgui

from renderer.viewer.guides import ACCENT

Color = tuple[float, float, float, float]
FONT_POINTS, FIXED_FONT_POINTS = 15, 14
TEXT: Color = (0.89, 0.9, 0.92, 1.0)
DIM: Color = (0.6, 0.63, 0.68, 1.0)
HIGHLIGHT: Color = (*ACCENT, 1.0)
ERROR: Color = (1.0, 0.5, 0.46, 1.0)
PANEL: Color = (0.105, 0.115, 0.135, 1.0)
WELL: Color = (0.075, 0.082, 0.098, 1.0)
_RAISED: Color = (0.19, 0.205, 0.24, 1.0)
_HOVERED: Color = (0.26, 0.285, 0.335, 1.0)
CHOSEN: Color = (0.42, 0.31, 0.14, 1.0)
_COLORS = {
    TEXT: "TEXT",
    DIM: "TEXT_DISABLED",
    PANEL: "WINDOW_BG SCROLLBAR_BG",
    WELL: "POPUP_BG",
    _RAISED: "FRAME_BG BUTTON BORDER SEPARATOR SCROLLBAR_GRAB CHECKBOX_SELECTED_BG",
    _HOVERED: "FRAME_BG_HOVERED FRAME_BG_ACTIVE BUTTON_HOVERED HEADER_HOVERED SCROLLBAR_GRAB_HOVERED",
    CHOSEN: "HEADER HEADER_ACTIVE BUTTON_ACTIVE TEXT_SELECTED_BG",
    HIGHLIGHT: "CHECK_MARK PLOT_HISTOGRAM",
    (*ACCENT, 0.55): "SLIDER_GRAB SLIDER_GRAB_ACTIVE",
}
_LENGTHS = {"frame_rounding": 3, "grab_rounding": 2, "popup_rounding": 4, "scrollbar_size": 10}
_LENGTHS |= {"grab_min_size": 8, "indent_spacing": 14, "window_border_size": 0, "separator_text_border_size": 1}
_PAIRS = {"window_padding": (10, 8), "frame_padding": (6, 3), "item_spacing": (6, 4), "item_inner_spacing": (5, 4)}
_PAIRS |= {"separator_text_padding": (0, 4), "cell_padding": (6, 1)}
_FONTS = (
    "C:/Windows/Fonts/segoeui.ttf",
    "/System/Library/Fonts/Helvetica.ttc",
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
    "/usr/share/fonts/TTF/DejaVuSans.ttf",
    "/usr/share/fonts/truetype/noto/NotoSans-Regular.ttf",
    "/usr/share/fonts/google-noto/NotoSans-Regular.ttf",
    "/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf",
)
_FIXED_FONTS = (
    "C:/Windows/Fonts/consola.ttf",
    "/System/Library/Fonts/Menlo.ttc",
    "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
    "/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
    "/usr/share/fonts/TTF/DejaVuSansMono.ttf",
    "/usr/share/fonts/truetype/liberation/LiberationMono-Regular.ttf",
)


def add_font(is_fixed: bool = False) -> imgui.Font:
    """The system's own if it is found, as the built-in one has only Latin letters."""
    for name in _FIXED_FONTS if is_fixed else _FONTS:
        try:
            return imgui.get_io().fonts.add_font_from_memory_ttf(Path(name).read_bytes(), FONT_POINTS)
        except OSError:
            continue
    built_in = imgui.FontConfig()
    built_in.size_pixels = FONT_POINTS
    return imgui.get_io().fonts.add_font_default(built_in)


def apply(scale: float) -> None:
    style = imgui.get_style()
    for name, length in _LENGTHS.items():
        setattr(style, name, round(length * scale))
    for name, (x, y) in _PAIRS.items():
        setattr(style, name, (round(x * scale), round(y * scale)))
    for color, names in _COLORS.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = color


def packed(color: tuple[float, ...], alpha: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32((color[0], color[1], color[2], alpha))
