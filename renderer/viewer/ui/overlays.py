"""The boxes over the picture: progress, messages, hints, the timeline and the help."""

import math
import time

from slimgui import imgui

from renderer.viewer import commands
from renderer.viewer.ui import legends, theme
from renderer.viewer.ui.selection import element_of
from renderer.viewer.ui.tree import name_of
from renderer.viewer.ui.widgets import MARGIN_POINTS, Form, numbers

_COLORS = {"note": theme.TEXT, "warning": theme.HIGHLIGHT, "error": theme.ERROR}
_MOST_ERROR_LINES = 9
"""The first error is the one that counts, and the terminal has them all."""
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_HELP_COLUMNS = (("Mouse", "Camera", "Inspect", "Window"), ("Files", "Look", "Tools"))
_QUIET_SECONDS = 0.15
"""A load that ends sooner than this shows no progress, which would only flicker."""


def draw(form: Form) -> None:
    session = form.session
    _progress(form)
    legends.draw(form)
    if lines := _status_lines(form):
        margin = MARGIN_POINTS * form.scale
        with form.card("status", (margin, margin), (0, 0)):
            for text, color in lines:
                form.paragraph(text, color, max(session.size[0] - 130 * form.scale, session.size[0] / 2))
    if session.scene.animations or session.timeline.is_endless:
        _timeline(form)
    if session.shows_help:
        _help(form)


def _status_lines(form: Form) -> list[tuple[str, theme.Color]]:
    session, radius = form.session, form.session.navigator.radius
    lines = [(line, _COLORS[message.kind]) for message in session.messages.shown for line in message.text.split("\n")]
    for error in session.shaders.errors:
        lines += [(line, theme.ERROR) for line in error.split("\n")[:_MOST_ERROR_LINES]]
    if channel := session.settings["channel"]:
        lines.append((f"Showing {channel.replace('_', ' ')}", theme.DIM))
    if form.app.picture.stage == "best":
        lines.append((f"Best quality: {form.app.picture.statistics.progress:.0%}", theme.DIM))
    if form.app.inspection.is_probing and form.app.inspection.answer is None:
        lines.append(("Click a pixel for its history, or press Esc", theme.DIM))
    if session.navigator.is_flying:
        lines.append(("Fly: W A S D Q E move, Shift hurries, the wheel sets the speed, Esc ends", theme.DIM))
    if (points := session.measured) is not None:
        if len(points) == 2:
            distance = f"Distance {math.dist(*points):.6g}, by axis {numbers(points[1] - points[0], radius)}"
            lines.append((distance, theme.TEXT))
        else:
            lines.append((f"Measure: click the {'second' if points else 'first'} point, or press Esc", theme.DIM))
    if (picked := session.picked) is not None and not session.shows_panel:
        where = f"{' '.join(element_of(picked))}, at {numbers(picked.position, radius)}"
        lines.append((f"{name_of(picked.node)} (id {picked.node.id}), {where}", theme.TEXT))
    return lines


def _progress(form: Form) -> None:
    job, screenshot = form.app.opener.loader.current, form.app.screenshot
    width, height = form.session.size
    bar = min(280 * form.scale, width * 0.7), 4 * form.scale
    seconds = time.monotonic() - job.started if job else 0.0
    if screenshot is not None and screenshot.progress:
        with form.card("progress", (width / 2, height / 2), (0.5, 0.5)):
            form.text(f"Drawing the screenshot: {screenshot.progress:.0%}")
            imgui.progress_bar(screenshot.progress, bar, "")
            form.text("Esc cancels it", theme.DIM)
    elif job is not None and (seconds > _QUIET_SECONDS or not form.session.has_scene):
        with form.card("progress", (width / 2, height / 2), (0.5, 0.5)):
            form.paragraph(f"Loading {job.file.name}", theme.TEXT, bar[0])
            imgui.progress_bar(-seconds - 1e-3, bar, "")  # Below zero, it runs to and fro.
            form.paragraph(f"{seconds:.1f} s, {job.activity}", theme.DIM, bar[0])


def _timeline(form: Form) -> None:
    timeline, scale, (width, height) = form.session.timeline, form.scale, form.session.size
    room = min(width - 6 * MARGIN_POINTS * scale, 720 * scale) - (56 + 70 + 12) * scale
    with form.card("timeline", (width / 2, height - MARGIN_POINTS * scale), (0.5, 1), takes_mouse=True):
        if imgui.button("Pause###play" if timeline.is_playing else "Play###play", (56 * scale, 0)):
            form.do(timeline.toggle)
        imgui.same_line()
        if names := timeline.names:
            imgui.set_next_item_width(max(room * 0.3, 1))
            chosen = 0 if timeline.number is None or form.session.settings["time"] is None else timeline.number + 1
            form.menu(
                "animation",
                ["Rest pose", *names],
                chosen,
                lambda at: timeline.choose(at - 1) if at else timeline.reset(),
            )
            imgui.same_line()
        imgui.set_next_item_width(max(room * (0.7 if names else 1), 1))
        form_of_time = "%.2f s" if timeline.is_endless else f"%.2f of {timeline.duration:.2f} s"
        exact = imgui.SliderFlags.NO_ROUND_TO_FORMAT
        has_changed, seconds = imgui.slider_float("##time", timeline.seconds, 0, timeline.duration, form_of_time, exact)
        if has_changed:
            form.do(timeline.seek, seconds)
        imgui.same_line()
        imgui.set_next_item_width(70 * scale)
        speeds = [f"{speed:g}x" for speed in _SPEEDS]
        form.menu("speed", speeds, _SPEEDS.index(timeline.speed), lambda at: setattr(timeline, "speed", _SPEEDS[at]))


def _help(form: Form) -> None:
    width, height = form.session.size
    gap = 14 * form.scale
    with form.card("help", (width / 2, height / 2), (0.5, 0.5), takes_mouse=True):
        for place, column in enumerate(_HELP_COLUMNS):
            if place and width > 720 * form.scale:
                imgui.same_line(0, 2 * gap)
            imgui.begin_group()
            indent = gap + max(imgui.calc_text_size(each.keys)[0] for name in column for each in commands.GROUPS[name])
            for name in column:
                form.text(name, theme.HIGHLIGHT)
                for command in commands.GROUPS[name]:
                    form.text(command.keys)
                    imgui.same_line(indent)
                    form.text(command.summary, theme.DIM)
                imgui.dummy((0, gap / 4))
            imgui.end_group()
