"""What shaders/lib/deformation.glsl reads for each vertex: its joints, its facet, and its morph targets' offsets.

They are in a texture and not in attributes, of which there are only 16, and which give no other vertex's.
"""

from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.indexed import Indexed
from renderer.maths.normals import is_missing, lacks_any, normals_of_groups
from renderer.scene.deformation import MorphTarget, Skinning
from renderer.scene.geometry import Geometry, Mesh

_UV_SETS = tuple(f"uv{index}" for index in range(8))


class VertexFormat(NamedTuple):
    influences: int
    weight_bits: int
    """A weight has all of a word that its joint does not need."""
    is_faceted: bool
    """Flat normals cannot be blended, so the shader makes them from each triangle's deformed corners."""
    remakes_normals: bool
    """Smooth normals that were made are made again for each target."""
    targets: int
    morphed: tuple[str, ...]

    @classmethod
    def of(cls, geometry: Geometry) -> "VertexFormat":
        targets = () if geometry.morphing is None else geometry.morphing.targets
        given = {name for target in targets for name in target.offsets}
        names = [name for name in ("normals", "tangents", "colors", *_UV_SETS) if geometry.attribute(name) is not None]
        makes_normals = isinstance(geometry, Mesh) and lacks_any(geometry.normals)
        is_faceted = makes_normals and isinstance(geometry, Mesh) and geometry.crease_angle == 0
        remakes_normals = makes_normals and not is_faceted and "positions" in given
        morphed = given.intersection(["positions", *names]).union(["normals"] * remakes_normals)
        influences = 0 if geometry.skinning is None else geometry.skinning.weights.shape[1]
        joints = 0 if geometry.skinning is None else len(geometry.skinning.used_joints)
        weight_bits = 23 if joints <= 2**9 else 20 if joints <= 2**12 else 16
        return cls(influences, weight_bits, is_faceted, remakes_normals, len(targets), tuple(sorted(morphed)))

    @property
    def first_offset(self) -> int:
        return -(-self.influences // 4) + 2 * self.is_faceted

    @property
    def defines(self) -> tuple[tuple[str, object], ...]:
        defines: dict[str, object] = {"DEFORMED": 1, "INFLUENCES": self.influences, "FIRST_OFFSET": self.first_offset}
        defines |= {"WEIGHT_BITS": self.weight_bits, "MORPHED_ATTRIBUTES": len(self.morphed)}
        defines |= {f"MORPHED_{name.upper()}": slot for slot, name in enumerate(self.morphed)}
        if not set(_UV_SETS).isdisjoint(self.morphed):
            slots = (self.morphed.index(name) if name in self.morphed else -1 for name in _UV_SETS)
            defines["MORPHED_UVS"] = ", ".join(map(str, slots))
        return tuple((defines | ({"FACETED": 1} if self.is_faceted else {})).items())


def tracers(geometry: Geometry, made_normals: Array | Indexed | None) -> dict[str, Array | Indexed]:
    """Attributes that tell, once vertices have been split, where each came from and which made normal it has."""
    found: dict[str, Array | Indexed] = {"sources": np.arange(len(geometry.positions))}
    if made_normals is not None:
        found["fans"] = found["sources"]
        if isinstance(made_normals, Indexed):
            found["fans"] = Indexed(np.arange(len(made_normals.values)), made_normals.indices)
        if geometry.normals is not None:
            found["given_normals"] = geometry.normals
    return found


def vertex_table(geometry: Geometry, elements: Array, arrays: dict[str, Array]) -> Array:
    """(vertices * texels, 4) words. `arrays` are the split attributes, with the `tracers` among them."""
    form, sources = VertexFormat.of(geometry), arrays["sources"]
    fans, given_normals = arrays.get("fans"), arrays.get("given_normals")
    is_made = np.ones(len(sources), bool) if given_normals is None else is_missing(given_normals)
    table = np.zeros((len(sources), max(1, form.first_offset + form.targets * len(form.morphed)), 4), np.float32)
    if geometry.skinning is not None:
        words = table.view(np.uint32).reshape(len(sources), -1)
        words[:, : form.influences] = _influence_words(geometry.skinning, form.weight_bits).take(sources, axis=0)
    if form.is_faceted:
        for step in (1, 2):
            others, texels = np.zeros(len(sources), np.int32), table[:, form.first_offset - 3 + step]
            others[elements] = np.roll(elements, -step, axis=1)
            texels[:, :3] = arrays["positions"].take(others, axis=0)
            texels.view(np.int32)[:, 3] = np.where(is_made, others, -1)
    for index, target in enumerate(() if geometry.morphing is None else geometry.morphing.targets):
        first = form.first_offset + index * len(form.morphed)
        for slot, name in enumerate(form.morphed, first):
            if name in target.offsets:
                table[:, slot, : target.offsets[name].shape[1]] = target.offsets[name].take(sources, axis=0)
        if form.remakes_normals and fans is not None:
            turns = _normal_offsets(target, sources, fans, elements, arrays)
            table[is_made, first + form.morphed.index("normals"), :3] = turns[is_made]
    return table.view(np.int32).reshape(-1, 4)


def _influence_words(skinning: Skinning, weight_bits: int) -> Array:
    """A joint in the high bits, and its weight in the low. Rounding the running sum keeps the total exact."""
    whole = 2**weight_bits - 1
    totals = np.rint(np.cumsum(skinning.weights, axis=1, dtype=np.float64) * whole).astype(np.int64)
    totals[:, -1] = whole
    weights = np.diff(totals.clip(0, whole), axis=1, prepend=0)
    return np.asarray(skinning.slots.astype(np.uint32) << weight_bits | weights.astype(np.uint32))


def _normal_offsets(target: MorphTarget, sources: Array, fans: Array, faces: Array, arrays: dict[str, Array]) -> Array:
    if "positions" not in target.offsets:
        return np.zeros_like(arrays["normals"])
    moved = arrays["positions"] + target.offsets["positions"].take(sources, axis=0)
    normals = normals_of_groups(moved, faces, fans)
    return np.where(is_missing(normals)[:, None], 0, normals - arrays["normals"])
