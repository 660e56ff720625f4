"""Every fragment of one pixel, and what became of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args, overload

import numpy as np

from renderer.gpu.programs import Defines
from renderer.gpu.queries import Counter, uncounted
from renderer.gpu.state import PipelineState
from renderer.gpu.targets import keeping_bound
from renderer.inspector.probe import Probe, covering_call, with_corners
from renderer.inspector.subject import Subject, face_of, label_of
from renderer.inspector.volume_fragments import cloud_color_at, hit_at
from renderer.inspector.wording import Report, numbers, table
from renderer.maths.arrays import Array, whole_number
from renderer.maths.colour import srgb_from_linear
from renderer.pipeline.draw_states import blend_of
from renderer.pipeline.queue import reach_of
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.settings import COLOR_OUTPUTS
from renderer.pipeline.submitting import element_count, part_of, ranges_of
from renderer.pipeline.tracing import Call, Tracer, VolumeCall
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench
from renderer.scene.camera import Camera
from renderer.scene.node import Node

Fate = Literal[
    "clipped", "culled", "failed scissor", "discarded", "failed stencil", "failed depth", "masked", "blended", "written"
]
"""In the order of the tests. A triangle may be drawn in several passes, and has the farthest that it got in any."""
_LAYERING = ("peel", "layer", "remainder")


@dataclass(frozen=True, eq=False)
class Fragment:
    node: Node
    face: int
    triangle: int
    """Both are as the outputs of those names count, and -1 for a cap or a volume."""
    fate: Fate
    depth: float | None
    """A see-through volume has none."""
    barycentric: Array | None
    """At the pixel's centre, which at an edge may lie just outside the triangle."""
    color: Array | None
    """As it was shaded, in the form of the `color` output. None if it never was."""
    samples: int
    """How many of the pixel's it covers."""
    watched: Array | None = None


@dataclass(frozen=True, eq=False)
class PixelHistory(Report, Sequence[Fragment]):
    x: int
    y: int
    fragments: tuple[Fragment, ...]
    color: Array
    """The pixel as it was rendered."""

    @overload
    def __getitem__(self, index: int) -> Fragment: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Fragment, ...]: ...
    def __getitem__(self, index: int | slice) -> Fragment | tuple[Fragment, ...]:
        return self.fragments[index]

    def __len__(self) -> int:
        return len(self.fragments)

    def __str__(self) -> str:
        columns = 7 + any(each.watched is not None for each in self)
        rows = [("node", "face", "depth", "weights", "samples", "colour", "fate", "watched")[:columns]]
        for each in self:
            where = label_of(each.node), str(each.face), numbers(each.depth, 6), numbers(each.barycentric, 3)
            rows.append((*where, str(each.samples), numbers(each.color), each.fate, numbers(each.watched))[:columns])
        body = table(rows) if self.fragments else "  Nothing covers it."
        return f"Pixel ({self.x}, {self.y})\n{body}\nRendered colour: {numbers(self.color)}"


def pixel_history(
    scene: Any, camera: Camera | None, x: int, y: int, *, renderer: Renderer | None = None, **settings: Any
) -> PixelHistory:
    """The fragments of `frame.color[y, x]`, in the order that they were drawn. The settings are those of `render`."""
    subject = Subject(scene, camera, renderer, settings)
    x, y = whole_number(x, "x", 0, subject.size[0] - 1), whole_number(y, "y", 0, subject.size[1] - 1)
    with subject.renderer.opened() as (bench, _):
        recorder = _Recorder(bench, subject, x, y)
        frame = subject.render(recorder, outputs="color")
    return PixelHistory(x, y, tuple(recorder.fragments.values()), frame.color[y, x].copy())


def _as_output(color: Array) -> Array:
    return np.asarray(np.rint(255 * np.clip(np.nan_to_num([*srgb_from_linear(color[:3]), color[3]]), 0, 1)), np.uint8)


