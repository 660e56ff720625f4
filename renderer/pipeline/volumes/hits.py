"""Volumes in the mode "first", which are solid surfaces to every other pass."""

from functools import partial

import numpy as np

from renderer.gpu.programs import Program, defines_of
from renderer.gpu.state import PipelineState
from renderer.pipeline.shot import Sight
from renderer.pipeline.tracing import VolumeCall
from renderer.pipeline.variants import output_defines
from renderer.pipeline.volumes.casting import cast, traced, volume_program
from renderer.pipeline.volumes.resident import Placed
from renderer.pipeline.workbench import Workbench


def draw_hits(bench: Workbench, sight: Sight, outputs: tuple[str, ...], samples: int, is_linear: bool) -> None:
    """Into the target that is bound."""
    for each in sight.shot.scene.volumes.in_view(sight.view, are_solid=True):
        call = VolumeCall(sight, [each], outputs, samples)
        traced(bench, call, partial(_draw_hit, bench, call, is_linear))


def _draw_hit(bench: Workbench, call: VolumeCall, is_linear: bool) -> None:
    program = hit_program(bench, call.sight, call.volumes[0], call.outputs, call.samples, is_linear)
    cast(bench, call.sight, call.volumes, program, PipelineState())


def hit_program(
    bench: Workbench, sight: Sight, solid: Placed, outputs: tuple[str, ...], samples: int, is_linear: bool
) -> Program:
    settings, channel = sight.shot.settings, sight.shot.settings.channel
    flags = {"LINEAR_TARGET": is_linear, "CHANNEL": channel, f"CHANNEL_{channel}".upper(): channel}
    defines = output_defines(outputs, samples, settings.tone_mapping) | defines_of(flags)
    defines |= bench.depth_defines(sight)
    program = volume_program(bench, sight, [solid], "fullscreen.vert", "volume/hit.frag", defines)
    assert solid.look.level is not None
    level = solid.look.table.places(solid.look.level)
    program.set("level", np.array([level, -1 if solid.look.is_hollow else 1], np.float32))
    program.set("node_id", np.array(solid.node_id, np.int32))
    program.set("depth_range", np.array(sight.draw_list.depths, np.float32))
    return program
