"""Assimp in a process of its own, with limits on its memory and time."""

import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from renderer.formats.faults import FormatError

_WORKER = Path(__file__).with_name("worker.py")
_RESULT = "result"
_FREE_MEMORY, _MEMORY_PER_BYTE = 2**29, 200
_FREE_SECONDS, _SECONDS_PER_BYTE = 20, 4e-6


@contextmanager
def started_importer(extension: str) -> Iterator[Callable[[bytes], dict[str, Any]]]:
    """A function from one file's bytes to the meshes, materials and nodes that `worker` writes.

    The process starts while the caller surveys the file. It sees a copy that is alone in its folder. The extension
    picks one importer, and neither of those that are used opens any other file.
    """
    if find_spec("assimp_py") is None:
        raise FormatError(f"{extension} files need the extra 'formats' (pip install 'gl-renderer[formats]')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-PS", _WORKER, f"model{extension}", _RESULT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
        ) as worker,
    ):
        try:
            yield partial(_imported, worker, Path(folder, f"model{extension}"))
        finally:
            worker.kill()


def _imported(worker: "subprocess.Popen[bytes]", model: Path, data: bytes) -> dict[str, Any]:
    memory, seconds = _FREE_MEMORY + _MEMORY_PER_BYTE * len(data), _FREE_SECONDS + _SECONDS_PER_BYTE * len(data)
    model.write_bytes(data)
    try:
        worker.communicate(b"%d" % memory, seconds)
    except subprocess.TimeoutExpired:
        raise FormatError(f"Assimp did not finish with it in {seconds:.0f} seconds, which is the limit") from None
    if worker.returncode or not model.with_name(_RESULT).exists():
        raise FormatError(
            f"Assimp crashed on it (status {worker.returncode}), so it is damaged or past the memory limit"
        )
    found: dict[str, Any] = marshal.loads(model.with_name(_RESULT).read_bytes())
    if cause := found.get("error"):
        if "bad_alloc" in cause or cause == "MemoryError":
            raise FormatError(f"it would take more than {memory >> 20} MiB, which is past the limit for its size")
        if "assumes triangulated faces" in cause:
            raise FormatError(
                "it holds lines or points, which assimp-py cannot pass on; export it without them, or as glTF"
            )
        cause = cause.removeprefix(f"Assimp error loading {model.name!r}: ")
        raise FormatError(f"Assimp cannot read it: {cause[:300]!r}" if cause else "Assimp finds its geometry damaged")
    return found
