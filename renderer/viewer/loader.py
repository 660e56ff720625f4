"""Reading files on another thread, one job at a time."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from renderer.errors import LoadError, RendererError

Finish = Callable[[], None]


@dataclass(eq=False)
class Job:
    kind: str
    """A job takes the place of an earlier one of its kind."""
    file: Path
    read: Callable[["Job"], Finish]
    """Runs on the thread, and returns what is left to do on the window's."""
    activity: str = "reading"
    started: float = 0.0
    outcome: Finish | RendererError | None = None


class Loader:
    def __init__(self) -> None:
        self.current: Job | None = None
        self.on_done: Callable[[], object] = lambda: None
        self._waiting: dict[str, Job] = {}

    def submit(self, job: Job) -> None:
        self._waiting[job.kind] = job
        self._start_next()

    def drop(self, kind: str) -> None:
        """A read cannot be stopped, but its result can be ignored."""
        self._waiting.pop(kind, None)
        if self.current is not None and self.current.kind == kind:
            self.current.kind = ""

    def take_finished(self) -> Job | None:
        """The job that has just ended, unless a later one has made it pointless."""
        job = self.current
        if job is None or job.outcome is None:
            return None
        is_wanted = bool(job.kind) and job.kind not in self._waiting
        self.current = None
        self._start_next()
        return job if is_wanted else None

    def _start_next(self) -> None:
        if self.current is None and self._waiting:
            job = self.current = self._waiting.pop(next(iter(self._waiting)))
            job.started = time.monotonic()
            # A daemon, so that closing the window never waits for a large file.
            threading.Thread(target=self._run, args=(job,), name="renderer loader", daemon=True).start()

    def _run(self, job: Job) -> None:
        try:
            job.outcome = job.read(job)
        except RendererError as error:
            job.outcome = error
        except MemoryError:
            job.outcome = LoadError(f"{job.file}: there is not enough memory to read it")
        except Exception as error:  # Even a reader's own fault must not leave the window loading for ever.
            job.outcome = LoadError(f"{job.file}: the reader failed with {error!r}")
        self.on_done()
