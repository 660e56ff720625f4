"""Running jobs on Dask workers. Each keeps render processes of its own, so a model cannot bring a worker down."""

import itertools
import os
import queue
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from renderer.batch import machine
from renderer.batch.crew import Crew
from renderer.batch.jobs import Job, Outcome
from renderer.errors import DeviceError, RendererError
from renderer.gpu.devices import checked_request

_CONNECT_SECONDS = 30
_LOOK_SECONDS = 1.0
_JOBS_PER_THREAD = 4
"""How many the scheduler holds at once. It would choke on a million."""
_ABANDONED_SECONDS = 60
_last_jobs: dict[str, float] = {}
_idle_crews: dict[str, list[Crew]] = {}
"""On a worker: for each run, the crews that are between jobs."""


def run_on_cluster(
    jobs: Sequence[Job], scheduler: Any, device: str | None, timeout: float, memory: int | None
) -> Generator[Outcome]:
    """`scheduler` is an address, the path of a scheduler file, or a Client, which is left open."""
    client, run = _connected(scheduler), os.urandom(8).hex()
    waiting, flying = iter(enumerate(jobs)), dict[Any, Job]()
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threads, next_look, last_staffed = 0, 0.0, time.monotonic()
    try:
        while True:
            if (now := time.monotonic()) >= next_look:
                threads, next_look = _thread_count(client), now + _LOOK_SECONDS
                last_staffed = now if threads else last_staffed
                if now - last_staffed > timeout:
                    raise DeviceError(f"the Dask scheduler has had no workers for {timeout:g} seconds")
            for place, job in itertools.islice(waiting, max(0, _JOBS_PER_THREAD * max(threads, 1) - len(flying))):
                future = client.submit(_do_job, _Sealed(job), run, device, timeout, memory, key=f"render-{run}-{place}")
                flying[future] = job
                future.add_done_callback(done.put)
            if not flying:
                return
            with suppress(queue.Empty):
                future = done.get(timeout=_LOOK_SECONDS)
                if (outcome := _outcome(future, flying[future])) is None:
                    future.add_done_callback(done.put)
                else:
                    del flying[future]
                    future.release()
                    yield outcome
    finally:
        if client.status == "running":
            with suppress(Exception):  # Tidying up must not hide why the run ended.
                client.cancel(list(flying))
                client.run(_dismiss, run, on_error="ignore", callback_timeout=10)
        if client is not scheduler:
            with suppress(Exception):
                client.close(timeout=10)


class _Sealed:
    """Dask would look through a tuple's members for tasks, and rebuild it."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _connected(scheduler: Any) -> Any:
    try:
        import distributed
    except ImportError:
        raise RendererError("a scheduler needs Dask: pip install 'gl-renderer[cluster]'") from None
    library: Any = distributed
    if isinstance(scheduler, library.Client):
        return scheduler
    address = os.fspath(scheduler)
    if address.endswith(".json") and not os.path.isfile(address):  # noqa: PTH113  (Dask would wait for ever.)
        raise RendererError(f"there is no scheduler file {address}")
    where = {"scheduler_file" if address.endswith(".json") else "address": address}
    try:
        return library.Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RendererError(f"the Dask scheduler at {address} cannot be reached: {error}") from None


def _thread_count(client: Any) -> int:
    try:
        return sum(client.nthreads(callback_timeout=_CONNECT_SECONDS).values())
    except Exception as error:
        raise RendererError(f"the Dask scheduler was lost; run again to resume ({error})") from None


def _outcome(future: Any, job: Job) -> Outcome | None:
    """None if the result went down with its worker, and is being made again."""
    from distributed import KilledWorker

    try:
        outcome: Outcome = future.result(timeout=_LOOK_SECONDS * 10)
    except KilledWorker:
        return Outcome.failure(job, "crash", "each Dask worker that took it died")
    except TimeoutError:
        return None
    except RendererError:
        raise
    except Exception as error:
        raise RendererError(f"Dask could not run a job; run again to resume ({error!r})") from None
    return outcome


def _do_job(sealed: _Sealed, run: str, device: str | None, timeout: float, memory: int | None) -> Outcome:
    """On a worker. With no device given, the worker's own RENDERER_DEVICE and CUDA_VISIBLE_DEVICES choose."""
    from distributed import get_worker

    idle, _last_jobs[run] = _idle_crews.setdefault(run, []), time.monotonic()
    try:
        crew = idle.pop()
    except IndexError:
        # A client that was killed dismisses nobody.
        for other, last in _last_jobs.copy().items():
            if time.monotonic() - last > _ABANDONED_SECONDS:
                _dismiss(other)
        crew = Crew(machine.post(checked_request(device), get_worker().state.nthreads, timeout, memory))
    said = crew.warnings
    try:
        (outcome,) = crew.work(iter([sealed.job]))
    except BaseException:
        crew.close()
        raise
    if run in _idle_crews:
        _idle_crews[run].append(crew)
    else:
        crew.close()
    # A worker's log is seldom read, so what opening the device warned of goes home with the first model.
    return outcome if crew.warnings == said else replace(outcome, warnings=(*crew.warnings, *outcome.warnings))


def _dismiss(run: str) -> None:
    _last_jobs.pop(run, None)
    for crew in _idle_crews.pop(run, []):
        crew.close()
