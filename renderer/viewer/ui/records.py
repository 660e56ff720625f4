"""Widgets for the settings that are records: the fog and the draw state."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from renderer.scene.draw_state import BlendMode, Comparison, DrawState, Polygon
from renderer.scene.fog import Fog
from renderer.viewer.ui.widgets import Change, Form, title_of

_FOG_KINDS = (None, "linear", "exponential", "squared")
_STATE_OPTIONS: dict[str, tuple[Any, ...]] = {
    "cull": (None, "none", "back", "front"),
    "front_face": ("ccw", "cw"),
    "polygon": get_args(Polygon),
    "interpolation": ("perspective", "affine"),
    "depth_test": get_args(Comparison),
    "depth_write": (None, True, False),
    "blend": (None, *get_args(BlendMode)),
}


def fog(form: Form, value: Fog | None, change: Change, tip: str) -> None:
    navigator, background = form.session.navigator, form.session.settings["background"]
    distance, radius = float(navigator.orbit.distance), navigator.radius

    def start_with(kind: str | None) -> None:
        """Such that the back of the model is nearly lost, as seen from here."""
        is_coloured = isinstance(background, tuple) and background[3] > 0
        color = value.color if value else background if is_coloured else "white"
        if kind == "linear":
            change(Fog(color, start=max(distance - radius, 0), end=distance + radius))
        else:
            change(kind and Fog(color, density=1 / (distance + radius), squared=kind == "squared"))

    form.one_of("Fog", _FOG_KINDS, value and value.kind, start_with, tip, none="none")
    if value is None:
        return
    edit = _editor(value, change)
    with form.indented():
        form.label("Fog colour")
        form.colour("fog", value.color, edit("color"))
        if value.end is not None:
            farthest, gap = distance + 4 * radius, radius / 100
            form.slider("Start", value.start, (0, value.end - gap), edit("start"), form="%.4g")
            form.slider("End", value.end, (value.start + gap, farthest), edit("end"), form="%.4g")
        else:
            limits = 0.01 / (distance + radius), 5 / (distance + radius)
            form.slider("Density", value.density or 0, limits, edit("density"), form="%.4g")


def state(form: Form, value: DrawState | None, change: Change, tip: str) -> None:
    form.switch("State", value is not None, lambda is_on: change(DrawState() if is_on else None), tip)
    if value is None:
        return
    edit = _editor(value, change)
    with form.indented():
        for name, options in _STATE_OPTIONS.items():
            form.one_of(title_of(name), options, getattr(value, name), edit(name))
        if value.polygon == "points":
            form.slider("Point size", value.point_size, (1, 20), edit("point_size"), form="%.1f")
        form.switch("Colour write", value.color_write, edit("color_write"))


def _editor(record: Any, change: Change) -> Callable[[str], Change]:
    return lambda name: lambda value: change(replace(record, **{name: value}))
