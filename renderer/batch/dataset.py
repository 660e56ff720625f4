"""The output folder as a whole: the names and numbers of its models, and the files that cover them all."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from renderer.batch.inputs import MARKER, SHEETS, Found, model_named, names_of
from renderer.batch.jobs import Job
from renderer.batch.layouts import LAYOUT_CLASSES
from renderer.batch.recipe import Recipe
from renderer.batch.records import fresh_record, json_bytes
from renderer.errors import InputError, LoadError, SaveError
from renderer.formats.atomic import atomic_file, is_partial

VERSION = 1
REPORT = "report.jsonl"
_ABANDONED_SECONDS = 3600
_MOST_REWRITES = 3


class Dataset:
    """It remembers its root and its numbers, so a later run with more inputs, or fewer, renames nothing.

    Shards that start together all work out the same from the same inputs, and need no lock.
    """

    def __init__(self, top: Path, found: Found, recipe: Recipe, root: Path | None, force: bool) -> None:
        self.top, self._recipe, self._layout = top, recipe, LAYOUT_CLASSES[recipe.layout]
        stored = self._stored(force)
        if root is None:
            # A root that has gone means that the models have moved.
            root = Path(stored["root"]) if stored and Path(stored["root"]).is_dir() else found.root
        self._root = root
        names = names_of(found.models, root)
        numbered = list(dict.fromkeys([*stored.get("models", ()), *names])) if self._layout.is_numbered else []
        self._numbers = {name: number for number, name in enumerate(numbered, 1)}
        self._sources = dict(zip(names, found.models, strict=True))
        self.jobs = [self._job(name, force) for name in names]
        marker = {"version": VERSION, "layout": recipe.layout, "root": str(root), "models": numbered}
        if marker != stored:
            _write_if_changed(top / MARKER, lambda: iter([json_bytes(marker)]))

    def finished(self) -> Iterator[tuple[Job, dict[str, Any]]]:
        """Every model that is up to date, whichever run or shard rendered it."""
        for job in (self._job(name, False) for name in self._numbers or self._sources):
            if (record := fresh_record(job)) is not None:
                yield job, record["facts"]

    def write_shared_files(self, is_alone: bool) -> None:
        for name, pieces in self._layout.shared_files(self.finished).items():
            # Another shard may have finished and written meanwhile, and then this would have undone its work.
            for _ in range(1 if is_alone else _MOST_REWRITES):
                if not _write_if_changed(self.top / name, pieces):
                    break
        for folder in (self.top, self.top / "models", self.top / SHEETS):
            with suppress(OSError):
                for path in (path for path in folder.iterdir() if is_partial(path.name)):
                    if is_alone or path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                        path.unlink()

    def _job(self, name: str, force: bool) -> Job:
        number = self._numbers.get(name, 0)
        source = self._sources.get(name) or model_named(name, self._root)
        return Job(source, name, number, self.top / self._layout.folder_of(name, number), self._recipe, force)

    def _stored(self, force: bool) -> dict[str, Any]:
        path = self.top / MARKER
        # Looked for before the marker is, because another shard may be writing the marker and then these.
        taken = [name for name in (REPORT, SHEETS, *self._layout.own_names) if os.path.lexists(self.top / name)]
        try:
            stored: dict[str, Any] = json.loads(path.read_bytes())
            version, layout = stored["version"], stored["layout"]
            if not isinstance(stored["root"], str) or not all(isinstance(name, str) for name in stored["models"]):
                raise ValueError
        except (FileNotFoundError, NotADirectoryError):
            if taken and not force:
                raise SaveError(
                    f"{self.top / taken[0]} is not a batch's; choose another folder, or use --force"
                ) from None
            return {}
        except OSError as error:
            raise LoadError(f"{path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError):
            raise LoadError(f"{path} is damaged; delete it, and run again with --force") from None
        if version != VERSION:
            raise LoadError(f"{path} is of version {version!r}, and only {VERSION} can be read")
        if layout != self._recipe.layout:
            raise InputError(f"{self.top} holds the {layout} layout, so the {self._recipe.layout} layout needs another")
        return stored


def _write_if_changed(path: Path, pieces: Callable[[], Iterator[bytes]]) -> bool:
    """Returns whether it wrote."""
    with suppress(OSError), path.open("rb") as old:
        if all(old.read(len(piece)) == piece for piece in pieces()) and not old.read(1):
            return False
    with atomic_file(path) as stream:
        stream.writelines(pieces())
    return True
