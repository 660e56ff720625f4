"""The one draw loop, which every pass over surfaces goes through."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.programs import Program, Programs
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.textures import Samplers
from renderer.maths.arrays import Array
from renderer.pipeline.caps import planes_of, relative_planes
from renderer.pipeline.draw_states import blend_of, state_of
from renderer.pipeline.programmable.feeding import ClassicCamera, Feeder
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.submitting import submit
from renderer.pipeline.surface_programs import surface_program
from renderer.pipeline.tracing import Call, Tracer
from renderer.pipeline.variants import PassKind
from renderer.pipeline.view import View

# Of two coincident faces wound in opposite ways, the one that faces the camera wins. So back faces are
# pushed away by a little more than rounding moves a surface: a share of the depth, and of its slope.
_BACK_FACE_SHARE = 4e-6
# Snapping to 1/256 of a pixel turns some slivers over. They must lose to the faces that they overlap,
# or skipping a solid's back faces would change the picture. Coarse meshes have few, and keep the finer
# bias where depth comes from unsnapped vertices, as on llvmpipe, so that their crossings stay exact.
_BACK_FACE_PIXELS, _COARSE_BACK_FACE_PIXELS = 1 / 16, 1 / 1024
_CLASSIC_DEPTH_STEP = 2.0**-21
_NO_BIAS = np.zeros(2, np.float32)
_SMOOTHED_SHARPNESS, _SUPERSAMPLED_SHARPNESS = 0.5, 2.0
"""Mip levels. Trilinear filtering blurs over more than a pixel; and 4x4 passes do two levels' filtering themselves."""


