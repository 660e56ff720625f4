"""A transfer function's opacities and colours, as points to drag over the histogram of the volume's values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from slimgui import imgui

from renderer.maths.arrays import Array
from renderer.scene.color_maps import checked_stops, window_around
from renderer.scene.transfer import TransferFunction
from renderer.scene.volume import Volume, Voxels
from renderer.viewer.ui import legends, theme
from renderer.viewer.ui.widgets import Form
from renderer.viewer.volume_looks import values_of

_PLOT_POINTS, _STRIP_POINTS, _INSET_POINTS, _GRIP_POINTS = 130, 18, 6, 8
_BARS, _FINE_BINS = 90, 4096
_MOST_STOPS = 9
"""A named colour map has more, and is thinned to these when it is first edited."""
Points = list[tuple[float, Any]]


class _Track:
    """A box in which points are dragged. A click adds one, and a right click takes one away."""

    def __init__(self, key: str, height_points: float) -> None:
        self._key, self._height_points = key, height_points
        self.chosen: int | None = None
        self._grip = np.zeros(2)
        self._corner, self._size = np.zeros(2), np.ones(2)

    def place(self, form: Form) -> None:
        inset = _INSET_POINTS * form.scale
        whole = np.array([max(imgui.get_content_region_avail()[0], 4 * inset), self._height_points * form.scale])
        self._corner, self._size = np.add(imgui.get_cursor_screen_pos(), inset), whole - (2 * inset, 0)
        imgui.invisible_button(self._key, (whole + np.array([0, 2 * inset])).tolist())

    def pixel(self, x: float, y: float) -> Any:
        """`y` runs upwards, and both from 0 to 1."""
        return tuple((self._corner + self._size * (x, 1 - y)).tolist())

    def edited(
        self, form: Form, points: Points, heights: list[float], value_at: Callable[[float, float, Any], Any]
    ) -> Points | None:
        """`value_at` is given a place, a height, and the point's last value or None."""
        mouse = np.array(imgui.get_mouse_pos())
        offsets = [np.subtract(self.pixel(x, y), mouse) for (x, _), y in zip(points, heights, strict=True)]
        nearest = int(np.linalg.norm(offsets, axis=1).argmin())
        is_on_one = np.linalg.norm(offsets[nearest]) <= _GRIP_POINTS * form.scale
        if imgui.is_item_clicked(imgui.MouseButton.RIGHT) and is_on_one and len(points) > 1:
            self.chosen = None
            return points[:nearest] + points[nearest + 1 :]
        if imgui.is_item_activated():
            if is_on_one:
                self.chosen, self._grip = nearest, offsets[nearest]
                return None
            x, y = self._shares(mouse)
            self.chosen, self._grip = sum(place <= x for place, _ in points), np.zeros(2)
            return [*points[: self.chosen], (x, value_at(x, y, None)), *points[self.chosen :]]
        at = self.chosen
        if at is None or at >= len(points) or not (imgui.is_item_active() and any(imgui.get_io().mouse_delta)):
            return None
        x, y = self._shares(mouse + self._grip)
        # It stays between its neighbours, and so stays the point that is held.
        x = min(max(x, points[at - 1][0] if at else 0), points[at + 1][0] if at + 1 < len(points) else 1)
        return [*points[:at], (x, value_at(x, y, points[at][1])), *points[at + 1 :]]

    def dot(self, form: Form, number: int, pixel: Any, color: tuple[float, ...]) -> None:
        rim = theme.HIGHLIGHT if number == self.chosen else theme.TEXT
        for radius, ink in ((6, theme.PANEL), (5, rim), (3.5, color)):
            imgui.get_window_draw_list().add_circle_filled(pixel, radius * form.scale, theme.packed(ink))

    def _shares(self, pixel: Array) -> tuple[float, float]:
        x, down = np.clip((pixel - self._corner) / self._size, 0, 1).tolist()
        return x, 1 - down


