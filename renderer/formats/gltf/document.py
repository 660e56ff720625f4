"""Opening a .gltf or .glb file, and deciding whether it can be drawn."""

import codecs
import struct
from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.material_extensions import MATERIAL_EXTENSIONS
from renderer.formats.model_files import ModelFiles

Item = TypeVar("Item")

EXTENSIONS = (
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    *MATERIAL_EXTENSIONS,
)
# The other optional extensions are metadata, or another encoding of data that the file also holds plainly.
_WORDS_THAT_CHANGE_THE_LOOK = ("_materials_", "_lights_", "_instancing", "_splatting", "_techniques_")

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Document:
    """One file's JSON, its binary chunk if it is a GLB, and the files round it."""

    def __init__(self, gltf: schema.Gltf, binary_chunk: memoryview | None, files: ModelFiles) -> None:
        self.gltf, self.binary_chunk, self.files = gltf, binary_chunk, files


def entry(entries: Sequence[Item], index: int, kind: str) -> Item:
    """Follow one of the file's references. The schema has already refused negative ones."""
    if index >= len(entries):
        raise FormatError(f"{kind} {index} is used, but the file has {len(entries)} of those")
    return entries[index]


def open_document(data: bytes, files: ModelFiles) -> Document:
    text, binary_chunk = _split_glb(data) if data.startswith(b"glTF") else (data, None)
    gltf = _decode(text)
    _check_header(gltf)
    ignored = [
        name
        for name in gltf.extensions_used
        if name not in EXTENSIONS and any(w in name for w in _WORDS_THAT_CHANGE_THE_LOOK)
    ]
    if ignored:
        files.warn(f"the model is drawn without {_listed(ignored)}, which this version does not support")
    return Document(gltf, binary_chunk, files)


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < _GLB_HEADER.size:
        raise FormatError("the file is cut off in its header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise _version_error(f"{version}.0")
    if length > len(data):
        raise FormatError(f"the file is cut off: it has {len(data)} of its {length} bytes")
    # The JSON comes first and the binary chunk second. Later chunks belong to extensions.
    chunks: dict[bytes, memoryview] = {}
    start = _GLB_HEADER.size
    for _ in range(2):
        if start + _CHUNK_HEADER.size <= length:
            size, kind = _CHUNK_HEADER.unpack_from(data, start)
            start += _CHUNK_HEADER.size + size
            if start > len(data):
                raise FormatError(f"the file is cut off: its {kind!r} chunk ends at byte {start} of {len(data)}")
            chunks[kind] = memoryview(data)[start - size : start]
    if b"JSON" not in chunks:
        raise FormatError("the file has no JSON chunk")
    # Some exporters pad the JSON with zeros in place of spaces.
    return bytes(chunks[b"JSON"]).removeprefix(codecs.BOM_UTF8).rstrip(b"\0"), chunks.get(b"BIN\0")


def _decode(text: bytes) -> schema.Gltf:
    try:
        try:
            return msgspec.json.decode(text, type=schema.Gltf, strict=False)
        except msgspec.ValidationError:
            # Another version, or an unknown extension, is a truer cause than the first field that it changes.
            _check_header(msgspec.json.decode(text, type=schema.Header, strict=False))
            raise
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FormatError(f"it is not valid glTF: {error}") from None
    except RecursionError:
        raise FormatError("its JSON is nested too deeply") from None


def _check_header(header: schema.Header) -> None:
    version = str(header.asset.version)
    if not version:
        raise FormatError("it is not glTF 2.0: it has no asset.version")
    if version.partition(".")[0] != "2":
        raise _version_error(version)
    if header.asset.min_version != "2.0":
        raise _version_error(header.asset.min_version)
    if missing := [name for name in header.extensions_required if name not in EXTENSIONS]:
        raise FormatError(f"it requires {_listed(missing)}, which this version does not support")


def _version_error(version: str) -> FormatError:
    return FormatError(f"it is {'glTF ' + version!r}, and only glTF 2.0 is read")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(set(names))))
