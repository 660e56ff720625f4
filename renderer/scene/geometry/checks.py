"""Turning what callers give a geometry into its arrays and its parts."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, index_array, kept, numeric_array, read_only
from renderer.maths.colour import channel_array, parse_color
from renderer.maths.indexed import Indexed
from renderer.scene.material import Material

MOST_ATTRIBUTES = 8
Attribute: TypeAlias = Array | Indexed
AttributeLike: TypeAlias = ArrayLike | Indexed


class Part(NamedTuple):
    """The material of the faces from `start` up to, but not including, `stop`."""

    start: int
    stop: int
    material: Material


def checked_parts(material: Material | Sequence[Part], element_count: int) -> tuple[Part, ...]:
    if isinstance(material, Material):
        return (Part(0, element_count, material),)
    if not isinstance(material, list | tuple) or not all(isinstance(part, Part) for part in material):
        raise InputError(f"material must be a Material or a list of Parts, not {material!r}")
    edges = [0, *(part.stop for part in material)]
    in_order = all(start == part.start <= part.stop for start, part in zip(edges, material, strict=False))
    if not material or not in_order or edges[-1] != element_count:
        raise InputError(f"material's parts must cover the faces from 0 to {element_count}, in order")
    if not all(isinstance(part.material, Material) for part in material):
        raise InputError("each Part must hold a Material")
    return tuple(material)


def checked_positions(value: ArrayLike, count: int | None) -> Array:
    positions = numeric_array(value, "positions", (count, 3))
    return kept(positions, np.float32 if positions.dtype == np.float32 else np.float64, value)


def with_own_attributes(
    earlier: Mapping[str, Array], attributes: Mapping[str, ArrayLike], count: int
) -> dict[str, Array]:
    """`earlier` with more attributes of the user's own, for `count` vertices."""
    own = dict(earlier)
    for name, value in attributes.items():
        if not re.fullmatch(r"(?!gl_|(positions|normals|uvs|colors|face_corners)$)[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"{name!r} cannot name an attribute: it must suit GLSL, and not be a built-in array")
        values = numeric_array(value, name)
        values = values[:, None] if values.ndim == 1 else values
        if values.ndim != 2 or len(values) != count or not 0 < values.shape[1] <= 4:
            raise InputError(f"{name} must have shape ({count},), or ({count}, K) with K up to 4, not {values.shape}")
        own[name] = read_only(values.astype(np.float32, order="C"))
    if len(own) > MOST_ATTRIBUTES:
        raise InputError(f"a mesh can have {MOST_ATTRIBUTES} attributes of its own, not {len(own)}")
    return own


def checked_attribute(name: str, value: AttributeLike, count: int, elements: Array | None) -> Attribute:
    """A built-in attribute of `count` vertices, which `elements` join into faces or segments."""
    label = "uvs" if name == "uv0" else name
    if isinstance(value, Indexed):
        if elements is None:
            raise InputError(f"{label} of points must have one row for each point")
        values = _checked_values(name, label, value.values)
        return Indexed(values, index_array(value.indices, f"{label}' indices", elements.shape, len(values)))
    if name == "colors" and (
        isinstance(value, str) or (not _holds_text(value) and numeric_array(value, label).ndim == 1)
    ):
        return np.tile(np.array(parse_color(value, label), np.float32), (count, 1))
    values = _checked_values(name, label, value)
    if len(values) == count:
        return values
    if elements is not None and name in ("colors", "normals") and len(values) == len(elements):
        return Indexed.per_element(values, elements.shape[1])
    raise InputError(f"{label} has {len(values)} rows, but there are {count} positions")


def _checked_values(name: str, label: str, value: ArrayLike) -> Array:
    if name != "colors":
        width = {"normals": 3, "tangents": 4}.get(name, 2)
        values = numeric_array(value, label, (None, width))
        if values.itemsize > 4 and np.abs(values).max(initial=0) > np.finfo(np.float32).max:
            raise InputError(f"{label} holds a number that is too large for float32")
        return kept(values, np.float32, value)
    if _holds_text(value):
        value = [parse_color(color, label) for color in value]  # type: ignore[union-attr]
    colors = channel_array(value, label)
    if colors.ndim != 2 or colors.shape[1] not in (3, 4):
        raise InputError(f"{label} must have shape (N, 3) or (N, 4), not {colors.shape}")
    return colors.astype(np.uint8 if colors.dtype == np.uint8 else np.float32, order="C")


def _holds_text(value: ArrayLike) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and isinstance(value[0], str)
