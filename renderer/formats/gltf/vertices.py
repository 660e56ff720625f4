"""A primitive's vertex attributes."""

from collections.abc import Iterable
from typing import TypeAlias

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.maths.arrays import Array

Vertices: TypeAlias = dict[str, Array]
"""Arrays with a row for each vertex, by glTF's attribute names."""

_TYPES = {"POSITION": ("VEC3",), "NORMAL": ("VEC3",), "TANGENT": ("VEC4",), "COLOR_0": ("VEC3", "VEC4")}
_UV_TYPES = ("VEC2",)


def read_vertices(
    accessors: Accessors, primitive: schema.Primitive, names: Iterable[str], rows: Array | None
) -> Vertices:
    """The attributes `names`, for all the primitive's vertices or only for `rows`."""
    vertices = {name: accessors.floats(accessor_of(accessors, primitive, name), types_of(name), rows) for name in names}
    if "COLOR_0" in vertices:
        vertices["COLOR_0"] = vertices["COLOR_0"].clip(0, 1)
    return vertices


def types_of(name: str) -> tuple[str, ...]:
    return _TYPES.get(name, _UV_TYPES)


def accessor_of(
    accessors: Accessors, primitive: schema.Primitive, name: str, target: schema.Attributes | None = None
) -> int:
    index, positions = (target or primitive.attributes)[name], primitive.attributes["POSITION"]
    if index != positions and (found := accessors.count(index)) != (count := accessors.count(positions)):
        whose = "" if target is None else "a morph target's "
        raise FormatError(f"{whose}{name} has {found} rows, but there are {count} positions")
    return index
