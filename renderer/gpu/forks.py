"""Noticing that this process was forked after an OpenGL driver had started, whoever started it.

The driver's threads do not survive a fork, and any call into it then waits for them for ever.
"""

import ctypes
import os
import sys
from contextlib import suppress

# The dispatch libraries, such as libGL, come with any import of OpenCV or Qt. These come only with a context.
_DRIVERS = ("libEGL_mesa.so.0", "libGLX_mesa.so.0", "libOSMesa.so.8", "libEGL_nvidia.so.0", "libGLX_nvidia.so.0")
_has_driver = False
_is_unsafe = False


def is_unsafe_fork() -> bool:
    return _is_unsafe


def note_driver() -> None:
    """Call it before a context is opened."""
    global _has_driver
    _has_driver = True


def _before_fork() -> None:
    if sys.platform == "linux" and not _has_driver:
        for name in _DRIVERS:
            with suppress(OSError):
                ctypes.CDLL(name, os.RTLD_NOLOAD)
                note_driver()


def _in_child() -> None:
    global _is_unsafe
    _is_unsafe = _has_driver


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
