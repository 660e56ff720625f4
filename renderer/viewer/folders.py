"""The model files in a folder, and noticing when files change."""

import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from renderer.errors import LoadError
from renderer.formats.loading import MODEL_EXTENSIONS

WATCH_SECONDS = 0.25


def models_in(folder: Path) -> list[Path]:
    """In the order in which people count: part2 comes before part10."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if not entry.name.startswith(".") and entry.is_file()]
    except OSError as error:
        raise LoadError(f"{folder}: {error.strerror or error}") from None
    return sorted((folder / name for name in names if name.lower().endswith(MODEL_EXTENSIONS)), key=natural_order)


def natural_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"([0-9]+)", path.name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name


def stamp_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Watch:
    """Asks the file system a few times a second, which works on network drives too."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._known: dict[Path, object] = {}
        self._seen: dict[Path, object] | None = None
        self._next_look = 0.0
        for path in paths:
            self.add(path)

    def add(self, path: Path) -> None:
        """Call it before the file is read, so that a change during the read is not missed."""
        self._known.setdefault(path, stamp_of(path))

    def has_changed(self) -> bool:
        """True once for each change, when two looks in a row agree: an exporter may write for a long time."""
        if (start := time.monotonic()) < self._next_look:
            return False
        now: dict[Path, object] = {path: stamp_of(path) for path in self._known}
        # A model with thousands of textures is looked at less often, so that an idle window stays idle.
        self._next_look = start + max(WATCH_SECONDS * 0.9, 50 * (time.monotonic() - start))
        is_settled, self._seen = now == self._seen, now
        # The first file is the model, which some programs delete before they write it again.
        if not is_settled or now == self._known or next(iter(now.values())) is None:
            return False
        self._known = now
        return True
