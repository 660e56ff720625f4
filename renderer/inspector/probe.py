"""Drawing a few of a picture's pixels again, aside, to see what the rasteriser and the shaders make of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from renderer.gpu.queries import Counter
from renderer.gpu.state import PipelineState
from renderer.gpu.targets import DepthBuffer, Format, Target
from renderer.maths.arrays import Array
from renderer.pipeline.queue import Draw
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.submitting import element_count, part_of, submit
from renderer.pipeline.tracing import Call
from renderer.pipeline.workbench import Workbench
from renderer.scene.draw_state import MOST_CLIP_PLANES, Rectangle

_UNWRITTEN = -3e38
_BRANCHES = 16
_KEEP_ALL = np.tile(np.array([0, 0, 0, 1], np.float32), (MOST_CLIP_PLANES, 1))


class Probe:
    """Of one rectangle of pixels."""

    def __init__(self, bench: Workbench, pixels: Rectangle) -> None:
        x, y, width, height = pixels
        # Derivatives are taken in blocks of 2x2, which must be the picture's own.
        self._bench, self._corner, self._own = bench, (x - x % 2, y - y % 2), (x % 2, y % 2, width, height)
        self._size = width + 2 - width % 2, height + 2 - height % 2
        self._counters = [Counter(bench.context) for _ in range(_BRANCHES)]

    def covering(self, call: Call) -> list[Draw]:
        """Each element of a draw that the rasteriser gives a sample here, whichever way it faces, in order."""
        call, layout = covering_call(call), call.sight.shot.scene.layout
        self._target(call)

        def search(draw: Draw) -> Iterator[Draw]:
            total = element_count(draw, layout)
            edges = sorted({total * step // _BRANCHES for step in range(_BRANCHES + 1)})
            parts = [part_of(draw, layout, first, last) for first, last in pairwise(edges)]
            program = self._bench.surfaces.prepare(self._aside(call), self._adjusting(depth_test=None))
            for part, counter in zip(parts, self._counters, strict=False):
                with counter:
                    submit(call.sight, part, program)
            for part in [part for part, counter in zip(parts, self._counters, strict=False) if counter.count]:
                yield from [part] if element_count(part, layout) == 1 else search(part)

        return list(search(call.draw))

    def count(self, call: Call) -> int:
        """Of the samples that a draw writes."""
        self._target(call)
        with self._counters[0] as counter:
            self._bench.surfaces.run(self._aside(call), self._adjusting(depth_test=None))
        return counter.count

    def values(self, call: Call) -> tuple[dict[str, Array], Array]:
        """Each output of a draw as (H, W, samples, 4), and which of those samples it wrote."""
        target = self._target(call)
        self._bench.surfaces.run(self._aside(call), self._adjusting())
        values = {name: self._samples(target, name, call.kind.samples) for name in call.kind.outputs}
        return values, values[call.kind.outputs[0]][..., 3] != np.float32(_UNWRITTEN)

    def sample_places(self, call: Call) -> Array:
        return self._target(call).sample_places(call.kind.samples)

    def _target(self, call: Call) -> Target:
        bench, samples = self._bench, call.kind.samples
        formats: dict[str, Format] = dict.fromkeys(call.kind.outputs, "rgba32f")

        def make() -> Target:
            return Target(bench.context, self._size, formats, samples, DepthBuffer(bench.context, self._size, samples))

        # It is kept with the frame's targets, which those of another size could put out.
        target = bench.kept(call.sight.view.size, ("probe", self._size, *formats, samples), make)
        return bench.clear(target, dict.fromkeys(formats, (_UNWRITTEN,) * 4))

    def _aside(self, call: Call) -> Call:
        corner = np.array([*self._corner, 0, 0], np.float32)
        kind = call.kind._replace(probe=call.kind.probe or "pixels", may_test_late=False, prepass=None)
        return call._replace(kind=kind, uniforms={**call.uniforms, "probe_corner": corner})

    def _adjusting(self, **changes: Any) -> Callable[[PipelineState], PipelineState]:
        def adjust(state: PipelineState) -> PipelineState:
            assert state.viewport is not None
            x, y, width, height = state.viewport
            viewport = x - self._corner[0], y - self._corner[1], width, height
            own = PipelineState(viewport=viewport, scissor=self._own, clip_planes=state.clip_planes)
            return own._replace(cull=state.cull, clockwise=state.clockwise, polygon=state.polygon)._replace(**changes)

        return adjust

    def _samples(self, target: Target, name: str, samples: int) -> Array:
        bench, (width, height), (x, y, own_width, own_height) = self._bench, self._size, self._own
        spread = Target(bench.context, (width * samples, height), {"values": "rgba32f"})
        target.bind_as_texture(name, SLOTS["frame_color"])
        bench.cover(spread, bench.screen_program("samples.frag", {"SAMPLES": samples}))
        spread.read_into("values", values := np.empty((height, width * samples, 4), np.float32))
        return values.reshape(height, width, samples, 4)[y : y + own_height, x : x + own_width]


def covering_call(call: Call, is_clipped: bool = False, is_culled: bool = False) -> Call:
    """The same triangles, with a shader that discards nothing, and writes their weights and depth."""
    state = call.draw.state and replace(call.draw.state, blend=None)
    draw = call.draw._replace(state=state, faces=call.draw.faces if is_culled else "both")
    kind = call.kind._replace(role="cover", outputs=("weights",), lighting=())
    return Call(call.sight, draw, kind, call.uniforms if is_clipped else {**call.uniforms, "clip_planes": _KEEP_ALL})


def with_corners(call: Call) -> Call:
    """A call for one triangle, told which vertices are its corners."""
    assert call.draw.ranges is not None
    corners = call.sight.shot.scene.vertices(call.draw.batch).vertices.elements[call.draw.ranges[0][0]]
    return call._replace(uniforms={**call.uniforms, "weighted_corners": np.resize(corners, 3).astype(np.int32)})
