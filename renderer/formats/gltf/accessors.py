"""Accessors as arrays. Plain ones are views on the file's bytes, and no count is trusted before it is checked."""

from typing import Any

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.document import entry
from renderer.formats.gltf.draco import DracoAccessor, DracoStreams, as_declared
from renderer.maths.arrays import Array

_COMPONENTS = {
    code: np.dtype(name)
    for code, name in {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}.items()
}
# MAT2 and MAT3 pad their columns, and nothing in a glTF file is stored in them.
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

# A small file can name one accessor a million times, or give a huge count to one that has no bytes behind it.
_FREE_VALUES = 2**26
_VALUES_PER_BYTE = 16
_VALUES_PER_UNPACKED_BYTE = 2


class Accessors:
    def __init__(self, gltf: schema.Gltf, buffers: Buffers) -> None:
        self._accessors, self._buffers = gltf.accessors, buffers
        self._draco = DracoStreams(buffers)
        self._values_made = 0

    def count(self, index: int) -> int:
        accessor = entry(self._accessors, index, "accessor")
        return len(self._draco.rows(accessor)) if isinstance(accessor, DracoAccessor) else accessor.count

    def floats(self, index: int, types: tuple[str, ...], rows: Array | None = None) -> Array:
        """float32 (count, width), or only `rows` of that. Normalised integers are scaled."""
        values = self._read(index, types, rows)
        if values.dtype.kind == "f":
            return values
        if self._accessors[index].normalized:
            # The lowest signed integer is a second way to write -1.
            return (values.astype(np.float32) / np.float32(np.iinfo(values.dtype).max)).clip(-1, None)
        return values.astype(np.float32)

    def indices(self, index: int, kind: str, limit: int, rows: Array | None = None) -> Array:
        """Unsigned integers (count, width) that are all below `limit`."""
        values = self._read(index, (kind,), rows)
        if values.dtype.kind != "u":
            raise FormatError(f"accessor {index} must hold unsigned integers, not {values.dtype}")
        if values.size and values.max() >= limit:
            raise FormatError(f"accessor {index} holds the index {values.max()}, but there are {limit} to choose from")
        return values

    def consecutive(self, index: int) -> Array:
        """The numbers of an accessor's rows, for a primitive that has no indices."""
        count = len(self._stored(index, entry(self._accessors, index, "accessor"), ("VEC3",)))
        self.spend(count)
        return np.arange(count, dtype=np.uint32)

    def spend(self, values: int) -> None:
        """Account for an array that is about to be made."""
        self._values_made += values
        earned = _VALUES_PER_BYTE * self._buffers.bytes_read + _VALUES_PER_UNPACKED_BYTE * self._buffers.bytes_unpacked
        if self._values_made > _FREE_VALUES + earned:
            raise FormatError(
                f"{self._buffers.bytes_read} bytes of buffers would unpack to at least {self._values_made} numbers, "
                "which is past the limit"
            )

    def _read(self, index: int, types: tuple[str, ...], rows: Array | None) -> Array:
        accessor = entry(self._accessors, index, "accessor")
        values = self._stored(index, accessor, types)
        if accessor.sparse is not None:
            values = self._with_sparse_rows(index, values, accessor.sparse)
        self.spend(values.size if rows is None else len(rows) * values.shape[1])
        return values if rows is None else values[rows]

    def _stored(self, index: int, accessor: schema.Accessor, types: tuple[str, ...]) -> Array:
        """The values before any sparse ones replace them. Nothing is allocated, unless they are compressed."""
        if accessor.type not in types:
            raise FormatError(f"accessor {index} must be {' or '.join(types)}, not {accessor.type}")
        if accessor.component_type not in _COMPONENTS:
            raise FormatError(f"accessor {index} has the unknown component type {accessor.component_type}")
        dtype, shape = _COMPONENTS[accessor.component_type], (accessor.count, _WIDTHS[accessor.type])
        if isinstance(accessor, DracoAccessor):
            rows = self._draco.rows(accessor)
            if rows.shape[1] not in map(_WIDTHS.get, types):
                raise FormatError(f"a Draco attribute must be {' or '.join(types)}, but has {rows.shape[1]} components")
            return as_declared(rows, dtype, accessor.normalized)
        if accessor.buffer_view is None:
            return np.broadcast_to(np.zeros((), dtype), shape)
        return self._strided(index, accessor.buffer_view, accessor.byte_offset, dtype, shape)

    def _with_sparse_rows(self, index: int, values: Array, sparse: schema.Sparse) -> Array:
        where, what = sparse.indices, sparse.values
        row_type = _COMPONENTS[where.component_type]
        rows = self._strided(index, where.buffer_view, where.byte_offset, row_type, (sparse.count, 1))[:, 0]
        changed = self._strided(index, what.buffer_view, what.byte_offset, values.dtype, (len(rows), values.shape[1]))
        self.spend(values.size + changed.size)
        if len(rows) and rows.max() >= len(values):
            raise FormatError(f"accessor {index} has {len(values)} rows, but its sparse part sets row {rows.max()}")
        values = values.copy()
        values[rows] = changed
        return values

    def _strided(self, index: int, view: int, offset: int, dtype: np.dtype[Any], shape: tuple[int, int]) -> Array:
        data, stride = self._buffers.view(view)
        row_bytes = shape[1] * dtype.itemsize
        stride = stride or row_bytes
        if stride < row_bytes:
            raise FormatError(f"accessor {index} has rows of {row_bytes} bytes, but buffer view {view}'s are {stride}")
        if shape[0] == 0:
            return np.zeros(shape, dtype)
        end = offset + (shape[0] - 1) * stride + row_bytes
        if end > len(data):
            raise FormatError(f"accessor {index} ends at byte {end}, but buffer view {view} has {len(data)}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))
