"""Volumes in the mode "first", which are solid surfaces to every other pass."""

from dataclasses import replace

import numpy as np

from renderer.gpu.state import PipelineState
from renderer.pipeline.queue import fit_clip_planes
from renderer.pipeline.shot import Sight
from renderer.pipeline.variants import output_defines
from renderer.pipeline.volumes.casting import cast, volume_program
from renderer.pipeline.workbench import Workbench


def with_room_for_hits(sight: Sight) -> Sight:
    """With near and far planes that hold them too."""
    solids, own = sight.shot.scene.volumes.in_view(sight.view, are_solid=True), sight.draw_list
    if not solids:
        return sight
    fronts, backs = np.transpose([each.reach(sight.view) for each in solids])
    near, far = fit_clip_planes(sight.view, fronts, backs)
    depths = max(near, fronts.min()), min(far, backs.max())
    if own.surfaces or sight.shot.guides:
        near, far = min(near, own.near), max(far, own.far)
        depths = min(depths[0], own.depths[0]), max(depths[1], own.depths[1])
    return sight._replace(draw_list=replace(own, near=near, far=far, depths=depths))


def draw_hits(bench: Workbench, sight: Sight, outputs: tuple[str, ...], samples: int, is_linear: bool) -> None:
    """Into the target that is bound."""
    settings = sight.shot.settings
    for each in sight.shot.scene.volumes.in_view(sight.view, are_solid=True):
        flags = {
            "LINEAR_TARGET": is_linear,
            "CHANNEL": settings.channel,
            f"CHANNEL_{settings.channel}".upper(): settings.channel,
        }
        defines = output_defines(outputs, samples, settings.tone_mapping) | {name: 1 for name in flags if flags[name]}
        defines |= bench.depth_defines(sight)
        program = volume_program(bench, sight, [each], "fullscreen.vert", "volume/hit.frag", defines)
        assert each.look.level is not None
        level = each.look.table.places(each.look.level)
        program.set("level", np.array([level, -1 if each.look.is_hollow else 1], np.float32))
        program.set("node_id", np.array(each.node_id, np.int32))
        program.set("depth_range", np.array(sight.draw_list.depths, np.float32))
        cast(bench, sight, [each], program, PipelineState())
