"""Triangles."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from renderer.maths.arrays import Array, index_array, number, read_only
from renderer.scene.geometry.base import ColorSpace, Geometry, attribute_property
from renderer.scene.geometry.checks import AttributeLike, Part
from renderer.scene.material import Material

CREASE_ANGLE = 40.0
"""Just under the 45 degrees of a chamfer, and the 41.8 of an icosahedron."""


class Mesh(Geometry):
    """Triangles, wound anticlockwise as seen from the front.

    An attribute has a row for each vertex, or is `Indexed` by corner; colours and normals may also have a
    row for each face. Normals that are missing or zero are made, smooth across every edge that bends less
    than `crease_angle` degrees. `extra_uvs` are UV sets 1, 2 and so on. `source_faces` gives each triangle
    the number of the polygon that it was cut from.
    """

    corners_per_element = 3

    def __init__(
        self,
        positions: ArrayLike,
        faces: ArrayLike,
        normals: AttributeLike | None = None,
        uvs: AttributeLike | None = None,
        colors: AttributeLike | None = None,
        material: Material | Sequence[Part] | None = None,
        *,
        tangents: AttributeLike | None = None,
        extra_uvs: Sequence[AttributeLike] = (),
        color_space: ColorSpace = "srgb",
        crease_angle: float = CREASE_ANGLE,
        source_faces: ArrayLike | None = None,
        name: str = "",
    ) -> None:
        super().__init__(positions, color_space, name)
        self._elements: Array = index_array(faces, "faces", (None, 3), len(self._positions))
        self._crease_angle = number(crease_angle, "crease_angle", 0, 180)
        self._attributes = self._checked_attributes(normals=normals, colors=colors, tangents=tangents, uv0=uvs)
        for index, values in enumerate(extra_uvs, 1):
            self._attributes |= self._checked_attributes(**{f"uv{index}": values})
        self._parts = self._checked_parts(material)
        self._source_faces = (
            None if source_faces is None else index_array(source_faces, "source_faces", (self.element_count,), 2**31)
        )

    uvs = attribute_property("uv0")
    tangents = attribute_property("tangents")

    @property
    def faces(self) -> Array:
        return read_only(self._elements)

    @property
    def source_faces(self) -> Array:
        return read_only(np.arange(self.element_count) if self._source_faces is None else self._source_faces)

    @property
    def has_source_faces(self) -> bool:
        """Otherwise each triangle is a face of its own."""
        return self._source_faces is not None

    @property
    def crease_angle(self) -> float:
        return self._crease_angle
