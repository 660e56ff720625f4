"""Running jobs on this machine, with a crew at each post."""

import queue
import threading
from collections.abc import Generator, Iterable, Sequence

from renderer.batch.crew import Crew, Post
from renderer.batch.jobs import Job, Outcome
from renderer.batch.records import stamp_of
from renderer.errors import DeviceError, warn

_LAST_JOBS = 16
"""For each crew that could be left waiting."""


class _Backlog:
    """The jobs that no crew has taken. Unlike a generator, it may be asked again after it was empty."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = list(reversed(jobs))

    def __iter__(self) -> "_Backlog":
        return self

    def __next__(self) -> Job:
        try:
            return self._jobs.pop()
        except IndexError:
            raise StopIteration from None

    def __len__(self) -> int:
        return len(self._jobs)

    def put_back(self, jobs: list[Job]) -> None:
        self._jobs.extend(jobs)


def _ending_small(jobs: Sequence[Job], crews: int) -> list[Job]:
    """The last jobs go largest file first, so that crews finish together. Sorting all would skew the time left."""
    start = max(0, len(jobs) - _LAST_JOBS * (crews - 1))
    return [*jobs[:start], *sorted(jobs[start:], key=lambda job: stamp_of(job.source) or [], reverse=True)]


def run_here(jobs: Sequence[Job], posts: Sequence[Post]) -> Generator[Outcome]:
    """Outcomes as they come. A device that cannot be opened leaves its jobs to the others, if there are any."""
    backlog, crews = _Backlog(_ending_small(jobs, len(posts))), [Crew(post) for post in posts]
    events: queue.SimpleQueue[Outcome | tuple[Crew, BaseException | None]] = queue.SimpleQueue()

    def attend(crew: Crew) -> None:
        try:
            for outcome in crew.work(backlog, lambda: len(backlog) >= len(crews)):
                events.put(outcome)
        except BaseException as error:
            backlog.put_back(crew.unfinished)
            events.put((crew, error))
        else:
            events.put((crew, None))

    def say_once(messages: Iterable[str]) -> None:
        for message in messages:
            if message not in said:
                said.add(message)
                warn(message)

    idle, busy, said = list(crews), 0, set[str]()
    try:
        while busy or backlog:
            while idle and backlog:
                threading.Thread(target=attend, args=(idle.pop(),), daemon=True).start()
                busy += 1
            event = events.get()
            say_once(message for crew in crews for message in crew.warnings)
            if isinstance(event, Outcome):
                yield event
                continue
            (crew, error), busy = event, busy - 1
            if error is None:
                idle.append(crew)
            elif not isinstance(error, DeviceError) or not (busy or idle):
                raise error
            elif len({post.device for post in posts}) > 1:
                say_once([f"{error}; the other workers go on"])
    finally:
        for crew in crews:
            crew.close()
