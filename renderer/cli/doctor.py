"""List the devices, and check a test frame."""

import argparse
import os
import platform
import time

import numpy as np

import renderer as rd
from renderer.cli.shared_flags import add_device
from renderer.cli.terminal import say

_VARIABLES = ("RENDERER_DEVICE", "CUDA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES", "__EGL_VENDOR_LIBRARY_FILENAMES")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_device(parser)


def run(options: argparse.Namespace) -> None:
    from importlib.metadata import version  # It would add 15 ms to the start of every command.

    say(f"gl-renderer {rd.__version__}, Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    say(", ".join(f"{package} {version(package)}" for package in ("moderngl", "numpy", "pillow")))
    for name in _VARIABLES:
        if name in os.environ:
            say(f"{name}={os.environ[name]}")
    devices = rd.list_devices()
    say("Devices:" if devices else "Devices: none")
    for device in devices:
        say(f"  {device.name:8} {device.description}{' (hidden by CUDA_VISIBLE_DEVICES)' if device.is_hidden else ''}")
    with rd.Renderer(options.device) as renderer:
        say(f"Using {renderer.device}: {renderer.description}")
        start = time.perf_counter()
        _check_test_frame(renderer)
        say(
            f"Test frame: colour, depth, normals and ids are right ({time.perf_counter() - start:.2f} s with compiling)"
        )


def _check_test_frame(renderer: rd.Renderer) -> None:
    """A red cube in the frame's top half, whose every output is known."""
    scene = rd.Scene()
    scene.add(rd.box(material=rd.Material("red")), rd.translation(0, 1, 0), id=7)
    camera = rd.Camera.look_at((0, 0, 5), (0, 0, 0))
    frame = renderer.render(scene, camera, size=(96, 64), outputs=("color", "depth", "normal", "instance"))
    inside, outside = (12, 48), (52, 48)
    red, green, _, alpha = frame.color[inside].tolist()
    checks = {
        "colour": red > green + 100 and alpha == 255 and not frame.color[outside].any(),
        "depth": np.isclose(frame.depth[inside], 4.5, rtol=2e-5, atol=0) and frame.depth[outside] == 0,
        "normals": np.allclose(frame.normal[inside], (0, 0, 1), atol=1e-4),
        "ids": frame.instance[inside] == 7 and frame.instance[outside] == 0,
    }
    if wrong := [name for name, is_right in checks.items() if not is_right]:
        raise rd.DeviceError(f"{renderer.description} drew the test frame with the wrong {' and '.join(wrong)}")
