"""Grouping everything that a scene draws into few batches.

A piece is one part of one geometry, and an item is a piece at one node. Small pieces that look alike
are merged into one buffer, whatever their materials' factors; a larger one is drawn from its
geometry's own buffer, instanced if several nodes hold it. So is one that can deform, or has a shader.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.animated_looks import lasting_look, look_now
from renderer.pipeline.looks import Look, material_records
from renderer.pipeline.overrides import Overrides
from renderer.pipeline.rig import Rig
from renderer.pipeline.vertex_table import VertexFormat
from renderer.pipeline.vertices import anchors_of
from renderer.scene.geometry import Geometry, Lines
from renderer.scene.material import Material
from renderer.scene.revisions import Revised
from renderer.scene.table import NodeTable

_MOST_MERGED_PER_PIECE = 16_384
"""Elements, over all of a piece's items. Past this, a draw of its own costs little beside the work in it."""
_MOST_MERGED_PER_BATCH = 262_144
"""Elements. Adding a node rebuilds the batch that it joins, so this bounds that cost."""
_MOST_IN_COARSE_PIECE = 1024
_NO_OVERRIDES = Overrides()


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
        return *((name, 1) for name, is_used in tables.items() if is_used), *deformation

    @property
    def items(self) -> Array:
        return np.arange(self.first_item, self.first_item + self.item_count)

    @property
    def is_instanced(self) -> bool:
        return self.item_count > 1 and not self.is_merged

    @cached_property
    def is_coarse(self) -> bool:
        return all(piece.count <= _MOST_IN_COARSE_PIECE for piece in self.pieces)


