"""KHR_draco_mesh_compression. Compressed attributes become accessors, so that no other module knows of them."""

from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.document import entry
from renderer.formats.gltf.draco_header import declared_counts
from renderer.maths.arrays import Array, read_only

_FACES = -1
"""Stands beside Draco's attribute ids, which are never negative."""
_UNSIGNED_INT = 5125
_BYTES_IN_A_POINT, _BYTES_IN_A_FACE = 32, 12


class Stream(schema.Entry, frozen=True):
    """A compressed primitive, and the size that the JSON says it has."""

    buffer_view: int
    points: int
    corners: int | None


class DracoAccessor(schema.Accessor, frozen=True, kw_only=True):
    stream: Stream
    attribute: int


def with_draco_accessors(gltf: schema.Gltf) -> schema.Gltf:
    """Point compressed primitives at new accessors. The file's own will not do: different streams may share one."""
    if not any(primitive.extensions.draco for mesh in gltf.meshes for primitive in mesh.primitives):
        return gltf
    added: dict[DracoAccessor, int] = {}

    def add(model: schema.Accessor, stream: Stream, attribute: int) -> int:
        accessor = DracoAccessor(**asdict(model), stream=stream, attribute=attribute)
        return added.setdefault(accessor, len(gltf.accessors) + len(added))

    def rewritten(primitive: schema.Primitive) -> schema.Primitive:
        draco = primitive.extensions.draco
        if draco is None or "POSITION" not in primitive.attributes:
            return primitive
        models = {name: entry(gltf.accessors, index, "accessor") for name, index in primitive.attributes.items()}
        corners = None if primitive.indices is None else entry(gltf.accessors, primitive.indices, "accessor").count
        stream = Stream(draco.buffer_view, models["POSITION"].count, corners)
        unpacked = {name: add(models[name], stream, id_) for name, id_ in draco.attributes.items() if name in models}
        primitive = replace(primitive, attributes=primitive.attributes | unpacked)
        if primitive.mode == schema.POINTS:
            return replace(primitive, indices=None)
        # The decoder gives a list of triangles, even where the file asks for a strip.
        faces = add(schema.Accessor(_UNSIGNED_INT, 0, "SCALAR"), stream, _FACES)
        return replace(primitive, indices=faces, mode=schema.TRIANGLES)

    meshes = tuple(replace(mesh, primitives=tuple(map(rewritten, mesh.primitives))) for mesh in gltf.meshes)
    return replace(gltf, meshes=meshes, accessors=(*gltf.accessors, *added))


class DracoStreams:
    """Decodes each stream once, when one of its accessors is first read."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._decoded: dict[int, dict[int, Array]] = {}

    def rows(self, accessor: DracoAccessor) -> Array:
        """(count, width) in Draco's own type. Encoders split and merge vertices, so the count may not be the JSON's."""
        view = accessor.stream.buffer_view
        if view not in self._decoded:
            data, _ = self._buffers.view(view)
            try:
                self._check_size(data, accessor.stream)
                self._decoded[view] = _decode(data)
            except FormatError as error:
                raise FormatError(f"the Draco data in buffer view {view} cannot be read: {error}") from None
        if accessor.attribute not in self._decoded[view]:
            missing = "faces" if accessor.attribute == _FACES else f"attribute {accessor.attribute}"
            raise FormatError(f"the Draco data in buffer view {view} has no {missing}")
        return self._decoded[view][accessor.attribute]

    def _check_size(self, data: memoryview, stream: Stream) -> None:
        points, faces = declared_counts(data)
        corners = stream.corners or 6 * stream.points
        if points > max(2 * stream.points, corners if faces else 0) or faces > corners:
            raise FormatError(f"it claims {points} points and {faces} faces, far more than its accessors have")
        self._buffers.allow_unpacking(points * _BYTES_IN_A_POINT + faces * _BYTES_IN_A_FACE)


def as_declared(rows: Array, dtype: np.dtype[Any], normalized: bool) -> Array:
    """The decoder widens integers, and an encoder may store them as floats. Normalised floats are already final."""
    if rows.dtype.kind == "f" and normalized:
        return rows
    if rows.dtype == np.uint8 and dtype.kind == "f":
        return rows / np.float32(255)  # Colours that Draco holds as bytes, whatever the accessor says.
    return rows.astype(dtype, copy=False)


def _decode(data: memoryview) -> dict[int, Array]:
    import DracoPy

    try:
        geometry = DracoPy.decode(bytes(data))
    except Exception:  # Each kind of damage raises another class, and all of them say that it is not Draco.
        raise FormatError("it is cut off or damaged") from None
    arrays = {each["unique_id"]: each["data"] for each in geometry.attributes if each["data"] is not None}
    if isinstance(geometry, DracoPy.DracoMesh):
        arrays[_FACES] = np.asarray(geometry.faces, np.uint32).reshape(-1, 1)
    return {key: read_only(rows) for key, rows in arrays.items()}
