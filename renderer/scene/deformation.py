"""How a geometry's vertices can move: morph targets first, and then the joints that they follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, index_array, numeric_array, read_only

MOST_JOINTS = 2**16
_VERTICES_PER_CHUNK = 1024
"""Few enough that their joints' matrices stay in the processor's cache."""


class MorphTarget:
    """What a weight of 1 adds to each vertex's attributes. Colours' offsets are linear, with or without alpha.

    With `vertices`, the arrays have a row for each of those. Either way, only the vertices that change are kept.
    """

    def __init__(
        self,
        positions: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        *,
        extra_uvs: Sequence[ArrayLike | None] = (),
        vertices: ArrayLike | None = None,
        name: str = "",
    ) -> None:
        self.name = str(name)
        given = {"positions": positions, "normals": normals, "tangents": tangents, "colors": colors}
        given |= {f"uv{index}": values for index, values in enumerate([uvs, *extra_uvs])}
        offsets = {key: _checked_offsets(key, values) for key, values in given.items() if values is not None}
        count = max(map(len, offsets.values()), default=0)
        rows = np.arange(count) if vertices is None else index_array(vertices, "vertices", (None,), 2**31)
        if lengths := {key: len(values) for key, values in offsets.items() if len(values) != len(rows)}:
            raise InputError(f"a morph target's arrays must each have {len(rows)} rows, not {lengths}")
        if (rows[1:] <= rows[:-1]).any() and len(np.unique(rows)) < len(rows):
            raise InputError("a morph target's vertices must not repeat")
        self._vertex_count = count if vertices is None and offsets else None
        sizes = sum((np.abs(values) @ np.ones(values.shape[1], np.float32) for values in offsets.values()), 0 * rows)
        changed = np.flatnonzero(sizes)
        self.vertices = read_only(rows.take(changed))
        self.offsets = {key: read_only(values.take(changed, axis=0)) for key, values in offsets.items()}
        """A row for each of `vertices`, by the names of `Geometry.attribute`, and "positions"."""

    def __repr__(self) -> str:
        return f"MorphTarget({self.name!r}: {', '.join(self.offsets)} of {len(self.vertices)} vertices)"

    def check_fit(self, vertex_count: int) -> None:
        if self._vertex_count not in (None, vertex_count):
            raise InputError(f"{self} has {self._vertex_count} rows, but there are {vertex_count} positions")
        index_array(self.vertices, f"the vertices of {self}", (None,), vertex_count)


def _checked_offsets(name: str, values: ArrayLike) -> Array:
    label = f"a morph target's {'uvs' if name == 'uv0' else name}"
    offsets = numeric_array(values, label)
    width = 2 if name.startswith("uv") else 4 if name == "colors" and offsets.shape[1:] == (4,) else 3
    return numeric_array(offsets, label, (None, width)).astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class Morphing:
    targets: tuple[MorphTarget, ...]
    weights: Array
    """What a node that is given the geometry starts with."""

    @classmethod
    def checked(cls, targets: Sequence[MorphTarget], weights: ArrayLike | None, vertex_count: int) -> "Morphing":
        if not isinstance(targets, list | tuple) or not targets or not all(isinstance(t, MorphTarget) for t in targets):
            raise InputError("targets must be a list of at least one MorphTarget")
        for target in targets:
            target.check_fit(vertex_count)
        start = np.zeros(len(targets)) if weights is None else float_array(weights, "weights", (len(targets),))
        return cls(tuple(targets), read_only(start))

    @cached_property
    def changes_alpha(self) -> bool:
        return any(target.offsets["colors"][:, 3:].any() for target in self.targets if "colors" in target.offsets)

    def moved(self, positions: Array, weights: Array) -> Array:
        positions = positions.astype(np.float64)
        for index in np.flatnonzero(weights).tolist():
            if "positions" in (target := self.targets[index]).offsets:
                positions[target.vertices] += weights[index : index + 1] * target.offsets["positions"]
        return positions


@dataclass(frozen=True, eq=False)
class Skinning:
    """The joints that each vertex follows, heaviest first, with no more columns than some vertex needs."""

    used_joints: Array
    """The places in a skin of the joints that move any vertex, in order."""
    slots: Array
    """(N, K) places in `used_joints`."""
    weights: Array
    """(N, K). Each row adds up to 1."""

    @classmethod
    def checked(cls, joints: ArrayLike, weights: ArrayLike, vertex_count: int) -> "Skinning":
        shares = numeric_array(weights, "weights", (vertex_count, None)).astype(np.float32)
        places = index_array(joints, "joints", shares.shape, MOST_JOINTS)
        totals = shares.sum(axis=1, keepdims=True)
        if len(faulty := np.flatnonzero((shares < 0).any(axis=1) | (totals[:, 0] <= 0))):
            raise InputError(
                f"a vertex's weights must be at least 0 and not all 0, but row {faulty[0]} is {shares[faulty[0]]}"
            )
        if (shares[:, 1:] > shares[:, :-1]).any():
            order = np.argsort(-shares, axis=1, kind="stable")
            shares, places = np.take_along_axis(shares, order, 1), np.take_along_axis(places, order, 1)
        columns = max(1, int(np.count_nonzero(shares.any(axis=0))))
        shares = shares[:, :columns] / totals
        # Exporters leave any number at all beside a weight of 0.
        places = np.where(shares > 0, places[:, :columns], places[:, :1])
        is_used = np.bincount(places.ravel(), minlength=1) > 0
        slots = (np.cumsum(is_used) - 1).astype(np.uint16).take(places)
        return cls(read_only(np.flatnonzero(is_used)), read_only(slots), read_only(shares))

    @property
    def joints(self) -> Array:
        """(N, K) places in a skin."""
        return self.used_joints.take(self.slots)

    def reach(self, positions: Array) -> tuple[Array, Array]:
        """For each of `used_joints`, the (2, 3) bounds of the vertices that it moves, and its share of all weight."""
        slots = self.slots.ravel()
        order = np.argsort(slots, kind="stable")
        firsts = slots.take(order).searchsorted(np.arange(len(self.used_joints)))
        columns = np.ascontiguousarray(positions.T).take(order // self.slots.shape[1], axis=1)
        bounds = np.array([np.minimum.reduceat(columns, firsts, axis=1), np.maximum.reduceat(columns, firsts, axis=1)])
        return bounds.transpose(2, 0, 1), np.bincount(slots, self.weights.ravel()) / len(positions)

    def moved(self, positions: Array, world_from_bind: Array) -> Array:
        """`world_from_bind` has a matrix for each of `used_joints`."""
        rows = np.ascontiguousarray(world_from_bind[:, :3].reshape(-1, 12).T)
        # Offsets from one joint's matrix stay exact however far away it is, though the weights are float32.
        offsets, moved = rows - rows[:, :1], np.empty((3, len(positions)))
        for start in range(0, len(positions), _VERTICES_PER_CHUNK):
            run = slice(start, start + _VERTICES_PER_CHUNK)
            slots, weights = self.slots[run].T.astype(np.intp, order="C"), self.weights[run].T.astype(float, order="C")
            blended = np.einsum("ckn,kn->cn", offsets.take(slots, axis=1, mode="clip"), weights) + rows[:, :1]
            matrices, columns = blended.reshape(3, 4, -1), positions[run].T.astype(float, order="C")
            moved[:, run] = np.einsum("ijn,jn->in", matrices[:, :3], columns) + matrices[:, 3]
        return moved.T
