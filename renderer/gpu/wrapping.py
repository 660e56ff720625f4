"""Handing a context to moderngl so that closing it gives the memory back.

moderngl 5.13 never drops the objects that it makes while it starts: an integer for the address of each of 670
functions, and a string for each extension. That is 45 kB for every context. Here it is given integers that all
contexts share, and empty strings, of which Python has only one.
"""

import ctypes
from ctypes import c_char_p, c_int, c_uint, c_void_p
from typing import Any

import moderngl

_EXTENSIONS, _NUM_EXTENSIONS = 0x1F03, 0x821D
_EMPTY = ctypes.create_string_buffer(1)
_NO_NAME = ctypes.CFUNCTYPE(c_void_p, c_uint, c_uint)(lambda *_: ctypes.addressof(_EMPTY))
_addresses: dict[int | None, int | None] = {}


class _Loader:
    def __init__(self, native: Any) -> None:
        self._native = native

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def load_opengl_function(self, name: str) -> int | None:
        is_names = name == "glGetStringi"
        address = ctypes.cast(_NO_NAME, c_void_p).value if is_names else self._native.load_opengl_function(name)
        return _addresses.setdefault(address, address)


def wrapped(native: Any, is_headless: bool) -> Any:
    """moderngl's context for glcontext's or a window's, which must be current."""
    store = moderngl._store  # type: ignore[attr-defined]
    default = store.default_context
    try:
        mgl: Any = moderngl.create_context(410, is_headless, context=_Loader(native))  # type: ignore[arg-type]
    finally:
        store.default_context = default  # The program's own `moderngl.get_context()` must not get ours.
    mgl._extensions = _extensions(native)
    return mgl


def _extensions(native: Any) -> set[str]:
    count = c_int()
    get_number = ctypes.CFUNCTYPE(None, c_uint, c_void_p)(native.load_opengl_function("glGetIntegerv"))
    get_name = ctypes.CFUNCTYPE(c_char_p, c_uint, c_uint)(native.load_opengl_function("glGetStringi"))
    get_number(_NUM_EXTENSIONS, ctypes.byref(count))
    return {get_name(_EXTENSIONS, index).decode() for index in range(count.value)}
