"""One mesh of any size, written in each format that the loading benchmark times."""

import json
import struct
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from renderer.maths.arrays import Array

_BATCH = 100_000
_TEXT_FACET = b"facet normal 0 0 1\nouter loop\n" + b"%b" * 3 + b"endloop\nendfacet\n"


def terrain(triangles: int) -> tuple[Array, Array]:
    """The positions and faces of a rough square with about so many triangles."""
    side = round((triangles / 2) ** 0.5) + 1
    positions = np.random.default_rng(0).random((side, side, 3), np.float32)
    positions[..., 0] += np.arange(side)
    positions[..., 1] += np.arange(side)[:, None]
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, 1, side + 1, 0, side + 1, side], np.int32)
    return positions.reshape(-1, 3) / side - np.float32(0.5), faces.reshape(-1, 3)


def _lines(pattern: bytes, rows: Array) -> Iterator[bytes]:
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        yield pattern * len(batch) % tuple(batch.ravel().tolist())


def _write(path: Path, *pieces: bytes | Iterator[bytes]) -> None:
    with path.open("wb") as stream:
        stream.writelines(chain.from_iterable([piece] if isinstance(piece, bytes) else piece for piece in pieces))


def _ply_header(encoding: str, positions: Array, faces: Array) -> bytes:
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()


def _obj(path: Path, positions: Array, faces: Array) -> None:
    _write(path, _lines(b"v %f %f %f\n", positions), _lines(b"f %d %d %d\n", faces + 1))


