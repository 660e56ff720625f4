"""Writes models as the files that every engine loads."""

import io
import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tools.benchmark.creature import Rig
from tools.benchmark.scenes import Model, Piece
from tools.benchmark.shapes import Array

_COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_TRILINEAR = {"magFilter": 9729, "minFilter": 9987}


def write_model(model: Model, path: Path) -> None:
    path.write_bytes(ply_bytes(model) if path.suffix == ".ply" else glb_bytes(model))


def ply_bytes(model: Model) -> bytes:
    """The model's one mesh, without normals, as scanners write it."""
    positions, faces, _, _ = model.pieces[0].surface
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(positions)}",
        *(f"property float {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    records = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    records["count"], records["corners"] = 3, faces
    return "\n".join(header).encode() + positions.astype("<f4").tobytes() + records.tobytes()


def glb_bytes(model: Model) -> bytes:
    document = _Document()
    meshes = [document.add_piece(piece) for piece in model.pieces]
    nodes = [
        document.add("nodes", {"name": f"node{number}", "mesh": meshes[piece], "matrix": matrix.T.ravel().tolist()})
        for number, (piece, matrix) in enumerate(zip(model.piece_of_node, model.matrices, strict=True))
    ]
    if model.rig is not None:
        nodes.append(document.add_rig(model.rig))
    scene = document.add("scenes", {"nodes": nodes})
    document.add("buffers", {"byteLength": len(document.binary)})
    text = json.dumps({"asset": {"version": "2.0"}, "scene": scene, **document.lists}, separators=(",", ":")).encode()
    chunks = (b"JSON", _padded(text, b" ")), (b"BIN\0", bytes(document.binary))
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


class _Document:
    """A glTF file's top-level lists and its buffer. Each `add` returns the new entry's number."""

    def __init__(self) -> None:
        self.lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.binary = bytearray()

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def add_piece(self, piece: Piece) -> int:
        positions, faces, normals, uvs = piece.surface
        bounds = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
        attributes = {"POSITION": self._add_accessor(positions, **bounds), "NORMAL": self._add_accessor(normals)}
        if uvs is not None:
            attributes["TEXCOORD_0"] = self._add_accessor(uvs)
        corners = faces.ravel().astype(np.uint16 if len(positions) < 2**16 else np.uint32)
        indices = self._add_accessor(corners, _INDEX_BUFFER)
        primitive = {"attributes": attributes, "indices": indices, "material": self._add_material(piece)}
        return self.add("meshes", {"primitives": [primitive]})

    def add_rig(self, rig: Rig) -> int:
        """Skin the first node's mesh and animate it. Returns the root joint's node."""
        first = len(self.lists["nodes"])
        for joint, offset in enumerate(rig.offsets.tolist()):
            children = (first + np.flatnonzero(rig.parents == joint)).tolist()
            node = {"name": f"joint{joint}", "translation": offset}
            self.add("nodes", node | {"children": children} if children else node)
        joints = list(range(first, first + len(rig.offsets)))
        columns_of_joint_from_bind = np.tile(np.eye(4, dtype=np.float32).ravel(), (len(joints), 1))
        columns_of_joint_from_bind[:, 12:15] = -rig.places
        skin = {"joints": joints, "inverseBindMatrices": self._add_accessor(columns_of_joint_from_bind, target=None)}
        # A skinned node's own matrix has no effect, and VTK refuses a file that gives one.
        self.lists["nodes"][0] = {"name": "skinned", "mesh": 0, "skin": self.add("skins", skin)}
        attributes = self.lists["meshes"][0]["primitives"][0]["attributes"]
        attributes["JOINTS_0"], attributes["WEIGHTS_0"] = map(self._add_accessor, (rig.joints_of_vertex, rig.weights))
        times = self._add_accessor(rig.key_times, target=None, min=[0], max=[float(rig.key_times[-1])])
        samplers = [{"input": times, "output": self._add_accessor(keys, target=None)} for keys in rig.key_rotations]
        channels = [{"sampler": node - first, "target": {"node": node, "path": "rotation"}} for node in joints]
        self.add("animations", {"name": "wave", "samplers": samplers, "channels": channels})
        return first

    def _add_material(self, piece: Piece) -> int:
        pbr = {"baseColorFactor": [*piece.color, 1.0], "metallicFactor": 0.0, "roughnessFactor": piece.roughness}
        if piece.texture is not None:
            pbr["baseColorTexture"] = {"index": self._add_texture(piece.texture)}
        material: dict[str, Any] = {"pbrMetallicRoughness": pbr}
        for slot, pixels in (piece.more_maps or {}).items():
            (pbr if slot == "metallicRoughnessTexture" else material)[slot] = {"index": self._add_texture(pixels)}
        if piece.more_maps:
            material["emissiveFactor"], pbr["metallicFactor"] = [1.0, 1.0, 1.0], 1.0
        return self.add("materials", material)

    def _add_texture(self, pixels: Array) -> int:
        encoded = io.BytesIO()
        Image.fromarray(pixels).save(encoded, "JPEG", quality=90)
        image = self.add("images", {"bufferView": self._add_view(encoded.getvalue()), "mimeType": "image/jpeg"})
        return self.add("textures", {"source": image, "sampler": self.add("samplers", _TRILINEAR)})

    def _add_accessor(self, values: Array, target: int | None = _VERTEX_BUFFER, **extra: Any) -> int:
        kind = _TYPES[values[0].size]
        view = self._add_view(values.tobytes(), **({} if target is None else {"target": target}))
        layout = {"componentType": _COMPONENT_TYPES[values.dtype.name], "count": len(values), "type": kind}
        return self.add("accessors", {"bufferView": view, **layout, **extra})

    def _add_view(self, data: bytes, **extra: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **extra}
        self.binary += _padded(data, b"\0")
        return self.add("bufferViews", view)


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)
