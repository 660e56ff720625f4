"""The Render tab: a widget for each declared setting, and the environment."""

from functools import partial
from typing import Any

from slimgui import imgui

from renderer.pipeline.settings import DECLARED, Settings
from renderer.scene.environment import Environment
from renderer.scene.glsl_text import GlslText
from renderer.viewer.session import BACKGROUND
from renderer.viewer.ui import records
from renderer.viewer.ui.widgets import Change, Form, title_of, typed_path

_SHOWN_ELSEWHERE = ("clip_planes", "time", "animation")
_CAPS_COLOUR = (0.5, 0.5, 0.5, 1.0)
"""Where the picker starts, while each solid is capped in its own."""
_SAMPLES = (1, 2, 4, 8, 16)
_LIGHT_RANGE = (1 / 64, 64.0)
_BACKGROUNDS = {"colour": BACKGROUND, "transparent": "transparent", "environment": "environment"}


def draw(form: Form) -> None:
    session = form.session
    for name, value in session.settings.items():
        if name not in _SHOWN_ELSEWHERE:
            _widget(form, name, value)
    imgui.separator_text("Environment")
    environment = session.scene.environment
    if environment is None:
        form.buttons({"Light with the studio": lambda app: app.session.use_environment(Environment())})
        return
    is_studio = environment.radiance is None
    form.fact(
        "Map", session.environment_file.name if session.environment_file else "studio" if is_studio else "given", 0.46
    )
    form.slider(
        "Intensity",
        environment.intensity,
        _LIGHT_RANGE,
        lambda value: session.change_environment(intensity=value),
        is_logarithmic=True,
    )
    form.slider(
        "Rotation",
        environment.rotation,
        (-180, 180),
        lambda value: session.change_environment(rotation=value),
        form="%.0f",
    )
    form.buttons(
        {
            "Use the studio": lambda app: app.session.use_environment(Environment()),
            "Use none": lambda app: app.session.use_environment(None),
        }
    )
    form.paragraph("Drop a .hdr or .exr file on the window to light the scene with it.")


def _widget(form: Form, name: str, value: Any) -> None:
    """Chosen by what the declaration says, so that a new setting appears here by itself."""

    def change(value: Any) -> None:
        form.session.change(**{name: value})

    label, default = title_of(name), getattr(Settings, name)
    tip, choices = DECLARED[name]["summary"], DECLARED[name]["choices"]
    if name == "quality":
        form.switch("Best at rest", value == "best", lambda is_on: change("best" if is_on else "fast"), tip)
    elif name == "background":
        _background(form, value, change, tip)
    elif name in ("wireframe", "caps"):
        form.switch(label, bool(value), change, tip)
        if value:
            imgui.same_line()
            form.colour(name, _CAPS_COLOUR if value is True else value, change)
    elif name == "fog":
        records.fog(form, value, change, tip)
    elif name == "state":
        records.state(form, value, change, tip)
    elif name in ("shader", "post"):
        form.entry(label, "", "a file's path", partial(_open_shader, form, name), tip)
    elif choices or name == "samples":
        options = sorted({*_SAMPLES, value}) if name == "samples" else [None] * (default is None) + list(choices)
        form.one_of(label, options, value, change, tip)
    elif isinstance(default, bool):
        form.switch(label, value, change, tip)
    elif isinstance(default, float):
        is_factor = default == 1
        form.slider(label, value, _LIGHT_RANGE if is_factor else (0, 1), change, tip, is_logarithmic=is_factor)
    else:
        text = "" if value is None else f"{value:.9g}"
        form.entry(label, text, "default", lambda typed: change(_typed_number(typed)), tip)


def _open_shader(form: Form, role: Any, text: str) -> None:
    if text.strip():
        GlslText.read(path := typed_path(text), role)  # A mistyped path is an error now, and not a file to wait for.
        form.session.shaders.open(role, [path])


def _typed_number(text: str) -> float | str | None:
    """What is not a number is left for the setting's own check to refuse."""
    try:
        return float(text) if text.strip() else None
    except ValueError:
        return text


def _background(form: Form, value: Any, change: Change, tip: str) -> None:
    is_colour = isinstance(value, tuple) and value[3] > 0
    kind = "colour" if is_colour else "transparent" if isinstance(value, tuple) else "environment"
    kinds = list(_BACKGROUNDS)
    if isinstance(value, tuple | str):
        form.choice("Background", kinds, kinds.index(kind), lambda place: change(_BACKGROUNDS[kinds[place]]), tip)
    else:
        form.choice("Background", ["image", *kinds], 0, lambda at: at and change(_BACKGROUNDS[kinds[at - 1]]), tip)
    if is_colour:
        form.label("Background colour")
        form.colour("background", value, change)
