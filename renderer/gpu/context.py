"""One GL context, headless or a window's: opening it, making it current, and noticing when it fails."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

import glcontext  # type: ignore[import-untyped]
import moderngl

from renderer.errors import DeviceError, warn
from renderer.gpu import devices, egl, forks, functions
from renderer.gpu.binding import Binding, borrowed_thread, own_system
from renderer.gpu.devices import Device
from renderer.gpu.wrapping import wrapped

_SOFTWARE_RENDERERS = re.compile("llvmpipe|softpipe|swrast|software|basic render", re.IGNORECASE)
_PORTIONS, _UNTHREADED_PORTIONS = (4096, 16_384), (2048, 2048)
"""The fewest and most elements between flushes. With no threads to wake, they can be few enough to stay in cache."""
_opening = threading.Lock()
_has_reported_unused_gpu = False


@dataclass
class Counters:
    """Running totals of the work given to the device."""

    draws: int = 0
    triangles: int = 0
    compiles: int = 0
    uploaded_bytes: int = 0
    """Geometry, textures and tables. The few uniforms of each view, and the order of its draws, are not counted."""


class Host(Protocol):
    """A window whose toolkit made a GL context, and alone may bind it."""

    def bound(self) -> AbstractContextManager[bool]:
        """Make the context current until the block ends. Yields whether that worked."""

    def load_opengl_function(self, name: str) -> int: ...

    def release(self) -> None:
        """Called once, when the context is closed."""


class Context:
    def __init__(self, device: Device, host: Host | None = None) -> None:
        self.device = device
        self._host = host
        self.counters = Counters()
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._unflushed = 0
        is_unthreaded = os.environ.get("LP_NUM_THREADS") == "0"
        self._least_portion, self._most_portion = _UNTHREADED_PORTIONS if is_unthreaded else _PORTIONS
        self._binding: Binding | None = None
        """None once the context is closed. A host keeps its own, so for it this is empty."""
        with self._bound():
            native = _headless(device) if host is None else host
            self.mgl = wrapped(native, is_headless=host is None)
            self._binding = own_system().current() if host is None else ()
            if self._binding is None:
                raise DeviceError("the new context could not be made current")
            self.mgl.gc_mode = "context_gc"
            self.gl = functions.Functions(native.load_opengl_function)
            info = self.mgl.info
            self.renderer_name: str = info["GL_RENDERER"]
            self.version: str = info["GL_VERSION"]
            self.is_software = bool(_SOFTWARE_RENDERERS.search(self.renderer_name))
            self.max_size: int = min(info["GL_MAX_TEXTURE_SIZE"], info["GL_MAX_RENDERBUFFER_SIZE"])
            self.max_samples: int = min(info["GL_MAX_SAMPLES"], info["GL_MAX_COLOR_TEXTURE_SAMPLES"])
            self.max_point_size: float = info["GL_POINT_SIZE_RANGE"][1]
            self.has_clip_control = self.mgl.version_code >= 450 or "GL_ARB_clip_control" in self.mgl.extensions
            if self.has_clip_control:
                self.gl.glClipControl(functions.LOWER_LEFT, functions.ZERO_TO_ONE)
            _ = self.mgl.error  # Asking for `info` leaves errors behind, for the limits that core profiles dropped.

    @contextmanager
    def current(self) -> Iterator[None]:
        """Borrow this thread for GL calls. Afterwards dropped objects are freed, and a GL error is raised."""
        _refuse_if_forked()
        with self._lock, self._bound() as is_current:
            if self._binding is None:
                raise DeviceError("this renderer is closed")
            if not is_current:
                raise DeviceError(f"the context on {self.renderer_name} could not be made current")
            refusal = None
            try:
                yield
            except moderngl.Error as error:
                refusal = " ".join(str(error).split())
            finally:
                self.mgl.gc()
                failure = self.mgl.error
            # Every target's format is one that OpenGL 4.1 requires, so one that is incomplete got no storage.
            if failure == "GL_OUT_OF_MEMORY" or "framebuffer is not complete" in (refusal or ""):
                raise DeviceError(f"{self.renderer_name} ran out of memory: try a smaller size, or fewer samples")
            if refusal or failure != "GL_NO_ERROR":
                raise DeviceError(f"{self.renderer_name} {f'failed: {refusal}' if refusal else f'reported {failure}'}")

    def portion(self, elements: int) -> int:
        """How many of a draw's elements each GL call should take.

        A software device sets up triangles on the calling thread, and fills them on others only after a
        flush. Flushing as it goes lets the two overlap, and keeps the queued triangles in cache.
        """
        return min(max(-(-elements // 4), self._least_portion), self._most_portion) if self.is_software else 2**29

    def submitted(self, elements: int) -> None:
        """Note a GL call, and start the device on what it has once that is worth a flush."""
        self._unflushed += elements
        if self._unflushed >= self._least_portion:
            self.flush()

    def flush(self) -> None:
        """Start a software device on what it has. A GPU is started by each read, and any other flush only costs."""
        self._unflushed = 0
        if self.is_software:
            self.gl.glFlush()

    def close(self) -> None:
        if self._process != os.getpid():
            return  # In a forked child the driver's threads are gone, and any call would wait for them for ever.
        with self._lock:
            if self._binding is not None:
                with self._bound() as is_current:
                    if is_current:
                        self.mgl.gc()
                    self.mgl.release()
                self._binding = None

    def _bound(self) -> AbstractContextManager[bool]:
        return borrowed_thread(self._binding) if self._host is None else self._host.bound()


def open_context(request: object = None) -> Context:
    """A context on the first device that the request allows and that works."""
    wanted = devices.checked_request(request)
    _refuse_if_forked()
    failures = []
    with _opening:
        forks.note_driver()
        for device in devices.candidates(wanted):
            try:
                context = Context(device)
            except Exception as error:  # glcontext raises plain Exception.
                failures.append(f"{device.name} ({device.description}): {error}")
                continue
            if wanted in ("auto", f"egl:{device.egl_index}") or context.is_software == (wanted == "cpu"):
                if wanted == "auto" and context.is_software:
                    _report_unused_gpu(context)
                return context
            failures.append(f"{device.name}: it is {context.renderer_name}")
            context.close()
    tried = "; ".join(failures)
    raise DeviceError(f"No OpenGL 4.1 context for device {wanted!r}. Tried {tried}. {devices.install_advice(wanted)}")


def open_window_context(host: Host) -> Context:
    """The context that a window came with. Its display decides the device."""
    _refuse_if_forked()
    forks.note_driver()
    return Context(Device("window", "the display's OpenGL"), host)


def _headless(device: Device) -> Any:
    """Mesa gives its newest version whichever is asked for, but NVIDIA gives just that one."""
    if not device.is_software:
        with suppress(Exception):  # glcontext raises plain Exception.
            return _of_version(device, 460)
    return _of_version(device, 410)


def _of_version(device: Device, version: int) -> Any:
    if device.egl_index is None:
        return glcontext.default_backend()(glversion=version, mode="standalone")
    # libEGL serves for libGL too, which headless machines often lack.
    return glcontext.get_backend_by_name("egl")(
        glversion=version, mode="standalone", device_index=device.egl_index, libgl=egl.LIBRARY, libegl=egl.LIBRARY
    )


def _refuse_if_forked() -> None:
    if forks.is_unsafe_fork():
        raise DeviceError(
            "This process was forked after its parent used OpenGL, and the driver would hang here. Call "
            "renderer.render, which works anywhere, or start workers with multiprocessing.get_context('spawn')."
        )


def _report_unused_gpu(context: Context) -> None:
    global _has_reported_unused_gpu
    if not _has_reported_unused_gpu and (advice := devices.unused_gpu_advice()):
        _has_reported_unused_gpu = True
        warn(f"This machine has a GPU, but only software OpenGL ({context.renderer_name}) loads. {advice}")