class TransferEditor:
    def __init__(self) -> None:
        self._plot, self._strip = _Track("##opacities", _PLOT_POINTS), _Track("##colours", _STRIP_POINTS)
        self._counted: tuple[object, Array, Array] = (None, np.zeros(0), np.zeros(0))

    def draw(self, form: Form, volume: Voxels) -> None:
        transfer = volume.transfer
        edit = partial(form.session.volumes.edit, transfer)
        self._opacities(form, volume, edit)
        self._colours(form, transfer, edit)

    def _opacities(self, form: Form, volume: Voxels, edit: Callable[..., None]) -> None:
        plot, canvas, transfer = self._plot, imgui.get_window_draw_list(), volume.transfer
        plot.place(form)
        points, (low, high) = list(transfer.opacities), transfer.window
        # Opacities are those of one thin layer, so most that matter are small. The square root gives them room.
        heights = [math.sqrt(opacity) for _, opacity in points]
        if edited := plot.edited(form, points, heights, lambda x, y, last: y * y):
            form.do(edit, opacities=edited)
        canvas.add_rect_filled(plot.pixel(0, 1), plot.pixel(1, 0), theme.packed(theme.WELL))
        for bar, height in enumerate(self._bars(volume).tolist()):
            corners = plot.pixel(bar / _BARS, height), plot.pixel((bar + 1) / _BARS, 0)
            canvas.add_rect_filled(*corners, theme.packed(theme.DIM, 0.35))
        if isinstance(volume, Volume) and volume.mode == "first" and low <= volume.level <= high:
            level = (volume.level - low) / (high - low)
            canvas.add_line(plot.pixel(level, 0), plot.pixel(level, 1), theme.packed(theme.HIGHLIGHT), form.scale)
        places, opacities = np.transpose(points)
        steps = np.linspace(0, 1, _BARS)
        between = zip(steps, np.interp(steps, places, opacities), strict=True)
        curve = [plot.pixel(x, math.sqrt(y)) for x, y in sorted([*points, *between], key=lambda point: point[0])]
        canvas.add_polyline(curve, theme.packed(theme.TEXT), imgui.DrawFlags.NONE, 1.5 * form.scale)
        for number, (place, height) in enumerate(zip(places, heights, strict=True)):
            plot.dot(form, number, plot.pixel(place, height), tuple(transfer(low + place * (high - low))))
        if plot.chosen is not None and plot.chosen < len(points):
            place, opacity = points[plot.chosen]
            words = f"opacity {opacity:.3g} at {low + place * (high - low):.5g}"
            canvas.add_text(plot.pixel(0.02, 0.99), theme.packed(theme.DIM), words)

    def _colours(self, form: Form, transfer: TransferFunction, edit: Callable[..., None]) -> None:
        strip, stops, (low, high) = self._strip, checked_stops(transfer.colors, "colors"), transfer.window
        if isinstance(transfer.colors, str) and len(stops) > _MOST_STOPS:
            stops = stops[np.linspace(0, len(stops) - 1, _MOST_STOPS).round().astype(int)]
        points: Points = [(place, tuple(color)) for place, *color in stops.tolist()]

        def colour_at(x: float, y: float, last: Any) -> Any:
            return last or tuple(transfer(low + x * (high - low))[:3].tolist())

        strip.place(form)
        if edited := strip.edited(form, points, [0.5] * len(points), colour_at):
            form.do(edit, colors=edited)
        legends.gradient(transfer.color_map, strip.pixel(0, 1), strip.pixel(1, 0), is_upright=False)
        for number, (place, color) in enumerate(points):
            strip.dot(form, number, strip.pixel(place, 0.5), color)
        if (at := strip.chosen) is not None and at < len(points):
            form.label(f"Colour at {low + points[at][0] * (high - low):.4g}")
            form.colour(
                "stop", points[at][1], lambda new: edit(colors=[*points[:at], (points[at][0], new), *points[at + 1 :]])
            )

    def _bars(self, volume: Voxels) -> Array:
        """Across the window, from 0 to 1, by logarithms. The values are counted once, however the window moves."""
        if self._counted[0] is not volume.data_token:
            low, high = window_around(*volume.range)
            bins = _FINE_BINS
            if values_of(volume).dtype.kind != "f":  # Whole numbers get whole bins, or the bars would be a comb.
                width = math.ceil((high - low + 1) / _FINE_BINS)
                bins = math.ceil((high - low + 1) / width)
                low, high = low - 0.5, low - 0.5 + bins * width
            counts, edges = volume.histogram(bins, (low, high))
            self._counted = volume.data_token, edges, np.concatenate([[0], np.cumsum(counts)])
        bars = np.log1p(np.diff(np.interp(np.linspace(*volume.transfer.window, _BARS + 1), *self._counted[1:])))
        return np.asarray(bars / (bars.max() or 1))
