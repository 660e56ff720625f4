"""What volumes give to one pixel. Their shaders read whole pictures, so each is drawn again aside at full size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from renderer.gpu.queries import Counter
from renderer.gpu.state import PipelineState
from renderer.gpu.targets import Format, Target, keeping_bound
from renderer.maths.arrays import Array
from renderer.pipeline.tracing import VolumeCall
from renderer.pipeline.volumes.hits import hit_program
from renderer.pipeline.workbench import Workbench


class Hit(NamedTuple):
    samples: int
    is_nearest: bool
    depth: float | None = None
    color: Array | None = None
    """Linear. Both are None where the ray through the pixel's centre misses."""


def hit_at(bench: Workbench, call: VolumeCall, x: int, y: int) -> Hit:
    """Of a solid volume, tested against the target that is bound."""
    only_here = PipelineState(viewport=(x, y, 1, 1))
    harmless = only_here._replace(color_write=False, depth_write=False)

    def draw(outputs: tuple[str, ...], samples: int, state: PipelineState) -> None:
        program = hit_program(bench, call.sight, call.volumes[0], outputs, samples, is_linear=True)
        bench.state.apply(state)
        program.cover_target()

    def count(state: PipelineState) -> int:
        with Counter(bench.context) as counter:
            draw((), call.samples, state)
        return counter.count

    hit = Hit(count(harmless._replace(depth_test=None)), count(harmless) > 0)
    if not hit.samples:
        return hit
    outputs = "color", "depth"
    color, depth = _drawn_aside(bench, call, outputs, x, y, lambda: draw(outputs, 1, only_here))
    return hit._replace(depth=float(depth[0]), color=color) if color[3] else hit


def cloud_color_at(bench: Workbench, call: VolumeCall, run: Callable[[], None], x: int, y: int) -> Array | None:
    """Linear, with straight alpha. None where the clouds are clear."""
    color = _drawn_aside(bench, call, call.outputs, x, y, run)[call.outputs.index("color")]
    return np.append(color[:3] / color[3], color[3]) if color[3] > 0 else None


def _drawn_aside(
    bench: Workbench, call: VolumeCall, outputs: tuple[str, ...], x: int, y: int, run: Callable[[], None]
) -> list[Array]:
    width, height = call.sight.view.size
    formats: dict[str, Format] = dict.fromkeys(outputs, "rgba32f")
    values, picture = [], np.empty((height, width, 4), np.float32)
    with keeping_bound(bench.context):
        target = bench.clear(Target(bench.context, (width, height), formats))
        run()
        for name in outputs:
            target.read_into(name, picture)
            values.append(picture[y, x].copy())
    return values
