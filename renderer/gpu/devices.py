"""Which devices there are, and which of them a request such as "cuda:1" allows."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from renderer.errors import DeviceError, InputError
from renderer.gpu import egl
from renderer.gpu.binding import USES_EGL

_REQUEST = re.compile(r"auto|cpu|gpu|cuda(:\d+)?|egl:\d+")
_MESA_ADVICE = (
    "Install Mesa: `apt install libegl1 libegl-mesa0 libgl1-mesa-dri` (Debian, Ubuntu) or "
    "`dnf install mesa-libEGL mesa-dri-drivers` (Fedora, RHEL)."
)
_NVIDIA_ADVICE = (
    "For an NVIDIA GPU, install the driver's EGL library (`libnvidia-gl-<version>` on Ubuntu); in a container, set "
    "NVIDIA_DRIVER_CAPABILITIES=graphics,compute,utility and provide /usr/share/glvnd/egl_vendor.d/10_nvidia.json."
)
_RENDER_NODE_ADVICE = (
    "Check that its Mesa driver is installed, and that you may open /dev/dri/renderD* (group `render`)."
)


@dataclass(frozen=True)
class Device:
    """A place to render. `name` is what `Renderer(device=...)` takes to choose it."""

    name: str
    description: str
    egl_index: int | None = None
    is_software: bool = False
    is_hidden: bool = False
    """CUDA_VISIBLE_DEVICES leaves it out, so only its own name chooses it."""


def list_devices() -> list[Device]:
    """The devices, the most preferred first. macOS and Windows offer one, which the system picks."""
    if not USES_EGL:
        return [Device("auto", "the system's OpenGL")]
    try:
        found = egl.list_devices()
    except OSError as error:
        raise DeviceError(f"OpenGL cannot start. Tried to load EGL: {error}. {install_advice()}") from None
    cuda = _cuda_numbers([device for device in found if device.is_nvidia], os.environ.get("CUDA_VISIBLE_DEVICES"))
    found.sort(key=lambda device: (device.is_software, cuda.get(device.index, len(cuda)), device.index))
    return [
        Device(
            f"cuda:{cuda[device.index]}"
            if device.index in cuda
            else "cpu"
            if device.is_software
            else f"egl:{device.index}",
            device.name,
            device.index,
            device.is_software,
            is_hidden=device.is_nvidia and device.index not in cuda,
        )
        for device in found
    ]


def _cuda_numbers(devices: list[egl.EglDevice], visible: str | None) -> dict[int, int]:
    """For each EGL index, the number by which CUDA knows the GPU in this process. Hidden GPUs are left out."""
    reported = {device.index: device.cuda_index for device in devices if device.cuda_index is not None}
    # Without CUDA the driver reports no numbers, and EGL's own order is the best guess.
    numbers = reported or {device.index: place for place, device in enumerate(devices)}
    if visible is None:
        return numbers
    wanted: list[str] = []
    for entry in map(str.strip, visible.split(",")):
        if not (entry.isdecimal() or entry.startswith(("GPU-", "MIG-"))):
            break  # CUDA stops at the first entry that it does not understand, so "-1" and "" hide every GPU.
        wanted.append(entry)
    if (reported or len(devices) == 1) and len(numbers) <= len(wanted):
        return numbers  # The driver has applied the variable, and counts only the visible GPUs.
    return {index: wanted.index(str(number)) for index, number in numbers.items() if str(number) in wanted}


def checked_request(request: object) -> str:
    """`request` in its plain form. None means RENDERER_DEVICE, or else "auto"; a `torch.device` will also do."""
    text = str((os.environ.get("RENDERER_DEVICE") or "auto") if request is None else request).strip().lower()
    if not _REQUEST.fullmatch(text):
        raise InputError(f"device must be 'auto', 'gpu', 'cpu', 'cuda:N' or 'egl:N', not {text!r}")
    return "cuda:0" if text == "cuda" else text


def candidates(request: str) -> list[Device]:
    """The devices to try for a checked request, in order. There is at least one."""
    devices = list_devices()
    if not USES_EGL:
        if request in ("auto", "gpu", "cpu", "cuda:0"):
            return devices  # What kind it is shows only once it is open.
        raise DeviceError(f"device {request!r} cannot be chosen: on {sys.platform} the system picks the GPU")
    if request in ("auto", "gpu"):
        allowed = [
            device for device in devices if not device.is_hidden and not (request == "gpu" and device.is_software)
        ]
    else:
        allowed = [device for device in devices if request in (device.name, f"egl:{device.egl_index}")]
    if not allowed:
        listed = ", ".join(f"{device.name} ({device.description})" for device in devices) or "no devices"
        hidden = " CUDA_VISIBLE_DEVICES hides some GPUs." if any(device.is_hidden for device in devices) else ""
        raise DeviceError(
            f"No device matches {request!r}. EGL lists {listed}.{hidden} {install_advice(request)}".strip()
        )
    return allowed


def unused_gpu_advice() -> str | None:
    """How to reach a GPU that the system has, or None where it has none or the user hid them all."""
    if os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1"):
        return None
    if any(Path("/dev").glob("nvidia[0-9]*")):
        return _NVIDIA_ADVICE
    return _RENDER_NODE_ADVICE if any(Path("/dev/dri").glob("renderD*")) else None


def install_advice(request: str = "auto") -> str:
    if not USES_EGL:
        return "Install or update the graphics driver: OpenGL 4.1 is needed."
    if request == "gpu" or request.startswith("cuda"):
        return unused_gpu_advice() or "This machine shows no GPU; device='cpu' renders in software."
    return f"{_MESA_ADVICE} {unused_gpu_advice() or ''}".strip()
