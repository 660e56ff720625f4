"""What shaders/lib/deformation.glsl reads for each vertex: its joints, its facet, and its morph targets' offsets.

They are in a texture and not in attributes, of which there are only 16, and which give no other vertex's.
Vertices go in blocks. A block lists a page of offsets for each target that changes it, so a face with hundreds
of targets, each of which moves a little of it, takes little memory.
"""

from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.indexed import Indexed, places_among
from renderer.maths.normals import is_missing, lacks_any, normals_of_groups
from renderer.maths.triangles import dot
from renderer.scene.deformation import MorphTarget, Skinning
from renderer.scene.geometry import Geometry, Mesh

_BLOCK = 16
"""Vertices, as in the shader."""
_LEAST_TURN = 1e-5
"""A made normal that changes by less was only rounded differently."""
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
    def own_texels(self) -> int:
        return -(-self.influences // 4) + 2 * self.is_faceted

    @property
    def defines(self) -> tuple[tuple[str, object], ...]:
        defines: dict[str, object] = {"DEFORMED": 1, "INFLUENCES": self.influences, "OWN_TEXELS": self.own_texels}
        defines |= {"WEIGHT_BITS": self.weight_bits, "MORPHED_ATTRIBUTES": len(self.morphed)}
        defines |= {f"MORPHED_{name.upper()}": slot for slot, name in enumerate(self.morphed)}
        if not set(_UV_SETS).isdisjoint(self.morphed):
            slots = (self.morphed.index(name) if name in self.morphed else len(self.morphed) for name in _UV_SETS)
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
    """(N, 4) words. `arrays` are the split attributes, with the `tracers` among them."""
    form, count = VertexFormat.of(geometry), len(arrays["sources"])
    is_made = is_missing(arrays["given_normals"]) if "given_normals" in arrays else np.ones(count, bool)
    blocks = -(-count // _BLOCK)
    own = np.zeros((blocks * _BLOCK, form.own_texels, 4), np.int32)
    if geometry.skinning is not None:
        words = _influence_words(geometry.skinning, form.weight_bits).take(arrays["sources"], axis=0)
        own.view(np.uint32).reshape(len(own), -1)[:count, : form.influences] = words
    for step in (1, 2) if form.is_faceted else ():
        others, texels = np.zeros(count, np.int32), own[:count, step - 3]
        others[elements] = np.roll(elements, -step, axis=1)
        texels.view(np.float32)[:, :3] = arrays["positions"].take(others, axis=0)
        texels[:, 3] = np.where(is_made, others, -1)

    heads = np.zeros((blocks, _BLOCK * form.own_texels + form.targets, 4), np.int32)
    heads[:, : _BLOCK * form.own_texels] = own.reshape(blocks, -1, 4)
    parts, taken = [heads.reshape(-1, 4)], heads.size // 4
    for index, target in enumerate(() if geometry.morphing is None else geometry.morphing.targets):
        offsets = _split_offsets(target, len(geometry.positions), arrays["sources"])
        if form.remakes_normals and "positions" in offsets:
            offsets["normals"] = _normal_offsets(offsets, is_made, elements, arrays)
        paged, pages = _pages([offsets.get(name) for name in form.morphed], blocks)
        heads[paged, index - form.targets, 0] = taken + _BLOCK * len(form.morphed) * np.arange(len(paged))
        parts.append(pages.view(np.int32).reshape(-1, 4))
        taken += len(parts[-1])
    return np.concatenate(parts)


class _Offsets(NamedTuple):
    vertices: Array
    values: Array

    def of_all(self, count: int) -> Array:
        values = np.zeros((count, self.values.shape[1]), np.float32)
        values[self.vertices] = self.values
        return values


def _split_offsets(target: MorphTarget, source_count: int, sources: Array) -> dict[str, _Offsets]:
    vertices, rows = places_among(sources, target.vertices, source_count)
    return {name: _Offsets(vertices, values.take(rows, axis=0)) for name, values in target.offsets.items()}


def _pages(columns: list[_Offsets | None], blocks: int) -> tuple[Array, Array]:
    """The blocks that any of the attributes changes, and for each its (vertices, attributes, 4) offsets."""
    given = {slot: column for slot, column in enumerate(columns) if column is not None}
    is_paged = np.zeros(blocks, bool)
    for vertices, _ in given.values():
        is_paged[vertices // _BLOCK] = True
    page_of_block = np.cumsum(is_paged) - 1
    pages = np.zeros((page_of_block[-1] + 1, _BLOCK, len(columns), 4), np.float32)
    for slot, (vertices, values) in given.items():
        pages[page_of_block.take(vertices // _BLOCK), vertices % _BLOCK, slot, : values.shape[1]] = values
    return np.flatnonzero(is_paged), pages


def _influence_words(skinning: Skinning, weight_bits: int) -> Array:
    """A joint in the high bits, and its weight in the low. Rounding the running sum keeps the total exact."""
    whole = 2**weight_bits - 1
    totals = np.rint(np.cumsum(skinning.weights, axis=1, dtype=np.float64) * whole).astype(np.int64)
    totals[:, -1] = whole
    weights = np.diff(totals.clip(0, whole), axis=1, prepend=0)
    return np.asarray(skinning.slots.astype(np.uint32) << weight_bits | weights.astype(np.uint32))


def _normal_offsets(offsets: dict[str, _Offsets], is_made: Array, faces: Array, arrays: dict[str, Array]) -> _Offsets:
    count = len(is_made)
    normals = normals_of_groups(arrays["positions"] + offsets["positions"].of_all(count), faces, arrays["fans"])
    turns = np.where(is_missing(normals)[:, None], 0, normals - arrays["normals"])
    turns[~is_made] = offsets["normals"].of_all(count)[~is_made] if "normals" in offsets else 0
    turned = np.flatnonzero(dot(turns.T, turns.T) > _LEAST_TURN**2)
    return _Offsets(turned, turns.take(turned, axis=0))
