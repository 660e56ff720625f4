"""The loops that people write round other renderers: load a file, draw its views, and save them.

Each keeps one context for all its files, and takes the quickest PNG level. F3D has no depth to save.
"""

import importlib
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tools.benchmark import motion
from tools.benchmark.shapes import Array

DISTANCE, ELEVATION = 3.2, 20.0
Views = Iterator[tuple[Array, Array | None]]


def ring(count: int) -> list[Array]:
    turns, tilt = np.radians(360 * np.arange(count) / count), math.radians(ELEVATION)
    level = math.cos(tilt)
    return [DISTANCE * np.array([level * math.sin(turn), math.sin(tilt), level * math.cos(turn)]) for turn in turns]


def with_pyrender(paths: list[Path], eyes: list[Array], side: int) -> Views:
    import trimesh

    pyrender: Any = importlib.import_module("tools.benchmark.engines.with_pyrender").pyrender
    renderer = pyrender.OffscreenRenderer(side, side)
    for path in paths:
        scene = pyrender.Scene.from_trimesh_scene(trimesh.load_scene(path, process=False), bg_color=(0, 0, 0, 0))
        scene.add(pyrender.DirectionalLight(intensity=3))
        camera = scene.add(pyrender.PerspectiveCamera(math.radians(motion.YFOV), motion.NEAR, motion.FAR))
        for eye in eyes:
            scene.set_pose(camera, motion.world_from_view(eye))
            yield renderer.render(scene, pyrender.RenderFlags.RGBA)


def with_pyvista(paths: list[Path], eyes: list[Array], side: int) -> Views:
    from tools.benchmark.engines.with_pyvista import PyVista
    from tools.benchmark.jobs import Job

    engine = PyVista(Job("batch", "", (side, side), goal=3, distance=DISTANCE, depth=True), paths[0])
    for path in paths:
        if path != paths[0]:
            engine.replace_model(path)
        for eye in eyes:
            picture = engine.draw(eye)
            yield picture.color, picture.depth


def with_f3d(paths: list[Path], eyes: list[Array], side: int) -> Views:
    from tools.benchmark.engines.with_f3d import F3D
    from tools.benchmark.jobs import Job

    adapter: Any = F3D  # It lacks the moves that only other jobs need.
    engine = adapter(Job("batch", "", (side, side), goal=3, distance=DISTANCE), paths[0])
    for path in paths:
        if path != paths[0]:
            engine.replace_model(path)
        for eye in eyes:
            yield engine.draw(eye).color, None


LOOPS: dict[str, Callable[[list[Path], list[Array], int], Views]] = {
    "pyrender": with_pyrender,
    "pyvista": with_pyvista,
    "f3d": with_f3d,
}


def main() -> None:
    engine, output, views, side, *files = sys.argv[1:]
    paths = list(map(Path, files))
    for index, (color, depth) in enumerate(LOOPS[engine](paths, ring(int(views)), int(side))):
        folder, view = Path(output, paths[index // int(views)].name), index % int(views)
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(color).save(folder / f"{view:03}.png", compress_level=1)
        if depth is not None:
            np.save(folder / f"{view:03}.npy", depth)


if __name__ == "__main__":
    main()
