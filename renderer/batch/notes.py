"""Collecting warnings for each job. `warnings.catch_warnings` would mix those of the threads that work side by side."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_of_this_thread = threading.local()


@contextmanager
def noting(notes: list[str]) -> Iterator[list[str]]:
    _of_this_thread.notes = notes
    try:
        yield notes
    finally:
        _of_this_thread.notes = []


def keep_note(message: Warning | str, *_: object, **__: object) -> None:
    """Stands in for `warnings.showwarning`."""
    notes = getattr(_of_this_thread, "notes", [])
    if str(message) not in notes:
        notes.append(str(message))
