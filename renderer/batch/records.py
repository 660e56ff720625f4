"""A model's folder of results, and the record in it that says what they were made from.

The record is emptied before any result is touched and filled after the last, so a run may be killed at any moment.
"""

import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from renderer.batch.jobs import Job
from renderer.errors import SaveError
from renderer.formats.atomic import is_partial, write_atomically

VERSION = 1
RECORD = ".record.json"
_BEGUN = b'{"version": %d}\n' % VERSION
Stamp = list[int] | None
_OUR_NAMES = re.compile(
    r"\d{3,}(_\w+)?\.(png|jpg|webp|npz|exr)|(cameras|labels|silhouettes|transforms|scene_(camera|gt|gt_info))\.json"
)
_OUR_FOLDERS = ("rgb", "depth", "mask", "mask_visib", "data")


def json_bytes(document: Any) -> bytes:
    return json.dumps(document).encode() + b"\n"


def stamp_of(path: Path | str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116  (A rerun does this millions of times, and `Path` doubles the cost.)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns]


def fresh_record(job: Job) -> dict[str, Any] | None:
    """The folder's record, if it is of a finished run of this very job, from sources that have not changed."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        record: dict[str, Any] = json.loads((job.folder / RECORD).read_bytes())
        sources, home = record["sources"].items(), job.source.parent
        is_alike = record["version"] == VERSION and record["digest"] == job.digest and not job.force
        if is_alike and all(stamp_of(os.path.normpath(home / name)) == stamp for name, stamp in sources):
            return record
    return None


def intact_files(job: Job, record: dict[str, Any]) -> dict[str, int]:
    files = record["files"].items()
    return {name: size for name, size in files if (stamp_of(f"{job.folder}/{name}") or [])[:1] == [size]}


class ModelFolder:
    """Several threads may write at once."""

    def __init__(self, job: Job) -> None:
        self._job = job
        record = fresh_record(job)
        self._intact = {} if record is None else intact_files(job, record)
        self._files: dict[str, int] = {}
        if record is None:
            if not job.force and not os.path.lexists(job.folder / RECORD) and _our_files(job.folder, partial=False):
                raise SaveError(f"{job.folder} holds files that no batch wrote; move them, or use --force")
            self._put(RECORD, _BEGUN)

    def write(self, name: str, encode: Callable[[], bytes]) -> str:
        """A file that is there and up to date is left alone. Returns the name."""
        self._files[name] = self._intact[name] if name in self._intact else self._put(name, encode())
        return name

    def write_json(self, name: str, document: Any) -> None:
        self.write(name, lambda: json_bytes(document))

    def finish(self, sources: dict[str, Stamp], warnings: Iterable[str], facts: dict[str, Any]) -> None:
        """Remove what earlier runs left, such as views that are no longer wanted, and write the record."""
        for name in _our_files(self._job.folder, partial=True) - self._files.keys():
            with suppress(OSError):
                (self._job.folder / name).unlink()
        record = {"version": VERSION, "digest": self._job.digest, "sources": dict(sorted(sources.items()))}
        files = dict(sorted(self._files.items()))
        self._put(RECORD, json_bytes(record | {"files": files, "warnings": list(warnings), "facts": facts}))

    def _put(self, name: str, data: bytes) -> int:
        write_atomically(self._job.folder / name, data)
        return len(data)


def discard_unfinished(job: Job) -> None:
    """After a failure: half of a model's files would mislead a reader that lists folders, as BOP's do."""
    with suppress(OSError):
        if (job.folder / RECORD).read_bytes() == _BEGUN:
            for name in [*_our_files(job.folder, partial=True), RECORD]:
                (job.folder / name).unlink()
            for name in (*_OUR_FOLDERS, ""):
                with suppress(OSError):
                    (job.folder / name).rmdir()


def _our_files(folder: Path, partial: bool) -> set[str]:
    """Those with a name that some layout could have given."""
    found = set()
    for prefix in ("", *(f"{name}/" for name in _OUR_FOLDERS)):
        with suppress(OSError), os.scandir(folder / prefix) as entries:
            names = [entry.name for entry in entries if not entry.is_dir()]
            found |= {prefix + name for name in names if _OUR_NAMES.fullmatch(name) or (partial and is_partial(name))}
    return found
