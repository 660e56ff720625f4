"""Render a model, or the demo scene, to a file."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import renderer as rd
from renderer.cli import cameras
from renderer.cli.shared_flags import add_asset_root, add_device
from renderer.cli.terminal import say
from renderer.formats.frame_files import EXTENSIONS, checked_path, holds_all_outputs
from renderer.pipeline.settings import DECLARED, Settings
from renderer.scene.camera import DEFAULT_SIZE


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[xX,](\d+))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 640x480")
    return int(match[1]), int(match[2] or match[1])


_FLAG_FORMS: dict[str, dict[str, Any]] = {
    "size": {"type": _size, "metavar": "WxH"},
    "outputs": {"type": lambda text: [name.strip() for name in text.split(",")], "metavar": "A,B"},
    "samples": {"type": int, "metavar": "N"},
    "exposure": {"type": float, "metavar": "X"},
    "background_blur": {"type": float, "metavar": "X"},
    "ambient_occlusion": {"action": "store_true"},
    "ground_shadow": {"action": "store_true"},
    "wireframe": {"nargs": "?", "const": True, "metavar": "COLOUR"},
    "clip_planes": {"type": float, "nargs": 4, "action": "append", "metavar": ("A", "B", "C", "D")},
    "time": {"type": float, "metavar": "SECONDS"},
    "animation": {"type": lambda text: int(text) if text.isdecimal() else text, "metavar": "NAME"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="glTF, GLB, OBJ, PLY, STL or OFF (default: the demo)")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=f"ends in {', '.join(EXTENSIONS)}")
    parser.add_argument(
        "--up", metavar="AXIS", help="x, y or z, or as --up=-z; CAD and scans often need z (default: y)"
    )
    parser.add_argument("--environment", metavar="FILE", help="a .hdr or .exr map, or none (default: the studio)")
    parser.add_argument(
        "--environment-rotation", type=float, default=0.0, metavar="DEG", help="turns it about the up axis"
    )
    add_asset_root(parser)
    add_device(parser)
    settings = parser.add_argument_group("settings")
    for name, declared in DECLARED.items():
        default = getattr(Settings, name)
        shown = f" (default: {default})" if default and isinstance(default, str | int | float) else ""
        flag = "--" + name.replace("_", "-")
        settings.add_argument(
            flag, help=declared["summary"] + shown, **_FLAG_FORMS.get(name, {"choices": declared["choices"]})
        )
    cameras.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    # Mistakes in the call are found before a large file is read.
    path = checked_path(options.output)
    settings = Settings.from_keywords({name: getattr(options, name) for name in DECLARED})
    cameras.check_combination(options)

    scene = rd.demo_scene() if options.file is None else rd.load(options.file, asset_root=options.asset_root)
    scene.up = options.up or "y"
    if options.environment == "none":
        scene.environment = None
    else:
        environment = rd.Environment() if options.environment is None else rd.load_environment(options.environment)
        scene.environment = replace(environment, rotation=options.environment_rotation)
    views = cameras.chosen(options, scene, settings.size or settings.background_size or DEFAULT_SIZE)
    with rd.Renderer(options.device) as renderer:
        frames = renderer.render_views(scene, views, **vars(settings))

    for output, file in _files(path, settings.outputs).items():
        written = frames.save(file, output) if options.views else [frames[0].save(file, output)]
        note = "" if output in (None, "color") else f" (a preview; .exr or .npz holds the {output} values)"
        say(f"wrote {written[0]}{f' to {written[-1].name}' if len(written) > 1 else ''}{note}")


def _files(path: Path, outputs: tuple[str, ...]) -> dict[str | None, Path]:
    """Where each output goes. None stands for all of them. A picture holds one, so the others go beside it."""
    if holds_all_outputs(path):
        return {None: path}
    first = "color" if "color" in outputs else outputs[0]
    return {name: path if name == first else path.with_name(f"{path.stem}_{name}{path.suffix}") for name in outputs}
