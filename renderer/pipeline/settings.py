"""The render settings, declared once. They are the keywords of `render` and the flags of the command."""

import math
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from renderer.errors import InputError, did_you_mean
from renderer.maths.arrays import Array, Size, image_size, number, one_of, whole_number
from renderer.maths.colour import Rgba, parse_color
from renderer.scene.draw_state import DrawState, Planes, checked_caps, checked_planes, checked_switch, record_of
from renderer.scene.fog import Fog
from renderer.scene.graph import Scene
from renderer.scene.material import Shading
from renderer.scene.shader import Shader, as_shader, surface_shader
from renderer.scene.texture import rgba_pixels
from renderer.scene.uniforms import shape_of

COLOR_OUTPUTS = ("color", "hdr")
DATA_OUTPUTS = ("depth", "normal", "instance", "triangle", "uv")
DERIVED_OUTPUTS = {
    "face": ("instance", "triangle"),
    "position": ("instance", "depth"),
    "barycentric": ("instance", "depth", "triangle"),
    "flow": ("instance", "depth", "triangle"),
}
"""And the drawn ones that each is worked out from."""
CHANNELS = (
    "depth",
    "normal",
    "instance",
    "uv",
    "base_color",
    "alpha",
    "metallic",
    "roughness",
    "occlusion",
    "emissive",
    "overdraw",
    "mip",
    "nan",
)
OUTPUTS = (*COLOR_OUTPUTS, *DATA_OUTPUTS, *DERIVED_OUTPUTS, "overdraw")
POST_INPUTS = ("color", "hdr", "depth", "normal", "instance")
"""A post-processing pass reads each as `frame_<name>`."""
OWN_PREFIX = "own:"
"""Goes before the name of an output that a user's shader declares, while it is drawn."""
_MOST_OWN_OUTPUTS = 8
Background = Rgba | Literal["environment"] | Array


class OutputGroups(NamedTuple):
    """The drawn outputs that one pass can write together."""

    colors: tuple[str, ...]
    data: tuple[str, ...]
    own: tuple[str, ...]


def _outputs(value: Any) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set | frozenset) or not value:
        raise InputError(f"outputs must name at least one of {', '.join(OUTPUTS)}, not {value!r}")
    return tuple(
        dict.fromkeys(name if isinstance(name, str) else one_of(name, "each output", OUTPUTS) for name in names)
    )


def _post(value: Any) -> tuple[Shader, ...]:
    passes = tuple(as_shader(each, "each of post") for each in (value if isinstance(value, list | tuple) else [value]))
    for shader in passes:
        if list(shader.code.texts) != ["fragment"]:
            raise InputError(f"a post-processing pass is a fragment shader alone, and {shader!r} is not")
    return passes


def declared_outputs(shaders: Iterable[Shader | None]) -> dict[str, int]:
    """The width of each output that these declare."""
    declared = (each for shader in shaders if shader for each in shader.code.outputs.values())
    return {each.name: math.prod(shape_of(each.type) or ()) for each in declared if each.name not in OUTPUTS}


def shaders_of(scene: Scene) -> Iterator[Shader | None]:
    return (material.shader for material in scene.table.materials())


def names_a_file(background: Any) -> bool:
    # A colour such as "rgb(50.5%, 0%, 0%)" has a dot too, but no extension of letters.
    return isinstance(background, os.PathLike) or (
        isinstance(background, str) and Path(background).suffix[1:].isalpha()
    )


def _background(value: Any) -> Background:
    if value is None or (isinstance(value, str) and value == "transparent"):
        return 0.0, 0.0, 0.0, 0.0
    if isinstance(value, str) and value == "environment":
        return "environment"
    if names_a_file(value):
        from renderer.formats.image_files import read_image

        return read_image(value)
    if hasattr(value, "getbands") or (not isinstance(value, str | tuple) and np.ndim(value) > 1):
        return rgba_pixels(value, "background")
    return parse_color(value, "background")


def _wireframe(value: Any) -> Rgba | None:
    return (0.0, 0.0, 0.0, 1.0) if value is True else None if value is False else parse_color(value, "wireframe")


def _animation(value: Any) -> str | int:
    return value if isinstance(value, str) else whole_number(value, "animation", 0)


def _setting(default: Any, summary: str, check: Any = None, choices: tuple[str, ...] | None = None) -> Any:
    return field(default=default, metadata={"summary": summary, "check": check, "choices": choices})


def _switch(name: str, summary: str) -> Any:
    return _setting(False, summary, partial(checked_switch, name=name))


