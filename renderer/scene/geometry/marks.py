"""Points and lines."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from renderer.maths.arrays import Array, index_array, one_of, positive, read_only
from renderer.scene.geometry.base import ColorSpace, Geometry
from renderer.scene.geometry.checks import AttributeLike, Part
from renderer.scene.material import Material


class Marks(Geometry):
    """Geometry that is widened on the screen. It is lit only if it has normals."""

    _size: float

    @property
    def size(self) -> float:
        return self._size

    @size.setter
    def size(self, size: float) -> None:
        self._size = positive(size, "size")
        self._mark_edited()


class Points(Marks):
    """Round dots, `size` across: in pixels or, with `size_unit="scene"`, in the units of their positions."""

    corners_per_element = 1

    def __init__(
        self,
        positions: ArrayLike,
        colors: ArrayLike | None = None,
        size: float = 3.0,
        material: Material | Sequence[Part] | None = None,
        *,
        size_unit: Literal["pixels", "scene"] = "pixels",
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        color_space: ColorSpace = "srgb",
        name: str = "",
    ) -> None:
        super().__init__(positions, color_space, name)
        self._size, self.size_unit = positive(size, "size"), size_unit
        self._attributes = self._checked_attributes(normals=normals, colors=colors, uv0=uvs)
        self._parts = self._checked_parts(material)

    @property
    def size_unit(self) -> str:
        return self._size_unit

    @size_unit.setter
    def size_unit(self, unit: str) -> None:
        self._size_unit = one_of(unit, "size_unit", ("pixels", "scene"))
        self._mark_edited()

    @property
    def margin(self) -> float:
        return self._size / 2 if self._size_unit == "scene" else 0.0


class Lines(Marks):
    """Segments, `size` pixels wide, between (M, 2) pairs of vertices. By default they are one path through all."""

    corners_per_element = 2

    def __init__(
        self,
        positions: ArrayLike,
        segments: ArrayLike | None = None,
        colors: AttributeLike | None = None,
        size: float = 1.5,
        material: Material | Sequence[Part] | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        color_space: ColorSpace = "srgb",
        name: str = "",
    ) -> None:
        super().__init__(positions, color_space, name)
        if segments is None:
            segments = np.arange(len(self._positions) - 1)[:, None] + (0, 1)
        self._elements: Array = index_array(segments, "segments", (None, 2), len(self._positions))
        self._size = positive(size, "size")
        self._attributes = self._checked_attributes(normals=normals, colors=colors, uv0=uvs)
        self._parts = self._checked_parts(material)

    @property
    def segments(self) -> Array:
        return read_only(self._elements)
