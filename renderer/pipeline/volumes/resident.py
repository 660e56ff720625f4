"""A scene's volumes as they stand now, and what they keep on the device."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.textures import GridTexture, WordTable
from renderer.maths.arrays import Array
from renderer.maths.bounds import box_corners
from renderer.maths.boxes import separating_plane
from renderer.maths.transforms import transform_points
from renderer.pipeline.shared import Shared
from renderer.pipeline.view import View
from renderer.pipeline.volumes.grid import Grid
from renderer.pipeline.volumes.tables import Table
from renderer.scene.revisions import Revised
from renderer.scene.table import NodeTable
from renderer.scene.volume import Volume, Voxels

Kept = TypeVar("Kept")
_USUAL_STEP, _FINEST_STEP = 0.5, 0.2
"""Voxels."""
_MOST_STEPS = 6000
"""Along a ray. llvmpipe ends a shader's loops after 65,535 turns in all, and a pixel may cast four rays."""
_DEEPEST_STEP = 0.6
"""The most optical depth that a step should have."""


class Look:
    """A volume's values with one transfer function or level. Nodes and scenes share it."""

    def __init__(self, volume: Voxels, grid: Grid | None) -> None:
        self.grid, self.table = grid, Table(volume.transfer, volume.range)
        self.level = volume.level if isinstance(volume, Volume) and volume.mode == "first" else None
        self.is_hollow = self.level is not None and volume.survey.is_hollow(self.level)
        self._mode, self._kept = volume.mode, dict[Hashable, Any]()

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]  # type: ignore[no-any-return]

    @cached_property
    def blocks(self) -> Array:
        """What a ray in this mode reads to pass a block by."""
        assert self.grid is not None
        if self.level is not None:
            return self.grid.leaps_to_level(self.level)
        return self.grid.leaps_to_visible(self.table) if self._mode == "composite" else self.grid.peaks(self.table)


class Placed:
    """A volume at a node."""

    def __init__(self, volume: Voxels, look: Look, world_from_object: Array, node_id: int) -> None:
        self.volume, self.look, self.node_id = volume, look, node_id
        self.corners = transform_points(world_from_object, box_corners(volume.bounds))
        if look.grid is None:
            self.voxel_from_index = np.eye(4)
            self.voxel_from_index[:3, 3] = -0.5 - volume.index_bounds[0]
        else:
            self.voxel_from_index = look.grid.voxel_from_index
        self.box = transform_points(self.voxel_from_index, volume.index_bounds)
        object_from_voxel = np.diag([*volume.spacing, 1]) @ np.linalg.inv(self.voxel_from_index)
        self.world_from_voxel = world_from_object @ object_from_voxel
        self.layers_per_voxel = self.voxel_from_index[:3, :3] @ volume.spacing / volume.layer

    @cached_property
    def step(self) -> float:
        """By default short enough that no step hides its own far end, whose colour may differ."""
        densest = self.look.table.extinction.max() * self.layers_per_voxel.max() * (self.volume.mode == "composite")
        usual = max(_USUAL_STEP / max(float(densest) * _USUAL_STEP / _DEEPEST_STEP, 1), _FINEST_STEP)
        return max(getattr(self.volume, "step", None) or usual, math.dist(*self.box) / _MOST_STEPS)

    def reach(self, view: View) -> tuple[float, float] | None:
        """Its nearest and farthest depths, if it may be in view."""
        planes = view.planes(margin=1)
        heights = planes[:, :3] @ (self.corners - view.eye).T + planes[:, 3:]
        nearest, farthest = float(heights[4].min()), float(heights[4].max())
        is_in_view = heights[:4].max(axis=1).min() >= 0 and farthest > view.near_limit and nearest <= view.far_limit
        return (nearest, farthest) if is_in_view else None


class ResidentVolumes:
    def __init__(self, context: Context, shared: Shared) -> None:
        self._context, self._shared = context, shared
        self._stamp: object = None
        self.placed: list[Placed] = []
        self.has_any = False
        self._textures: dict[tuple[Look, ...], tuple[WordTable, GridTexture | None]] = {}
        self._planes: dict[tuple[Placed, Placed], Array | None] = {}

    def refresh(self, table: NodeTable) -> None:
        if self._stamp == (stamp := (table.revision, Revised.latest_edit)):
            return
        world = table.world()[0]
        # A volume that is scaled to nothing has no thickness, and so no opacity.
        shown = [(row, each) for row, each in table.shown_volumes() if np.linalg.matrix_rank(world[row, :3, :3]) == 3]
        self.placed = [Placed(each, self._look(each), world[row], int(table.ids[row])) for row, each in shown]
        looks = {each.look for each in self.placed}
        self._textures = {group: kept for group, kept in self._textures.items() if looks.issuperset(group)}
        self._stamp, self._planes, self.has_any = stamp, {}, bool(table.rows_holding(Voxels))

    def in_view(self, view: View, are_solid: bool) -> list[Placed]:
        """The first-hit surfaces, or else the clouds."""
        return [each for each in self.placed if (each.volume.mode == "first") == are_solid and each.reach(view)]

    def textures(self, group: list[Placed]) -> tuple[WordTable, GridTexture | None]:
        """The tables of volumes that are drawn together, one below another, and likewise their blocks."""
        if (looks := tuple(each.look for each in group)) not in self._textures:
            tables = WordTable(self._context, np.concatenate([look.table.texels for look in looks]))
            has_blocks = looks[0].grid is not None and group[0].volume.mode != "average"
            blocks = GridTexture(self._context, _stacked(looks), is_whole=True) if has_blocks else None
            self._textures[looks] = tables, blocks
        return self._textures[looks]

    def plane_between(self, first: Placed, second: Placed) -> Array | None:
        """One that has the first on its positive side, or None if they overlap."""
        if (first, second) not in self._planes:
            self._planes[first, second] = separating_plane(first.corners, second.corners)
        return self._planes[first, second]

    def _look(self, volume: Voxels) -> Look:
        grid = None
        if isinstance(volume, Volume):
            grid = self._shared.get(volume.data_token, lambda: Grid(self._context, volume))
        transfer, level = volume.transfer, getattr(volume, "level", None) if volume.mode == "first" else None
        key = volume.data_token, volume.mode, level, transfer, transfer.revision
        return self._shared.get(key, lambda: Look(volume, grid))


def _stacked(looks: tuple[Look, ...]) -> Array:
    _, height, width = np.max([look.blocks.shape for look in looks], axis=0)
    layers = [np.pad(b, ((0, 0), (0, height - b.shape[1]), (0, width - b.shape[2]))) for b in (k.blocks for k in looks)]
    return np.concatenate(layers)[..., None]
