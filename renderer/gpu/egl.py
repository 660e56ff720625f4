"""The few EGL calls that moderngl does not make: listing devices, and knowing which context is current."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_ssize_t, c_uint, c_void_p
from dataclasses import dataclass
from functools import cache
from typing import Any

LIBRARY = "libEGL.so.1"
_EXTENSIONS = 0x3055
_CUDA_DEVICE_NV = 0x323A
_DRM_DEVICE_FILE_EXT = 0x3233
_RENDERER_EXT = 0x335F
_DRAW, _READ = 0x3059, 0x305A
_OPENGL_API = 0x30A2
_MOST_DEVICES = 256


@dataclass(frozen=True)
class EglDevice:
    index: int
    name: str
    is_software: bool
    is_nvidia: bool
    cuda_index: int | None
    """As the driver reports it. None where it does not answer, as for a GPU that CUDA_VISIBLE_DEVICES hides."""


@cache
def _library() -> ctypes.CDLL:
    egl = ctypes.CDLL(LIBRARY)
    for name in ("eglGetProcAddress", "eglGetCurrentContext", "eglGetCurrentDisplay", "eglGetCurrentSurface"):
        getattr(egl, name).restype = c_void_p
    egl.eglMakeCurrent.argtypes = [c_void_p] * 4
    return egl


def _extension_function(name: str, *signature: Any) -> Any:
    address = _library().eglGetProcAddress(name.encode())
    if not address:
        raise OSError(f"{LIBRARY} has no driver that offers {name}")
    return ctypes.CFUNCTYPE(*signature)(address)


def list_devices() -> list[EglDevice]:
    """Raises OSError where EGL cannot be loaded."""
    query_devices = _extension_function("eglQueryDevicesEXT", c_uint, c_int, POINTER(c_void_p), POINTER(c_int))
    handles, count = (c_void_p * _MOST_DEVICES)(), c_int()
    if not query_devices(_MOST_DEVICES, handles, byref(count)) or not count.value:
        return []
    query_string = _extension_function("eglQueryDeviceStringEXT", c_char_p, c_void_p, c_int)
    query_number = _extension_function("eglQueryDeviceAttribEXT", c_uint, c_void_p, c_int, POINTER(c_ssize_t))

    def describe(index: int, handle: int | None) -> EglDevice:
        def text(key: int) -> str:
            return str((query_string(handle, key) or b"").decode(errors="replace"))

        extensions, cuda_index = text(_EXTENSIONS).split(), c_ssize_t()
        is_software, is_nvidia = "EGL_MESA_device_software" in extensions, "EGL_NV_device_cuda" in extensions
        has_cuda = is_nvidia and query_number(handle, _CUDA_DEVICE_NV, byref(cuda_index))
        name = "Mesa software" if is_software else text(_RENDERER_EXT) or text(_DRM_DEVICE_FILE_EXT) or "GPU"
        return EglDevice(index, name, is_software, is_nvidia, cuda_index.value if has_cuda else None)

    return [describe(index, handles[index]) for index in range(count.value)]


def current() -> tuple[Any, ...] | None:
    egl = _library()
    context = egl.eglGetCurrentContext()
    if not context:
        return None
    return egl.eglGetCurrentDisplay(), egl.eglGetCurrentSurface(_DRAW), egl.eglGetCurrentSurface(_READ), context


def bind(binding: tuple[Any, ...]) -> bool:
    _library().eglBindAPI(_OPENGL_API)  # The choice of API belongs to the thread, and a new thread starts with GLES.
    return bool(_library().eglMakeCurrent(*binding))


def unbind(binding: tuple[Any, ...]) -> None:
    _library().eglMakeCurrent(binding[0], None, None, None)
