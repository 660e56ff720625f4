"""What is drawn on the picture at places in the world: the picked point, the measure, the handle and the compass."""

import math

import numpy as np
from slimgui import imgui

from renderer.maths.arrays import Array
from renderer.viewer import commands
from renderer.viewer.guides import AXIS_COLORS
from renderer.viewer.orbit import angles_of
from renderer.viewer.pointer import HANDLE_POINTS
from renderer.viewer.rays import Pixel, depth_of, pixel_of
from renderer.viewer.ui import theme
from renderer.viewer.ui.widgets import FIXED, Form

_COMPASS_POINTS, _TIP_POINTS = 30, 8


def draw(form: Form) -> None:
    session, canvas = form.session, imgui.get_background_draw_list()
    canvas.push_clip_rect((0, 0), session.size)
    if session.picked is not None and (pixel := _place(form, session.picked.position)):
        _dot(form, pixel, 3)
    if session.measured:
        _measure(form, session.measured)
    if session.section is not None:
        _handle(form, session.section.point, session.section.normal)
    for plane in [each.handle for each in session.volumes.slices if each.node.visible]:
        _handle(form, plane.point, plane.normal)
    if (mark := form.app.inspection.mark) is not None:
        for color, width in ((theme.PANEL, 4), (theme.HIGHLIGHT, 2)):
            canvas.add_circle(mark, 8 * form.scale, theme.packed(color), 0, width * form.scale)
    canvas.pop_clip_rect()
    _compass(form)


def _place(form: Form, point: Array) -> Pixel | None:
    return pixel_of(form.app.picture.camera, form.session.size, point)


def _dot(form: Form, pixel: Pixel, points: float) -> None:
    canvas = imgui.get_background_draw_list()
    canvas.add_circle_filled(pixel, (points + 1.5) * form.scale, theme.packed(theme.PANEL))
    canvas.add_circle_filled(pixel, points * form.scale, theme.packed(theme.HIGHLIGHT))


def _measure(form: Form, points: list[Array]) -> None:
    canvas, scale = imgui.get_background_draw_list(), form.scale
    ends = [pixel for point in points if (pixel := _place(form, point))]
    if len(ends) == 2:
        canvas.add_line(ends[0], ends[1], theme.packed(theme.PANEL), 4 * scale)
        canvas.add_line(ends[0], ends[1], theme.packed(theme.HIGHLIGHT), 2 * scale)
        length = f"{math.dist(*points):.5g}"
        half = np.array(imgui.calc_text_size(length)) / 2
        middle = np.mean(ends, axis=0) - (0, 16 * scale)
        corners = (middle - half - 4 * scale).tolist(), (middle + half + 4 * scale).tolist()
        canvas.add_rect_filled(*corners, theme.packed(theme.PANEL, 0.9), 4 * scale)
        canvas.add_text((middle - half).tolist(), theme.packed(theme.HIGHLIGHT), length)
    for end in ends:
        _dot(form, end, 3.5)


def _handle(form: Form, point: Array, normal: Array) -> None:
    """A knob, with an arrow to each side along the way that it slides."""
    camera, scale = form.app.picture.camera, form.scale
    centre, ahead = _place(form, point), _place(form, point + normal * 1e-3 * abs(depth_of(camera, point)))
    if centre is None or ahead is None:
        return
    slide = np.subtract(ahead, centre)
    along = (slide / length if (length := math.hypot(*slide)) > 1e-3 else np.array([0.0, 1.0])) * scale
    for way in (along, -along):
        base, across = centre + way * HANDLE_POINTS * 0.85, np.array([-way[1], way[0]]) * 5.5
        a, b, c = (corner.tolist() for corner in (base - across, base + way * 9, base + across))
        imgui.get_background_draw_list().add_triangle_filled(a, b, c, theme.packed(theme.HIGHLIGHT))
    _dot(form, centre, HANDLE_POINTS / 2)


def _compass(form: Form) -> None:
    """The world's axes as the camera sees them. A click on a tip looks from there."""
    scale, turn = form.scale, form.app.picture.camera.view_from_world[:3, :3]
    reach = (_COMPASS_POINTS + _TIP_POINTS + 4) * scale
    centre = np.array([form.session.size[0] - reach - 6 * scale, reach + 6 * scale])
    imgui.set_next_window_pos((centre - reach).tolist())
    imgui.set_next_window_size((2 * reach, 2 * reach))
    imgui.begin("compass", flags=FIXED | imgui.WindowFlags.NO_BACKGROUND | imgui.WindowFlags.NO_SCROLLBAR)
    canvas, radius = imgui.get_window_draw_list(), _TIP_POINTS * scale
    tips = [(axis, sign, turn[:, axis] * sign / np.linalg.norm(turn[:, axis])) for axis in range(3) for sign in (1, -1)]
    clicked = None
    for axis, sign, (right, above, _) in sorted(tips, key=lambda tip: tip[2][2]):
        x, y = (centre + np.array([right, -above]) * _COMPASS_POINTS * scale).tolist()
        is_hovered = imgui.is_window_hovered() and math.dist(imgui.get_mouse_pos(), (x, y)) <= radius
        color = theme.packed(theme.TEXT if is_hovered else AXIS_COLORS[axis], 1.0 if sign > 0 else 0.45)
        if sign > 0:
            canvas.add_line(centre.tolist(), (x, y), color, 2 * scale)
        canvas.add_circle_filled((x, y), radius * (1 if sign > 0 else 0.7), color)
        if sign > 0:
            width, height = imgui.calc_text_size("XYZ"[axis])
            canvas.add_text((x - width / 2, y - height / 2), theme.packed(theme.PANEL), "XYZ"[axis])
        form.boxes.append((x - radius, y - radius, x + radius, y + radius))
        if is_hovered and imgui.is_mouse_clicked(imgui.MouseButton.LEFT):
            clicked = np.eye(3)[axis] * sign
    imgui.end()
    if clicked is not None:
        form.do(commands.look_from, form.app, angles_of(clicked, form.session.scene.up))
