"""What a scene keeps on the device, and uploading only what has changed.

Scenes share whatever they can: a mesh or an image is uploaded once while any scene still draws it.
"""

import copy
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import cast

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.geometry import GeometryBuffers
from renderer.gpu.programs import Program
from renderer.gpu.texels import TexelList
from renderer.gpu.textures import RecordTexture
from renderer.maths.arrays import Array
from renderer.pipeline.batches import Batch
from renderer.pipeline.computed import Computed
from renderer.pipeline.layout import Layout
from renderer.pipeline.maps import Map, ResidentMaps
from renderer.pipeline.overrides import Overrides
from renderer.pipeline.poses import Poses
from renderer.pipeline.sections import Extent, Section, end_of_common
from renderer.pipeline.settings import Settings
from renderer.pipeline.shared import Shared
from renderer.pipeline.shortcuts import Shortcuts
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.vertices import Shape, Vertices, judge_solids, merge_vertices, prepare_vertices
from renderer.pipeline.volumes.resident import ResidentVolumes
from renderer.scene.geometry import Geometry, Mesh
from renderer.scene.table import NodeTable


class Uploaded:
    """Vertices and their buffers, each made when it is first needed. What is never in view costs nothing."""

    def __init__(self, context: Context, prepare: Callable[[], Vertices]) -> None:
        self._context, self._prepare = context, prepare

    @cached_property
    def vertices(self) -> Vertices:
        return self._prepare()

    @cached_property
    def buffers(self) -> GeometryBuffers:
        return GeometryBuffers(self._context, self.vertices.elements, self.vertices.attributes)

    @cached_property
    def vertex_table(self) -> TexelList:
        texels = cast(Array, self.vertices.table)
        table = TexelList(self._context, len(texels))
        table.write(texels)
        return table


