"""Turning what callers give a geometry into its arrays and its parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, kept, numeric_array
from renderer.maths.colour import channel_array, parse_color
from renderer.scene.material import Material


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


def holds_text(value: ArrayLike) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and isinstance(value[0], str)


def checked_positions(value: ArrayLike, count: int | None) -> Array:
    positions = numeric_array(value, "positions", (count, 3))
    return kept(positions, np.float32 if positions.dtype == np.float32 else np.float64, value)


def checked_values(name: str, label: str, value: ArrayLike) -> Array:
    if name != "colors":
        width = {"normals": 3, "tangents": 4}.get(name, 2)
        values = numeric_array(value, label, (None, width))
        if values.itemsize > 4 and np.abs(values).max(initial=0) > np.finfo(np.float32).max:
            raise InputError(f"{label} holds a number that is too large for float32")
        return kept(values, np.float32, value)
    if holds_text(value):
        value = [parse_color(color, label) for color in value]  # type: ignore[union-attr]
    colors = channel_array(value, label)
    if colors.ndim != 2 or colors.shape[1] not in (3, 4):
        raise InputError(f"{label} must have shape (N, 3) or (N, 4), not {colors.shape}")
    return colors.astype(np.uint8 if colors.dtype == np.uint8 else np.float32, order="C")
