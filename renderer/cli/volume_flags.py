"""The flags that say how a file's volume is shown."""

import argparse

import renderer as rd
from renderer.scene.transfer import PRESETS
from renderer.scene.volume import MODES

_FIELDS = ("mode", "transfer", "level")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("volumes").add_argument
    add("--mode", choices=MODES, help="what a ray makes of its values (default: composite)")
    add("--transfer", metavar="NAME", help=f"a colour map such as inferno, or one of {', '.join(PRESETS)}")
    add("--window", type=float, nargs=2, metavar=("LOW", "HIGH"), help="the values that the transfer function spans")
    add("--level", type=float, metavar="VALUE", help="of the surface that the mode first shows")


def are_given(options: argparse.Namespace) -> bool:
    return any(getattr(options, name) is not None for name in (*_FIELDS, "window"))


def apply(options: argparse.Namespace, scene: rd.Scene) -> None:
    given = {name: value for name in _FIELDS if (value := getattr(options, name)) is not None}
    volumes = [node.volume for node in scene.nodes if node.volume is not None]
    if are_given(options) and not volumes:
        raise rd.InputError(f"--{next(iter(given), 'window')} is for volumes, and this scene has none")
    for volume in volumes:
        for name, value in given.items():
            setattr(volume, name, value)
        if options.window:
            volume.transfer.window = options.window