@dataclass(frozen=True, eq=False)
class Settings:
    """Checked settings. Make them with `from_keywords`."""

    size: Size | None = _setting(None, "width and height in pixels; the camera's own, or else 1024x768", image_size)
    outputs: tuple[str, ...] = _setting(("color",), f"any of {', '.join(OUTPUTS)}", _outputs)
    samples: int = _setting(
        4, "samples a pixel; 1 turns anti-aliasing off", lambda value: whole_number(value, "samples", 1, 32)
    )
    background: Background = _setting(
        (0.0, 0.0, 0.0, 0.0), "transparent, a colour, environment, or an image", _background
    )
    background_blur: float = _setting(
        0.0, "blurs an environment background, from 0 to 1", lambda value: number(value, "background_blur", 0, 1)
    )
    tone_mapping: str = _setting("neutral", "how light becomes colour", choices=("neutral", "aces", "none"))
    exposure: float = _setting(
        1.0, "multiplies the light before tone mapping", lambda value: number(value, "exposure", 0, 1e30)
    )
    quality: str = _setting(
        "fast", "best adds real occlusion, bounced light and more samples", choices=("fast", "best")
    )
    ambient_occlusion: bool = _switch("ambient_occlusion", "darkens creases and corners")
    eye_dome: bool = _switch("eye_dome", "shades by depth alone, which gives a point cloud its form")
    ground_shadow: bool = _switch("ground_shadow", "a shadow on an unseen floor under the scene")
    ground_height: float | None = _setting(
        None, "that floor's height; the scene's lowest point by default", lambda value: number(value, "ground_height")
    )
    shading: Shading | None = _setting(None, "replaces every material's own", choices=get_args(Shading))
    channel: str | None = _setting(None, "shows this in place of the lit colour", choices=CHANNELS)
    wireframe: Rgba | None = _setting(None, "draws the triangles' edges in this colour", _wireframe)
    clip_planes: Planes = _setting((), "each (a, b, c, d) keeps the side where ax + by + cz + d >= 0", checked_planes)
    caps: Rgba | bool = _setting(False, "closes the cuts through solids, in their own colour or this one", checked_caps)
    fog: Fog | None = _setting(None, "fades surfaces with distance", partial(record_of, Fog, name="fog"))
    visibility: str = _setting("zbuffer", "how the nearest surface is found", choices=("zbuffer", "painter"))
    depth_prepass: bool = _switch("depth_prepass", "lays depths down first, so that each pixel is shaded once")
    state: DrawState | None = _setting(
        None, "the draw state of materials that have none", partial(record_of, DrawState, name="state")
    )
    shader: Shader | None = _setting(
        None, "the shader of materials that have none", partial(surface_shader, name="shader")
    )
    post: tuple[Shader, ...] = _setting((), "fragment shaders to run over the finished picture", _post)
    time: float | None = _setting(None, "seconds into the animation", lambda value: number(value, "time"))
    animation: str | int | None = _setting(None, "its name, or its number from 0", _animation)

    @property
    def background_size(self) -> Size | None:
        """The size of the image that is drawn over, which the frame takes where nothing else gives it one."""
        image = self.background
        return (image.shape[1], image.shape[0]) if isinstance(image, np.ndarray) else None

    @cached_property
    def drawn_outputs(self) -> tuple[str, ...]:
        names = [name if name in OUTPUTS or OWN_PREFIX in name else OWN_PREFIX + name for name in self.outputs]
        if self.is_post_processed:
            names += [name for name in POST_INPUTS if any(f"frame_{name}" in each.code.words for each in self.post)]
        return tuple(dict.fromkeys(drawn for name in names for drawn in DERIVED_OUTPUTS.get(name, (name,))))

    @cached_property
    def drawn_groups(self) -> OutputGroups:
        drawn = self.drawn_outputs
        colors, data = (tuple(name for name in kind if name in drawn) for kind in (COLOR_OUTPUTS, DATA_OUTPUTS))
        return OutputGroups(colors, data, tuple(name for name in drawn if name.startswith(OWN_PREFIX)))

    @cached_property
    def is_lit(self) -> bool:
        colors, _, own = self.drawn_groups
        return bool(colors or own) and self.channel in (None, "nan") and self.shading not in ("unlit", "matcap")

    @property
    def is_post_processed(self) -> bool:
        return bool(self.post) and "color" in self.outputs

    @property
    def counts_overdraw(self) -> bool:
        return self.channel == "overdraw" or "overdraw" in self.outputs

    @property
    def shows_uvs(self) -> bool:
        return self.channel == "uv" or "uv" in self.outputs

    @property
    def is_best(self) -> bool:
        return self.quality == "best"

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], scene: Scene | None = None) -> "Settings":
        """None stands for a setting's default. The scene's shaders may declare further outputs."""
        checked = {}
        for name, value in keywords.items():
            if name not in DECLARED:
                known = ", ".join(DECLARED)
                raise InputError(f"{name!r} is not a setting; they are {known}.{did_you_mean(name, DECLARED)}")
            if value is not None:
                check, choices = DECLARED[name]["check"], DECLARED[name]["choices"]
                checked[name] = one_of(value, name, choices) if choices else check(value)
        settings = cls(**checked)
        if own := [name for name in settings.outputs if name not in OUTPUTS]:
            declared = declared_outputs([settings.shader, *(shaders_of(scene) if scene else ())])
            for name in own:
                one_of(name, "each output", (*OUTPUTS, *declared))
            if len(own) > _MOST_OWN_OUTPUTS:
                raise InputError(f"a frame can have {_MOST_OWN_OUTPUTS} outputs of shaders' own, not {len(own)}")
        return settings


DECLARED = {setting.name: setting.metadata for setting in fields(Settings)}


class SettingsChecker:
    """A loop passes the very same values for every frame, and they need checking only once."""

    def __init__(self) -> None:
        self._last: tuple[dict[str, Any], Settings] = {}, Settings()

    def checked(self, keywords: dict[str, Any], scene: Scene) -> Settings:
        given, settings = self._last
        if list(given) == list(keywords) and all(map(operator.is_, given.values(), keywords.values())):
            return settings
        settings = Settings.from_keywords(keywords, scene)
        # A file may change, and so may the outputs that a scene's shaders declare.
        if _is_constant(tuple(keywords.values())) and not (settings.background_size or settings.drawn_groups.own):
            self._last = dict(keywords), settings
        return settings


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if type(value) is tuple else isinstance(value, str | int | float | None)