class SurfaceDrawer:
    def __init__(self, context: Context, programs: Programs, state: StateTracker) -> None:
        self._context, self._state, self._programs = context, state, programs
        self._samplers = Samplers(context)
        self.feeder = Feeder(context, self._samplers)
        self._finders: WeakKeyDictionary[object, Callable[..., Program]] = WeakKeyDictionary()
        """A cache for each layout, because it holds textures, shaders and programs, which must not outlive that."""
        self._classic: tuple[object, dict[str, Array]] = None, {}

    def draw(
        self, sight: Sight, draws: Iterable[Draw], kind: PassKind, uniforms: Mapping[str, Array], tracer: Tracer | None
    ) -> None:
        """Draw into the target that is bound."""
        for draw in draws:
            if draw.cap is None or kind.role in ("solid", "data"):
                call = Call(sight, draw, kind, uniforms)
                self.run(call) if tracer is None else tracer.draw(call, self.run)

    def run(self, call: Call, adjust: Callable[[PipelineState], PipelineState] | None = None) -> None:
        program = self.prepare(call, adjust)
        submit(call.sight, call.draw, program, "triangle" in call.kind.outputs, call.kind.samples)

    def prepare(self, call: Call, adjust: Callable[[PipelineState], PipelineState] | None = None) -> Program:
        """Set all that the draw needs but its vertices. Returns the program, which is in use."""
        sight, draw, kind, uniforms = call
        scene, look, cap = sight.shot.scene, draw.batch.look, draw.cap
        planes = planes_of(look if cap is None else cap.look, sight.shot.settings)
        if (find := self._finders.get(scene.layout)) is None:
            find = self._finders[scene.layout] = lru_cache(4096)(partial(surface_program, self._programs))
        program: Program = find(look, kind, draw.batch.defines, len(planes), blend_of(draw, kind), cap and cap.step)
        self._feed_material(call, program)
        if planes:
            program.set("clip_planes", relative_planes(planes, sight.view, cap))
        if look.shader is not None or kind.role == "capture":
            self._feed_own_code(sight, draw, program)
        for name, value in (uniforms if cap is None else {**uniforms, **cap.uniforms}).items():
            program.set(name, value)
        state = self._biased_state(call, program, len(planes))
        self._state.apply(state := state if adjust is None else adjust(state))
        if look.state or kind.probe:
            program.set("scissor_corner", np.array((state.scissor or (0, 0))[:2], np.float32))
        program.use()
        return program

    def _feed_material(self, call: Call, program: Program) -> None:
        scene, look, kind = call.sight.shot.scene, call.draw.batch.look, call.kind
        scene.bind_records(call.draw.batch, program)
        if look.maps:
            is_supersampled = ("SUPERSAMPLED", 1) in kind.lighting
            sharpness = _SUPERSAMPLED_SHARPNESS if is_supersampled else _SMOOTHED_SHARPNESS * (kind.samples > 1)
            scene.maps[look.maps].bind(program, self._samplers, sharpness)
        if look.extensions.features:
            program.set("extension_record", np.frombuffer(look.extensions.record, np.float32))
        if program.reads("classic_factors"):
            program.set("classic_factors", np.array([look.shininess or 0, look.light_map_strength], np.float32))

    def _biased_state(self, call: Call, program: Program, clip_planes: int) -> PipelineState:
        """The draw's state. The program is given the sizes and biases that go with it."""
        sight, draw, kind, _ = call
        look, is_back = draw.batch.look, draw.faces == "back"
        margin = self._size_marks(program, sight.view, draw) if look.mark_size or look.state else 0
        is_exact = self._context.is_software and kind.samples == 1 and draw.batch.is_coarse
        slope_bias = is_back * (_COARSE_BACK_FACE_PIXELS if is_exact else _BACK_FACE_PIXELS)
        share = is_back * _BACK_FACE_SHARE + (draw.state.depth_bias if draw.state else 0)
        state = state_of(draw, kind, sight.view, slope_bias, margin, clip_planes)
        program.set("depth_bias", self._clip_bias(sight, share) if share else _NO_BIAS)
        if program.reads("fragment_depth_bias"):
            program.set("fragment_depth_bias", np.array([share, state.slope_bias], np.float32))
        return state

    def _feed_own_code(self, sight: Sight, draw: Draw, program: Program) -> None:
        stamp = sight.view, sight.draw_list.near, sight.draw_list.far, sight.shot.settings.time
        if self._classic[0] != stamp:
            self._classic = stamp, ClassicCamera(sight, self._context.has_clip_control).uniforms()
        layout, item = sight.shot.scene.layout, draw.batch.first_item
        own = {"stored_anchor": layout.anchors[item], "mesh_size": 2 * np.linalg.norm(layout.extents[item])}
        for name, value in (self._classic[1] | own).items():
            program.set(name, np.asarray(value, np.float32))
        if draw.batch.look.shader is not None:
            self.feeder.feed(draw.batch.look.shader, program)

    def _size_marks(self, program: Program, view: View, draw: Draw) -> int:
        """Returns how many pixels wider than the frame the viewport must be."""
        look = draw.batch.look
        size = (look.mark_size or (look.state.point_size if look.state else 0)) * view.mark_scale
        if look.is_sized_in_scene:
            size = self._context.max_point_size - 2
            program.set("scene_size", np.array(look.mark_size, np.float32))
        if look.corners != 2 and size > self._context.max_point_size:
            raise InputError(f"the points' size is over this device's limit of {self._context.max_point_size:g}")
        is_dot = look.is_mark and look.corners == 1
        margin = min(int(size / 2 + 2), (self._context.max_size - max(view.size)) // 2) if is_dot else 0
        program.set("mark_size", np.array(size, np.float32))
        program.set("viewport_margin", np.array(margin, np.float32))
        return margin

    def _clip_bias(self, sight: Sight, share: float) -> Array:
        """What to take from clip z to move every depth away by the same share."""
        near, far = sight.draw_list.near, sight.draw_list.far
        bias = share * sight.view.clip_w(near) * max(abs(near), abs(far)) / (far - near)
        step = np.copysign(_CLASSIC_DEPTH_STEP, share)
        return np.array((bias, 0) if self._context.has_clip_control else (2 * bias, step), np.float32)
