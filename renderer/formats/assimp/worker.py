"""Runs Assimp on one file, and writes plain data. It is a script of its own, so a crash or a bomb ends only it.

Arguments: the model, and the file to write. Once the model is there, standard input gives the most bytes to take.
"""

from __future__ import annotations

import marshal
import os
import sys
import threading

import assimp_py as assimp

TYPE_CHECKING = False  # Importing `typing` would add a quarter to the start.
if TYPE_CHECKING:
    from typing import Any

_STACK_BYTES = 2**28 - 2**16
"""Assimp recurses once for each level of the tree. This is about the most that Windows allows."""


def _plain_mesh(mesh: Any) -> dict[str, Any]:
    uvs, colors = (next(iter(sets or ()), None) for sets in (mesh.texcoords, mesh.colors))
    views = {"positions": mesh.vertices, "corners": mesh.indices, "normals": mesh.normals, "uvs": uvs, "colors": colors}
    arrays = {name: b"" if view is None else view for name, view in views.items()}
    return {"name": mesh.name, "material": mesh.material_index, "uv_sets": len(mesh.texcoords or ()), **arrays}


def _imported(path: str) -> bytes:
    """Marshalled here, because the memory behind the binding's views is freed with the scene even while they live."""
    steps = assimp.Process_ValidateDataStructure | assimp.Process_Triangulate | assimp.Process_SortByPType
    scene = assimp.import_file(path, steps)
    nodes: list[tuple[Any, int]] = [(scene.root_node, -1)]
    for place, (node, _) in enumerate(nodes):  # The list grows as it is walked.
        nodes.extend((child, place) for child in node.children)
    found = {
        "meshes": list(map(_plain_mesh, scene.meshes)),
        "materials": scene.materials,
        "nodes": [(node.name, parent, node.transformation, tuple(node.mesh_indices)) for node, parent in nodes],
    }
    return marshal.dumps(found)


def _run(path: str, result: str) -> None:
    try:
        data = _imported(path)
    except Exception as error:
        data = marshal.dumps({"error": str(error) or type(error).__name__})
    with open(result, "wb") as stream:  # noqa: PTH123  (Importing pathlib would add a third to the start.)
        stream.write(data)


def _limit(memory: int) -> None:
    if sys.platform == "linux":  # Elsewhere the limit is refused or has no effect.
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_DATA)[0]
        memory = memory if allowed == resource.RLIM_INFINITY else min(memory, allowed)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    _limit(int(sys.stdin.read()) + _STACK_BYTES)
    threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=_run, args=sys.argv[1:3])
    thread.start()
    thread.join()
    os._exit(0)
