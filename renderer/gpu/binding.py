"""Which GL context is current on this thread, on each window system.

A renderer borrows the thread for one call, and then puts back whatever context the program had there.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_void_p
from functools import cache
from typing import Any, NamedTuple

from renderer.gpu import egl

Binding = tuple[Any, ...]
USES_EGL = sys.platform not in ("darwin", "win32")


class WindowSystem(NamedTuple):
    current: Callable[[], Binding | None]
    bind: Callable[[Binding], bool]
    unbind: Callable[[Binding], object]


def _handle_functions(library: Any, getters: tuple[str, ...], setter: str) -> tuple[Callable[[], Binding | None], Any]:
    """Reads the current handles, of which the context is the last; and the function that takes them back."""
    functions = [getattr(library, name) for name in getters]
    for function in functions:
        function.restype = c_void_p
    make_current = getattr(library, setter)
    make_current.argtypes = [c_void_p] * len(getters)
    return lambda: tuple(function() for function in functions) if functions[-1]() else None, make_current


@cache
def own_system() -> WindowSystem:
    if sys.platform == "darwin":
        cgl = ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL")
        current, make_current = _handle_functions(cgl, ("CGLGetCurrentContext",), "CGLSetCurrentContext")
        return WindowSystem(current, lambda binding: make_current(*binding) == 0, lambda _: make_current(None))
    if sys.platform == "win32":
        getters = ("wglGetCurrentDC", "wglGetCurrentContext")
        current, make_current = _handle_functions(ctypes.WinDLL("opengl32"), getters, "wglMakeCurrent")
        return WindowSystem(current, lambda binding: bool(make_current(*binding)), lambda _: make_current(None, None))
    return WindowSystem(egl.current, egl.bind, egl.unbind)


@cache
def _loaded_glx() -> WindowSystem:
    """Raises OSError, which is not cached, until the program has loaded GLX itself."""
    glx = ctypes.CDLL("libGLX.so.0", mode=os.RTLD_NOLOAD)
    getters = ("glXGetCurrentDisplay", "glXGetCurrentDrawable", "glXGetCurrentReadDrawable", "glXGetCurrentContext")
    current, make_current = _handle_functions(glx, getters, "glXMakeContextCurrent")
    return WindowSystem(
        current,
        lambda binding: bool(make_current(*binding)),
        lambda binding: make_current(binding[0], None, None, None),
    )


@contextmanager
def borrowed_thread(binding: Binding | None) -> Iterator[bool]:
    """Make `binding` current, or no context at all, until the block ends. Yields whether that worked."""
    system = own = own_system()
    before = own.current()
    is_bound = binding is not None and own.bind(binding)
    if not is_bound and before is None and USES_EGL:
        # libglvnd refuses an EGL context while a GLX one, such as the program's own window, is current.
        with suppress(OSError):
            system = _loaded_glx()
            before = system.current()
    if not is_bound and before is not None:
        system.unbind(before)
        is_bound = binding is not None and own.bind(binding)
    try:
        yield is_bound
    finally:
        if (ours := own.current()) is not None:
            own.unbind(ours)
        if before is not None:
            system.bind(before)
