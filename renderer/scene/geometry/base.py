"""What meshes, points and lines share."""

import copy
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError, did_you_mean
from renderer.maths.arrays import Array, one_of, read_only
from renderer.maths.bounds import bounds_of
from renderer.maths.indexed import Indexed
from renderer.scene.deformation import Morphing, MorphTarget, Skinning
from renderer.scene.geometry.checks import (
    Attribute,
    AttributeLike,
    Part,
    checked_attribute,
    checked_parts,
    checked_positions,
    with_own_attributes,
)
from renderer.scene.material import Material, default_material
from renderer.scene.revisions import Revised

ColorSpace: TypeAlias = Literal["srgb", "linear"]
_COLOR_SPACES = get_args(ColorSpace)


def attribute_property(name: str) -> property:
    return property(lambda geometry: geometry.attribute(name), doc=f"The {name} that were given, or None.")


class Geometry(Revised):
    """Vertices, their attributes, and materials."""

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

    normals = attribute_property("normals")
    colors = attribute_property("colors")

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
        twin._own_attributes = with_own_attributes(self._own_attributes, attributes, len(self._positions))
        twin.data_token = object()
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
            own = with_own_attributes(own, attributes, len(self._positions))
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

    def _checked_attributes(self, **given: AttributeLike | None) -> dict[str, Attribute]:
        return {
            name: checked_attribute(name, value, len(self._positions), self._elements)
            for name, value in given.items()
            if value is not None
        }

    def _checked_parts(self, material: Material | Sequence[Part] | None) -> tuple[Part, ...]:
        if material is None:
            material = default_material("colors" in self._attributes)
        return checked_parts(material, self.element_count)
