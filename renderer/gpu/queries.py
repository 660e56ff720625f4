"""Asking the device to count what it does."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, Self

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.names import Name

Counted = Literal["samples", "primitives", "vertex runs", "fragment runs"]
_TARGETS: dict[Counted, int] = {"samples": 0x8914, "primitives": 0x8C87, "vertex runs": 0x82F0, "fragment runs": 0x82F4}
_open: dict[tuple[Context, Counted], "Counter"] = {}
"""GL keeps one count of each kind at a time."""


def counts_runs(context: Context) -> bool:
    return bool(context.mgl.version_code >= 460 or "GL_ARB_pipeline_statistics_query" in context.mgl.extensions)


class Counter:
    """Counts inside `with counter:`. Samples are those that pass every test."""

    def __init__(self, context: Context, counted: Counted = "samples") -> None:
        self._context, self._key, self._target = context, (context, counted), _TARGETS[counted]
        self._name = Name(context, "Queries")
        self.earlier = 0
        """What was counted before it was last set aside."""

    def __enter__(self) -> Self:
        self.earlier = 0
        self._resume()
        return self

    def __exit__(self, *exception: object) -> None:
        self._context.gl.glEndQuery(self._target)
        del _open[self._key]

    @property
    def count(self) -> int:
        """Waits for the device."""
        result = ctypes.c_uint64()
        self._context.gl.glGetQueryObjectui64v(self._name.value, functions.QUERY_RESULT, ctypes.byref(result))
        return self.earlier + result.value

    def _resume(self) -> None:
        self._context.gl.glBeginQuery(self._target, self._name.value)
        _open[self._key] = self


@contextmanager
def uncounted(context: Context) -> Iterator[Counter | None]:
    """Set aside any count of samples that is under way, so that others can be taken. Yields its counter."""
    if (counter := _open.get((context, "samples"))) is None:
        yield None
        return
    counter.__exit__()
    counter.earlier = counter.count
    try:
        yield counter
    finally:
        counter._resume()
