"""Giving a program its volumes, and casting a ray through each pixel that they cover."""

from collections.abc import Callable, Mapping

import numpy as np

from renderer.gpu.programs import Program
from renderer.gpu.state import PipelineState
from renderer.gpu.textures import drop_samplers
from renderer.maths.arrays import Array
from renderer.pipeline.caps import relative_planes
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.tracing import VolumeCall
from renderer.pipeline.volumes.ordering import MOST_TOGETHER, rectangle_of
from renderer.pipeline.volumes.resident import Placed
from renderer.pipeline.workbench import Workbench, fog_uniforms

UNITS = [SLOTS[f"map_{index}"] for index in range(9)] + [SLOTS["stacked_maps"]]
"""No volume's pass reads a material's maps, and each draw of a surface binds its own."""
*_VALUE_UNITS, _TABLE_UNIT, _BLOCK_UNIT, SPAN_UNIT, EDGE_UNIT = UNITS
assert len(_VALUE_UNITS) == MOST_TOGETHER
_FARTHEST = 1e30


def volume_program(
    bench: Workbench, sight: Sight, group: list[Placed], vertex: str, fragment: str, defines: Mapping[str, object]
) -> Program:
    """With all that shaders/volume/field.glsl and ray.glsl read."""
    view, settings, volumes = sight.view, sight.shot.settings, [each.volume for each in group]
    may_shade = settings.shading != "unlit" and volumes[0].mode in ("composite", "first") and not settings.channel
    shaded = sum(1 << index for index, each in enumerate(volumes) if each.shaded and may_shade)
    holed = sum(1 << index for index, each in enumerate(group) if each.look.grid and each.look.grid.has_holes)
    own: dict[str, object] = dict(sight.shot.lighting.defines) | {"DIRECTIONAL_CASTERS": 0, "LOCAL_CASTERS": 0}
    own |= {"VOLUMES": len(group), "SHADED": shaded, "HOLED": holed, "CLIP_PLANES": len(settings.clip_planes)}
    own |= {"PERSPECTIVE": 1} if view.is_perspective else {}
    fog = None if settings.channel else settings.fog
    own |= {"FOG": 1, f"FOG_{fog.kind}".upper(): 1} if fog else {}
    program = bench.programs.get(vertex, fragment, tuple((own | dict(defines)).items()))
    for name, values in (fog_uniforms(fog) if fog else {}).items():
        program.set(name, values)

    drop_samplers(bench.context, UNITS)
    tables, blocks = sight.shot.scene.volumes.textures(group)
    tables.bind(_TABLE_UNIT)
    if blocks is not None:
        blocks.bind(_BLOCK_UNIT)
    for each, unit in zip(group, _VALUE_UNITS, strict=False):
        if each.look.grid is not None and program.reads("volume_values"):
            each.look.grid.texture.bind(unit)
    units = {
        "values": _VALUE_UNITS,
        "tables": _TABLE_UNIT,
        "blocks": _BLOCK_UNIT,
        "spans": SPAN_UNIT,
        "edges": EDGE_UNIT,
    }
    for name, value in units.items():
        program.set(f"volume_{name}", np.array(value, np.int32))

    middle = float((np.mean([each.corners for each in group], axis=(0, 1)) - view.eye) @ view.forward)
    layers = np.cumsum([0] + [len(each.look.blocks) for each in group[:-1]])
    records = [_record(each, view.eye, layer) for each, layer in zip(group, layers, strict=True)]
    program.set("volume_records", np.array(records, np.float32))
    program.set("ray_limits", np.array([view.near_limit, min(view.far_limit, _FARTHEST), middle], np.float32))
    if settings.clip_planes:
        program.set("clip_planes", relative_planes(settings.clip_planes, view, None))
    return program


def cast(bench: Workbench, sight: Sight, group: list[Placed], program: Program, state: PipelineState) -> None:
    """Into the target that is bound."""
    low, high = rectangle_of(group, sight.view)
    bench.state.apply(state._replace(viewport=(*low.tolist(), *(high - low).tolist())))
    program.cover_target()
    bench.state.apply(state._replace(viewport=(0, 0, *sight.view.size)))
    bench.context.flush()


def traced(bench: Workbench, call: VolumeCall, run: Callable[[], None]) -> None:
    run() if bench.tracer is None else bench.tracer.draw_volumes(call, run)


def _record(placed: Placed, eye: Array, first_block_layer: int) -> Array:
    """(9, 4), as shaders/volume/field.glsl reads it."""
    grid, table, record = placed.look.grid, placed.look.table, np.zeros((9, 4))
    record[:3] = np.linalg.inv(placed.world_from_voxel)[:3]
    record[:3, 3] = record[:3, :3] @ (eye - placed.world_from_voxel[:3, 3])
    record[3] = *placed.box[0], placed.step
    record[4] = *placed.box[1], table.unit
    record[5] = *placed.layers_per_voxel, np.ptp(table.places(np.array(placed.volume.transfer.window)))
    record[7, 3] = placed.volume.survey.clear_slope / table.bin_width
    record[8, :2] = table.places(placed.volume.survey.background), table.last_alike
    if grid is not None:
        record[6] = *(1 / np.array(grid.values.shape[::-1])), first_block_layer
        record[7, :3] = grid.scale / table.bin_width, table.places(grid.offset), grid.block_side
    return record
