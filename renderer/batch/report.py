"""Telling how a batch goes: the JSON Lines report, the progress bar, and the result."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from renderer.batch.jobs import Outcome
from renderer.batch.records import json_bytes
from renderer.errors import SaveError

VERSION = 1
_LOG_SECONDS = 30


@dataclass(frozen=True)
class BatchResult:
    outcomes: list[Outcome] = field(repr=False)
    """One for each model of this shard, in the order of their paths."""
    report: Path
    contact_sheets: list[Path] = field(repr=False)

    def __repr__(self) -> str:
        return f"BatchResult({self.summary})"

    @property
    def rendered(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "rendered"]

    @property
    def skipped(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "skipped"]

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def summary(self) -> str:
        return f"{len(self.rendered)} rendered, {len(self.skipped)} up to date, {len(self.failed)} failed"


@contextmanager
def report_file(path: Path) -> Iterator[Callable[[Outcome], None]]:
    """Each line is one write, so a run that is killed leaves whole lines."""

    @contextmanager
    def saving() -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SaveError(f"{path} cannot be written: {error.strerror}") from None

    def write(outcome: Outcome) -> None:
        folder = Path(os.path.relpath(outcome.folder, path.parent)).as_posix()
        with saving():
            stream.write(
                json_bytes({"version": VERSION, **vars(outcome), "input": str(outcome.input), "folder": folder})
            )

    with saving():
        stream = path.open("wb", buffering=0)
    with stream:
        yield write


@contextmanager
def progress_bar(total: int, is_wanted: bool | None) -> Iterator[Callable[[], object]]:
    """Gives a function that counts one model. In a log, as under SLURM, the bar is a line now and then."""
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not total or not (is_terminal if is_wanted is None else is_wanted):
        yield lambda: None
        return
    from tqdm import tqdm

    form = {"bar_format": "{n}/{total} models |{bar}| {elapsed} gone, {remaining} left", "smoothing": 0.05}
    in_log = {} if is_terminal else {"mininterval": _LOG_SECONDS, "delay": _LOG_SECONDS, "file": _Lines()}
    with tqdm(total=total, leave=False, miniters=1, **form, **in_log) as bar:
        yield bar.update


class _Lines:
    """Takes the place of a terminal, whose carriage returns would make one endless line of a log."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
