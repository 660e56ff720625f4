"""Texture slices: planes that face the camera, laid over one another from the back."""

import math

import numpy as np

from renderer.gpu.state import PipelineState
from renderer.pipeline.shot import Sight
from renderer.pipeline.volumes.casting import volume_program
from renderer.pipeline.volumes.quads import draw_quads
from renderer.pipeline.volumes.resident import Placed
from renderer.pipeline.workbench import Workbench

_BOX_FACES = 6


def draw_slices(
    bench: Workbench, sight: Sight, cloud: Placed, defines: dict[str, object], state: PipelineState
) -> None:
    view, reach = sight.view, cloud.reach(sight.view)
    assert reach is not None
    nearest, farthest = max(reach[0], view.near_limit), min(reach[1], view.far_limit)
    voxels_per_depth = np.linalg.norm(np.linalg.solve(cloud.world_from_voxel[:3, :3], view.forward))
    count = max(1, math.ceil((farthest - nearest) * voxels_per_depth / cloud.step))
    program = volume_program(bench, sight, [cloud], "volume/slices.vert", "volume/slices.frag", defines)
    program.set("slabs", np.array([nearest, (farthest - nearest) / count], np.float32))
    bench.state.apply(state._replace(clip_planes=_BOX_FACES))
    draw_quads(bench.context, program, np.arange(count)[::-1])