class Layout:
    """The batches of one state of a scene's structure, and a column for each fact about their items."""

    def __init__(
        self, table: NodeTable, restless: frozenset[Geometry] = frozenset(), overrides: Overrides = _NO_OVERRIDES
    ) -> None:
        self.overrides = overrides
        self.structure_revision = table.structure_revision
        self.restless = restless
        """Geometry that has been edited. It is never merged, so that the next edit uploads it alone."""
        self._latest_edit = Revised.latest_edit
        self._extremes, self._posed_materials = table.material_extremes, table.posed_materials
        self.geometries = list(table.rows_of_geometries())
        self.pieces_of_geometry = [
            self._pieces_of(table, geometry, index, rows)
            for index, (geometry, rows) in enumerate(table.rows_of_geometries().items())
        ]
        self.batches = _batches(table, [piece for pieces in self.pieces_of_geometry for piece in pieces], restless)
        self._pieces = pieces = [piece for batch in self.batches for piece in batch.pieces]

        self._copies = copies = np.array([len(piece.rows) for piece in pieces], np.intp)
        self.rows = np.array([row for piece in pieces for row in piece.rows], np.intp)
        self.geometry_of_item = np.repeat(np.array([piece.geometry_index for piece in pieces], np.intp), copies)
        self.counts = np.repeat(np.array([piece.count for piece in pieces], np.intp), copies)
        self.starts = np.repeat(np.array([piece.start for piece in pieces], np.intp), copies)
        self._own_starts = self.starts.copy()
        for batch in self.batches:
            if batch.is_merged:
                items = slice(batch.first_item, batch.first_item + batch.item_count)
                self.starts[items] = np.cumsum(self.counts[items]) - self.counts[items]
        sizes = [batch.item_count for batch in self.batches]
        self.batch_of_item = np.repeat(np.arange(len(sizes)), sizes)
        self.is_two_sided = np.repeat(np.array([batch.look.is_two_sided for batch in self.batches], bool), sizes)
        self.has_see_through = any(batch.look.is_see_through for batch in self.batches)
        self.stated_batches = [batch for batch in self.batches if batch.look.state]
        self.largest_bias = max((abs(b.look.ordering.depth_bias) for b in self.batches if b.look.ordering), default=0.0)
        self.shaders = list(dict.fromkeys(batch.look.shader for batch in self.batches if batch.look.shader))
        self.moved_batches = [batch for batch in self.batches if batch.look.is_moved]
        self.largest_mark = max((b.look.mark_size for b in self.batches if not b.look.is_sized_in_scene), default=0.0)

        self._geometry_revisions = [geometry.revision for geometry in self.geometries]
        self._material_revisions = [material.revision for material in self._materials(table)]
        self.geometry_edits = 0
        self._bounds = np.array([geometry.bounds for geometry in self.geometries]).reshape(-1, 2, 3)
        self._deformed_batches = [batch for batch in self.batches if batch.pieces[0].geometry.is_deformable]
        self._measure_geometries(table)
        self._piece_records = material_records(self._materials(table))
        self.material_records: Array = self._piece_records.repeat(copies, axis=0)
        self._animated_pieces = [i for i, piece in enumerate(pieces) if piece.material in self._extremes]
        self.animated_batches = [batch for batch in self.batches if _has_own_uniforms(table, batch.pieces[0])]
        """Their looks are replaced at each new time."""
        self._update_looks()

    def __len__(self) -> int:
        return len(self.rows)

    def element_numbers(self, items: Array, places: Array) -> Array:
        """From places in the items' batches' buffers, to those in their geometries' own."""
        return np.asarray(places - self.starts.take(items) + self._own_starts.take(items))

    def refreshed(self, table: NodeTable) -> "tuple[Layout, list[int]]":
        """This layout with the latest edits taken in, and which geometries they were to.

        If the edits change which items belong together, it is a new layout instead.
        """
        latest_edit = Revised.latest_edit
        is_alike = self.structure_revision == table.structure_revision and self._extremes == table.material_extremes
        is_replayed = self._posed_materials != table.posed_materials
        if is_alike and self._latest_edit == latest_edit and not (is_replayed and self._has_other_edits(table)):
            if is_replayed:
                self._repaint(table, [])
            return self, []
        revisions = [geometry.revision for geometry in self.geometries]
        edited = _changed(revisions, self._geometry_revisions)
        material_revisions = [material.revision for material in self._materials(table)]
        repainted = _changed(material_revisions, self._material_revisions)
        restless = self.restless.union(self.geometries[index] for index in edited)
        if (
            not is_alike
            or len(restless) > len(self.restless)
            or any(p.look != self._look_of(table, p.geometry, p.material) for p in (self._pieces[i] for i in repainted))
            or not all(self._has_same_pieces(table, index) for index in edited)
        ):
            return Layout(table, restless.intersection(table.contents) if restless else restless, self.overrides), []
        self._latest_edit, self._geometry_revisions, self._material_revisions = (
            latest_edit,
            revisions,
            material_revisions,
        )
        if edited:
            self.geometry_edits += 1
            self._bounds[edited] = [self.geometries[index].bounds for index in edited]
            self._measure_geometries(table)
            for batch in self._deformed_batches:
                vars(batch).pop("defines", None)  # The edit may have given it normals, or taken them away.
        if repainted or is_replayed:
            self._repaint(table, repainted)
        return self, edited

    def _look_of(self, table: NodeTable, geometry: Geometry, material: Material) -> Look:
        return self.overrides.applied(lasting_look(table, geometry, material), geometry, material)

    def _pieces_of(self, table: NodeTable, geometry: Geometry, index: int, rows: list[int]) -> list[Piece]:
        scale = 2 if isinstance(geometry, Lines) else 1
        return [
            Piece(
                geometry, index, each, self._look_of(table, geometry, each), scale * start, scale * (stop - start), rows
            )
            for start, stop, each in geometry.parts
            if stop > start
        ]

    def _materials(self, table: NodeTable) -> list[Material]:
        materials = [piece.material for piece in self._pieces]
        return [table.posed_materials.get(each, each) for each in materials] if table.posed_materials else materials

    def _has_other_edits(self, table: NodeTable) -> bool:
        """Whether the table's animated materials were copied before or after an edit that this layout's were not."""
        return any(
            posed.revision != self._posed_materials[own].revision for own, posed in table.posed_materials.items()
        )

    def _repaint(self, table: NodeTable, edited_pieces: list[int]) -> None:
        self._posed_materials = posed = table.posed_materials
        if pieces := edited_pieces + self._animated_pieces:
            materials = (self._pieces[index].material for index in pieces)
            self._piece_records[pieces] = material_records([posed.get(each, each) for each in materials])
            self.material_records = self._piece_records.repeat(self._copies, axis=0)
            self._update_looks()

    def _update_looks(self) -> None:
        for batch in self.animated_batches:
            batch.look = look_now(batch.pieces[0].look, self._posed_materials[batch.pieces[0].material])

    def _has_same_pieces(self, table: NodeTable, index: int) -> bool:
        old = self.pieces_of_geometry[index]
        new = self._pieces_of(table, self.geometries[index], index, [])
        return [(p.material, p.look, p.start, p.count) for p in old] == [
            (p.material, p.look, p.start, p.count) for p in new
        ]

    def _measure_geometries(self, table: NodeTable) -> None:
        self.geometry_anchors = anchors_of(self._bounds)
        lowest, highest = self._bounds[self.geometry_of_item].swapaxes(0, 1)
        self.centres, self.extents = (lowest + highest) / 2, (highest - lowest) / 2
        self.extents += np.array([geometry.margin for geometry in self.geometries]).take(self.geometry_of_item)[:, None]
        self.anchors = self.geometry_anchors[self.geometry_of_item]
        for batch in self.moved_batches:
            self.anchors[batch.items] *= not batch.look.is_computed
        self.rig = Rig(table, self._deformed_batches, self.geometry_anchors) if self._deformed_batches else None


def _changed(now: list[int], before: list[int]) -> list[int]:
    return (
        []
        if now == before
        else [index for index, pair in enumerate(zip(now, before, strict=True)) if pair[0] != pair[1]]
    )


def _has_own_uniforms(table: NodeTable, piece: Piece) -> bool:
    """Whether an animation changes factors of the piece's that are not in its material's record."""
    extremes = table.material_extremes.get(piece.material)
    return extremes is not None and (bool(piece.look.extensions.features) or any("." in path for path in extremes))


def _batches(table: NodeTable, pieces: list[Piece], restless: frozenset[Geometry]) -> list[Batch]:
    """Batches that look alike follow one another, so that programs and textures change seldom."""
    by_look: dict[Look, list[Piece]] = {}
    for piece in pieces:
        by_look.setdefault(piece.look, []).append(piece)
    batches: list[Batch] = []
    first_item = 0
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
        if size > _MOST_MERGED_PER_PIECE or is_apart or (table.material_extremes and _has_own_uniforms(table, piece)):
            alone.append([piece])
            continue
        if size > room:
            merged.append([])
            room = _MOST_MERGED_PER_BATCH
        merged[-1].append(piece)
        room -= size
    return [(group, False) for group in alone] + [(group, True) for group in merged]
