"""Time the viewer's first picture, its cost when idle, and its frame rate in a drag. It needs Xvfb and xdotool."""

import argparse
import compileall
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median, median_low

from tools.benchmark.viewer.model import write_asset
from tools.benchmark.viewer.watching import WINDOW, Timing, time_window

_LAYOUTS = {"With the panel": [], "Without": ["--no-panel"]}
_HEADINGS = (
    "Window",
    "First picture, s",
    "With no shader cache, s",
    "Finished picture, s",
    "Idle, % of a core",
    "Drag, frames/s",
    "95% of frames within, ms",
    "Drawn in a drag at",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run-benchmark viewer", description=__doc__)
    add = parser.add_argument
    add("--model", type=Path, metavar="FILE", help="any model (default: a seeded GLB of 4 MB with five maps)")
    add("--seed", type=int, default=0, help="of the default model (default: %(default)s)")
    add("--rounds", type=int, default=3, help="turns after the one with no shader cache (default: %(default)s)")
    add("--seconds", type=float, default=4, help="of dragging in each turn (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1 or not 0 < options.seconds <= 30 or options.seed < 0:
        parser.error("--rounds must be at least 1, --seconds between 0 and 30, and --seed not negative")
    if options.model is not None and not options.model.is_file():
        parser.error(f"{options.model} is not a file")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        sys.exit("This benchmark needs Xvfb and xdotool: sudo apt-get install xvfb xdotool libgl1 libglx-mesa0")

    compileall.compile_dir(Path(__file__).resolve().parents[3] / "renderer", quiet=2)
    timings: dict[str, list[Timing]] = {name: [] for name in _LAYOUTS}
    with tempfile.TemporaryDirectory() as temporary:
        model = options.model or Path(temporary) / "asset.glb"
        if options.model is None:
            write_asset(model, options.seed)
        for _ in range(1 + options.rounds):
            for name, turns in timings.items():
                try:
                    turns.append(time_window(model.resolve(), _LAYOUTS[name], Path(temporary) / name, options.seconds))
                except RuntimeError as error:
                    sys.exit(str(error))
        cores = len(os.sched_getaffinity(0))
        print(f"{model.name}, {model.stat().st_size / 1e6:.1f} MB, {WINDOW[0]}x{WINDOW[1]} under Xvfb, {cores} CPUs\n")
    for row in (_HEADINGS, ["---"] * len(_HEADINGS), *(_row(name, *turns) for name, turns in timings.items())):
        print(f"| {' | '.join(row)} |")


def _row(name: str, cold: Timing, *warm: Timing) -> list[str]:
    first, finished, idle, rate, slow = (median(column) for column in list(zip(*warm, strict=True))[:5])
    seconds = [f"{value:.2f}" for value in (first, cold.first_picture, finished)]
    sizes = [turn.moving_size for turn in warm if turn.moving_size]
    size = "x".join(map(str, median_low(sizes))) if sizes else "full quality"
    return [name, *seconds, f"{100 * idle:.1f}", f"{rate:.1f}", f"{1000 * slow:.0f}", size]


if __name__ == "__main__":
    main()
