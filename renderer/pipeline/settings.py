"""The render settings, declared once. They are the keywords of `render` and the flags of the command."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size, float_array, image_size, number, one_of, whole_number
from renderer.maths.colour import Rgba, parse_color
from renderer.scene.material import Shading
from renderer.scene.texture import rgba_pixels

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
)
MOST_CLIP_PLANES = 8
OUTPUTS = (*COLOR_OUTPUTS, *DATA_OUTPUTS, *DERIVED_OUTPUTS)
Background = Rgba | Literal["environment"] | Array


def _outputs(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | list | tuple | set | frozenset) or not value:
        raise InputError(f"outputs must name at least one of {', '.join(OUTPUTS)}, not {value!r}")
    return tuple(
        dict.fromkeys(one_of(name, "each output", OUTPUTS) for name in ([value] if isinstance(value, str) else value))
    )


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


def _clip_planes(value: Any) -> tuple[tuple[float, ...], ...]:
    if isinstance(value, list | tuple) and not value:
        return ()
    planes = float_array(value, "clip_planes", (None, 4))
    if len(planes) > MOST_CLIP_PLANES or not planes[:, :3].any(axis=1).all():
        raise InputError(f"clip_planes must be at most {MOST_CLIP_PLANES} rows of (a, b, c, d), with a, b or c not 0")
    return tuple(map(tuple, planes.tolist()))


def _wireframe(value: Any) -> Rgba | None:
    return (0.0, 0.0, 0.0, 1.0) if value is True else None if value is False else parse_color(value, "wireframe")


def _animation(value: Any) -> str | int:
    return value if isinstance(value, str) else whole_number(value, "animation", 0)


def _setting(default: Any, summary: str, check: Any = None, choices: tuple[str, ...] | None = None) -> Any:
    return field(default=default, metadata={"summary": summary, "check": check, "choices": choices})


def _switch(name: str, summary: str) -> Any:
    return _setting(False, summary, lambda value: bool(one_of(value, name, (False, True))))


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
    ground_shadow: bool = _switch("ground_shadow", "a shadow on an unseen floor under the scene")
    ground_height: float | None = _setting(
        None, "that floor's height; the scene's lowest point by default", lambda value: number(value, "ground_height")
    )
    shading: Shading | None = _setting(None, "replaces every material's own", choices=get_args(Shading))
    channel: str | None = _setting(None, "shows this in place of the lit colour", choices=CHANNELS)
    wireframe: Rgba | None = _setting(None, "draws the triangles' edges in this colour", _wireframe)
    clip_planes: tuple[tuple[float, ...], ...] = _setting(
        (), "each (a, b, c, d) keeps the side where ax + by + cz + d >= 0", _clip_planes
    )
    time: float | None = _setting(None, "seconds into the animation", lambda value: number(value, "time"))
    animation: str | int | None = _setting(None, "its name, or its number from 0", _animation)

    @property
    def background_size(self) -> Size | None:
        """The size of the image that is drawn over, which the frame takes where nothing else gives it one."""
        image = self.background
        return (image.shape[1], image.shape[0]) if isinstance(image, np.ndarray) else None

    @property
    def drawn_outputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(drawn for name in self.outputs for drawn in DERIVED_OUTPUTS.get(name, (name,))))

    @property
    def shows_uvs(self) -> bool:
        return self.channel == "uv" or "uv" in self.outputs

    @property
    def is_best(self) -> bool:
        return self.quality == "best"

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "Settings":
        """None stands for a setting's default."""
        checked = {}
        for name, value in keywords.items():
            if name not in DECLARED:
                guess = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, DECLARED, 1))
                raise InputError(f"{name!r} is not a setting; they are {', '.join(DECLARED)}.{guess}")
            if value is not None:
                check, choices = DECLARED[name]["check"], DECLARED[name]["choices"]
                checked[name] = one_of(value, name, choices) if choices else check(value)
        return cls(**checked)


DECLARED = {setting.name: setting.metadata for setting in fields(Settings)}
