"""Time `renderer batch` beside loops round its peers, from model files to PNG and depth files, on the same cores."""

import argparse
import json
import os
import resource
import shutil
import struct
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
_ONE_LIGHT, _STUDIO = "ours with one light", "ours with the studio"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run-benchmark batch", description=__doc__)
    parser.add_argument("--files", type=int, default=24, help="(default: %(default)s)")
    parser.add_argument("--views", type=int, default=24, help="(default: %(default)s)")
    parser.add_argument("--side", type=int, default=256, help="of a view, in pixels (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="to take the median of (default: %(default)s)")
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
    lit = [_with_light(file, home / "lit" / file.name) for file in files]
    inputs = {_ONE_LIGHT: lit, _STUDIO: files} | dict.fromkeys(options.peers, files)
    rounds: dict[str, list[tuple[float, float]]] = {engine: [] for engine in inputs}
    for engine, own in inputs.items():  # For the caches of shaders and files.
        _timed(engine, own[: len(_MIX)], home / "warming" / engine, 2, options.side)
    for _ in range(options.rounds):  # The engines take turns, so that a machine's drift falls on all alike.
        for engine, own in inputs.items():
            shutil.rmtree(home / engine, ignore_errors=True)
            rounds[engine].append(_timed(engine, own, home / engine, options.views, options.side))

    medians = {engine: np.median(times, axis=0) for engine, times in rounds.items()}
    print(f"| Engine | Seconds | Processor seconds | Over {_ONE_LIGHT} | Over {_STUDIO} | Silhouette overlap |")
    print("|---|--:|--:|--:|--:|--:|")
    for engine, (seconds, busy) in medians.items():
        masks = [_silhouette(home / each / files[0].name / "000.png") for each in (_STUDIO, engine)]
        overlap = (masks[0] & masks[1]).sum() / (masks[0] | masks[1]).sum()
        ratios = " | ".join(f"{seconds / medians[ours][0]:.2f}" for ours in (_ONE_LIGHT, _STUDIO))
        print(f"| {engine} | {seconds:.1f} | {busy:.1f} | {ratios} | {overlap:.3f} |")


def _with_light(source: Path, path: Path) -> Path:
    """A copy of a GLB with the light that the peers' loops add, which a batch can get only from its files."""
    data = source.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document, name = json.loads(data[20:end]), "KHR_lights_punctual"
    pose = motion.world_from_view(np.negative(motion.LIGHT_DIRECTION))
    document["scenes"][0]["nodes"].append(len(document["nodes"]))
    document["nodes"].append({"matrix": pose.T.ravel().tolist(), "extensions": {name: {"light": 0}}})
    document |= {"extensionsUsed": [name], "extensions": {name: {"lights": [{"type": "directional", "intensity": 3}]}}}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(header + text + data[end:])
    return path


def _centred(model: Model, path: Path) -> Model:
    """Our cameras circle the middle of a model's box, and the peers' circle the origin."""
    write_model(model, path)
    return model._replace(matrices=rd.translation(-rd.load(path).bounds.mean(axis=0)) @ model.matrices)


def _timed(engine: str, files: list[Path], output: Path, views: int, side: int) -> tuple[float, float]:
    """A peer gets a process for each core, with an even share of the files, as `xargs -P` would give it."""
    cores, variables = len(os.sched_getaffinity(0)), os.environ | HEADLESS
    if engine not in LOOPS:
        flags = f"--views {views} --size {side} --outputs color,depth --samples 1 --azimuth 0 --quiet "
        flags += f"--elevation {ELEVATION} --distance {DISTANCE} --yfov {motion.YFOV}"
        flags += " --environment none" * (engine == _ONE_LIGHT)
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
