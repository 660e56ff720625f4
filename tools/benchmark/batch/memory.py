"""Following a batch's memory over many small files, each with a texture."""

import os
import time
from pathlib import Path

import numpy as np
import psutil  # type: ignore[import-untyped]

import renderer as rd
from tools.benchmark.scene_files import glb_bytes
from tools.benchmark.scenes import Model, Piece
from tools.benchmark.shapes import boulder

_KINDS, _READINGS = 16, 10


def follow(home: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    (home / "in").mkdir()
    for index in range(count):
        path = home / "in" / f"{index:06}.glb"
        if index < _KINDS:
            texture = rng.integers(0, 256, (32 + 4 * index, 64, 3), np.uint8)
            piece = Piece(boulder(rng, cells=2 + index % 4, octaves=2, with_uvs=True), texture=texture)
            path.write_bytes(glb_bytes(Model([piece], np.zeros(1, int), np.eye(4)[None])))
        else:
            os.link(home / "in" / f"{index % _KINDS:06}.glb", path)
    print("| Files | Seconds | Parent, MiB | Each worker, MiB |\n|---|---|---|---|")
    parent, start, done = psutil.Process(), time.perf_counter(), 0

    def read(_: object) -> None:
        nonlocal done
        if (done := done + 1) % max(1, count // _READINGS) == 0:
            own, *workers = (f"{each.memory_info().rss / 2**20:.0f}" for each in (parent, *parent.children()))
            print(f"| {done} | {time.perf_counter() - start:.0f} | {own} | {', '.join(workers)} |", flush=True)

    print(
        rd.render_batch(home / "in", home / "out", size=(32, 32), outputs=("color", "depth"), on_outcome=read).summary
    )
