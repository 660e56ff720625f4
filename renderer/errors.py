"""The exceptions and warnings that users see."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType

_PACKAGE = str(Path(__file__).parent)
_is_quiet = ContextVar("is_quiet", default=False)


class RendererError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(RendererError, ValueError):
    """An argument is wrong. The message names it."""


class LoadError(RendererError):
    """A file cannot be read. The message names the file and the cause."""


class SaveError(RendererError, OSError):
    """A file cannot be written. Whatever stood at that path is unchanged."""


class ShaderError(RendererError):
    """GLSL did not compile or link."""


class DeviceError(RendererError):
    """No OpenGL device can be used, or the one in use failed."""


class RendererWarning(UserWarning):
    """The result is probably not what was wanted, though there is one."""


@contextmanager
def quiet() -> Iterator[None]:
    """Drop this package's warnings on this thread alone, which `warnings.catch_warnings` cannot do."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    if _is_quiet.get():
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RendererWarning, stacklevel=level)


def did_you_mean(name: object, known: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence to end a message with, if a known name is near enough."""
    import difflib

    return "".join(
        f" Did you mean {near!r}?" for near in difflib.get_close_matches(str(name), list(known), 1, likeness)
    )
