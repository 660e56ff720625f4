"""Writing a file so that it is either whole or not there."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from renderer.errors import SaveError


def is_partial(name: str) -> bool:
    """Whether this is the name of a temporary file, which a process that is killed leaves behind."""
    return re.fullmatch(r"\.[0-9a-f]{16}\.partial", name) is not None


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block ends well. Missing folders are made."""
    # A link is written through, as `open` would do, and the temporary file must be on the target's file system.
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{os.urandom(8).hex()}.partial"
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is a folder" if target.is_dir() else "it is not an ordinary file")
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        # Not `tempfile`, whose files only their owner can read.
        with temporary.open("xb") as stream:
            yield stream
        temporary.replace(target)
    except OSError as error:
        raise SaveError(f"{path} cannot be written: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as stream:
        stream.write(data)
