"""Splatting (Westover 1990): each voxel that has any opacity is drawn as its footprint, from the back."""

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.state import PipelineState
from renderer.gpu.texels import TexelList
from renderer.maths.arrays import Array
from renderer.maths.grids import gradients
from renderer.maths.transforms import transform_points
from renderer.pipeline.shot import Sight
from renderer.pipeline.volumes.casting import UNITS, volume_program
from renderer.pipeline.volumes.quads import draw_quads
from renderer.pipeline.volumes.resident import Placed
from renderer.pipeline.workbench import Workbench
from renderer.scene.volume import SparseVolume

MOST_SPLATS = 2**24
_FLAT_SHARE = 0.05
"""Of the window, for each voxel: the slope that a sparse volume's outline is given."""


class Splats:
    def __init__(self, context: Context, cloud: Placed) -> None:
        volume, table = cloud.volume, cloud.look.table
        self.places, values, slopes, shares = _sparse(cloud) if isinstance(volume, SparseVolume) else _dense(cloud)
        records = np.empty((len(values), 2, 4), np.float32)
        records[:, 0, :3], records[:, 0, 3] = self.places.T, table.bins(values)
        records[:, 1, :3], records[:, 1, 3] = slopes.T / table.bin_width, shares
        self.records = TexelList(context, max(2 * len(records), 1))
        self.records.write(records.view(np.int32).reshape(-1, 4))


def draw_splats(
    bench: Workbench, sight: Sight, cloud: Placed, defines: dict[str, object], state: PipelineState
) -> None:
    splats, view = cloud.look.kept("splats", lambda: Splats(bench.context, cloud)), sight.view
    program = volume_program(bench, sight, [cloud], "volume/splats.vert", "volume/splats.frag", defines)
    splats.records.bind(UNITS[0])
    program.set("splat_records", np.array(UNITS[0], np.int32))
    relative_from_voxel = cloud.world_from_voxel.copy()
    relative_from_voxel[:3, 3] -= view.eye
    program.set("relative_from_voxel", relative_from_voxel.T.astype(np.float32))
    bench.state.apply(state)
    draw_quads(bench.context, program, np.argsort(-(view.forward @ relative_from_voxel[:3, :3]) @ splats.places))


def _visible(cloud: Placed, values: Array) -> Array:
    table = cloud.look.table
    is_visible = np.array([table.is_visible(layer, layer) for layer in np.atleast_2d(values)]).reshape(values.shape)
    if (count := np.count_nonzero(is_visible)) > MOST_SPLATS:
        raise InputError(
            f"{cloud.volume!r} has {count:,} voxels with some opacity, and splatting's limit is {MOST_SPLATS:,}: "
            "make more of them clear, or cast rays through a dense Volume"
        )
    return is_visible


def _dense(cloud: Placed) -> tuple[Array, Array, Array, Array]:
    """(3, N) places in voxel space, values, (3, N) slopes, and the share of each voxel that is inside the box."""
    assert cloud.look.grid is not None
    grid = cloud.look.grid.values
    is_visible, last = _visible(cloud, grid), np.array(grid.shape)[:, None] - 1
    indices = np.array(np.nonzero(is_visible))
    shares = 0.5 ** ((indices == 0) ^ (indices == last)).sum(axis=0)
    values = grid[is_visible]
    inwards = gradients(grid, indices)[::-1] * np.where(values < cloud.volume.survey.background, -1, 1)
    return indices[::-1].astype(np.float32), values, inwards, shares


def _sparse(cloud: Placed) -> tuple[Array, Array, Array, Array]:
    """As `_dense`. A neighbour that is not listed counts as a little lower, so that outlines are shaded."""
    volume = cloud.volume
    assert isinstance(volume, SparseVolume)
    places = transform_points(cloud.voxel_from_index, volume.indices).astype(np.int64) + 1
    sides = places.max(axis=0) + 2
    strides = np.array([sides[1] * sides[2], sides[2], 1])
    keys, is_visible = places @ strides, _visible(cloud, volume.values)
    order = np.argsort(keys)
    keys, values, is_visible = keys[order], volume.values[order].astype(np.float64), is_visible[order]
    lower = values - _FLAT_SHARE * np.ptp(volume.transfer.window)

    def neighbours(stride: int) -> Array:
        found = keys.searchsorted(keys + stride).clip(max=len(keys) - 1)
        is_listed = (keys[found] == keys + stride) & ~np.isnan(values[found])
        return np.asarray(np.where(is_listed, values[found], lower))

    slopes = np.array([neighbours(stride) - neighbours(-stride) for stride in strides.tolist()]) / 2
    return (places[order] - 1.0)[is_visible].T, values[is_visible], slopes[:, is_visible], np.ones(is_visible.sum())
