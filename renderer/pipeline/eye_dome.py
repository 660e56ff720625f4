"""Eye-dome lighting (Boucheny 2009): shading from the depth picture alone, for points that have no normals."""

from functools import partial

from renderer.gpu.targets import Format, Target
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.variants import output_defines
from renderer.pipeline.workbench import Workbench


def shade_by_depth(bench: Workbench, sight: Sight, stage: Target, samples: int) -> None:
    """Darken the stage, whose colour must be linear, and leave it bound."""
    assert stage.depth is not None
    # A shader may not read a depth buffer that its target has.
    formats: dict[str, Format] = dict.fromkeys(stage.names, "rgba32f")
    colors = bench.kept(
        stage.size, (stage, None), partial(Target, bench.context, stage.size, formats, samples, sharing=stage)
    )
    stage.depth.bind(SLOTS["solid_depth"])
    defines = output_defines(stage.names, samples, "none") | bench.depth_defines(sight)
    bench.cover(
        colors, bench.screen_program("eye_dome.frag", defines, radius=2 * int(sight.view.mark_scale)), "multiply"
    )
    stage.use()
