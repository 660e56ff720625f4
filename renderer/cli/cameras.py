"""The camera flags."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import renderer as rd
from renderer.maths.arrays import Size, whole_number
from renderer.scene import framing

_CLASHES = {
    "camera": ("eye", "target", "azimuth", "elevation", "yfov", "orthographic", "views"),
    "eye": ("azimuth", "elevation", "views"),
    "views": ("orthographic",),
    "orthographic": ("yfov",),
}
_PLACING = ("camera", *_CLASHES["camera"])


def add_arguments(parser: argparse.ArgumentParser, has_orbit: bool = True) -> None:
    flags = parser.add_argument_group(
        "camera", "By default the model is framed from the front, above and to the right."
    )
    point: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}
    add_angles(flags.add_argument)
    flags.add_argument("--eye", **point, help="where the camera stands")
    flags.add_argument("--target", **point, help="what it looks at from --eye (default: the model's centre)")
    flags.add_argument("--camera", metavar="NAME|N", help="one of the file's own, by name or by number from 0")
    parser.set_defaults(views=None)
    if has_orbit:
        flags.add_argument("--views", type=int, metavar="N", help="an orbit of N views, written as OUT_000 and so on")
    flags.add_argument("--near", type=float, metavar="D", help="clips what is nearer (default: nothing)")
    flags.add_argument("--far", type=float, metavar="D", help="clips what is farther (default: nothing)")


def add_angles(add: Callable[..., object], without: str | None = None) -> None:
    for name, summary, default in (
        ("azimuth", "0 is the front, 90 the right", framing.AZIMUTH),
        ("elevation", "90 is straight above", framing.ELEVATION),
        ("yfov", "vertical field of view", framing.YFOV),
    ):
        if name != without:
            add(f"--{name}", type=float, metavar="DEG", help=f"{summary} (default: {default:g})")
    add("--orthographic", action="store_true", default=None, help="a parallel projection")


def check_combination(options: argparse.Namespace) -> None:
    for flag, others in _CLASHES.items():
        if getattr(options, flag) is not None and (clashing := _given(options, *others)):
            raise rd.InputError(f"--{flag} cannot be used with --{next(iter(clashing))}")
    if options.target is not None and options.eye is None:
        raise rd.InputError("--target needs --eye")
    if options.views is not None:
        whole_number(options.views, "--views", 1)


def are_given(options: argparse.Namespace) -> bool:
    return bool(_given(options, *_PLACING, "near", "far"))


def chosen(options: argparse.Namespace, scene: rd.Scene, size: Size, saved: rd.Camera | None = None) -> list[rd.Camera]:
    """`saved` is used unless a flag places the camera."""
    if saved is not None and not _given(options, *_PLACING):
        cameras = [saved]
    elif options.camera is not None:
        cameras = [_own_camera(scene, options.camera)]
    elif options.eye is not None:
        cameras = [_placed_camera(options, scene, size)]
    elif options.views is not None:
        cameras = rd.Camera.orbit(scene, options.views, **_given(options, "azimuth", "elevation", "yfov"))
    else:
        cameras = [rd.Camera.frame(scene, size, **_given(options, "azimuth", "elevation", "yfov", "orthographic"))]
    return [replace(camera, **_given(options, "near", "far")) for camera in cameras]


def _given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _placed_camera(options: argparse.Namespace, scene: rd.Scene, size: Size) -> rd.Camera:
    centre = scene.bounds.mean(axis=0)
    target = centre if options.target is None else np.array(options.target)
    if not options.orthographic:
        return rd.Camera.look_at(options.eye, target, scene.up, framing.YFOV if options.yfov is None else options.yfov)
    radius = float(np.linalg.norm(scene.bounds[1] - centre) + np.linalg.norm(target - centre)) or 1.0
    return rd.Camera.orthographic(options.eye, target, 2 * radius * max(1, size[1] / size[0]), scene.up)


def _own_camera(scene: rd.Scene, key: str) -> rd.Camera:
    cameras = scene.cameras
    by_key = {str(number): camera for number, camera in enumerate(cameras)} | {
        c.name: c for c in reversed(cameras) if c.name
    }
    if key not in by_key:
        listed = ", ".join(
            f"{number} {camera.name!r}" if camera.name else str(number) for number, camera in enumerate(cameras)
        )
        raise rd.InputError(f"the file has no camera {key!r}; it has {listed or 'none'}")
    return by_key[key]
