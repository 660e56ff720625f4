"""The render settings, declared once. They are the keywords of `render` and the flags of the command."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size, image_size, number, one_of, whole_number
from renderer.maths.colour import Rgba, parse_color
from renderer.scene.material import Shading
from renderer.scene.texture import rgba_pixels

COLOR_OUTPUTS = ("color", "hdr")
DATA_OUTPUTS = ("depth", "normal", "instance")
OUTPUTS = COLOR_OUTPUTS + DATA_OUTPUTS
Background = Rgba | Literal["environment"] | Array


def _outputs(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | list | tuple | set | frozenset) or not value:
        raise InputError(f"outputs must name at least one of {', '.join(OUTPUTS)}, not {value!r}")
    return tuple(
        dict.fromkeys(one_of(name, "each output", OUTPUTS) for name in ([value] if isinstance(value, str) else value))
    )


def _background(value: Any) -> Background:
    if value is None or (isinstance(value, str) and value == "transparent"):
        return 0.0, 0.0, 0.0, 0.0
    if isinstance(value, str) and value == "environment":
        return "environment"
    # A colour such as "rgb(50.5%, 0%, 0%)" has a dot too, but no extension of letters.
    if isinstance(value, os.PathLike) or (isinstance(value, str) and Path(value).suffix[1:].isalpha()):
        from renderer.formats.image_files import read_image

        return read_image(value)
    if hasattr(value, "getbands") or (not isinstance(value, str | tuple) and np.ndim(value) > 1):
        return rgba_pixels(value, "background")
    return parse_color(value, "background")


def _setting(default: Any, summary: str, check: Any = None, choices: tuple[str, ...] | None = None) -> Any:
    return field(default=default, metadata={"summary": summary, "check": check, "choices": choices})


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
    tone_mapping: str = _setting("neutral", "how light becomes colour", choices=("neutral", "aces", "none"))
    exposure: float = _setting(
        1.0, "multiplies the light before tone mapping", lambda value: number(value, "exposure", 0, 1e30)
    )
    quality: str = _setting("fast", "one pass for each picture", choices=("fast",))
    shading: Shading | None = _setting(None, "replaces every material's own", choices=get_args(Shading))

    @property
    def background_size(self) -> Size | None:
        """The size of the image that is drawn over, which the frame takes where nothing else gives it one."""
        image = self.background
        return (image.shape[1], image.shape[0]) if isinstance(image, np.ndarray) else None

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