class _Recorder(Tracer):
    """Stops each of the camera's draws before every triangle that covers the pixel, to test it where it stands."""

    sees_hidden_faces = True

    def __init__(self, bench: Workbench, subject: Subject, x: int, y: int) -> None:
        self._bench, self._subject, self._pixel = bench, subject, (x, y, 1, 1)
        self._probe, self._counter = Probe(bench, self._pixel), Counter(bench.context)
        self._covering: dict[tuple[View, int], list[int]] = {}
        """For each item, the places in its buffer of the elements that cover the pixel."""
        self._nearby: Array | None = None
        self._lighting: Defines | None = None
        self._first_view: View | None = None
        """The best quality draws many, each shifted a little."""
        self.fragments: dict[object, Fragment] = {}

    def draw(self, call: Call, run: Callable[[Call], None]) -> None:
        kind, draw, layout = call.kind, call.draw, call.sight.shot.scene.layout
        is_shading = kind.role not in ("wireframe", "backing") and not set(kind.outputs).isdisjoint(COLOR_OUTPUTS)
        if draw.cap is not None or not (is_shading or kind.role == "peel"):
            if is_shading and draw.cap is not None and draw.cap.step == "fill":
                self._record(call)
            run(call)
            return
        self._lighting = kind.lighting if is_shading else self._lighting
        done, is_whole = 0, self._reads_neighbours(call)
        for offset in self._offsets(call):
            if is_whole and offset > done:
                run(call._replace(draw=part_of(draw, layout, done, offset)))
            self._record(one := call._replace(draw=part_of(draw, layout, offset, done := offset + 1)))
            run(one)
        if is_whole and done < (total := element_count(draw, layout)):
            run(call._replace(draw=part_of(draw, layout, done, total)))

    def draw_volumes(self, call: VolumeCall, run: Callable[[], None]) -> None:
        if "color" in call.outputs and not call.is_refinement:
            self._first_view = self._first_view or call.sight.view
            if call.sight.view is self._first_view:
                with uncounted(self._bench.context):
                    fragment = self._hit(call) if call.is_solid else self._cloud(call, run)
                if fragment is not None:
                    self.fragments[len(self.fragments), fragment.node.id, "volume"] = fragment
        run()

    def _hit(self, call: VolumeCall) -> Fragment | None:
        hit, node = hit_at(self._bench, call, *self._pixel[:2]), self._subject.scene.node(call.volumes[0].node_id)
        fate: Fate = "written" if hit.is_nearest else "failed depth"
        color = None if hit.color is None else _as_output(hit.color)
        return Fragment(node, -1, -1, fate, hit.depth, None, color, hit.samples) if hit.samples else None

    def _cloud(self, call: VolumeCall, run: Callable[[], None]) -> Fragment | None:
        if (color := cloud_color_at(self._bench, call, run, *self._pixel[:2])) is None:
            return None
        node = self._subject.scene.node(call.volumes[0].node_id)
        return Fragment(node, -1, -1, "blended", None, None, _as_output(color), 1)

    def _reads_neighbours(self, call: Call) -> bool:
        """Otherwise the triangles that miss the pixel need not be drawn."""
        shot = call.sight.shot
        has_glass = any(draw.batch.look.is_glass for draw in call.sight.draw_list.see_through)
        return has_glass or bool(shot.settings.post or shot.settings.eye_dome or shot.scene.volumes.placed)

    def _offsets(self, call: Call) -> list[int]:
        """Of the elements that cover the pixel, counted through the draw."""
        (sight, draw, *_), scene = call, call.sight.shot.scene
        if self._nearby is None:
            self._nearby = reach_of(scene.layout, scene.poses, sight.view.tile(self._pixel[:2], (1, 1))).in_frame
        near = np.flatnonzero(self._nearby.take(draw.items))
        items = draw.items.take(near).tolist()
        if unknown := sorted({item for item in items if (sight.view, item) not in self._covering}):
            self._covering |= {(sight.view, item): [] for item in unknown}
            with uncounted(self._bench.context), keeping_bound(self._bench.context):
                for one in self._probe.covering(
                    call._replace(draw=draw._replace(items=np.array(unknown), ranges=None))
                ):
                    self._covering[sight.view, int(one.items[0])].append(int(ranges_of(one, scene.layout)[0][0]))
        starts, counts = ranges_of(draw, scene.layout)
        before = np.cumsum(counts) - counts
        return [
            int(before[at] + place - starts[at])
            for at, item in zip(near.tolist(), items, strict=True)
            for place in self._covering[sight.view, item]
            if 0 <= place - starts[at] < counts[at]
        ]

    def _record(self, call: Call) -> None:
        draw, layout = call.draw, call.sight.shot.scene.layout
        item, triangle = int(draw.items[0]), -1
        if draw.cap is None:
            call = with_corners(call)
            number = int(layout.element_numbers(draw.items, ranges_of(draw, layout)[0])[0])
            triangle = number // 2 if draw.batch.look.corners == 2 else number
        key = item, triangle, draw.cap and draw.cap.plane
        known = self.fragments.get(key)
        if known is not None and known.fate in ("blended", "written"):
            return
        with uncounted(self._bench.context):
            fragment = self._examined(call, item, triangle)
        if fragment is None or (draw.cap and fragment.fate in ("clipped", "failed stencil")):
            return
        if known is None or get_args(Fate).index(fragment.fate) > get_args(Fate).index(known.fate):
            self.fragments.pop(key, None)
            self.fragments[key] = fragment

    def _examined(self, call: Call, item: int, triangle: int) -> Fragment | None:
        look, node = call.draw.batch.look, self._subject.node_at(call.sight, item)
        with keeping_bound(self._bench.context):
            values, is_covered = self._probe.values(covering_call(call))
            if not is_covered.any():
                return None
            *weights, depth = values["weights"][is_covered][0].tolist()
            has_weights = look.corners == 3 and triangle >= 0 and not (look.shader and look.shader.code.geometry)
            face = -1 if triangle < 0 or node.mesh is None else face_of(node.mesh, triangle)
            barycentric = np.array(weights) / sum(weights) if has_weights else None
            fragment = Fragment(node, face, triangle, "written", depth, barycentric, None, int(is_covered.sum()))
            if (fate := self._fate_before_shading(call)) is not None:
                return replace(fragment, fate=fate)
            values, is_kept = self._probe.values(self._shading_call(call))
        if not is_kept.any():
            return replace(fragment, fate="discarded")
        color, watched, (count, *_) = (each[is_kept][0] for each in values.values())
        # What is behind glass is drawn only once that glass has turned out to be seen.
        is_shaded = not (look.is_glass and call.kind.role == "peel")
        own = watched[: int(count)] if count > 0 else None
        shown = _as_output(color) if is_shaded else None
        return replace(fragment, fate=self._fate_in_frame(call), color=shown, watched=own)

    def _fate_before_shading(self, call: Call) -> Fate | None:
        if not self._probe.count(covering_call(call, is_clipped=True)):
            return "clipped"
        if not self._probe.count(covering_call(call, is_clipped=True, is_culled=True)):
            return "culled"
        if call.draw.state is not None and call.draw.state.scissor is not None:
            x, y, width, height = call.draw.state.scissor
            return None if 0 <= self._pixel[0] - x < width and 0 <= self._pixel[1] - y < height else "failed scissor"
        return None

    def _shading_call(self, call: Call) -> Call:
        kind = call.kind._replace(outputs=("color", "watch", "watch_count"), is_linear=True)
        if kind.role in _LAYERING:
            kind = kind._replace(role="over", lighting=self._lighting or kind.lighting)
        return call._replace(kind=kind)

    def _fate_in_frame(self, call: Call) -> Fate:
        """By the frame's own stencil and depths, as they are just before the triangle is drawn."""
        if call.kind.role == "peel":
            return "failed depth"  # Until a layer takes it.
        if (call.draw.state or call.draw.cap) and not self._passes(call, depth_test=None):
            return "failed stencil"
        if not self._passes(call):
            return "failed depth"
        if call.draw.state is not None and not call.draw.state.color_write:
            return "masked"
        return "blended" if call.kind.role in _LAYERING or blend_of(call.draw, call.kind) else "written"

    def _passes(self, call: Call, **changes: Any) -> bool:
        def harmless(state: PipelineState) -> PipelineState:
            stencils = state.stencils and (*(replace(each, write_mask=0) for each in state.stencils),)
            changes["stencils"] = stencils
            return state._replace(scissor=self._pixel, color_write=False, depth_write=False, **changes)

        in_place = {**call.uniforms, "probe_corner": np.zeros(4, np.float32)}
        with self._counter:
            self._bench.surfaces.run(
                call._replace(kind=call.kind._replace(probe="pixels"), uniforms=in_place), harmless
            )
        return self._counter.count > 0
