"""Times one case, in the process that calls it."""

import time
from pathlib import Path
from statistics import median

import numpy as np

from tools.benchmark.features.cases import CASES
from tools.benchmark.worker import peak_memory_mb

HEADER = "Case", "ms a frame", "First frame, s", "Peak memory, MB"
_WARM_UP_FRAMES, _LEAST_FRAMES = 2, 3


def measured_row(name: str, seconds: float) -> list[str]:
    draw, times = CASES[name](np.random.default_rng(0)), list[float]()
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again, without what making the scene took.
    while len(times) < _WARM_UP_FRAMES + _LEAST_FRAMES or sum(times[_WARM_UP_FRAMES:]) < seconds:
        start = time.perf_counter()
        draw(len(times))
        times.append(time.perf_counter() - start)
    return [name, f"{1000 * median(times[_WARM_UP_FRAMES:]):,.2f}", f"{times[0]:.2f}", f"{peak_memory_mb():,.0f}"]
