"""The inspector in the window: the Inspect tab, and the box that holds its last answer."""

from collections.abc import Callable
from functools import partial

from slimgui import imgui

from renderer.formats.frame import Frame
from renderer.scene.geometry import Mesh
from renderer.viewer.inspection import Answer
from renderer.viewer.ui import theme
from renderer.viewer.ui.backend import Backend
from renderer.viewer.ui.widgets import MARGIN_POINTS, Form, shown

_TIMELINE_POINTS = 46
_TEXT_SHARE = 0.5
"""Of the picture's height, so that the other half can hold what the text is about."""


def draw_tab(form: Form) -> None:
    inspection, picked = form.app.inspection, form.session.picked
    imgui.separator_text("Frame")
    form.buttons({"Counters": lambda _: inspection.count(), "Stage sheet": lambda _: inspection.draw_sheet()})
    imgui.separator_text("Pixel")
    form.switch("Click for history", inspection.is_probing, lambda _: inspection.toggle_probing())
    form.paragraph("Every triangle that covers the pixel, and what became of it.")
    imgui.separator_text("Picked triangle")
    if picked is None or not (corners := inspection.corners):
        form.paragraph("Click one, to trace its corners through the spaces or to magnify its samples.")
        return
    form.text("Trace a vertex", theme.DIM)
    form.buttons({str(vertex): partial(lambda at, _: inspection.trace(at), at) for at, vertex in enumerate(corners)})
    if isinstance(picked.node.mesh, Mesh):
        form.buttons({"Magnify": lambda _: inspection.magnify()})


class AnswerBox:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._answer: Answer | None = None
        self._lines: list[str] = []
        self._is_full_size = False

    def draw(self, form: Form) -> None:
        inspection, (width, height), margin = form.app.inspection, form.session.size, MARGIN_POINTS * form.scale
        if (answer := inspection.answer) is not self._answer:
            self._take(answer)
        if answer is None:
            return
        is_picture = isinstance(answer.content, Frame)
        bottom = height - margin - _TIMELINE_POINTS * form.scale * form.session.timeline.can_play
        is_on_top = answer.mark is not None and answer.mark[1] > height / 2
        with form.card("answer", (margin, margin if is_on_top else bottom), (0, not is_on_top), takes_mouse=True):
            imgui.align_text_to_frame_padding()
            form.text(answer.title, theme.HIGHLIGHT)
            actions: dict[str, Callable[[], object]] = {"Save": inspection.save, "Close": inspection.leave}
            if is_picture:
                actions = {"Fit" if self._is_full_size else "Full size": self._toggle_size} | actions
            else:
                actions = {"Copy": partial(form.app.window.copy, "\n".join(self._lines))} | actions
            for label, action in actions.items():
                imgui.same_line()
                if imgui.button(label):
                    form.do(action)
            # Less the row above, and the box's own padding.
            room = (
                max(width - 4 * margin, 1),
                max((bottom - margin) * (1 if is_picture else _TEXT_SHARE) - 5 * margin, 1),
            )
            self._picture(answer.content, room) if is_picture else self._text(form, room)

    def _take(self, answer: Answer | None) -> None:
        self._answer, self._is_full_size = answer, False
        content = answer and answer.content
        self._backend.hold_picture(content.color if isinstance(content, Frame) else None)
        self._lines = [] if content is None or isinstance(content, Frame) else [*map(shown, str(content).split("\n"))]

    def _toggle_size(self) -> None:
        self._is_full_size = not self._is_full_size

    def _picture(self, frame: Frame, room: tuple[float, float]) -> None:
        share = 1 if self._is_full_size else min(room[0] / frame.size[0], room[1] / frame.size[1], 1)
        size = max(int(frame.size[0] * share), 1), max(int(frame.size[1] * share), 1)
        if _begin_scrolling(size, room):
            imgui.image(Backend.PICTURE, size)
        imgui.end_child()

    def _text(self, form: Form, room: tuple[float, float]) -> None:
        imgui.push_font(self._backend.fixed_font, round(theme.FIXED_FONT_POINTS * form.scale))
        pitch = imgui.get_text_line_height_with_spacing()
        if _begin_scrolling((imgui.calc_text_size(max(self._lines, key=len))[0] + 1, len(self._lines) * pitch), room):
            first = int(imgui.get_scroll_y() / pitch)
            for place, line in enumerate(self._lines[first : first + int(room[1] / pitch) + 2], first):
                imgui.set_cursor_pos((0, place * pitch))
                form.text(line)
        imgui.end_child()
        imgui.pop_font()


def _begin_scrolling(size: tuple[float, float], room: tuple[float, float]) -> bool:
    bar = imgui.get_style().scrollbar_size
    width, height = size[0] + bar * (size[1] > room[1]), size[1] + bar * (size[0] > room[0])
    imgui.set_next_window_content_size(size)
    flags = imgui.WindowFlags.HORIZONTAL_SCROLLBAR
    return imgui.begin_child("contents", (min(width, room[0]), min(height, room[1])), window_flags=flags)
