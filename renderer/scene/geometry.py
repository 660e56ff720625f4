"""Triangles, points and lines. Arrays are copied in and read back read-only; `update` changes them."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError, did_you_mean
from renderer.maths.arrays import Array, index_array, number, numeric_array, one_of, positive, read_only
from renderer.maths.bounds import bounds_of
from renderer.maths.colour import parse_color
from renderer.maths.indexed import Indexed
from renderer.scene.deformation import Morphing, MorphTarget, Skinning
from renderer.scene.geometry_checks import Part as Part
from renderer.scene.geometry_checks import checked_parts, checked_positions, checked_values, holds_text
from renderer.scene.material import Material, default_material
from renderer.scene.revisions import Revised

MOST_ATTRIBUTES = 8
CREASE_ANGLE = 40.0
"""Just under the 45 degrees of a chamfer, and the 41.8 of an icosahedron."""
ColorSpace: TypeAlias = Literal["srgb", "linear"]
_COLOR_SPACES = get_args(ColorSpace)
Attribute: TypeAlias = Array | Indexed
AttributeLike: TypeAlias = ArrayLike | Indexed


def _attribute_property(name: str) -> property:
    return property(lambda geometry: geometry.attribute(name), doc=f"The {name} that were given, or None.")


class Geometry(Revised):
    """What meshes, points and lines share: vertices, their attributes, and materials."""

    corners_per_element: ClassVar[int]
    _morphing: Morphing | None = None
    _skinning: Skinning | None = None
    _variants: Mapping[str | None, tuple[Part, ...]] = {}
    """None names the materials that no variant has replaced."""
    _own_attributes: Mapping[str, Array] = {}

    def __init__(self, positions: ArrayLike, color_space: ColorSpace, name: str) -> None:
        self.name = name
        self._color_space = one_of(color_space, "color_space", _COLOR_SPACES)
        self._positions = checked_positions(positions, None)
        self._attributes: dict[str, Attribute] = {}
        self._elements: Array | None = None
        self._parts: tuple[Part, ...] = ()
        self._bounds: Array | None = None
        self.shape_token, self.data_token = object(), object()
        """Replaced when the positions change, and when any array does. Copies with other materials share them."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {len(self._positions)} vertices, {self.element_count} elements)"

    @property
    def positions(self) -> Array:
        """(N, 3), in the caller's order: float32 if they were given so, else float64."""
        return read_only(self._positions)

    normals = _attribute_property("normals")
    colors = _attribute_property("colors")

    @property
    def color_space(self) -> ColorSpace:
        return self._color_space

    @property
    def element_count(self) -> int:
        """The number of triangles, segments or points."""
        return len(self._positions if self._elements is None else self._elements)

    @property
    def bounds(self) -> Array:
        """The lowest and highest corner of the vertices, (2, 3)."""
        if self._bounds is None:
            self._bounds = bounds_of(self._positions)
        return read_only(self._bounds)

    @property
    def margin(self) -> float:
        """How far what is drawn reaches past the vertices, in their units."""
        return 0.0

    @property
    def parts(self) -> tuple[Part, ...]:
        return self._parts

    @property
    def material(self) -> Material:
        """The first part's material. Setting it gives every face that material."""
        return self._parts[0].material

    @material.setter
    def material(self, material: Material) -> None:
        self._parts = self._checked_parts(material)
        self._mark_edited()

    @property
    def morphing(self) -> Morphing | None:
        return self._morphing

    @property
    def skinning(self) -> Skinning | None:
        return self._skinning

    @property
    def is_deformable(self) -> bool:
        return self._morphing is not None or self._skinning is not None

    @property
    def variants(self) -> tuple[str, ...]:
        return tuple(name for name in self._variants if name is not None)

    def attribute(self, name: str) -> Attribute | None:
        """One of "normals", "colors", "tangents", "uv0", "uv1" and so on, as it was given."""
        found = self._attributes.get(name)
        if isinstance(found, Indexed):
            return Indexed(read_only(found.values), read_only(found.indices))
        return None if found is None else read_only(found)

    @property
    def attributes(self) -> dict[str, Array]:
        """The user's own, for shaders to read by name: each float32, with a row for each vertex."""
        return dict(self._own_attributes)

    def drawn_positions(self, posed: Array | None = None) -> Array:
        """The vertices, or rows of `posed`, that some face or segment uses. Scans often keep strays that none does."""
        positions = self.positions if posed is None else posed
        if self._elements is None:
            return positions
        used = np.zeros(len(self._positions), bool)
        used[self._elements] = True
        return positions if used.all() else positions[used]

    def with_material(self, material: Material | Sequence[Part]) -> Self:
        """A copy with another material. The two share memory, and updating one leaves the other as it is."""
        twin = copy.copy(self)
        twin._parts = self._checked_parts(material)
        return twin

    def with_attributes(self, **attributes: ArrayLike) -> Self:
        """A copy with attributes for shaders to read by name: each (N,), or (N, K) with K up to 4."""
        twin = copy.copy(self)
        twin._own_attributes, twin.data_token = self._with_own(attributes), object()
        return twin

    def with_targets(self, targets: Sequence[MorphTarget], weights: ArrayLike | None = None) -> Self:
        """A copy with morph targets. A node that is given it starts with `weights`, or with zeros."""
        twin = copy.copy(self)
        twin._morphing, twin.data_token = Morphing.checked(targets, weights, len(self._positions)), object()
        return twin

    def with_skinning(self, joints: ArrayLike, weights: ArrayLike) -> Self:
        """A copy whose vertices follow their node's skin. Both arrays are (N, K); `joints` are places in the skin."""
        twin = copy.copy(self)
        twin._skinning, twin.data_token = Skinning.checked(joints, weights, len(self._positions)), object()
        return twin

    def with_variants(self, variants: Mapping[str, Material | Sequence[Part]]) -> Self:
        """A copy that takes these materials when `scene.variant` is set to their names."""
        if not isinstance(variants, Mapping) or not all(isinstance(name, str) for name in variants):
            raise InputError("variants must be a dict from names to materials")
        twin = copy.copy(self)
        twin._variants = {name: self._checked_parts(material) for name, material in variants.items()}
        return twin

    def in_variant(self, name: str | None) -> Self:
        """A copy with a variant's materials, or with its own again if it has no such variant."""
        variants = dict(self._variants)
        own = variants.pop(None, self._parts)
        twin = self.with_material(variants.get(name, own))
        twin._variants = variants | {None: own} if name in variants else variants
        return twin

    def update(
        self,
        positions: ArrayLike | None = None,
        normals: AttributeLike | None = None,
        uvs: AttributeLike | None = None,
        colors: AttributeLike | None = None,
        **attributes: ArrayLike,
    ) -> None:
        """Replace vertex data, keeping the number of vertices. Moved vertices get new normals unless given some."""
        own = self._own_attributes
        if attributes:
            for name in attributes.keys() - own.keys():
                known = ["positions", "normals", "uvs", "colors", *own]
                raise InputError(f"{self!r} has no attribute {name!r} to update.{did_you_mean(name, known)}")
            own = self._with_own(attributes)
        changed = self._checked_attributes(normals=normals, uv0=uvs, colors=colors)
        kept = dict(self._attributes)
        if positions is not None:
            self._positions, self._bounds = checked_positions(positions, len(self._positions)), None
            self.shape_token = object()
            if self.corners_per_element == 3:
                kept.pop("normals", None)
                kept.pop("tangents", None)
        self._attributes, self._own_attributes, self.data_token = kept | changed, own, object()
        self._mark_edited()

    def _with_own(self, attributes: Mapping[str, ArrayLike]) -> dict[str, Array]:
        own = dict(self._own_attributes)
        for name, value in attributes.items():
            if not re.fullmatch(r"(?!gl_|(positions|normals|uvs|colors|face_corners)$)[A-Za-z_]\w*", name, re.ASCII):
                raise InputError(f"{name!r} cannot name an attribute: it must suit GLSL, and not be a built-in array")
            values = numeric_array(value, name)
            values = values[:, None] if values.ndim == 1 else values
            if values.ndim != 2 or len(values) != len(self._positions) or not 0 < values.shape[1] <= 4:
                count = len(self._positions)
                raise InputError(
                    f"{name} must have shape ({count},), or ({count}, K) with K up to 4, not {values.shape}"
                )
            own[name] = read_only(values.astype(np.float32, order="C"))
        if len(own) > MOST_ATTRIBUTES:
            raise InputError(f"a mesh can have {MOST_ATTRIBUTES} attributes of its own, not {len(own)}")
        return own

    def _checked_attributes(self, **given: AttributeLike | None) -> dict[str, Attribute]:
        return {name: self._checked_attribute(name, value) for name, value in given.items() if value is not None}

    def _checked_attribute(self, name: str, value: AttributeLike) -> Attribute:
        label = "uvs" if name == "uv0" else name
        if isinstance(value, Indexed):
            if self._elements is None:
                raise InputError(f"{label} of points must have one row for each point")
            values = checked_values(name, label, value.values)
            return Indexed(values, index_array(value.indices, f"{label}' indices", self._elements.shape, len(values)))
        if name == "colors" and (
            isinstance(value, str) or (not holds_text(value) and numeric_array(value, label).ndim == 1)
        ):
            return np.tile(np.array(parse_color(value, label), np.float32), (len(self._positions), 1))
        values = checked_values(name, label, value)
        if len(values) == len(self._positions):
            return values
        if self._elements is not None and name in ("colors", "normals") and len(values) == len(self._elements):
            return Indexed.per_element(values, self.corners_per_element)
        raise InputError(f"{label} has {len(values)} rows, but there are {len(self._positions)} positions")

    def _checked_parts(self, material: Material | Sequence[Part] | None) -> tuple[Part, ...]:
        if material is None:
            material = default_material("colors" in self._attributes)
        return checked_parts(material, self.element_count)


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

    uvs = _attribute_property("uv0")
    tangents = _attribute_property("tangents")

    @property
    def faces(self) -> Array:
        return read_only(self._elements)

    @property
    def source_faces(self) -> Array:
        return read_only(np.arange(self.element_count) if self._source_faces is None else self._source_faces)

    @property
    def crease_angle(self) -> float:
        return self._crease_angle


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
