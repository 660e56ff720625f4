"""Time and peak memory of loading each format, beside trimesh: `python -m tools.benchmark.loading`. Linux only."""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import renderer as rd
from renderer.maths.arrays import all_finite
from tools.benchmark.mesh_files import WRITERS, terrain

_MEGABYTE = 1e6


def array_bytes(mesh: rd.Mesh) -> int:
    arrays = (
        mesh.positions,
        mesh.faces,
        mesh.normals,
        mesh.uvs,
        *(each.pixels for each in mesh.material.textures.values()),
    )
    return sum(array.nbytes for array in arrays if array is not None)


def _ours() -> Callable[[Path], int]:
    return lambda path: sum(array_bytes(node.mesh) for node in rd.load(path).nodes if isinstance(node.mesh, rd.Mesh))


def _trimesh() -> Callable[[Path], int]:
    import trimesh

    def load(path: Path) -> int:
        # Its processing welds vertices, which we do only for STL.
        meshes = trimesh.load_scene(path, process=path.suffix == ".stl").geometry.values()
        for mesh in meshes:
            # It checks neither indices nor positions, as we must.
            if mesh.faces.view(np.uint64).max() >= len(mesh.vertices) or not all_finite(mesh.vertices):
                raise ValueError(f"{path} is damaged")
            if mesh.visual.kind == "texture":  # It opens images, but decodes them only when they are used.
                mesh.visual.material.image.convert("RGBA")
        return sum(mesh.vertices.nbytes + mesh.faces.nbytes for mesh in meshes)

    return load


_LOADERS = {"ours": _ours, "trimesh": _trimesh}


def _memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _measure(loader: str, path: Path) -> dict[str, float]:
    """A small file goes first, so that neither side pays for imports. Short loads count their best of five."""
    load = _LOADERS[loader]()
    load(path.with_name(f"small-{path.name}"))
    before, times, peaks = _memory("VmRSS"), list[float](), []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        arrays = load(path)
        times.append(time.perf_counter() - start)
        peaks.append(_memory("VmHWM") - before)
    assimp = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss if path.suffix in (".dae", ".fbx") else 0
    return {"seconds": min(times), "peak": peaks[0] + assimp, "arrays": arrays}


def _measured_apart(loader: str, path: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "tools.benchmark.loading", "--measure", loader, str(path)]
    return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triangles", type=int, nargs="+", default=[100_000, 5_000_000])
    parser.add_argument("--files", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--alone", action="store_true", help="leave trimesh out")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(_measure(options.measure[0], Path(options.measure[1]))))
        return
    print("| File | Triangles | Seconds | trimesh / ours | Peak MB | Peak / arrays |\n|---|---|---|---|---|---|")
    for triangles in options.triangles:
        mesh = terrain(triangles)
        for name in options.files:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                WRITERS[name](path, *mesh)
                WRITERS[name](path.with_name(f"small-{name}"), *terrain(8))
                seconds, peak, arrays = _measured_apart("ours", path).values()
                is_alone = options.alone or path.suffix == ".fbx"  # trimesh does not read it.
                lead = "" if is_alone else f"{_measured_apart('trimesh', path)['seconds'] / seconds:.1f}"
            cells = name, f"{triangles:,}", f"{seconds:.3g}", lead, f"{peak / _MEGABYTE:.0f}", f"{peak / arrays:.1f}"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
