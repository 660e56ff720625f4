"""The passes of a frame, and their order."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from renderer.gpu.context import Context
from renderer.gpu.programs import Defines, Program
from renderer.gpu.targets import Format, SampleCounter, Target
from renderer.maths.colour import linear_from_srgb
from renderer.pipeline.ground import Ground
from renderer.pipeline.occlusion import Occlusion, gather, screen_occlusion
from renderer.pipeline.queue import Draw
from renderer.pipeline.settings import COLOR_OUTPUTS, DATA_OUTPUTS
from renderer.pipeline.shadows import Shadows, faces_of
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.transparency import Peeler
from renderer.pipeline.variants import Role, output_defines
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench, bind_all

_FORMATS: dict[str, Format] = {
    "color": "rgba8",
    "hdr": "rgba32f",
    "depth": "r32f",
    "normal": "rgba32f",
    "instance": "r32i",
    "triangle": "r32i",
    "uv": "rg32f",
}
_NO_TRIANGLE = {"triangle": (-1, 0, 0, 0)}
_BEST_PASSES = 16
_GATHERING_SHARE = 0.75
"""Of the time that a picture of the best quality takes, roughly."""


class Step(NamedTuple):
    """A picture so far, which the device may still be working on."""

    targets: Mapping[str, Target]
    """The one that holds each output. There are none while there is nothing to show."""
    done: float
    """From 0 to 1."""
    solid_samples: SampleCounter | None = None
    """Where the picture may turn out to be empty, this counts what was drawn."""


class Staged(NamedTuple):
    """Premultiplied colour over nothing: the solid surfaces, and any see-through ones in front of them."""

    solid: Target
    veil: Target | None
    samples: int

    def bind(self, colors: tuple[str, ...]) -> dict[str, object]:
        """Returns the defines that read it."""
        bind_all(self.solid, "staged", colors)
        if self.veil is None:
            return {}
        bind_all(self.veil, "veil", colors)
        return {"VEILED": 1}


class Passes:
    def __init__(self, context: Context) -> None:
        self.bench = Workbench(context)
        self._shadows = Shadows(self.bench)
        self._counters = [(SampleCounter(context), SampleCounter(context)) for _ in range(2)]

    def draw_view(self, shot: Shot, view: View, lane: int) -> Iterator[Step]:
        """Views in lanes 0 and 1 share no target that is read back, so one can be read while the next is drawn."""
        bench, settings, sight = self.bench, shot.settings, _sight_of(shot, view)
        colors = tuple(name for name in COLOR_OUTPUTS if name in settings.outputs)
        data = tuple(name for name in DATA_OUTPUTS if name in settings.drawn_outputs)
        samples = min(settings.samples, bench.context.max_samples)
        is_lit = bool(colors) and settings.channel is None and settings.shading != "unlit"
        if colors and settings.is_best:
            yield from self._draw_best(sight, colors, data, is_lit, lane)
            return

        if is_lit:
            self._shadows.prepare(sight)
        occlusion = screen_occlusion(bench, sight) if is_lit and settings.ambient_occlusion else Occlusion()
        has_extras = settings.wireframe or settings.ground_shadow or shot.guides or not shot.backdrop.is_plain
        is_staged = bool(colors) and bool(samples > 1 or has_extras or sight.draw_list.see_through)
        # Data is taken at pixel centres and never blended. Where colour is too, one pass writes both.
        if not is_staged:
            yield Step(self._draw_direct(sight, colors + data, occlusion, lane), 1.0, self._counters[lane][0])
            return
        staged = self._stage(sight, colors, samples, occlusion, lane)
        targets = self._finish(sight, staged, colors, lane) | self._draw_direct(sight, data, occlusion, lane)
        yield Step(targets, 1.0, None if staged.veil else self._counters[lane][1])

    def _draw_best(
        self, sight: Sight, colors: tuple[str, ...], data: tuple[str, ...], is_lit: bool, lane: int
    ) -> Iterator[Step]:
        """Gather the light that reaches each surface, then average passes that each sample something else."""
        bench, occlusion, is_empty = self.bench, Occlusion(), True
        gathering = gather(bench, self._shadows, sight)
        while is_lit:
            try:
                yield Step({}, _GATHERING_SHARE * next(gathering))
            except StopIteration as finished:
                occlusion = finished.value
                break
        total = bench.clear(Target(bench.context, sight.view.size, dict.fromkeys(colors, "rgba32f")))
        is_supersampled = sight.shot.settings.samples > 1
        best: Defines = (("BEST", 1), ("SUPERSAMPLED", 1)) if is_supersampled else (("BEST", 1),)
        for done, (right, down) in enumerate(_jitters(), 1):
            if is_lit:
                self._shadows.prepare(sight)
            view = sight.view.shifted(right - 0.5, down - 0.5) if is_supersampled else sight.view
            shift = down, done * (math.sqrt(5) - 1) / 2 % 1
            staged = self._stage(
                sight._replace(view=view), colors, 1, occlusion._replace(defines=occlusion.defines + best), lane, shift
            )
            defines = output_defines(colors, 1, "none") | staged.bind(colors)
            bench.cover(total, bench.screen_program("accumulate.frag", defines), "add")
            is_empty = is_empty and staged.veil is None and self._counters[lane][1].count == 0
            if done & (done - 1) == 0:
                targets = self._finish(sight, Staged(total, None, 1), colors, lane, passes=done)
                targets |= self._draw_direct(sight, data, Occlusion(), lane)
                share = _GATHERING_SHARE + (1 - _GATHERING_SHARE) * done / _BEST_PASSES
                yield Step(targets, share, self._counters[lane][1] if is_empty else None)

    def _draw_direct(
        self, sight: Sight, outputs: tuple[str, ...], occlusion: Occlusion, lane: int
    ) -> dict[str, Target]:
        if not outputs:
            return {}
        formats = {name: _FORMATS[name] for name in outputs}
        target = self.bench.target(lane, sight.view.size, formats, depth=True)
        self.bench.clear(target, sight.shot.backdrop.clear_values | _NO_TRIANGLE)
        self._light(sight, occlusion)
        with self._counters[lane][0]:
            self._shade(sight, 1, sight.draw_list.surfaces, "data", outputs, occlusion.defines, is_linear=False)
        self.bench.context.flush()
        return dict.fromkeys(outputs, target)

    def _stage(
        self,
        sight: Sight,
        colors: tuple[str, ...],
        samples: int,
        occlusion: Occlusion,
        lane: int,
        shift: tuple[float, float] | None = None,
    ) -> Staged:
        bench, shot, draw_list = self.bench, sight.shot, sight.draw_list
        settings = shot.settings
        if settings.ground_shadow:
            self._ground.prepare(shot)
        # A channel shows what the data outputs would, so nothing is see-through in it.
        see_through = [] if settings.channel else draw_list.see_through
        staged = COLOR_OUTPUTS if any(draw.batch.look.is_glass for draw in see_through) else colors
        is_linear = bool(settings.wireframe or shot.guides)
        formats: dict[str, Format] = {"color": "rgba16f" if is_linear else "srgba8", "hdr": "rgba32f"}
        solid = bench.target("stage", sight.view.size, {name: formats[name] for name in staged}, samples, depth=True)
        bench.clear(solid)
        self._light(sight, occlusion)
        shade = partial(self._shade, sight, samples, shift=shift)
        tinted: Defines = (("TINTED_SHADOWS", 1),) if shot.scene.layout.has_see_through else ()
        with self._counters[lane][1]:
            draws, role = (draw_list.surfaces, "data") if settings.channel else (draw_list.solid, "solid")
            shade(draws, role, staged, occlusion.defines + tinted, is_linear=is_linear)  # type: ignore[arg-type]
        if wire := settings.wireframe:
            color = *linear_from_srgb(wire[:3]), wire[3]
            bench.draw(sight, faces_of(draw_list.surfaces), "wireframe", staged, samples, wire_color=color)
        if shot.guides:
            guides = shot.guides.seen_from(sight.view)
            guides = guides._replace(draw_list=replace(guides.draw_list, near=draw_list.near, far=draw_list.far))
            bench.draw(guides, guides.draw_list.solid, "solid", staged, samples)
            bench.draw(guides, guides.draw_list.see_through, "over", staged, samples)
        if not see_through:
            return Staged(solid, None, samples)
        unoccluded = tuple(define for define in occlusion.defines if define[0] in ("BEST", "SUPERSAMPLED"))

        def shade_layer(draws: list[Draw], role: Role, outputs: tuple[str, ...], extra: Defines = ()) -> None:
            shade(draws, role, outputs, unoccluded + extra)

        peeler = Peeler(bench, sight, solid, samples, shade_layer, partial(self._backdrop_program, sight))
        return Staged(solid, peeler.veil(colors), samples)

    def _finish(
        self, sight: Sight, staged: Staged, colors: tuple[str, ...], lane: int, passes: int | None = None
    ) -> dict[str, Target]:
        """Resolve the samples, and lay them over the background."""
        defines = output_defines(colors, staged.samples, sight.shot.settings.tone_mapping) | staged.bind(colors)
        if passes:
            self.bench.look_through(sight)
            defines["SUMMED"] = 1
        program = self._backdrop_program(sight, "finish.frag", defines, pass_share=1 / (passes or 1))
        target = self.bench.target(lane, sight.view.size, {name: _FORMATS[name] for name in colors})
        return dict.fromkeys(colors, self.bench.cover(target, program))

    def _backdrop_program(self, sight: Sight, fragment: str, defines: dict[str, object], **uniforms: float) -> Program:
        shot = sight.shot
        defines = defines | shot.backdrop.defines | ({} if shot.backdrop.is_plain else dict(shot.lighting.defines))
        if shot.settings.ground_shadow:
            defines["GROUND_SHADOW"] = 1
        program = self.bench.screen_program(fragment, defines, **uniforms)
        shot.backdrop.bind(program)
        if shot.settings.ground_shadow:
            self._ground.bind(program, sight.view)
        return program

    def _light(self, sight: Sight, occlusion: Occlusion) -> None:
        self.bench.look_through(sight)
        self._shadows.bind(sight.shot, sight.view)
        occlusion.bind()

    def _shade(
        self,
        sight: Sight,
        samples: int,
        draws: list[Draw],
        role: Role,
        outputs: tuple[str, ...],
        defines: Defines,
        is_linear: bool = True,
        shift: tuple[float, float] | None = None,
    ) -> None:
        uniforms = {"sample_shift": shift} if shift else {}
        if sight.shot.settings.channel == "depth":
            uniforms["depth_range"] = sight.draw_list.depths
        self.bench.draw(sight, draws, role, outputs, samples, is_linear, defines + self._shadows.defines, **uniforms)

    @cached_property
    def _ground(self) -> Ground:
        return Ground(self.bench)


def _sight_of(shot: Shot, view: View) -> Sight:
    if shot.scene.shortcuts:
        shot.scene.shortcuts.count_view()
    sight = shot.seen_from(view)
    if shot.guides and (guides := shot.guides.seen_from(view).draw_list).surfaces:
        own = sight.draw_list if sight.draw_list.surfaces else guides
        planes = {"near": min(own.near, guides.near), "far": max(own.far, guides.far)}
        return sight._replace(draw_list=replace(sight.draw_list, **planes))  # type: ignore[arg-type]
    return sight


def _jitters() -> list[tuple[float, float]]:
    """Places in a pixel, one to each row and column of a fine grid, in an order whose every start is well spread."""
    bits = int(math.log2(_BEST_PASSES))
    reversed_bits = [int(f"{index:0{bits}b}"[::-1], 2) for index in range(_BEST_PASSES)]
    return [((row + 0.5) / _BEST_PASSES, ((7 * row + 3) % _BEST_PASSES + 0.5) / _BEST_PASSES) for row in reversed_bits]
