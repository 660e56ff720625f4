"""Time `renderer batch` beside loops round its peers, from model files to PNG and depth files, on the same cores."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import renderer as rd
from tools.benchmark import motion
from tools.benchmark.batch import memory
from tools.benchmark.batch.loops import DISTANCE, ELEVATION, LOOPS
from tools.benchmark.runner import HEADLESS, prepare
from tools.benchmark.scene_files import write_model
from tools.benchmark.scenes import Model, make_model

# Downloaded models are mostly small, some are textured, and a few are assemblies.
_MIX = ("textured.glb", "deform.glb", "deform.glb", "textured.glb", "deform.glb", "moving.glb")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run-benchmark batch", description=__doc__)
    parser.add_argument("--files", type=int, default=24, help="(default: %(default)s)")
    parser.add_argument("--views", type=int, default=24, help="(default: %(default)s)")
    parser.add_argument("--side", type=int, default=256, help="of a view, in pixels (default: %(default)s)")
    parser.add_argument("--peers", nargs="*", choices=LOOPS, default=list(LOOPS))
    parser.add_argument("--memory", type=int, metavar="FILES", help="instead, follow our memory over this many files")
    options = parser.parse_args()
    prepare([], 0)
    with tempfile.TemporaryDirectory() as temporary:
        if options.memory:
            memory.follow(Path(temporary), options.memory)
        else:
            _race(Path(temporary), options)


def _race(home: Path, options: argparse.Namespace) -> None:
    models = {name: _centred(make_model(name, 0), home / name) for name in set(_MIX)}
    files = [home / f"{index:05}-{_MIX[index % len(_MIX)]}" for index in range(options.files)]
    for file in files:
        write_model(models[file.name.partition("-")[2]], file)
    print("| Engine | Seconds | Processor seconds | Views a second | Ours is faster by | Silhouette overlap |")
    print("|---|---|---|---|---|---|")
    ours = 0.0
    for engine in ("ours", *options.peers):
        _timed(engine, files[: len(_MIX)], home / "warming", 1, options.side)  # For the caches of shaders and files.
        seconds, busy = _timed(engine, files, home / engine, options.views, options.side)
        ours = ours or seconds
        masks = [_silhouette(home / each / files[0].name / "000.png") for each in ("ours", engine)]
        overlap = (masks[0] & masks[1]).sum() / (masks[0] | masks[1]).sum()
        rate = len(files) * options.views / seconds
        print(
            f"| {engine} | {seconds:.1f} | {busy:.1f} | {rate:.0f} | {seconds / ours:.2f} | {overlap:.3f} |", flush=True
        )


def _centred(model: Model, path: Path) -> Model:
    """Our cameras circle the middle of a model's box, and the peers' circle the origin."""
    write_model(model, path)
    return model._replace(matrices=rd.translation(-rd.load(path).bounds.mean(axis=0)) @ model.matrices)


def _timed(engine: str, files: list[Path], output: Path, views: int, side: int) -> tuple[float, float]:
    """A peer gets a process for each core, with an even share of the files, as `xargs -P` would give it."""
    cores, variables = len(os.sched_getaffinity(0)), os.environ | HEADLESS
    if engine == "ours":
        flags = f"--views {views} --size {side} --outputs color,depth --samples 1 --azimuth 0 --quiet "
        flags += f"--elevation {ELEVATION} --distance {DISTANCE} --yfov {motion.YFOV}"
        commands = [["renderer", "batch", *map(str, files), "-o", str(output), *flags.split()]]
    else:
        variables |= {"LP_NUM_THREADS": "0", "OPENBLAS_NUM_THREADS": "1"}
        by_kind = sorted(files, key=lambda file: file.name.partition("-")[2])
        loop = ["tools.benchmark.batch.loops", engine, str(output), str(views), str(side)]
        commands = [[*loop, *map(str, by_kind[core::cores])] for core in range(min(cores, len(files)))]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start, before = time.perf_counter(), _processor_seconds()
        run = partial(subprocess.Popen, env=variables, stdout=log, stderr=log)
        statuses = [process.wait() for process in [run([sys.executable, "-m", *command]) for command in commands]]
        if any(statuses):
            log.seek(0)
            sys.exit(f"{engine} failed: {log.read()[-1000:]}")
    return time.perf_counter() - start, _processor_seconds() - before


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _silhouette(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        pixels = np.asarray(image)
    return np.asarray((pixels != pixels[0, 0]).any(axis=-1))


if __name__ == "__main__":
    main()
