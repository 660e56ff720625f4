"""Writing small glTF files for tests."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from renderer.formats.loading import load

TRIANGLE = [(0, 0, 0), (2, 0, 0), (0, 1, 0)]
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def picture(color, format_name="PNG"):
    stream = io.BytesIO()
    Image.new("RGBA" if len(color) == 4 and not isinstance(color, str) else "RGB", (2, 1), color).save(
        stream, format_name, lossless=True
    )
    return stream.getvalue()


def glb(text, binary):
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class GltfFile:
    """Each method that adds something returns its number."""

    def __init__(self, folder):
        self.folder, self.binary = folder, b""
        self.json = {"asset": {"version": "2.0"}}

    def add(self, kind, **entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, content, **extra):
        offset = len(self.binary)
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(content), **extra)

    def accessor(self, values, dtype="float32", **extra):
        rows = np.array(values, dtype).reshape(len(values), -1)
        fields = {"componentType": _COMPONENTS[dtype], "count": len(rows), "type": _TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **fields, **extra)

    def primitive(self, positions=TRIANGLE, indices=None, **extra):
        """Attributes are the keywords in capitals. Any array may also be given as an accessor's number."""
        arrays = {"POSITION": positions} | {name: extra.pop(name) for name in list(extra) if name.isupper()}
        if indices is not None:
            extra["indices"] = self.accessor(indices, "uint16")
        attributes = {name: rows if isinstance(rows, int) else self.accessor(rows) for name, rows in arrays.items()}
        return {"attributes": attributes, **extra}

    def mesh(self, *primitives, **extra):
        return self.add("meshes", primitives=list(primitives or [self.primitive()]), **extra)

    def texture(self, color="red", **extra):
        return self.add("textures", source=self.add("images", bufferView=self.view(picture(color))), **extra)

    def document(self, **buffer):
        return {"buffers": [{"byteLength": len(self.binary), **buffer}]} | self.json

    def glb(self):
        return glb(json.dumps(self.document()).encode(), self.binary)

    def load(self, data=None, name="model.glb"):
        (self.folder / name).write_bytes(self.glb() if data is None else data)
        return load(self.folder / name)

    def load_mesh(self, *primitives, **extra):
        self.add("nodes", mesh=self.mesh(*primitives, **extra))
        return self.load().nodes[-1].mesh
