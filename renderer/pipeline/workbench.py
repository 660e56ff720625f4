"""What every pass works with: programs, state, reusable targets, and the uniforms of the view in hand."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import groupby
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from renderer.gpu.context import Context
from renderer.gpu.feedback import Feedback
from renderer.gpu.programs import Defines, Program, Programs, UniformBlock, defines_of
from renderer.gpu.state import Blend, PipelineState, StateTracker
from renderer.gpu.targets import DepthBuffer, Fill, Format, Target
from renderer.gpu.textures import FloatTexture
from renderer.maths.arrays import Array, Size
from renderer.maths.colour import linear_from_srgb
from renderer.pipeline import lighting, view
from renderer.pipeline.drawing import SurfaceDrawer
from renderer.pipeline.environment import asset
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.tracing import Tracer
from renderer.pipeline.variants import PassKind, Role
from renderer.scene.fog import Fog

Kept = TypeVar("Kept")
_KEPT_SIZES = 3
_CLASSIC_DEPTH_RATIO = 100
"""Without clip control, the most that far may exceed near before depth is computed for each fragment."""


class Workbench:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.programs = Programs(context, SLOTS)
        self.state = StateTracker(context)
        self.surfaces = SurfaceDrawer(context, self.programs, self.state)
        self.tracer: Tracer | None = None
        self._view_block = UniformBlock(context, SLOTS["View"], view.UNIFORM_BYTES)
        self._lighting_block = UniformBlock(context, SLOTS["Lighting"], lighting.UNIFORM_BYTES)
        self._may_test_late = context.is_software and "GL_ARB_shader_stencil_export" in context.mgl.extensions
        self._viewed: object = None
        self._lit: object = None
        """What the two blocks hold."""
        self._kept: dict[Size, dict[Hashable, Any]] = {}

    def kept(self, size: Size, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Something that is reused for as long as frames of its size are drawn."""
        of_size = self._kept[size] = self._kept.pop(size, {})
        if len(self._kept) > _KEPT_SIZES:
            del self._kept[next(iter(self._kept))]
        if key not in of_size:
            of_size[key] = make()
        return of_size[key]  # type: ignore[no-any-return]

    def forget(self) -> None:
        self._kept.clear()
        self._viewed = self._lit = None

    def target(
        self,
        purpose: Hashable,
        size: Size,
        formats: dict[str, Format],
        samples: int = 1,
        depth: bool = False,
        stencil: bool = False,
    ) -> Target:
        def make() -> Target:
            buffer = DepthBuffer(self.context, size, samples, stencil) if depth else None
            return Target(self.context, size, formats, samples, buffer)

        return self.kept(size, (purpose, *formats.items(), samples, depth, stencil), make)

    def clear(self, target: Target, values: Mapping[str, Fill] = {}, depth: float | None = 0.0) -> Target:
        target.clear(values, depth)
        self.context.flush()  # A software device clears on other threads, while this one prepares the vertices.
        return target

    def look_through(self, sight: Sight) -> None:
        """Set the camera and the lights for the passes that follow."""
        shot, draw_list = sight.shot, sight.draw_list
        if self._viewed != (viewed := (sight.view, draw_list.near, draw_list.far)):
            self._view_block.write(sight.view.uniforms(draw_list.near, draw_list.far, self.context.has_clip_control))
            self._viewed = viewed
        if self._lit != (lit := (shot.lighting, shot.lighting.has_places and sight.view)):
            self._lighting_block.write(shot.lighting.uniforms(sight.view.eye))
            self._lit = lit
        self._dfg_table.bind(SLOTS["dfg_table"])
        if shot.environment is not None:
            shot.environment.diffuse.bind(SLOTS["diffuse_environment"])
            shot.environment.specular.bind(SLOTS["specular_environment"])

    def writes_depth(self, sight: Sight) -> bool:
        is_deep = sight.view.is_perspective and sight.draw_list.far > _CLASSIC_DEPTH_RATIO * sight.draw_list.near
        return is_deep and not self.context.has_clip_control

    def depth_defines(self, sight: Sight) -> dict[str, object]:
        """Those of shaders/lib/depth.glsl."""
        flags = {"PERSPECTIVE": sight.view.is_perspective, "WRITE_DEPTH": self.writes_depth(sight)}
        return defines_of(flags)

    def draw(
        self,
        sight: Sight,
        draws: Iterable[Draw],
        role: Role,
        outputs: Iterable[str],
        samples: int = 1,
        is_linear: bool = True,
        lit_defines: Defines = (),
        **uniforms: ArrayLike,
    ) -> None:
        """Draw surfaces into the target that is bound."""
        settings, kind = sight.shot.settings, self.kind(sight, role, outputs, samples, is_linear, lit_defines)
        values = {name: np.asarray(value, np.float32) for name, value in uniforms.items()}
        if settings.fog is not None:
            values |= fog_uniforms(settings.fog)
        is_shading = role in ("solid", "data") and not set(kind.outputs).isdisjoint(("color", "hdr"))
        if not (settings.depth_prepass and is_shading):
            self.surfaces.draw(sight, draws, kind, values, self.tracer)
            return
        for is_free, group in groupby(draws, lambda draw: draw.state is None and draw.cap is None):
            run = list(group)
            for own in (
                (kind._replace(outputs=(), prepass="lay"), kind._replace(prepass="match")) if is_free else [kind]
            ):
                self.surfaces.draw(sight, run, own, values, self.tracer)

    def kind(
        self,
        sight: Sight,
        role: Role,
        outputs: Iterable[str],
        samples: int = 1,
        is_linear: bool = True,
        lit_defines: Defines = (),
    ) -> PassKind:
        settings = sight.shot.settings
        return PassKind(
            role,
            tuple(outputs),
            samples,
            sight.view.is_perspective,
            self.writes_depth(sight),
            is_linear,
            settings.channel,
            settings.shading,
            settings.tone_mapping,
            sight.shot.lighting.defines + lit_defines,
            None if settings.fog is None else settings.fog.kind,
            samples > 1 and self._may_test_late,
        )

    def screen_program(self, fragment: str, defines: Mapping[str, object] = {}, **uniforms: ArrayLike) -> Program:
        program = self.programs.get("fullscreen.vert", fragment, tuple(defines.items()))
        for name, value in uniforms.items():
            program.set(name, np.asarray(value, np.int32 if isinstance(value, int) else np.float32))
        return program

    def cover(self, target: Target, program: Program, blend: Blend | None = None) -> Target:
        """Run a screen program at each pixel of the target."""
        target.use()
        self.state.apply(PipelineState(depth_test=None, blend=blend))
        program.cover_target() if self.tracer is None else self.tracer.cover(program.name, program.cover_target)
        self.context.flush()
        return target

    @cached_property
    def feedback(self) -> Feedback:
        return Feedback(self.context)

    @cached_property
    def _dfg_table(self) -> FloatTexture:
        return FloatTexture(self.context, asset("dfg"))


def bind_all(target: Target, prefix: str, names: Iterable[str]) -> None:
    """Give each attachment to the sampler called `<prefix>_<name>`."""
    for name in names:
        target.bind_as_texture(name, SLOTS[f"{prefix}_{name}"])


def fog_uniforms(fog: Fog) -> dict[str, Array]:
    slope = fog.density or 1 / (cast(float, fog.end) - fog.start)
    color = linear_from_srgb(cast(tuple[float, ...], fog.color)[:3])
    return {"fog_color": np.array(color, np.float32), "fog_ramp": np.array([slope, -slope * fog.start], np.float32)}
