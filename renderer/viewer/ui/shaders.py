"""The Shader tab: each of the user's shaders, with a widget for each of its uniforms."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from slimgui import imgui

from renderer.pipeline.programmable.naming import PROVIDED_NAMES
from renderer.pipeline.settings import POST_INPUTS
from renderer.scene.shader import Shader
from renderer.scene.uniforms import SAMPLERS, Uniform, Uniforms, shape_of
from renderer.viewer.file_textures import FileTexture
from renderer.viewer.shader_slots import Slot
from renderer.viewer.ui import theme
from renderer.viewer.ui.widgets import Change, Form, shown, typed_path

_ROLES = {"shader": "Surface shader", "post": "Post pass", "material": "Material's shader"}
_NOT_THE_USERS = PROVIDED_NAMES | {f"frame_{name}" for name in POST_INPUTS}
_COLOUR_NAME = re.compile(r"colou?r|tint|albedo|rgb|ink|paint|glow|diffuse|specular|ambient|emissi", re.IGNORECASE)
_MOST_LISTED = 32


def draw(form: Form) -> None:
    slots = form.session.shaders.slots
    for place, slot in enumerate(slots[:_MOST_LISTED]):
        imgui.push_id(place)
        _slot(form, slot)
        imgui.pop_id()
    if len(slots) > _MOST_LISTED:
        form.paragraph(f"The scene has {len(slots) - _MOST_LISTED} more, which reload too.")


def _slot(form: Form, slot: Slot) -> None:
    imgui.separator_text(_ROLES[slot.role])
    form.paragraph(slot.title, theme.TEXT)
    form.tip(", ".join(map(str, slot.files)))
    if slot.error:
        form.paragraph("The last good version is shown." if slot.in_use else "It is left out for now.", theme.ERROR)
    actions: dict[str, Callable[[Any], object]] = {}
    if (shader := slot.in_use) is not None:
        for uniform in shader.uniforms.declared.values():
            if uniform.name not in _NOT_THE_USERS:
                _uniform(form, shader.uniforms, uniform)
        actions["Reset"] = lambda app: _reset(shader)
    elif isinstance(slot.source, Shader):
        # It may lack nothing but a picture.
        for uniform in slot.source.uniforms.declared.values():
            if uniform.type in SAMPLERS and uniform.name not in _NOT_THE_USERS:
                _sampler(form, slot.source.uniforms, uniform, partial(form.session.shaders.reload, slot))
    if slot.role != "material":
        actions["Remove"] = lambda app: app.session.shaders.remove(slot)
    form.buttons(actions)


def _reset(shader: Shader) -> None:
    """To the values in its text. A sampler or a buffer has none there."""
    for name in [name for name in shader.uniforms if shader.uniforms.declaration_of(name).default is not None]:
        del shader.uniforms[name]


def _uniform(form: Form, uniforms: Uniforms, uniform: Uniform) -> None:
    name, shape = uniform.name, shape_of(uniform.type)
    if uniform.type in SAMPLERS:
        _sampler(form, uniforms, uniform, lambda: None)
        return
    if shape is None or len(shape) > 1 or uniform.array or "[" in name:
        form.fact(name, f"{uniform.type}{uniform.array}", 0.46)
        return
    if name not in uniforms and uniform.default is None:
        form.label(name, "its text works its first value out, which only the compiler can do")
        if imgui.button(f"Set##{name}", (-1, 0)):
            form.do(uniforms.__setitem__, name, np.zeros(shape))
        return
    values = np.resize(uniforms.get(name, uniform.default), shape or 1).tolist()

    def change(edited: Any) -> None:
        uniforms[name] = np.reshape(edited, shape)

    form.label(name, uniform.type)
    if uniform.type.startswith("b"):
        _switches(form, name, values, change)
    elif uniform.type in ("vec3", "vec4") and uniform.range is None and _COLOUR_NAME.search(name):
        edit = imgui.color_edit3 if len(values) == 3 else imgui.color_edit4
        flags = imgui.ColorEditFlags.NO_INPUTS | imgui.ColorEditFlags.FLOAT | imgui.ColorEditFlags.ALPHA_BAR
        has_changed, edited = edit(f"##{name}", tuple(values), flags)
        if has_changed:
            form.do(change, edited)
    else:
        _sliders(form, uniform, values, change)


def _switches(form: Form, name: str, values: list[float], change: Change) -> None:
    for place, value in enumerate(values):
        if place:
            imgui.same_line()
        if imgui.checkbox(f"##{name}{place or ''}", bool(value))[0]:
            form.do(change, [*values[:place], int(not value), *values[place + 1 :]])


def _sliders(form: Form, uniform: Uniform, values: list[float], change: Change) -> None:
    is_whole, left = uniform.type[0] in "iu", imgui.get_cursor_pos_x()
    # ImGui asserts that a slider's ends are within half of its type's range.
    lowest, highest = np.clip(uniform.range or _usual_range(uniform), -(2**30) + 1, 2**30 - 1).tolist()
    for place, value in enumerate(values):
        imgui.set_cursor_pos_x(left)
        imgui.set_next_item_width(-1)
        key, axis = f"##{uniform.name}{place or ''}", f"{'xyzw'[place]}  " * (len(values) > 1)
        if is_whole:
            has_changed, value = imgui.slider_int(
                key, min(int(value), 2**31 - 1), int(lowest), int(highest), f"{axis}%d"
            )
        else:
            exact = imgui.SliderFlags.NO_ROUND_TO_FORMAT
            has_changed, value = imgui.slider_float(key, value, lowest, highest, f"{axis}%.4g", exact)
        if has_changed:
            form.do(change, [*values[:place], value, *values[place + 1 :]])


def _usual_range(uniform: Uniform) -> tuple[float, float]:
    """About the value in the text, and not the present one, which would move the ends during a drag."""
    default = uniform.default or (0.0,)
    largest, is_whole = max(map(abs, default)), uniform.type[0] in "iu"
    reach = max(4 * largest, 10) if is_whole else 4 * largest or 1
    has_sign = min(default) < 0 or uniform.type.startswith("vec")
    return -reach * has_sign, reach


def _sampler(form: Form, uniforms: Uniforms, uniform: Uniform, then: Callable[[], object]) -> None:
    def change(path: str) -> None:
        uniforms[uniform.name] = FileTexture.read(typed_path(path), uniform)
        then()

    value = uniforms.get(uniform.name)
    hint = value.file.name if isinstance(value, FileTexture) else "a picture's path" if value is None else "given"
    form.entry(uniform.name, "", shown(hint), change, uniform.type)
