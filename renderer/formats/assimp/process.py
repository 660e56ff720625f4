"""Assimp in a process of its own, with limits on its memory and time."""

import marshal
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from renderer.formats.model_files import FormatError

_WORKER = Path(__file__).with_name("worker.py")
_FREE_MEMORY, _MEMORY_PER_BYTE = 2**29, 200
_FREE_SECONDS, _SECONDS_PER_BYTE = 20, 4e-6


def imported(data: bytes, extension: str) -> dict[str, Any]:
    """The meshes, materials and nodes that `worker` writes.

    Assimp sees a copy that is alone in its folder. Its extension picks one importer, and neither of those that are
    used opens any other file.
    """
    if find_spec("assimp_py") is None:
        raise FormatError(f"{extension} files need the extra 'formats' (pip install 'gl-renderer[formats]')")
    memory, seconds = _FREE_MEMORY + _MEMORY_PER_BYTE * len(data), _FREE_SECONDS + _SECONDS_PER_BYTE * len(data)
    with tempfile.TemporaryDirectory() as folder:
        model, result = Path(folder, f"model{extension}"), Path(folder, "result")
        model.write_bytes(data)
        command = [sys.executable, "-PS", str(_WORKER), model.name, result.name, str(memory)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)}
        try:
            status = subprocess.run(
                command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=seconds, check=False
            ).returncode
        except subprocess.TimeoutExpired:
            raise FormatError(f"Assimp did not finish with it in {seconds:.0f} seconds, which is the limit") from None
        if status or not result.exists():
            raise FormatError(f"Assimp crashed on it (status {status}), so it is damaged or past the memory limit")
        found: dict[str, Any] = marshal.loads(result.read_bytes())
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
