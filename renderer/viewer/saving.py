"""Saving screenshots and views, never over a file that is there."""

import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from renderer.errors import SaveError
from renderer.formats.atomic import write_atomically
from renderer.formats.loading import path_argument
from renderer.viewer.session import Session
from renderer.viewer.view_files import encode_view

Destination = str | os.PathLike[str] | None
_LONGEST_STEM = 48
"""In letters, each of which may take four of a name's 255 bytes."""


def save_view(session: Session, path: Destination = None, overwrite: bool = False) -> Path:
    def write(file: Path) -> None:
        write_atomically(file, encode_view(session.saved_view(), file.absolute().parent))

    return save_new(session, path, ".json", overwrite, write)


def save_new(
    session: Session, path: Destination, extension: str, overwrite: bool, write: Callable[[Path], object]
) -> Path:
    """Write to `path` or, with none, to the first free one of model_001, model_002 and so on in the working folder."""
    if path is not None:
        file = path_argument(path, "path")
        if overwrite:
            write(file)
            return file
        if not _claim(file):
            raise SaveError(f"{file} exists already; overwrite=True replaces it")
    else:
        stem = (session.model.stem if isinstance(session.model, Path) else session.title.lower())[:_LONGEST_STEM]
        file = next(filter(_claim, (Path(f"{stem}_{number:03}{extension}") for number in itertools.count(1))))
    try:
        write(file)
    except BaseException:
        with suppress(OSError):
            file.unlink()
        raise
    return file


def _claim(file: Path) -> bool:
    """Make the file, empty, unless it exists. Two viewers cannot then choose one name."""
    try:
        if not file.parent.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(exist_ok=False)
    except FileExistsError:
        return False
    except OSError as error:
        raise SaveError(f"{file} cannot be written: {error.strerror or error}") from None
    return True
