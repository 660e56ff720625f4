"""Grouping everything that a scene draws into few batches.

A piece is one part of one geometry, and an item is a piece at one node. Small pieces that look alike
are merged into one buffer, whatever their materials' factors; a larger one is drawn from its
geometry's own buffer, instanced if several nodes hold it. So is one that can deform, or has a shader.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from renderer.gpu.programs import defines_of
from renderer.maths.arrays import Array
from renderer.pipeline.looks import Look
from renderer.pipeline.vertex_table import VertexFormat
from renderer.scene.geometry import Geometry
from renderer.scene.material import Material
from renderer.scene.table import NodeTable

_MOST_MERGED_PER_PIECE = 16_384
"""Elements, over all of a piece's items. Past this, a draw of its own costs little beside the work in it."""
_MOST_MERGED_PER_BATCH = 262_144
"""Elements. Adding a node rebuilds the batch that it joins, so this bounds that cost."""
_MOST_IN_COARSE_PIECE = 1024


@dataclass(eq=False)
class Piece:
    geometry: Geometry
    geometry_index: int
    material: Material
    look: Look
    start: int
    count: int
    """With `start`, its elements in the geometry's prepared vertices."""
    rows: list[int]


@dataclass(eq=False)
class Batch:
    """Consecutive items that one draw call can serve."""

    look: Look
    pieces: list[Piece]
    first_item: int
    item_count: int
    has_one_material: bool
    is_merged: bool

    @cached_property
    def defines(self) -> tuple[tuple[str, object], ...]:
        """What the vertex shader must know of how its items are stored."""
        tables = {"POSE_TABLE": self.item_count > 1, "MATERIAL_TABLE": not self.has_one_material}
        geometry = self.pieces[0].geometry
        deformation = VertexFormat.of(geometry).defines if geometry.is_deformable else ()
        return *defines_of(tables).items(), *deformation

    @property
    def items(self) -> Array:
        return np.arange(self.first_item, self.first_item + self.item_count)

    @property
    def is_instanced(self) -> bool:
        return self.item_count > 1 and not self.is_merged

    @cached_property
    def is_coarse(self) -> bool:
        return all(piece.count <= _MOST_IN_COARSE_PIECE for piece in self.pieces)


def has_own_uniforms(table: NodeTable, piece: Piece) -> bool:
    """Whether an animation changes factors of the piece's that are not in its material's record."""
    extremes = table.material_extremes.get(piece.material)
    return extremes is not None and (
        bool(piece.look.extensions.features) or any("." in path or "light_map" in path for path in extremes)
    )


def batches_of(table: NodeTable, pieces: list[Piece], restless: frozenset[Geometry], first_item: int) -> list[Batch]:
    """Batches that look alike follow one another, so that programs and textures change seldom."""
    by_look: dict[Look, list[Piece]] = {}
    for piece in pieces:
        by_look.setdefault(piece.look, []).append(piece)
    batches: list[Batch] = []
    for look in sorted(by_look, key=Look.order):
        for group, may_merge in _groups(table, by_look[look], restless):
            item_count, materials = sum(len(piece.rows) for piece in group), {piece.material for piece in group}
            is_merged = may_merge and len(group) > 1
            batches.append(Batch(look, group, first_item, item_count, len(materials) == 1, is_merged))
            first_item += item_count
    return batches


def _groups(table: NodeTable, pieces: list[Piece], restless: frozenset[Geometry]) -> list[tuple[list[Piece], bool]]:
    """Groups of pieces that look alike, and whether each may be merged."""
    alone: list[list[Piece]] = []
    merged: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        size = piece.count * len(piece.rows)
        is_apart = (
            piece.geometry in restless or piece.geometry.is_deformable or piece.look.shader or piece.look.is_computed
        )
        if size > _MOST_MERGED_PER_PIECE or is_apart or (table.material_extremes and has_own_uniforms(table, piece)):
            alone.append([piece])
            continue
        if size > room:
            merged.append([])
            room = _MOST_MERGED_PER_BATCH
        merged[-1].append(piece)
        room -= size
    return [(group, False) for group in alone] + [(group, True) for group in merged]
