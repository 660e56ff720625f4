"""The few kinds of row that the panel is made of.

A name from a file is only ever drawn as text. As a widget's label, a "##" in it would hide the rest.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slimgui import imgui

from renderer.formats.names import printable
from renderer.viewer.rays import Pixel
from renderer.viewer.ui import theme

if TYPE_CHECKING:
    from renderer.viewer.app import App

Box = tuple[float, float, float, float]
Change = Callable[[Any], object]
MARGIN_POINTS = 10
FIXED = imgui.WindowFlags.NO_TITLE_BAR | imgui.WindowFlags.NO_RESIZE | imgui.WindowFlags.NO_MOVE
FIXED |= imgui.WindowFlags.NO_NAV | imgui.WindowFlags.NO_FOCUS_ON_APPEARING
_LABEL_SHARE = 0.46
_ON_ENTER = imgui.InputTextFlags.ENTER_RETURNS_TRUE | imgui.InputTextFlags.AUTO_SELECT_ALL
_LONGEST_TEXT = 400


def shown(text: object) -> str:
    whole = str(text)
    half = _LONGEST_TEXT // 2
    return printable(whole if len(whole) <= _LONGEST_TEXT else f"{whole[:half]}...{whole[-half:]}")


def typed_path(text: str) -> Path:
    """As a shell or a file manager gives it: perhaps with ~, or in quotes."""
    return Path(os.path.expanduser(text.strip().strip("'\"")))  # noqa: PTH111  (`Path`'s raises for an unknown user.)


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def numbers(values: Iterable[float], scale: float) -> str:
    """With the digits that mean something in a scene of this size."""
    places = min(max(4 - int(f"{scale:e}".partition("e")[2]), 0), 12)
    return ", ".join(f"{round(value, places) + 0.0:.{places}f}" for value in values)


class Form:
    """One frame's widgets, and what the user asked for through them."""

    def __init__(self, app: "App", scale: float) -> None:
        self.app, self.session, self.scale = app, app.session, scale
        self.actions: list[Callable[[], object]] = []
        self.boxes: list[Box] = []
        """The parts of the window where the mouse belongs to a widget."""

    def do(self, function: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
        self.actions.append(partial(function, *arguments, **keywords))

    def text(self, text: object, color: theme.Color = theme.TEXT) -> None:
        imgui.text_colored(color, shown(text))

    def paragraph(self, text: object, color: theme.Color = theme.DIM, width: float = 0.0) -> None:
        imgui.push_text_wrap_pos(width)
        self.text(text, color)
        imgui.pop_text_wrap_pos()

    def label(self, text: str, tip: str = "") -> None:
        """Begin a row whose widget fills the rest of it."""
        column = imgui.get_cursor_pos_x() + imgui.get_content_region_avail()[0] * _LABEL_SHARE
        imgui.align_text_to_frame_padding()
        self.text(text, theme.DIM)
        self.tip(tip)
        imgui.same_line(max(column, imgui.get_cursor_pos_x() + imgui.get_item_rect_size()[0] + 4 * self.scale))
        imgui.set_next_item_width(-1)

    def tip(self, text: str) -> None:
        # With no delay, as no frame is drawn while the mouse rests.
        if text and imgui.is_item_hovered() and imgui.begin_tooltip():
            self.paragraph(text, theme.TEXT, 260 * self.scale)
            imgui.end_tooltip()

    def fact(self, name: str, value: object, share: float = 0.3) -> None:
        column = imgui.get_cursor_pos_x() + imgui.get_content_region_avail()[0] * share
        self.text(name, theme.DIM)
        imgui.same_line(max(column, imgui.get_cursor_pos_x() + imgui.get_item_rect_size()[0] + 6 * self.scale))
        self.paragraph(value, theme.TEXT)

    def buttons(self, actions: dict[str, Callable[["App"], object]]) -> None:
        """Side by side, and sharing the row in proportion to their labels."""
        lengths = [imgui.calc_text_size(label)[0] for label in actions]
        room = imgui.get_content_region_avail()[0] - imgui.get_style().item_spacing[0] * (len(actions) - 1)
        for place, (label, action) in enumerate(actions.items()):
            if place:
                imgui.same_line()
            if imgui.button(label, (lengths[place] + (room - sum(lengths)) / len(actions), 0)):
                self.do(action, self.app)

    def switch(self, name: str, is_on: bool, change: Callable[[bool], object], tip: str = "") -> None:
        self.label(name, tip)
        if imgui.checkbox(f"##{name}", is_on)[0]:
            self.do(change, not is_on)

    def slider(
        self,
        name: str,
        value: float,
        limits: tuple[float, float],
        change: Callable[[float], object],
        tip: str = "",
        form: str = "%.2f",
        is_logarithmic: bool = False,
    ) -> None:
        self.label(name, tip)
        flags = imgui.SliderFlags.LOGARITHMIC if is_logarithmic else imgui.SliderFlags.NO_ROUND_TO_FORMAT
        lowest, highest = (min(max(end, -1e38), 1e38) for end in limits)  # ImGui asserts as much.
        has_changed, value = imgui.slider_float(f"##{name}", value, lowest, highest, form, flags)
        if has_changed:
            self.do(change, value)

    def choice(
        self, name: str, options: Sequence[str], chosen: int | None, change: Callable[[int], object], tip: str = ""
    ) -> None:
        self.label(name, tip)
        self.menu(name, options, chosen, change)

    def one_of(
        self, name: str, options: Sequence[Any], value: Any, change: Change, tip: str = "", none: str = "default"
    ) -> None:
        """A choice among values that can speak for themselves."""
        words = [none if each is None else {"True": "on", "False": "off"}.get(str(each), str(each)) for each in options]
        chosen = options.index(value) if value in options else None
        self.choice(name, [word.replace("_", " ") for word in words], chosen, lambda at: change(options[at]), tip)

    def entry(self, name: str, text: str, hint: str, change: Callable[[str], object], tip: str = "") -> None:
        """Text that takes effect with Enter."""
        self.label(name, tip)
        is_entered, text = imgui.input_text_with_hint(f"##{name}", hint, text, _ON_ENTER)
        if is_entered:
            self.do(change, text)

    def colour(self, key: str, value: Any, change: Change) -> None:
        """A swatch that opens a picker. An alpha stays as it is."""
        has_changed, edited = imgui.color_edit3(f"##{key} colour", tuple(value[:3]), imgui.ColorEditFlags.NO_INPUTS)
        if has_changed:
            self.do(change, (*edited, *value[3:]))

    def swatch(self, color: tuple[float, ...]) -> None:
        side, (left, top) = imgui.get_text_line_height(), imgui.get_cursor_screen_pos()
        imgui.get_window_draw_list().add_rect_filled((left, top), (left + side, top + side), theme.packed(color), 2)
        imgui.dummy((side, side))

    @contextmanager
    def indented(self) -> Iterator[None]:
        imgui.indent()
        yield
        imgui.unindent()

    def menu(self, name: str, options: Sequence[str], chosen: int | None, change: Callable[[int], object]) -> None:
        (left, top), (inset, drop) = imgui.get_cursor_screen_pos(), imgui.get_style().frame_padding
        canvas, right = imgui.get_window_draw_list(), left + imgui.calc_item_width() - imgui.get_frame_height()
        if imgui.begin_combo(f"##{name}", "", imgui.ComboFlags.HEIGHT_LARGE):
            for place, option in enumerate(options):
                if self.row(str(place), option, place == chosen):
                    self.do(change, place)
            imgui.end_combo()
        canvas.push_clip_rect((left, top), (right, top + imgui.get_frame_height()), True)
        canvas.add_text(
            (left + inset, top + drop), theme.packed(theme.TEXT), "" if chosen is None else shown(options[chosen])
        )
        canvas.pop_clip_rect()

    def row(self, key: str, text: str, is_chosen: bool, color: theme.Color = theme.TEXT) -> bool:
        """A line of text that can be clicked."""
        start = imgui.get_cursor_pos_x()
        is_clicked = imgui.selectable(f"##{key}", is_chosen)[0]
        imgui.same_line()
        imgui.set_cursor_pos_x(start)
        self.text(text, color)
        return is_clicked

    @contextmanager
    def card(self, name: str, place: Pixel, anchor: Pixel, takes_mouse: bool = False) -> Iterator[None]:
        """A box as large as what is in it. `anchor` is the share of it to the left of `place`, and above it."""
        imgui.set_next_window_pos(place, pivot=anchor)
        imgui.set_next_window_size_constraints((0, 0), self.session.size)
        imgui.set_next_window_bg_alpha(0.93)
        imgui.push_style_var(imgui.StyleVar.WINDOW_ROUNDING, 5 * self.scale)
        flags = FIXED | imgui.WindowFlags.ALWAYS_AUTO_RESIZE
        imgui.begin(name, flags=flags if takes_mouse else flags | imgui.WindowFlags.NO_INPUTS)
        imgui.pop_style_var()
        yield
        if takes_mouse:
            self.claim_window()
        imgui.end()

    def claim_window(self) -> None:
        (left, top), (width, height) = imgui.get_window_pos(), imgui.get_window_size()
        self.boxes.append((left, top, left + width, top + height))
