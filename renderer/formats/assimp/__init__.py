"""COLLADA and FBX, through Assimp, which is the extra `formats`.

`collada` and `fbx` make a `survey` of the file, `process` and `worker` run Assimp on it, and `materials` reads what
comes back. Textures are only named to Assimp, and are found and decoded as any other model's are.
"""

from collections import defaultdict
from itertools import accumulate
from typing import Any, BinaryIO

import numpy as np

from renderer.formats.assimp import collada, fbx
from renderer.formats.assimp.materials import definitions
from renderer.formats.assimp.process import started_importer
from renderer.formats.assimp.survey import Survey
from renderer.formats.attributes import checked_positions, top_left_uvs, usable_colors, usable_normals
from renderer.formats.elements import Elements
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.obj.mtl import convert_materials
from renderer.formats.streams import as_utf8
from renderer.maths.arrays import Array
from renderer.maths.welding import weld
from renderer.scene.geometry import Attribute, Geometry
from renderer.scene.graph import Scene
from renderer.scene.material import Material

_WHEN_MISSING = {"normals": (0, 0, 0), "uvs": (0, 0), "colors": (1, 1, 1, 1)}


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    extension = files.model.suffix.lower()
    with started_importer(extension) as imported:
        survey = (collada if extension == ".dae" else fbx).survey(as_utf8(stream).read(), files)
        found = imported(survey.data)
    # Where nothing has geometry, Assimp makes a mesh that shows the nodes.
    if all(found["materials"][mesh["material"]].get("NAME") == "SkeletonMaterial" for mesh in found["meshes"]):
        raise FormatError("it holds no geometry")
    pieces = [_elements(mesh, files) for mesh in found["meshes"]]
    return _scene(found, pieces, _materials(found, pieces, survey, files), survey)


def _elements(mesh: dict[str, Any], files: ModelFiles) -> Elements:
    positions = np.frombuffer(mesh["positions"], np.float32).reshape(-1, 3)
    checked_positions(positions, lambda row: f"the mesh {mesh['name']!r}, vertex {row}")
    given = {
        name: np.frombuffer(mesh[name], np.float32).reshape(len(positions), -1) for name in _WHEN_MISSING if mesh[name]
    }
    # Assimp gives each corner a vertex of its own, and its step that joins them takes four times as long as the rest.
    columns = [positions, *given.values()]
    distinct, rows = weld(np.hstack(columns) if given else positions)
    positions, *rest = np.hsplit(distinct, np.cumsum([column.shape[1] for column in columns[:-1]], dtype=int))
    given = dict(zip(given, rest, strict=True))
    attributes: dict[str, Attribute] = {}
    if "normals" in given:
        attributes["normals"] = usable_normals(given["normals"])
    if "uvs" in given and given["uvs"].shape[1] > 1:
        attributes["uvs"] = top_left_uvs(given["uvs"][:, :2], files)
    # Exporters write white on vertices that were never painted, which must not hide the material's colour.
    if (colors := usable_colors(given["colors"]) if "colors" in given else None) is not None and colors.min() < 1:
        attributes["colors"] = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
    return Elements(positions, rows.take(np.frombuffer(mesh["corners"], np.int32)).reshape(-1, 3), attributes)


def _materials(
    found: dict[str, Any], pieces: list[Elements], survey: Survey, files: ModelFiles
) -> list[Material | None]:
    """One for each of Assimp's meshes."""
    has: dict[str, set[int]] = defaultdict(set)
    numbers = [mesh["material"] for mesh in found["meshes"]]
    for number, piece in zip(numbers, pieces, strict=True):
        for name in piece.attributes:
            has[name].add(number)
    used = {number: found["materials"][number] for number in numbers}
    if any(0 < used[mesh["material"]].get("UVWSRC_BASE", 0) < mesh["uv_sets"] for mesh in found["meshes"]):
        files.warn("some maps ask for a later set of texture coordinates, and are drawn with the first")
    has_uvs = {number: number in has["uvs"] for number in numbers}
    converted = convert_materials(definitions(used, survey, files), has_uvs, has["colors"], files)
    return [converted.get(number) for number in numbers]


def _scene(found: dict[str, Any], pieces: list[Elements], materials: list[Material | None], survey: Survey) -> Scene:
    names, parents, matrices, held = map(list, zip(*found["nodes"], strict=True))
    # The root's matrix is Assimp's own, and would turn the model to Y up and scale it to metres.
    up, matrices[0] = matrices[0][1][:3], np.eye(4)
    if not (is_finite := np.isfinite(matrices).all(axis=(1, 2))).all():
        raise FormatError(f"the transform of the node {names[is_finite.argmin()]!r} holds NaN or infinity")
    made: dict[tuple[int, ...], Geometry] = {}
    for numbers in filter(None, dict.fromkeys(held)):
        choices = np.repeat(numbers, [len(pieces[number].corners) for number in numbers])
        joined = _joined([pieces[number] for number in numbers])
        made[numbers] = joined.geometry(materials, choices, found["meshes"][numbers[0]]["name"])
    if not made:
        raise FormatError("it holds no geometry")
    scene = Scene()
    own_names = ["" if name.startswith("$ColladaAutoName") else survey.names.get(name, name) for name in names]
    nodes = scene.add_many([made.get(numbers) for numbers in held], matrices, parents, own_names)
    for node, name in zip(nodes, names, strict=True):
        for camera in survey.cameras.get(name, ()):
            scene.add(camera, parent=node)
    if any(up):
        scene.up = up
    return scene


def _joined(pieces: list[Elements]) -> Elements:
    """Assimp cuts a mesh into one for each material."""
    if len(pieces) == 1:
        return pieces[0]

    def column(piece: Elements, name: str) -> Any:
        return piece.attributes.get(name, np.tile(np.array(_WHEN_MISSING[name], np.float32), (len(piece.positions), 1)))

    starts = accumulate((len(piece.positions) for piece in pieces), initial=0)
    corners = np.concatenate([piece.corners + start for piece, start in zip(pieces, starts, strict=False)])
    given = {name for piece in pieces for name in piece.attributes}
    attributes: dict[str, Array] = {name: np.concatenate([column(piece, name) for piece in pieces]) for name in given}
    return Elements(np.concatenate([piece.positions for piece in pieces]), corners, attributes)
