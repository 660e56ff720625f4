"""Counting the fragments that the rasteriser makes at each pixel, hidden or not."""

from renderer.gpu.targets import Target
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.variants import output_defines
from renderer.pipeline.workbench import Workbench


def count_overdraw(bench: Workbench, sight: Sight, purpose: object) -> Target:
    counts = bench.clear(bench.target(purpose, sight.view.size, {"overdraw": "r32f"}))
    bench.look_through(sight)
    bench.draw(sight, sight.draw_list.surfaces, "count", ["overdraw"])
    return counts


def show_overdraw(bench: Workbench, sight: Sight, stage: Target) -> None:
    count_overdraw(bench, sight, "shown").bind_as_texture("overdraw", SLOTS["staged_color"])
    bench.cover(stage, bench.screen_program("overdraw.frag", output_defines(stage.names, 1, "none")))
