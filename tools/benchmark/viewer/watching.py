"""Timing one window by what reaches the screen."""

import math
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np

from tools.displays import virtual_display, xdotool

WINDOW = (1280, 720)
_ROW, _COLUMNS = 270, slice(200, 880)
"""A line that crosses a framed model, and no panel or message."""
_LOOK_SECONDS = 0.003
_STILL_SECONDS = 2.5
_MOVES_A_SECOND = 125
_WARM_UP_SECONDS = 1.5
_PATIENCE = 60


class Timing(NamedTuple):
    first_picture: float
    """Seconds from starting Python."""
    finished_picture: float
    idle_core_share: float
    frames_a_second: float
    slow_frame: float
    """Seconds, which nineteen frames of twenty beat."""
    moving_size: tuple[int, ...] | None
    """None if nothing had to be given up."""


class _Screen:
    def __init__(self, file: Path) -> None:
        """Xvfb keeps its screen in an XWD file, so looking at it costs the server nothing."""
        data = np.memmap(file, np.uint8, "r")
        header = struct.unpack(">25I", data[:100].tobytes())
        start, stride = header[0] + 12 * header[19], header[12]
        self._line = np.asarray(data[start + _ROW * stride :][:stride]).view(np.uint32)[_COLUMNS]

    def shows_a_model(self) -> bool:
        return len(set(self._line.tolist())) > 8

    def changes(self, should_stop: Callable[[list[float]], bool]) -> list[float]:
        """When the line changed."""
        times: list[float] = []
        last = self._line.tobytes()
        while not should_stop(times):
            time.sleep(_LOOK_SECONDS)
            if (now := self._line.tobytes()) != last:
                last = now
                times.append(time.monotonic())
        return times


def time_window(model: Path, flags: list[str], shader_cache: Path, drag_seconds: float) -> Timing:
    with tempfile.TemporaryDirectory() as folder, virtual_display(WINDOW, Path(folder)) as display:
        screen, sizes = _Screen(Path(folder) / "Xvfb_screen0"), Path(folder) / "sizes"
        start = time.monotonic()
        with _worker([str(model), *flags], display, shader_cache, sizes) as process:
            while not screen.shows_a_model():
                if process.poll() is not None or time.monotonic() > start + _PATIENCE:
                    raise RuntimeError(f"The viewer showed no picture of {model}")
                time.sleep(_LOOK_SECONDS)
            first = time.monotonic()
            refinements = screen.changes(lambda times: time.monotonic() > [first, *times][-1] + _STILL_SECONDS)
            used = _processor_seconds(process.pid)
            time.sleep(_STILL_SECONDS)
            idle = (_processor_seconds(process.pid) - used) / _STILL_SECONDS
            gaps = _drag(display, screen, drag_seconds)
        moving = [tuple(map(int, size)) for size in re.findall(r"moving (\d+) (\d+)\n", sizes.read_text())]
    return Timing(
        first - start,
        [first, *refinements][-1] - start,
        idle,
        len(gaps) / sum(gaps),
        float(np.quantile(gaps, 0.95)),
        median_low(moving) if moving else None,
    )


def _drag(display: str, screen: _Screen, seconds: float) -> list[float]:
    """Orbit in a loop at a mouse's rate. Returns the gaps between frames."""
    words: list[object] = ["mousemove", 490, 360, "mousedown", 1]
    for move in range(round((_WARM_UP_SECONDS + seconds) * _MOVES_A_SECOND)):
        turn = move / _MOVES_A_SECOND * 2
        place = round(490 + 300 * math.sin(turn)), round(360 + 60 * (math.cos(turn) - 1))
        words += ["mousemove", *place, "sleep", 1 / _MOVES_A_SECOND]
    with ThreadPoolExecutor(1) as pool:
        start, sending = time.monotonic(), pool.submit(xdotool, display, *words)
        times = [moment for moment in screen.changes(lambda _: sending.done()) if moment > start + _WARM_UP_SECONDS]
        sending.result()
    return np.diff(times).tolist() or [seconds]


@contextmanager
def _worker(words: list[str], display: str, cache: Path, log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    environment = os.environ | {
        "DISPLAY": display,
        "MESA_SHADER_CACHE_DIR": str(cache),
        "PYGLFW_LIBRARY_VARIANT": "x11",
    }
    environment.pop("WAYLAND_DISPLAY", None)
    command = [sys.executable, "-m", "tools.benchmark.viewer.worker", "--size", "{}x{}".format(*WINDOW), *words]
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output) as process:
        try:
            yield process
        finally:
            process.kill()


def _processor_seconds(process: int) -> float:
    """Of all its threads."""
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
