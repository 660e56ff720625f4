"""Feeding one render process with jobs, replacing it when it is lost, and finding which job was to blame."""

import itertools
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from renderer.batch.jobs import Job, Outcome
from renderer.batch.process import ProcessLostError, RenderProcess
from renderer.errors import DeviceError

_IN_FLIGHT = 2
"""One is drawn while the next is loaded."""


class Post(NamedTuple):
    """Where a crew works, and within what limits."""

    device: str
    variables: Mapping[str, str]
    timeout: float
    memory: int | None


class Crew:
    def __init__(self, post: Post) -> None:
        self.post = post
        self.warnings: list[str] = []
        """Those that opening the device gave."""
        self._process: RenderProcess | None = None
        self._flying: dict[int, Job] = {}
        self._is_closed = threading.Event()

    @property
    def unfinished(self) -> list[Job]:
        return list(self._flying.values())

    def work(self, jobs: Iterator[Job], has_plenty: Callable[[], bool] = lambda: True) -> Iterator[Outcome]:
        """An outcome for each job. A DeviceError means that no process can be started, which is no job's fault.

        A job is taken ahead of time only while there are plenty, because near the end another crew may be free first.
        """
        flying, keys = self._flying, itertools.count()
        while True:
            while len(flying) < (_IN_FLIGHT if has_plenty() else 1) and (job := next(jobs, None)) is not None:
                flying[key := next(keys)] = job
                self._started().send("job", key, job)
            if not flying:
                return
            try:
                key, outcome = self._next_outcome()
            except ProcessLostError as loss:
                # A crash or a want of memory may be the work of an earlier job, or of another program.
                is_clear = len(flying) == 1 and loss.cause == "timeout"
                for key, job in list(flying.items()):
                    outcome = Outcome.failure(job, loss.cause, loss) if is_clear else self._alone(job)
                    del flying[key]
                    yield outcome
            else:
                del flying[key]
                yield outcome

    def close(self) -> None:
        """Any thread may call it."""
        self._is_closed.set()
        if (process := self._process) is not None:
            process.close()

    def _alone(self, job: Job) -> Outcome:
        if self._process is not None:
            self._process.close()
            self._process = None
        self._started().send("job", 0, job)
        try:
            return self._next_outcome()[1]
        except ProcessLostError as loss:
            return Outcome.failure(job, loss.cause, loss)

    def _started(self) -> RenderProcess:
        if self._process is None and not self._is_closed.is_set():
            try:
                self._process = RenderProcess(self.post.device, self.post.variables, self.post.memory)
            except ProcessLostError as loss:
                raise DeviceError(f"a worker cannot start on device {self.post.device!r}: {loss}") from None
            self.warnings = self._process.warnings
        if self._process is None or self._is_closed.is_set():
            self.close()
            raise DeviceError("the batch was stopped")
        return self._process

    def _next_outcome(self) -> tuple[int, Outcome]:
        assert self._process is not None
        try:
            while (message := self._process.receive(self.post.timeout))[0] != "done":
                pass
        except ProcessLostError:
            self._process = None
            raise
        return message[1], message[2]
