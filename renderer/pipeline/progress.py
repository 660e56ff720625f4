"""Telling the caller how far a slow render has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Literal

from renderer.errors import InputError

Report = Callable[[float], None]
Progress = Report | Literal[False] | None
"""A function that is given the share done, from 0 to 1; False for silence; or None for a bar on a terminal."""


def reporting(progress: Progress, is_slow: bool) -> AbstractContextManager[Report | None]:
    if progress is None and is_slow and sys.stderr is not None and sys.stderr.isatty():
        return _bar()
    if progress and not callable(progress):
        raise InputError(f"progress must be a function, False or None, not {progress!r}")
    return nullcontext(progress or None)


@contextmanager
def _bar() -> Iterator[Report]:
    from tqdm import tqdm

    with tqdm(total=1.0, leave=False, bar_format="rendering {percentage:3.0f}% |{bar}| {remaining} left") as bar:
        yield lambda done: bar.update(done - bar.n)