class ResidentScene:
    """One scene and all its poses on one context. It holds none of them, so dropping them drops it."""

    def __init__(
        self,
        context: Context,
        shared: Shared,
        table: NodeTable,
        settings: Settings,
        computed: Mapping[Geometry, Computed],
    ) -> None:
        self._context, self._shared = context, shared
        self._joints: tuple[TexelList, Array] | None
        self.computed = _drawn_by(table, computed)
        self.layout = Layout(table, overrides=self._overrides(settings))
        self.poses = Poses(table, self.layout)
        self.volumes = ResidentVolumes(context, shared)
        self.views_to_rest = 0
        """Before hidden items are looked for again, after a search that did not pay."""
        self._sections: tuple[Section, ...] = ()
        self._shapes: list[Shape] = []
        self._geometries: list[Uploaded] = []
        self._batches: dict[Batch, Uploaded] = {}
        self.maps: dict[tuple[Map, ...], ResidentMaps] = {}
        self._tables: dict[tuple[str, Section], tuple[object, RecordTexture]] = {}
        self._load_layout()

    def refresh(self, table: NodeTable, settings: Settings, computed: Mapping[Geometry, Computed]) -> None:
        self.volumes.refresh(table)
        self.computed = _drawn_by(table, computed)
        layout, edited = self.layout.refreshed(table)
        if (overrides := self._overrides(settings, layout.overrides.with_uvs)) != layout.overrides:
            layout, edited = Layout(table, layout.restless, overrides), []
        if layout is not self.layout:
            self.layout = layout
            self._load_layout()
        elif layout.sections is not self._sections:
            self._load_sections(kept := end_of_common(self._sections, layout.sections))
            if self.shortcuts is not None:
                self.shortcuts.follow(kept.geometries)
        if edited:
            for index in edited:
                self._shapes[index] = self._shape(index)
                self._geometries[index] = self._geometry(index)
            # Geometry that is edited is never merged, so these batches are cheap to find again.
            self._batches |= {
                batch: self._batch(batch) for index in edited for batch in self._own_batches.get(index, ())
            }
            if self.shortcuts is not None:
                self.shortcuts.forget(edited)
        for batch in layout.animated_batches:
            self.maps[batch.look.maps] = ResidentMaps(self._context, self._shared, batch.look.maps)
        if not self.poses.are_current(table, layout):
            self.poses = Poses(table, layout, self.poses)

    def vertices(self, batch: Batch) -> Uploaded | Computed:
        return self.computed[batch.pieces[0].geometry] if batch.look.is_computed else self._batches[batch]

    def are_solid(self, indices: list[int]) -> list[bool]:
        """Whether each of these meshes is closed and wound outwards."""
        return judge_solids([(self._shapes[index], cast(Mesh, self.layout.geometries[index])) for index in indices])

    def bind_records(self, batch: Batch, program: Program) -> None:
        """Give the program the poses, joints and materials of a batch's items."""
        first, layout, poses = batch.first_item, self.layout, self.poses
        if batch.item_count > 1:
            section = layout.section_of(batch)
            program.set("first_item", np.array(first - section.start.items, np.int32))
            self._bind_table("pose_table", section, poses.records, poses.lineage)
            if not batch.has_one_material:
                self._bind_table("material_table", section, layout.material_records, layout.material_edits)
        else:
            program.set("pose_record", poses.records[first])
        if batch.has_one_material:
            program.set("material_record", layout.material_records[first])
        if (rig := self.layout.rig) is not None and batch.pieces[0].geometry_index in rig.spans:
            program.set("joint_span", rig.spans[batch.pieces[0].geometry_index])
            self._batches[batch].vertex_table.bind(SLOTS["vertex_table"])
            self._joint_table(cast(Array, self.poses.joint_texels)).bind(SLOTS["joint_table"])

    def _overrides(self, settings: Settings, had_uvs: bool = False) -> Overrides:
        stale = {geometry: own.has_stale_normals for geometry, own in self.computed.items()}
        return Overrides(had_uvs or settings.shows_uvs, settings.shader, settings.state, stale)

    def _joint_table(self, texels: Array) -> TexelList:
        table, held = self._joints or (TexelList(self._context, len(texels)), None)
        if held is not texels:
            table.write(texels)
            self._joints = table, texels
        return table

    def _bind_table(self, name: str, section: Section, records: Array, stamp: object) -> None:
        """Each section has tables of its own, so a new one uploads nothing of the others'."""
        held, table = self._tables.get((name, section), (None, None))
        if table is None or held != stamp:
            table = table or RecordTexture(self._context, len(records[section.items]))
            table.hold(records[section.items])
            self._tables[name, section] = stamp, table
        table.bind(SLOTS[name])

    def _load_layout(self) -> None:
        self._load_sections(Extent())
        self.shortcuts = Shortcuts(self.layout, self._shapes) if self._context.is_software else None

    def _load_sections(self, kept: Extent) -> None:
        """Each new collection is whole before the old one goes, so whatever is in both stays on the device."""
        layout, indices = self.layout, range(kept.geometries, len(self.layout.geometries))
        self._shapes[kept.geometries :] = [self._shape(index) for index in indices]
        self._geometries[kept.geometries :] = [self._geometry(index) for index in indices]
        self._batches = {batch: self._batches.get(batch) or self._batch(batch) for batch in layout.batches}
        lasting = {batch.look.maps: self.maps.get(batch.look.maps) for batch in layout.batches[: kept.batches]}
        self.maps = {
            maps: lasting.get(maps) or ResidentMaps(self._context, self._shared, maps)
            for maps in {batch.look.maps for batch in layout.batches}
        }
        self._tables = {key: table for key, table in self._tables.items() if key[1] in layout.sections}
        self._sections, self._joints = layout.sections, None
        self._own_batches: dict[int, list[Batch]] = {}
        for batch in layout.batches:
            self._own_batches.setdefault(batch.pieces[0].geometry_index, []).append(batch)

    def _shape(self, index: int) -> Shape:
        geometry = self.layout.geometries[index]
        return self._shared.get(geometry.shape_token, lambda: Shape(geometry, self.layout.geometry_anchors[index]))

    def _geometry(self, index: int) -> Uploaded:
        geometry, shape, pieces = (
            self.layout.geometries[index],
            self._shapes[index],
            self.layout.pieces_of_geometry[index],
        )
        mapped = [piece.look for piece in pieces if piece.look.uv_sets or piece.look.tangent_uv_set is not None]
        uv_sets = frozenset().union(*(look.uv_sets for look in mapped))
        tangent_uv_set = next((look.tangent_uv_set for look in mapped if look.tangent_uv_set is not None), None)
        # The copy keeps today's arrays, whatever is done to the geometry before it first comes into view.
        return self._shared.get(
            (geometry.data_token, uv_sets, tangent_uv_set),
            lambda: Uploaded(
                self._context, partial(prepare_vertices, copy.copy(geometry), shape, uv_sets, tangent_uv_set)
            ),
        )

    def _batch(self, batch: Batch) -> Uploaded:
        members = [
            (self._geometries[piece.geometry_index], piece.start, piece.count, len(piece.rows))
            for piece in batch.pieces
        ]
        if not batch.is_merged:
            return members[0][0]
        names = batch.look.attributes

        def merge() -> Vertices:
            return merge_vertices(
                [(source.vertices, start, count, copies) for source, start, count, copies in members], names
            )

        return self._shared.get((names, *members), lambda: Uploaded(self._context, merge))


def _drawn_by(table: NodeTable, computed: Mapping[Geometry, Computed]) -> dict[Geometry, Computed]:
    return {geometry: own for geometry, own in computed.items() if geometry in table.rows_of_geometries()}
