"""The passes of a frame, and their order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from renderer.gpu.context import Context
from renderer.gpu.programs import Programs, UniformBlock
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.targets import Format, SampleCounter, Target
from renderer.gpu.textures import FloatTexture
from renderer.maths.arrays import Array, Size
from renderer.pipeline import lighting, view
from renderer.pipeline.backdrop import Backdrop
from renderer.pipeline.drawing import SurfaceDrawer
from renderer.pipeline.environment import ResidentEnvironment, asset
from renderer.pipeline.lighting import Lighting
from renderer.pipeline.queue import DrawList, build_draw_list
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.settings import COLOR_OUTPUTS, DATA_OUTPUTS, Settings
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.variants import PassKind, output_defines
from renderer.pipeline.view import View

_FORMATS: dict[str, Format] = {
    "color": "rgba8",
    "hdr": "rgba32f",
    "depth": "r32f",
    "normal": "rgba32f",
    "instance": "r32i",
}
_KEPT_SIZES = 2
_CLASSIC_DEPTH_RATIO = 100
"""Without clip control, the most that far may exceed near before depth is computed for each fragment."""


@dataclass(frozen=True)
class Shot:
    """What all the views of one call share."""

    scene: ResidentScene
    lighting: Lighting
    environment: ResidentEnvironment | None
    backdrop: Backdrop
    settings: Settings


@dataclass(frozen=True)
class DrawnView:
    """A view that the device may still be working on."""

    targets: Mapping[str, Target]
    """The one that holds each output."""
    samples_drawn: SampleCounter


class Passes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.programs = Programs(context, SLOTS)
        self.state = StateTracker(context)
        self._surfaces = SurfaceDrawer(context, self.programs, self.state)
        self._view_block = UniformBlock(context, SLOTS["View"], view.UNIFORM_BYTES)
        self._lighting_block = UniformBlock(context, SLOTS["Lighting"], lighting.UNIFORM_BYTES)
        self._counters = SampleCounter(context), SampleCounter(context)
        self._targets: dict[Size, dict[object, Target]] = {}

    def draw_view(self, shot: Shot, view: View, lane: int) -> DrawnView:
        """Views in lanes 0 and 1 share no target that is read back, so one can be read while the next is drawn."""
        scene, settings = shot.scene, shot.settings
        if scene.shortcuts:
            scene.shortcuts.count_view()
        draw_list = build_draw_list(
            scene.layout, scene.poses, view, scene.shortcuts.is_solid if scene.shortcuts else None
        )
        self._bind_view(shot, view, draw_list)
        colors = tuple(name for name in COLOR_OUTPUTS if name in settings.outputs)
        data = tuple(name for name in DATA_OUTPUTS if name in settings.outputs)
        samples = min(settings.samples, self._context.max_samples)
        is_staged = bool(colors) and (samples > 1 or bool(draw_list.blended) or not shot.backdrop.is_plain)

        targets: dict[str, Target] = {}
        counter = self._counters[lane]
        with counter:
            # Data is taken at pixel centres and never blended. Where colour is too, one pass writes both.
            if direct := (data if is_staged else colors + data):
                target = self._clear(
                    view.size, {name: _FORMATS[name] for name in direct}, 1, lane, shot.backdrop.clear_values
                )
                kind = self._kind(shot, view, draw_list, direct, samples=1, is_linear=False)
                self._surfaces.draw(scene, view, draw_list, draw_list.surfaces, kind)
                targets |= dict.fromkeys(direct, target)
            if is_staged:
                stage = self._stage_colors(shot, view, draw_list, colors, samples)
        if is_staged:
            targets |= dict.fromkeys(colors, self._finish(shot, view, stage, colors, samples, lane))
        self._context.flush()
        return DrawnView(targets, counter)

    def _stage_colors(
        self, shot: Shot, view: View, draw_list: DrawList, colors: tuple[str, ...], samples: int
    ) -> Target:
        """Premultiplied colour over nothing: the solid surfaces, then the blended ones from back to front."""
        is_linear = bool(draw_list.blended)
        formats: dict[str, Format] = {"color": "rgba16f" if is_linear else "srgba8", "hdr": "rgba32f"}
        stage = self._clear(view.size, {name: formats[name] for name in colors}, samples, "stage", {})
        # Where a blended texture is solid it joins in, so that it hides what is behind it whatever the order.
        solid = [
            draw for draw in draw_list.surfaces if draw.batch.look.coverage != "blend" or draw.batch.look.may_be_solid
        ]
        kind = self._kind(shot, view, draw_list, colors, samples, is_linear)
        self._surfaces.draw(shot.scene, view, draw_list, solid + draw_list.blended, kind)
        return stage

    def _finish(
        self, shot: Shot, view: View, stage: Target, colors: tuple[str, ...], samples: int, lane: int
    ) -> Target:
        """Resolve the samples, and lay them over the background."""
        target = self._target(view.size, {name: _FORMATS[name] for name in colors}, 1, lane, depth=False)
        defines = output_defines(colors, samples, shot.settings.tone_mapping) | shot.backdrop.defines
        if not shot.backdrop.is_plain:
            defines |= dict(shot.lighting.defines)
        program = self.programs.get("fullscreen.vert", "finish.frag", tuple(defines.items()))
        target.use()
        for name in colors:
            stage.bind_as_texture(name, SLOTS[f"staged_{name}"])
        shot.backdrop.bind(program)
        self.state.apply(PipelineState(depth_test=False))
        program.cover_target()
        return target

    def _bind_view(self, shot: Shot, view: View, draw_list: DrawList) -> None:
        self._view_block.write(view.uniforms(draw_list.near, draw_list.far, self._context.has_clip_control))
        self._lighting_block.write(shot.lighting.uniforms(view.eye))
        if shot.lighting.is_surrounded:
            self._dfg_table.bind(SLOTS["dfg_table"])
        if shot.environment is not None:
            shot.environment.diffuse.bind(SLOTS["diffuse_environment"])
            shot.environment.specular.bind(SLOTS["specular_environment"])

    def _kind(
        self, shot: Shot, view: View, draw_list: DrawList, outputs: tuple[str, ...], samples: int, is_linear: bool
    ) -> PassKind:
        is_deep = view.is_perspective and draw_list.far > _CLASSIC_DEPTH_RATIO * draw_list.near
        writes_depth = is_deep and not self._context.has_clip_control
        style = shot.settings.shading, shot.settings.tone_mapping, shot.lighting.defines
        return PassKind(outputs, samples, view.is_perspective, writes_depth, is_linear, *style)

    def _clear(
        self, size: Size, formats: dict[str, Format], samples: int, lane: object, values: Mapping[str, Array]
    ) -> Target:
        target = self._target(size, formats, samples, lane, depth=True)
        target.clear(values)
        self._context.flush()  # A software device clears on other threads, while this one prepares the vertices.
        return target

    def _target(self, size: Size, formats: dict[str, Format], samples: int, lane: object, depth: bool) -> Target:
        of_size = self._targets[size] = self._targets.pop(size, {})
        if len(self._targets) > _KEPT_SIZES:
            del self._targets[next(iter(self._targets))]
        key = *formats.items(), samples, lane, depth
        if key not in of_size:
            of_size[key] = Target(self._context, size, formats, samples, depth)
        return of_size[key]

    @cached_property
    def _dfg_table(self) -> FloatTexture:
        return FloatTexture(self._context, asset("dfg"))
