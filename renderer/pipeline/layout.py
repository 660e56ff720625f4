"""Grouping everything that a scene draws into few batches.

A piece is one part of one geometry, and an item is a piece at one node. Small pieces that look alike
are merged into one buffer, whatever their materials' factors; a larger one is drawn from its
geometry's own buffer, instanced if several nodes hold it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.looks import Look, look_of, material_records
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

    @property
    def defines(self) -> tuple[tuple[str, object], ...]:
        """What the vertex shader must know of how its items are stored."""
        tables = {"POSE_TABLE": self.item_count > 1, "MATERIAL_TABLE": not self.has_one_material}
        return tuple((name, 1) for name, is_used in tables.items() if is_used)

    @cached_property
    def is_coarse(self) -> bool:
        return all(piece.count <= _MOST_IN_COARSE_PIECE for piece in self.pieces)


class Layout:
    """The batches of one state of a scene's structure, and a column for each fact about their items."""

    def __init__(self, table: NodeTable, restless: frozenset[Geometry] = frozenset()) -> None:
        self.structure_revision = table.structure_revision
        self.restless = restless
        """Geometry that has been edited. It is never merged, so that the next edit uploads it alone."""
        self._latest_edit = Revised.latest_edit
        self.geometries, pieces_of_geometry = _pieces(table)
        self.pieces_of_geometry = pieces_of_geometry
        self.batches = _batches([piece for pieces in pieces_of_geometry for piece in pieces], restless)
        self._pieces = pieces = [piece for batch in self.batches for piece in batch.pieces]

        self._copies = copies = np.array([len(piece.rows) for piece in pieces], np.intp)
        self.rows = np.array([row for piece in pieces for row in piece.rows], np.intp)
        self.geometry_of_item = np.repeat(np.array([piece.geometry_index for piece in pieces], np.intp), copies)
        self.counts = np.repeat(np.array([piece.count for piece in pieces], np.intp), copies)
        self.starts = np.repeat(np.array([piece.start for piece in pieces], np.intp), copies)
        for batch in self.batches:
            if batch.is_merged:
                items = slice(batch.first_item, batch.first_item + batch.item_count)
                self.starts[items] = np.cumsum(self.counts[items]) - self.counts[items]
        sizes = [batch.item_count for batch in self.batches]
        self.batch_of_item = np.repeat(np.arange(len(sizes)), sizes)
        self.is_two_sided = np.repeat(np.array([batch.look.is_two_sided for batch in self.batches], bool), sizes)
        self.has_see_through = any(batch.look.is_see_through for batch in self.batches)
        self.largest_mark = max((batch.look.mark_size for batch in self.batches), default=0.0)

        self._geometry_revisions = [geometry.revision for geometry in self.geometries]
        self._material_revisions = [piece.material.revision for piece in pieces]
        self.geometry_edits = 0
        self._bounds = np.array([geometry.bounds for geometry in self.geometries]).reshape(-1, 2, 3)
        self._measure_geometries()
        self._piece_records = material_records([piece.material for piece in pieces])
        self.material_records: Array = self._piece_records.repeat(copies, axis=0)

    def __len__(self) -> int:
        return len(self.rows)

    def refreshed(self, table: NodeTable) -> "tuple[Layout, list[int]]":
        """This layout with the latest edits taken in, and which geometries they were to.

        If the edits change which items belong together, it is a new layout instead.
        """
        latest_edit = Revised.latest_edit
        if self.structure_revision == table.structure_revision and self._latest_edit == latest_edit:
            return self, []
        revisions = [geometry.revision for geometry in self.geometries]
        edited = _changed(revisions, self._geometry_revisions)
        material_revisions = [piece.material.revision for piece in self._pieces]
        repainted = _changed(material_revisions, self._material_revisions)
        restless = self.restless.union(self.geometries[index] for index in edited)
        if (
            self.structure_revision != table.structure_revision
            or len(restless) > len(self.restless)
            or any(
                piece.look != look_of(piece.geometry, piece.material) for piece in (self._pieces[i] for i in repainted)
            )
            or not all(self._has_same_pieces(index) for index in edited)
        ):
            return Layout(table, restless.intersection(table.contents) if restless else restless), []
        self._latest_edit, self._geometry_revisions, self._material_revisions = (
            latest_edit,
            revisions,
            material_revisions,
        )
        if edited:
            self.geometry_edits += 1
            self._bounds[edited] = [self.geometries[index].bounds for index in edited]
            self._measure_geometries()
        if repainted:
            self._piece_records[repainted] = material_records([self._pieces[index].material for index in repainted])
            self.material_records = self._piece_records.repeat(self._copies, axis=0)
        return self, edited

    def _has_same_pieces(self, index: int) -> bool:
        old = self.pieces_of_geometry[index]
        new = _pieces_of(self.geometries[index], index, [])
        return [(p.material, p.look, p.start, p.count) for p in old] == [
            (p.material, p.look, p.start, p.count) for p in new
        ]

    def _measure_geometries(self) -> None:
        self.geometry_anchors = anchors_of(self._bounds)
        lowest, highest = self._bounds[self.geometry_of_item].swapaxes(0, 1)
        self.centres, self.extents = (lowest + highest) / 2, (highest - lowest) / 2
        self.anchors = self.geometry_anchors[self.geometry_of_item]


def _changed(now: list[int], before: list[int]) -> list[int]:
    return (
        []
        if now == before
        else [index for index, pair in enumerate(zip(now, before, strict=True)) if pair[0] != pair[1]]
    )


def _pieces(table: NodeTable) -> tuple[list[Geometry], list[list[Piece]]]:
    contents: list[Any] = table.contents
    rows_of_geometry: dict[Geometry, list[int]] = {}
    for row in table.rows_holding(Geometry):
        rows_of_geometry.setdefault(contents[row], []).append(row)
    pieces = [_pieces_of(geometry, index, rows) for index, (geometry, rows) in enumerate(rows_of_geometry.items())]
    return list(rows_of_geometry), pieces


def _pieces_of(geometry: Geometry, index: int, rows: list[int]) -> list[Piece]:
    scale = 2 if isinstance(geometry, Lines) else 1
    return [
        Piece(geometry, index, material, look_of(geometry, material), scale * start, scale * (stop - start), rows)
        for start, stop, material in geometry.parts
        if stop > start
    ]


def _batches(pieces: list[Piece], restless: frozenset[Geometry]) -> list[Batch]:
    """Batches that look alike follow one another, so that programs and textures change seldom."""
    by_look: dict[Look, list[Piece]] = {}
    for piece in pieces:
        by_look.setdefault(piece.look, []).append(piece)
    batches: list[Batch] = []
    first_item = 0
    for look in sorted(by_look, key=Look.order):
        for group, may_merge in _groups(by_look[look], restless):
            item_count, materials = sum(len(piece.rows) for piece in group), {piece.material for piece in group}
            is_merged = may_merge and len(group) > 1
            batches.append(Batch(look, group, first_item, item_count, len(materials) == 1, is_merged))
            first_item += item_count
    return batches


def _groups(pieces: list[Piece], restless: frozenset[Geometry]) -> list[tuple[list[Piece], bool]]:
    """Groups of pieces that look alike, and whether each may be merged."""
    alone: list[list[Piece]] = []
    merged: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        size = piece.count * len(piece.rows)
        if size > _MOST_MERGED_PER_PIECE or piece.geometry in restless:
            alone.append([piece])
            continue
        if size > room:
            merged.append([])
            room = _MOST_MERGED_PER_BATCH
        merged[-1].append(piece)
        room -= size
    return [(group, False) for group in alone] + [(group, True) for group in merged]
