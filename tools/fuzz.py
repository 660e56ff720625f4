"""Fuzz one format's reader with atheris: `python -m tools.fuzz obj SEEDS... --seconds 60`.

An input may load, or be refused with a message. Any other exception, a crash, a slow input or a hungry one stops the
run, and is saved. SEEDS are files or folders of small models; a plain one is always added.
"""

import argparse
import io
import json
import random
import resource
import struct
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["renderer.formats"]):
    import renderer as rd
    import renderer.formats.assimp
    import renderer.formats.gltf
    import renderer.formats.obj.mtl
    import renderer.formats.off
    import renderer.formats.ply
    import renderer.formats.stl
    import renderer.formats.threemf
    from tools.benchmark.mesh_files import WRITERS, terrain

FORMATS = ("obj", "mtl", "ply", "stl", "off", "glb", "3mf", "dae", "fbx")
_LARGEST_SEED, _MOST_BYTES = 100_000, 2**30
_MODEL_PART = "3D/3dmodel.model"
_USES_A_LIBRARY = b"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
_ODD_NUMBERS = (0, 1, 2, 3, 4, -1, 0.5, 255, 5120, 5123, 5126, 2**16, 2**31, 2**63, 1e38, 1e308)
_ODD_VALUES: tuple[object, ...] = (*_ODD_NUMBERS, "", "VEC4", [], {}, None)


def _glb(document: Any, binary: bytes) -> bytes:
    text = json.dumps(document).encode()
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(binary), b"BIN") + binary


def _split_glb(data: bytes) -> tuple[Any, bytes]:
    end = 20 + int.from_bytes(data[12:16], "little")
    return json.loads(data[20:end]), data[end + 8 :]


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def _mutate_glb(data: bytes, most_bytes: int, seed: int) -> bytes:
    """Changing bytes nearly always breaks the JSON, so values in it are changed, or bytes of the binary chunk."""
    chance = random.Random(seed)
    try:
        document, binary = _split_glb(data)
        slots = list(_slots(document))
    except (ValueError, RecursionError):
        slots = []
    if not slots or chance.random() < 0.02:
        return bytes(atheris.Mutate(data, most_bytes))
    (holder, key), (other, other_key) = chance.choices(slots, k=2)
    match chance.randrange(5):
        case 0:
            del holder[key]
        case 1:
            holder[key] = json.loads(json.dumps(other[other_key]))
        case 2 if binary:
            binary = atheris.Mutate(binary, len(binary)).ljust(len(binary), b"\0")
        case _:
            holder[key] = chance.choice(_ODD_VALUES)
    return _glb(document, binary)[:most_bytes]


def _seed(path: Path, kind: str) -> bytes | None:
    """3MF is fuzzed as its XML, which a checksum would guard. A .gltf file with one buffer beside it becomes a GLB."""
    suffix = path.suffix.lower()
    with suppress(KeyError, ValueError, OSError):
        if suffix == ".3mf" and kind == "3mf":
            return zipfile.ZipFile(path).read(_MODEL_PART)
        if suffix == ".gltf" and kind == "glb":
            document = json.loads(path.read_bytes())
            return _glb(document, (path.parent / document["buffers"][0].pop("uri")).read_bytes())
        if suffix == f".{kind}":
            return path.read_bytes()
    return None


def _try(data: bytes, kind: str, folder: Path) -> None:
    if kind == "3mf" and not data.startswith(b"PK"):
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as package:
            package.writestr(_MODEL_PART, data)
        data = stream.getvalue()
    (folder / f"m.{kind}").write_bytes(data)
    before = _peak_bytes()
    with suppress(rd.LoadError):
        scene = rd.load(folder / ("m.obj" if kind == "mtl" else f"m.{kind}"))
        for number, animation in enumerate(scene.animations[:2]):
            scene.at(animation.duration / 3, number)
    if _peak_bytes() - before > _MOST_BYTES:
        raise MemoryError("this input took more than 1 GiB")


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("seeds", nargs="*", type=Path)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--work", type=Path, help="where inputs and findings are kept (default: a new folder)")
    options = parser.parse_args()
    kind, work = options.format, options.work or Path(tempfile.mkdtemp(prefix="fuzz-"))
    inputs, models = work / f"{kind}-inputs", work / f"{kind}-models"
    for folder in (inputs, models):
        folder.mkdir(parents=True, exist_ok=True)
    for name, write in WRITERS.items():
        write(models / name, *terrain(8))
    paths = [path for seed in (models, *options.seeds) for path in (seed, *sorted(seed.rglob("*"))) if path.is_file()]
    for number, path in enumerate(paths):
        if (data := _seed(path, kind)) and len(data) <= _LARGEST_SEED:
            (inputs / f"seed-{number}").write_bytes(data)
    (models / "m.obj").write_bytes(_USES_A_LIBRARY)

    warnings.simplefilter("error")
    warnings.simplefilter("ignore", rd.RendererWarning)
    limits = (
        f"-max_total_time={options.seconds}",
        "-timeout=2",
        "-rss_limit_mb=8192",  # atheris itself grows by up to 20 MB a second.
        f"-artifact_prefix={work}/{kind}-",
    )
    mutator = {"custom_mutator": _mutate_glb} if kind == "glb" else {}
    atheris.Setup([sys.argv[0], str(inputs), *limits], lambda data: _try(data, kind, models), **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
