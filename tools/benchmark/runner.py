"""Starts the workers, one at a time, and gathers what they found."""

import os
import pickle
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from tools.benchmark import silhouettes
from tools.benchmark.engines import ENTRANTS, Entrant
from tools.benchmark.jobs import Job
from tools.benchmark.results import Failure, Measurement, Result, median_of_rounds
from tools.benchmark.shapes import Array
from tools.benchmark.worker import ORDER_FILE, OUTCOME_FILE, Order, Outcome

_ROOT = Path(__file__).parents[2]
# It leaves without tidying up, because some engines take long over that, or crash.
_WORKER = """
import time; started = time.perf_counter()
import os, pathlib, sys, tools.benchmark.worker
tools.benchmark.worker.main(pathlib.Path(sys.argv[1]), started)
os._exit(0)
"""
HEADLESS = {"PYOPENGL_PLATFORM": "egl", "VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow"}
_SHADER_CACHE_VARIABLES = "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"


@dataclass(frozen=True)
class Plan:
    entrants: Sequence[Entrant]
    scenes: Path
    rounds: int
    frames: int | None
    timeout: float
    warm_shaders: bool
    pictures: Path | None


def prepare(entrants: Iterable[Entrant], timeout: float) -> None:
    """Compile bytecode, and import each engine once so that none has to wait for the disk."""
    folders = [sysconfig.get_path("purelib"), "renderer", "tools"]
    _python(["-m", "compileall", "-qq", *folders], timeout=None)
    for module in dict.fromkeys(entrant.module_path for entrant in entrants):
        _python(["-c", f"import {module}"], timeout)


def run_job(job: Job, plan: Plan) -> dict[str, Result]:
    """The engines take turns within each round, so that a machine's drift falls on all alike."""
    entrants = [entrant for entrant in plan.entrants if job.name in entrant.jobs]
    rounds: dict[str, list[Result]] = {entrant.name: [] for entrant in entrants}
    colors: dict[str, Array] = {}
    for _ in range(plan.rounds):
        for entrant in entrants:
            if any(isinstance(result, Failure) for result in rounds[entrant.name]):
                continue
            result, color = _run_alone(Order(entrant, job, plan.scenes / job.file_name, plan.frames), plan)
            progress = result.reason if isinstance(result, Failure) else f"{result.frame_ms:.2f} ms"
            print(f"{job.name}, {entrant.name}: {progress}", file=sys.stderr)
            rounds[entrant.name].append(result)
            if color is not None:
                colors[entrant.name] = color
    if plan.pictures is not None:
        for name, color in colors.items():
            Image.fromarray(color).save(plan.pictures / f"{job.name}-{name}.png")
    # The floor moves nothing, so it cannot match where something moves.
    comparable = {name: color for name, color in colors.items() if not (job.moves and ENTRANTS[name].role == "floor")}
    overlaps = silhouettes.overlaps(comparable, job.shadows, clouds=job.shows == "composite")
    results = {name: median_of_rounds(measured) for name, measured in rounds.items()}
    return {
        name: replace(result, overlap=overlaps.get(name)) if isinstance(result, Measurement) else result
        for name, result in results.items()
    }


def _run_alone(order: Order, plan: Plan) -> Outcome:
    with tempfile.TemporaryDirectory() as shader_cache:
        if plan.warm_shaders:
            _run_worker(order._replace(frames=1), shader_cache, plan.timeout)
        return _run_worker(order, shader_cache, plan.timeout)


def _run_worker(order: Order, shader_cache: str, timeout: float) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ORDER_FILE).write_bytes(pickle.dumps(order))
        caches = dict.fromkeys(_SHADER_CACHE_VARIABLES, shader_cache)
        error = _python(["-c", _WORKER, folder], timeout, **caches, **order.entrant.variables)
        return Outcome(Failure(error)) if error else Outcome(*pickle.loads(Path(folder, OUTCOME_FILE).read_bytes()))


def _python(arguments: Sequence[str], timeout: float | None, **variables: str) -> str | None:
    """Run a fresh interpreter, and say what went wrong if anything did."""
    try:
        process = subprocess.run(
            [sys.executable, *arguments],
            cwd=_ROOT,
            env=os.environ | HEADLESS | variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return f"it did not finish in {timeout:g} s"
    if process.returncode == 0:
        return None
    last_line = process.stderr.strip().rpartition("\n")[2]
    return f"it stopped with status {process.returncode}: {last_line[:200]}"