def _textured_obj(path: Path, positions: Array, faces: Array) -> None:
    """With normals, texture points, and a JPEG that has about four pixels for each vertex."""
    from PIL import Image

    side = round(2 * len(positions) ** 0.5)
    noise = np.random.default_rng(0).integers(0, 256, (side // 4 + 1, side // 4 + 1, 3), np.uint8)
    Image.fromarray(noise).resize((side, side)).save(path.with_suffix(".jpg"))
    path.with_suffix(".mtl").write_text(f"newmtl ground\nmap_Kd {path.stem}.jpg\n")
    _write(
        path,
        f"mtllib {path.stem}.mtl\nusemtl ground\n".encode(),
        _lines(b"v %f %f %f\n", positions),
        _lines(b"vt %f %f\n", positions[:, :2] + 0.5),
        _lines(b"vn %f %f %f\n", positions / np.linalg.norm(positions, axis=1, keepdims=True)),
        _lines(b"f %d/%d/%d %d/%d/%d %d/%d/%d\n", (faces + 1).repeat(3, axis=1)),
    )


def _off(path: Path, positions: Array, faces: Array) -> None:
    header = b"OFF\n%d %d 0\n" % (len(positions), len(faces))
    _write(path, header, _lines(b"%f %f %f\n", positions), _lines(b"3 %d %d %d\n", faces))


def _text_ply(path: Path, positions: Array, faces: Array) -> None:
    header = _ply_header("ascii", positions, faces)
    _write(path, header, _lines(b"%f %f %f\n", positions), _lines(b"3 %d %d %d\n", faces))


def _binary_ply(path: Path, positions: Array, faces: Array) -> None:
    records = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", 3)])
    records["size"], records["corners"] = 3, faces
    _write(path, _ply_header("binary_little_endian", positions, faces), positions.tobytes(), records.tobytes())


def _text_stl(path: Path, positions: Array, faces: Array) -> None:
    vertices = np.array(b"".join(_lines(b"vertex %e %e %e\n", positions)).splitlines(keepends=True), object)
    _write(path, b"solid terrain\n", _lines(_TEXT_FACET, vertices[faces]), b"endsolid terrain\n")


def _binary_stl(path: Path, positions: Array, faces: Array) -> None:
    records = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    records["corners"] = positions[faces]
    _write(path, struct.pack("<80xI", len(faces)), records.tobytes())


def _glb(path: Path, positions: Array, faces: Array) -> None:
    size = positions.nbytes + faces.nbytes
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": faces.nbytes},
        ],
        "buffers": [{"byteLength": size}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON")
    _write(path, header, text, struct.pack("<I4s", size, b"BIN"), positions.tobytes(), faces.tobytes())


def _three_mf(path: Path, positions: Array, faces: Array) -> None:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("3D/3dmodel.model", "w", force_zip64=True) as part,
    ):
        part.write(b'<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">')
        part.write(b'<resources><object id="1"><mesh><vertices>')
        part.writelines(_lines(b'<vertex x="%f" y="%f" z="%f"/>\n', positions))
        part.write(b"</vertices><triangles>")
        part.writelines(_lines(b'<triangle v1="%d" v2="%d" v3="%d"/>\n', faces))
        part.write(b'</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')


def _collada(path: Path, positions: Array, faces: Array) -> None:
    _write(
        path,
        b'<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><library_geometries>'
        b'<geometry id="g"><mesh><source id="p"><float_array id="a" count="%d">' % positions.size,
        _lines(b"%f %f %f ", positions),
        b'</float_array><technique_common><accessor source="#a" count="%d" stride="3">' % len(positions),
        b"".join(b'<param name="%c" type="float"/>' % axis for axis in b"XYZ"),
        b'</accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>'
        b'<triangles count="%d"><input semantic="VERTEX" source="#v" offset="0"/><p>' % len(faces),
        _lines(b"%d %d %d ", faces),
        b'</p></triangles></mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">'
        b'<node id="n"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>'
        b'<scene><instance_visual_scene url="#s"/></scene></COLLADA>',
    )


def binary_fbx(*records: tuple[Any, ...]) -> bytes:
    """Version 7.4, from (name, properties, *children)."""

    def packed(value: Any) -> bytes:
        if isinstance(value, np.ndarray):
            return str(value.dtype.char).encode() + struct.pack("<III", value.size, 0, value.nbytes) + value.tobytes()
        if isinstance(value, str | bytes):
            kind, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
            return kind + struct.pack("<I", len(data)) + data
        if isinstance(value, float):
            return b"D" + struct.pack("<d", value)
        return b"I" + struct.pack("<i", value) if isinstance(value, np.int32) else b"L" + struct.pack("<q", value)

    def listed(records: Sequence[tuple[Any, ...]], start: int) -> bytes:
        data = b""
        for name, properties, *children in records:
            values = b"".join(map(packed, properties))
            body = bytes([len(name)]) + name.encode() + values
            body += listed(children, start + len(data) + 12 + len(body)) if children else b""
            data += struct.pack("<III", start + len(data) + 12 + len(body), len(properties), len(values)) + body
        return data + bytes(13)

    version = "FBXHeaderExtension", list[Any](), ("FBXVersion", [np.int32(7400)])
    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400) + listed([version, *records], 27) + bytes(160)


def _fbx(path: Path, positions: Array, faces: Array) -> None:
    corners = (faces ^ (0, 0, -1)).astype(np.intc)  # A polygon's last corner has its bits inverted.
    arrays = ("Vertices", [positions.astype(np.float64)]), ("PolygonVertexIndex", [corners])
    geometry = "Geometry", [1, "g\0\1Geometry", "Mesh"], *arrays
    model = "Model", [2, "m\0\1Model", "Mesh"], ("Version", [np.int32(232)])
    links = ("C", ["OO", 2, 0]), ("C", ["OO", 1, 2])
    path.write_bytes(binary_fbx(("Objects", [], geometry, model), ("Connections", [], *links)))


WRITERS: dict[str, Callable[[Path, Array, Array], None]] = {
    "text.obj": _obj,
    "textured.obj": _textured_obj,
    "text.off": _off,
    "text.ply": _text_ply,
    "binary.ply": _binary_ply,
    "text.stl": _text_stl,
    "binary.stl": _binary_stl,
    "binary.glb": _glb,
    "zipped.3mf": _three_mf,
    "text.dae": _collada,
    "binary.fbx": _fbx,
}
