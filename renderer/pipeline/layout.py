"""Everything that a scene draws, as batches and columns, kept up to date through its edits."""

from bisect import bisect_right

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.animated_looks import lasting_look, look_now
from renderer.pipeline.batches import Batch, Piece, batches_of, has_own_uniforms
from renderer.pipeline.looks import Look, material_records
from renderer.pipeline.overrides import Overrides
from renderer.pipeline.rig import Rig
from renderer.pipeline.sections import Columns, Extent, Section, end_of, sections_to_keep
from renderer.pipeline.vertices import anchors_of
from renderer.scene.geometry import Geometry, Lines
from renderer.scene.material import Material
from renderer.scene.revisions import Revised
from renderer.scene.table import NodeTable

_MOST_ITEMS_IN_SMALL_SCENE = 32
"""It is laid out anew in less than a millisecond."""
_NO_OVERRIDES = Overrides()
NO_ROW = -1
"""That of an item whose node has been removed."""


class Layout:
    """A scene's batches, and a column for each fact about their items."""

    def __init__(
        self, table: NodeTable, restless: frozenset[Geometry] = frozenset(), overrides: Overrides = _NO_OVERRIDES
    ) -> None:
        self.overrides = overrides
        self.structure_revision = table.structure_revision
        self.restless = restless
        """Geometry that has been edited. It is never merged, so that the next edit uploads it alone."""
        self._latest_edit = Revised.latest_edit
        self._extremes, self._posed_materials = table.material_extremes, table.posed_materials
        self.geometry_edits = self.material_edits = 0
        self.sections: tuple[Section, ...] = ()
        self.geometries: list[Geometry] = []
        """One comes again in each section that has nodes which hold it."""
        self.pieces_of_geometry: list[list[Piece]] = []
        self.batches: list[Batch] = []
        self.rig: Rig | None = None
        self._pieces: list[Piece] = []
        self._animated_pieces: list[int] = []
        self._deformed_batches: list[Batch] = []
        self._geometry_revisions: list[int] = []
        self._material_revisions: list[int] = []
        self._columns = Columns()
        self._lay_out(table, 0, table.rows_of_geometries())

    def __len__(self) -> int:
        return len(self.rows)

    def section_of(self, batch: Batch) -> Section:
        return self.sections[self._section_number(batch)]

    def element_numbers(self, items: Array, places: Array) -> Array:
        """From places in the items' batches' buffers, to those in their geometries' own."""
        return np.asarray(places - self.starts.take(items) + self._own_starts.take(items))

    def refreshed(self, table: NodeTable) -> "tuple[Layout, list[int]]":
        """This layout with the latest edits taken in, and which geometries they were to.

        Nodes that came or went may have replaced its last sections. If other edits change which items belong
        together, it is a new layout instead.
        """
        latest_edit = Revised.latest_edit
        is_alike = self._extremes == table.material_extremes and (
            self.structure_revision == table.structure_revision or self._follow_nodes(table)
        )
        is_replayed = self._posed_materials != table.posed_materials
        if is_alike and self._latest_edit == latest_edit and not (is_replayed and self._has_other_edits(table)):
            if is_replayed:
                self._repaint(table, [])
            return self, []
        revisions = [geometry.revision for geometry in self.geometries]
        edited = _changed(revisions, self._geometry_revisions)
        material_revisions = [material.revision for material in _materials(table, self._pieces)]
        repainted = _changed(material_revisions, self._material_revisions)
        restless = self.restless.union(self.geometries[index] for index in edited)
        if (
            not is_alike
            or (len(restless) > len(self.restless) and self._are_merged(edited))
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
            self.restless = restless
            self.geometry_edits += 1
            self._bounds[edited] = [self.geometries[index].bounds for index in edited]
            self._measure_geometries(Extent())
            self._make_rig(table)
            for batch in self._deformed_batches:
                vars(batch).pop("defines", None)  # The edit may have given it normals, or taken them away.
        if repainted or is_replayed:
            self._repaint(table, repainted)
        return self, edited

    def _follow_nodes(self, table: NodeTable) -> bool:
        """Take in the nodes that came and went. Returns False, with nothing changed, if it takes a new layout."""
        changed = table.turnover_since(self.structure_revision)
        if changed is None or len(self) <= _MOST_ITEMS_IN_SMALL_SCENE:
            return False
        changed += self._see_through_rows_joined_by(table, changed)
        is_changed = np.zeros(len(table) + 1, bool)
        is_changed[changed] = True
        gone = np.flatnonzero(is_changed.take(self.rows))
        # New nodes are kept out of this, because they are the likeliest to go next.
        if worn := self._worn_batches(gone):
            kept = self._section_number(worn[0])
            self._lay_out(table, kept, table.grouped_by_geometry(self._rows_after(kept).difference(changed)))
            gone = gone[gone < end_of(self.sections[:kept]).items]
        self.rows[gone] = NO_ROW
        if added := table.grouped_by_geometry(set(changed)):
            kept = sections_to_keep(self.sections, sum(len(each.parts) * len(rows) for each, rows in added.items()))
            self._lay_out(table, kept, table.grouped_by_geometry(self._rows_after(kept).union(changed)))
        self.structure_revision = table.structure_revision
        return True

    def _rows_after(self, kept: int) -> set[int]:
        return set(self.rows[end_of(self.sections[:kept]).items :].tolist()) - {NO_ROW}

    def _worn_batches(self, gone: Array) -> list[Batch]:
        """Those that cannot do without these items, or would then hold more that is removed than is left."""

        def is_worn(batch: Batch, losses: int) -> bool:
            left = np.count_nonzero(self.rows[batch.first_item :][: batch.item_count] != NO_ROW) - losses
            return bool(2 * left <= batch.item_count or batch.look.is_moved or batch.pieces[0].geometry.is_deformable)

        losses = np.bincount(self.batch_of_item.take(gone))
        return [self.batches[at] for at in np.flatnonzero(losses).tolist() if is_worn(self.batches[at], losses[at])]

    def _see_through_rows_joined_by(self, table: NodeTable, rows: list[int]) -> list[int]:
        """They share a section, because coincident surfaces must not blend in the order in which they were added."""
        added = table.grouped_by_geometry(set(rows)) if self.has_see_through else {}
        if not any(self._look_of(table, each, part.material).is_see_through for each in added for part in each.parts):
            return []
        older = np.concatenate([self.rows[batch.items] for batch in self.batches if batch.look.is_see_through])
        return list(older[older != NO_ROW].tolist())

    def _are_merged(self, indices: list[int]) -> bool:
        """Whether any of these geometries is in a merged batch."""
        batches = self.batch_of_item[np.isin(self.geometry_of_item, indices)]
        return any(self.batches[index].is_merged for index in set(batches.tolist()))

    def _section_number(self, batch: Batch) -> int:
        return bisect_right(self.sections, batch.first_item, key=lambda section: section.stop.items)

    def _lay_out(self, table: NodeTable, kept: int, rows_of_geometries: dict[Geometry, list[int]]) -> None:
        """Replace all the sections after the first `kept` with one."""
        start, geometries = end_of(self.sections[:kept]), list(rows_of_geometries)
        # A shader may refuse a geometry here, so nothing is changed before it.
        pieces_of_geometry = [
            self._pieces_of(table, geometry, index, rows)
            for index, (geometry, rows) in enumerate(rows_of_geometries.items(), start.geometries)
        ]
        batches = batches_of(table, [each for own in pieces_of_geometry for each in own], self.restless, start.items)
        pieces = [piece for batch in batches for piece in batch.pieces]
        materials = _materials(table, pieces)
        self.restless -= set(self.geometries[start.geometries :]).difference(geometries)
        self.geometries[start.geometries :] = geometries
        self.pieces_of_geometry[start.geometries :] = pieces_of_geometry
        self._geometry_revisions[start.geometries :] = [geometry.revision for geometry in geometries]
        self._pieces[start.pieces :] = pieces
        self._material_revisions[start.pieces :] = [material.revision for material in materials]
        self.batches[start.batches :] = batches
        self._animated_pieces = [index for index in self._animated_pieces if index < start.pieces]
        self._animated_pieces += [i for i, own in enumerate(pieces, start.pieces) if own.material in self._extremes]

        self._fill_columns(start, materials)
        stop = Extent(len(self.geometries), len(self._pieces), len(self.batches), len(self))
        self.sections = *self.sections[:kept], *[Section(start, stop)] * (stop != start)
        self._list_batches(table)
        self._update_looks()

    def _fill_columns(self, start: Extent, materials: list[Material]) -> None:
        pieces, batches, spliced = self._pieces[start.pieces :], self.batches[start.batches :], self._columns.spliced
        copies = np.array([len(piece.rows) for piece in pieces], np.intp)
        self._copies = spliced("copies", start.pieces, copies)
        self._piece_records = spliced("piece records", start.pieces, material_records(materials))
        records = self._piece_records[start.pieces :].repeat(copies, axis=0)
        self.material_records = spliced("material records", start.items, records)

        def of_pieces(name: str) -> Array:
            return np.array([getattr(piece, name) for piece in pieces], np.intp).repeat(copies)

        counts, starts = of_pieces("count"), of_pieces("start")
        self._own_starts = spliced("own starts", start.items, starts.copy())
        for batch in batches:
            if batch.is_merged:
                items = slice(first := batch.first_item - start.items, first + batch.item_count)
                starts[items] = counts[items].cumsum() - counts[items]
        self.counts, self.starts = spliced("counts", start.items, counts), spliced("starts", start.items, starts)
        self.element_count = int(self.counts.sum())
        self.rows = spliced("rows", start.items, np.array([row for piece in pieces for row in piece.rows], np.intp))
        self.geometry_of_item = spliced("geometries", start.items, of_pieces("geometry_index"))
        sizes = [batch.item_count for batch in batches]
        self.batch_of_item = spliced("batches", start.items, np.arange(start.batches, len(self.batches)).repeat(sizes))
        is_two_sided = np.array([batch.look.is_two_sided for batch in batches], bool).repeat(sizes)
        self.is_two_sided = spliced("sides", start.items, is_two_sided)
        bounds = np.array([geometry.bounds for geometry in self.geometries[start.geometries :]]).reshape(-1, 2, 3)
        self._bounds = spliced("bounds", start.geometries, bounds)
        self._measure_geometries(start)

    def _list_batches(self, table: NodeTable) -> None:
        batches = self.batches
        self.has_see_through = any(batch.look.is_see_through for batch in batches)
        self.stated_batches = [batch for batch in batches if batch.look.state]
        self.largest_bias = max((abs(b.look.ordering.depth_bias) for b in batches if b.look.ordering), default=0.0)
        self.shaders = list(dict.fromkeys(batch.look.shader for batch in batches if batch.look.shader))
        self.moved_batches = [batch for batch in batches if batch.look.is_moved]
        self.largest_mark = max((b.look.mark_size for b in batches if not b.look.is_sized_in_scene), default=0.0)
        self.animated_batches = [batch for batch in batches if has_own_uniforms(table, batch.pieces[0])]
        """Their looks are replaced at each new time."""
        if (deformed := [b for b in batches if b.pieces[0].geometry.is_deformable]) != self._deformed_batches:
            self._deformed_batches = deformed
            self._make_rig(table)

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
            records = self._piece_records.repeat(self._copies, axis=0)
            self.material_records = self._columns.spliced("material records", 0, records)
            self.material_edits += 1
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

    def _measure_geometries(self, start: Extent) -> None:
        spliced, own = self._columns.spliced, self.geometry_of_item[start.items :] - start.geometries
        bounds = self._bounds[start.geometries :]
        lowest, highest, anchors = bounds[:, 0], bounds[:, 1], anchors_of(bounds)
        margins = np.array([geometry.margin for geometry in self.geometries[start.geometries :]])[:, None]
        self.geometry_anchors = spliced("geometry anchors", start.geometries, anchors)
        self.centres = spliced("centres", start.items, ((lowest + highest) / 2).take(own, axis=0))
        self.extents = spliced("extents", start.items, ((highest - lowest) / 2 + margins).take(own, axis=0))
        self.anchors = spliced("anchors", start.items, anchors.take(own, axis=0))
        for batch in self.batches[start.batches :]:
            if batch.look.is_computed:
                self.anchors[batch.items] = 0

    def _make_rig(self, table: NodeTable) -> None:
        self.rig = Rig(table, self._deformed_batches, self.geometry_anchors) if self._deformed_batches else None


def _materials(table: NodeTable, pieces: list[Piece]) -> list[Material]:
    materials = [piece.material for piece in pieces]
    return [table.posed_materials.get(each, each) for each in materials] if table.posed_materials else materials


def _changed(now: list[int], before: list[int]) -> list[int]:
    return (
        []
        if now == before
        else [index for index, pair in enumerate(zip(now, before, strict=True)) if pair[0] != pair[1]]
    )
