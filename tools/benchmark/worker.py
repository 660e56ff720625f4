"""Times one engine on one job, in a process of its own, and leaves the result and a picture in a folder."""

import importlib
import pickle
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tools.benchmark import motion
from tools.benchmark.engines import Entrant
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.results import Failure, Measurement, Result
from tools.benchmark.shapes import Array

ORDER_FILE, OUTCOME_FILE = "order.pickle", "outcome.pickle"
_WARM_UP_SECONDS, _TIMED_SECONDS, _LEAST_TIMED_FRAMES = 0.5, 1.5, 3
_FIRST_WARM_UP_FRAME = 100_000
# On the lit side, and never drawn before, so that an engine that returns a stale picture is caught.
CHECKED_FRAME = -13


class Order(NamedTuple):
    entrant: Entrant
    job: Job
    scene_path: Path
    frames: int | None
    """How many to time, or None for as many as fit in the allotted time."""


class Outcome(NamedTuple):
    result: Result
    color: Array | None = None


class _Mover(NamedTuple):
    state_at: Callable[[int], Any]
    move: Callable[[Any], None]


def main(folder: Path, started: float) -> None:
    """`started` is the clock's reading from before anything, even numpy, was imported."""
    try:
        outcome = _measure(pickle.loads((folder / ORDER_FILE).read_bytes()), started)
    except NotImplementedError as error:
        outcome = Outcome(Failure(str(error)))
    (folder / OUTCOME_FILE).write_bytes(pickle.dumps(outcome))


def _measure(order: Order, started: float) -> Outcome:
    entrant, job = order.entrant, order.job
    engine: Engine = getattr(importlib.import_module(entrant.module_path), entrant.adapter)(job, order.scene_path)
    engine.draw(motion.eye_at(0, job.distance))
    first_frame_s = time.perf_counter() - started

    timed_frame = partial(_timed_frame, engine, job, None if entrant.role == "floor" else _mover(engine, job))
    _frame_times(timed_frame, _FIRST_WARM_UP_FRAME, 1, _WARM_UP_SECONDS)
    seconds = _frame_times(timed_frame, 1, order.frames or _LEAST_TIMED_FRAMES, 0 if order.frames else _TIMED_SECONDS)

    _, (color, depth) = timed_frame(CHECKED_FRAME)
    if color.dtype != np.uint8 or color.shape[1::-1] != job.size:
        return Outcome(Failure(f"it returned {color.dtype} pixels of shape {color.shape}"))
    gave_depth = depth is not None and bool(depth.min() < depth.max())
    measurement = Measurement(1000 * median(seconds), first_frame_s, peak_memory_mb(), gave_depth, engine.device())
    return Outcome(measurement, color)


def _frame_times(
    timed_frame: Callable[[int], tuple[float, Picture]], first_frame: int, least_frames: int, least_seconds: float
) -> list[float]:
    deadline = time.perf_counter() + least_seconds
    seconds: list[float] = []
    while len(seconds) < least_frames or time.perf_counter() < deadline:
        seconds.append(timed_frame(first_frame + len(seconds))[0])
    return seconds


def _mover(engine: Engine, job: Job) -> _Mover | None:
    if job.moves is None:
        return None
    if job.moves == "time":
        return _Mover(motion.time_at, engine.set_time)
    if job.moves == "light":
        return _Mover(motion.light_at, engine.move_light)
    move = engine.move_vertices if job.moves == "vertices" else engine.move_nodes
    return _Mover(partial(motion.MOVEMENTS[job.moves], engine.rest_state()), move)


def _timed_frame(engine: Engine, job: Job, mover: _Mover | None, frame: int) -> tuple[float, Picture]:
    """Working out the motion is the application's cost, not the engine's, so the clock starts after it."""
    eyes = [motion.eye_at(frame * job.views + view, job.distance) for view in range(job.views)]
    state = None if mover is None else mover.state_at(frame)
    start = time.perf_counter()
    if mover is not None:
        mover.move(state)
    picture = engine.draw(eyes[0]) if job.views == 1 else engine.draw_views(eyes)
    return (time.perf_counter() - start) / job.views, picture


def peak_memory_mb() -> float:
    # getrusage would count the parent's memory too, because its peak survives exec.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
