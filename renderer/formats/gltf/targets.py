"""Morph targets. Sparse ones stay sparse: a face may have hundreds, each of which moves a little of it."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.document import Document
from renderer.formats.gltf.vertices import Vertices, accessor_of, types_of
from renderer.maths.arrays import Array, all_finite
from renderer.maths.indexed import places_among
from renderer.scene.deformation import MorphTarget

_VALUES_IN_A_TARGET = 128
_VERTICES_PER_VALUE = 8
"""What finding a target's vertices counts against the limit on unpacking."""

Move = tuple[str, Array, Array]
"""An attribute's name, some vertices, and their offsets."""


class Targets:
    """Vertices are picked and joined before their targets are read, so they carry a note of where they came from."""

    def __init__(self, document: Document, buffers: Buffers, accessors: Accessors) -> None:
        self._document, self._buffers, self._accessors = document, buffers, accessors
        self._sources: list[tuple[schema.Primitive, Collection[str]]] = []

    def origins(self, primitive: schema.Primitive, vertices: Vertices, rows: Array | None) -> Vertices:
        """For each vertex, its primitive's number here, counted from 1, and its row in that one's accessors."""
        self._sources.append((primitive, tuple(vertices)))
        rows = np.arange(len(vertices["POSITION"])) if rows is None else rows
        return {"ORIGINS": np.column_stack([np.full(len(rows), len(self._sources)), rows])}

    def read(self, vertices: Vertices, names: Sequence[str]) -> list[MorphTarget]:
        origins = vertices.get("ORIGINS", np.zeros((0, 2), np.intp))
        self._accessors.spend(len(names) * (_VALUES_IN_A_TARGET + len(vertices["POSITION"]) // _VERTICES_PER_VALUE))
        moves: list[list[Move]] = [[] for _ in names]
        for number, start, count in zip(*np.unique(origins[:, 0], return_index=True, return_counts=True), strict=True):
            if number:
                primitive, attributes = self._sources[number - 1]
                for found, target in zip(moves, primitive.targets, strict=False):
                    found += self._moves(primitive, target, attributes, origins[start : start + count, 1], start)
        return [_joined(*pair, len(origins)) for pair in zip(moves, names, strict=True)]

    def _moves(
        self, primitive: schema.Primitive, target: schema.Attributes, names: Collection[str], rows: Array, first: int
    ) -> Iterator[Move]:
        for name in (name for name in names if name in target):
            index = accessor_of(self._accessors, primitive, name, target)
            types = ("VEC3",) if name == "TANGENT" else types_of(name)
            accessor = self._document.gltf.accessors[index]
            if accessor.buffer_view is not None:
                found, offsets = np.arange(len(rows)), self._accessors.floats(index, types, rows)
            elif accessor.sparse is not None:
                changed, values = self._sparse_part(index, accessor, accessor.sparse, types)
                found, places = places_among(rows, changed, accessor.count)
                self._accessors.spend(accessor.count // _VERTICES_PER_VALUE + values.size + 4 * len(found))
                offsets = values.take(places, axis=0)
            else:
                continue
            if not all_finite(offsets):
                self._document.files.warn(f"some morph targets' {name} holds NaN or infinity, which is read as zero")
                offsets = np.where(np.isfinite(offsets), offsets, 0)
            yield name, first + found, offsets

    def _sparse_part(
        self, index: int, accessor: schema.Accessor, sparse: schema.Sparse, types: tuple[str, ...]
    ) -> tuple[Array, Array]:
        """Its rows and its values, each read as an accessor of its own."""
        where, what = sparse.indices, sparse.values
        rows = schema.Accessor(where.component_type, sparse.count, "SCALAR", where.buffer_view, where.byte_offset)
        values = replace(
            accessor, count=sparse.count, buffer_view=what.buffer_view, byte_offset=what.byte_offset, sparse=None
        )
        parts = Accessors(schema.Gltf(accessors=(rows, values)), self._buffers)
        try:
            return parts.indices(0, "SCALAR", accessor.count)[:, 0], parts.floats(1, types)
        except FormatError as error:
            cause = str(error).replace("accessor 0", "its list of rows").replace("accessor 1", "its list of values")
            raise FormatError(f"accessor {index} is sparse, and {cause}") from None


def _joined(moves: list[Move], name: str, vertex_count: int) -> MorphTarget:
    is_moved = np.zeros(vertex_count, bool)
    widths: dict[str, int] = {}
    for attribute, vertices, values in moves:
        is_moved[vertices], widths[attribute] = True, max(values.shape[1], widths.get(attribute, 0))
    moved = np.flatnonzero(is_moved)
    offsets = {attribute: np.zeros((len(moved), width), np.float32) for attribute, width in widths.items()}
    for attribute, vertices, values in moves:
        offsets[attribute][moved.searchsorted(vertices), : values.shape[1]] = values
    last_set = max((int(key.removeprefix("TEXCOORD_")) for key in offsets if key.startswith("TEXCOORD_")), default=0)
    return MorphTarget(
        *map(offsets.get, ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "COLOR_0")),
        extra_uvs=[offsets.get(f"TEXCOORD_{n}") for n in range(1, last_set + 1)],
        vertices=moved,
        name=name,
    )
