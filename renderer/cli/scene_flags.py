"""The flags that `render` and `view` share: the settings, and how the scene stands and is lit."""

import argparse
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import renderer as rd
from renderer.cli import shader_flags, values
from renderer.cli.shared_flags import add_asset_root
from renderer.pipeline.settings import DECLARED, Settings


def size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[xX,](\d+))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 640x480")
    return int(match[1]), int(match[2] or match[1])


def _state(text: str) -> dict[str, Any]:
    fields = values.record(text)
    return fields | {name: values.in_rows(fields[name], 4) for name in fields.keys() & {"clip_planes"}}


_SWITCH = {"action": argparse.BooleanOptionalAction}
_FLAG_FORMS: dict[str, dict[str, Any]] = {
    "size": {"type": size, "metavar": "WxH"},
    "outputs": {"type": lambda text: [name.strip() for name in text.split(",")], "metavar": "A,B"},
    "samples": {"type": int, "metavar": "N"},
    "exposure": {"type": float, "metavar": "X"},
    "ground_height": {"type": float, "metavar": "H"},
    "background_blur": {"type": float, "metavar": "X"},
    "ambient_occlusion": _SWITCH,
    "eye_dome": _SWITCH,
    "ground_shadow": _SWITCH,
    "wireframe": {"nargs": "?", "const": True, "metavar": "COLOUR"},
    "clip_planes": {"type": float, "nargs": 4, "action": "append", "metavar": ("A", "B", "C", "D")},
    "caps": {"nargs": "?", "const": True, "metavar": "COLOUR"},
    "depth_prepass": _SWITCH,
    "fog": {"type": values.record, "metavar": "color=C,end=D"},
    "state": {"type": _state, "metavar": "cull=front,..."},
    "shader": {"action": "append", "metavar": "FILE"},
    "post": {"action": "append", "metavar": "FILE"},
    "time": {"type": float, "metavar": "SECONDS"},
    "animation": {"type": lambda text: int(text) if text.isdecimal() else text, "metavar": "NAME|N"},
}


def add_arguments(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    add = parser.add_argument
    add("--up", metavar="AXIS", help="x, y or z, or as --up=-z; CAD and scans often need z (default: y)")
    add("--environment", metavar="FILE", help="a .hdr or .exr map, or none (default: the studio)")
    add("--environment-rotation", type=float, metavar="DEG", help="turns it about the up axis")
    add("--variant", metavar="NAME", help="one of the file's sets of materials, which `renderer info` lists")
    add_asset_root(parser)
    settings = parser.add_argument_group("settings")
    for name, declared in DECLARED.items():
        if name not in without:
            default = getattr(Settings, name)
            shown = f" (default: {default})" if default and isinstance(default, str | int | float) else ""
            form = _FLAG_FORMS.get(name, _SWITCH if default is False else {"choices": declared["choices"]})
            settings.add_argument("--" + name.replace("_", "-"), help=declared["summary"] + shown, **form)
    settings.add_argument(
        "--uniform",
        action="append",
        type=values.assignment,
        metavar="NAME=VALUE",
        help="for --shader and --post: numbers with commas between, true or false, a colour, or a picture's path",
    )


def given_settings(options: argparse.Namespace, saved: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Over those of a saved view, whose shaders take the uniforms too."""
    settings = {**(saved or {}), **flagged_settings(options)}
    shader_flags.set_uniforms(options, shader_flags.shaders_in(settings))
    return settings


def flagged_settings(options: argparse.Namespace) -> dict[str, Any]:
    """With no uniform set yet."""
    plain = {name: value for name in DECLARED if (value := getattr(options, name, None)) is not None}
    return plain | shader_flags.read_shaders(options)


def set_surroundings(options: argparse.Namespace, scene: rd.Scene, loaded: rd.Environment | None = None) -> None:
    """Change only what the flags name. `loaded` is the map of --environment, if it has been read."""
    if options.up is not None:
        scene.up = options.up
    if options.environment == "none":
        scene.environment = None
    elif loaded is not None:
        scene.environment = loaded
    if options.environment_rotation is not None and scene.environment is not None:
        scene.environment = replace(scene.environment, rotation=options.environment_rotation)


def environment_file(options: argparse.Namespace) -> str | None:
    return None if options.environment in (None, "none") else str(options.environment)
