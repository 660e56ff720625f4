"""The passes of a frame, and their order."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from renderer.gpu.context import Context
from renderer.gpu.queries import Counter
from renderer.gpu.targets import Target
from renderer.maths.golden import GOLDEN_STEP
from renderer.pipeline.gathering import gather
from renderer.pipeline.hidden_items import without_hidden
from renderer.pipeline.occlusion import Occlusion, screen_occlusion
from renderer.pipeline.output_formats import format_of
from renderer.pipeline.overdraw import count_overdraw
from renderer.pipeline.programmable.post import post_processed
from renderer.pipeline.shadows import Shadows
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.sighting import sight_of
from renderer.pipeline.staging import Sampling, Staged, Stager
from renderer.pipeline.variants import output_defines
from renderer.pipeline.view import View
from renderer.pipeline.volumes.clouds import clouds_in, has_only_clouds
from renderer.pipeline.workbench import Workbench

LANES = 4
_NO_TRIANGLE = {"triangle": (-1, 0, 0, 0)}
_BEST_PASSES = 16
_GATHERING_SHARE = 0.75
"""Of the time that a picture of the best quality takes, roughly."""


class Step(NamedTuple):
    """A picture so far, which the device may still be working on."""

    targets: dict[str, Target]
    """The one that holds each output. There are none while there is nothing to show."""
    done: float
    """From 0 to 1."""
    solid_samples: Counter | None = None
    """Where the picture may turn out to be empty, this counts what was drawn."""


class Passes:
    def __init__(self, context: Context) -> None:
        self.bench = Workbench(context)
        self._shadows = Shadows(self.bench)
        self._stager = Stager(self.bench, self._shadows)
        self._counters = [(Counter(context), Counter(context)) for _ in range(LANES)]
        """For each lane: of the pass that is read back, and of the one that is staged."""

    def forget(self) -> None:
        """Drop every target and map."""
        self.bench.forget()
        self._shadows.forget()
        self._stager = Stager(self.bench, self._shadows)

    def draw_view(self, shot: Shot, view: View, lane: int) -> Iterator[Step]:
        """Views in different lanes share no target that is read back, so one can be read while the next is drawn."""
        settings, sight = shot.settings, sight_of(self.bench, shot, view)
        colors, _, own = settings.drawn_groups
        for step in self._draw_best(sight, lane) if colors and settings.is_best else [self._draw_fast(sight, lane)]:
            if step.targets or not colors:
                step.targets.update(self._draw_direct(sight, own, Occlusion(), lane))
                if "overdraw" in settings.drawn_outputs:
                    with self._counters[lane][0]:
                        step.targets["overdraw"] = count_overdraw(self.bench, sight, lane)
                if settings.is_post_processed:
                    step.targets["color"] = post_processed(self.bench, settings, step.targets, lane)
            yield step

    def _draw_fast(self, sight: Sight, lane: int) -> Step:
        bench, shot, settings, draw_list = self.bench, sight.shot, sight.shot.settings, sight.draw_list
        (colors, data, _), is_lit = settings.drawn_groups, settings.is_lit
        samples = 1 if has_only_clouds(sight) else min(settings.samples, bench.context.max_samples)
        if is_lit:
            self._shadows.prepare(sight)
        takes_centres = len(settings.drawn_outputs) > len(colors) or settings.ambient_occlusion
        sight = without_hidden(bench, sight, {samples if colors else 1, 1 if takes_centres else samples})
        occlusion = screen_occlusion(bench, sight) if is_lit and settings.ambient_occlusion else Occlusion()
        has_extras = settings.wireframe or settings.ground_shadow or shot.guides or not shot.backdrop.is_plain
        has_extras = has_extras or settings.eye_dome
        blends = draw_list.see_through or draw_list.blends or clouds_in(sight) or settings.channel == "overdraw"
        # Data is taken at pixel centres and never blended. Where colour is too, one pass writes both.
        if not colors or not (samples > 1 or has_extras or blends):
            return Step(self._draw_direct(sight, colors + data, occlusion, lane), 1.0, self._counters[lane][0])
        staged = self._stager.stage(sight, colors, Sampling(samples), occlusion, self._counters[lane][1])
        targets = self._finish(sight, staged, colors, lane) | self._draw_direct(sight, data, occlusion, lane)
        return Step(targets, 1.0, None if staged.veil or staged.is_overdrawn else self._counters[lane][1])

    def _draw_best(self, sight: Sight, lane: int) -> Iterator[Step]:
        """Gather the light that reaches each surface, then average passes that each sample something else."""
        bench, occlusion, is_empty = self.bench, Occlusion(), True
        (colors, data, _), is_lit = sight.shot.settings.drawn_groups, sight.shot.settings.is_lit
        gathering = gather(bench, self._shadows, sight)
        while is_lit:
            try:
                yield Step({}, _GATHERING_SHARE * next(gathering))
            except StopIteration as finished:
                occlusion = finished.value
                break
        total = bench.clear(Target(bench.context, sight.view.size, dict.fromkeys(colors, "rgba32f")))
        is_jittered, counter = sight.shot.settings.samples > 1, self._counters[lane][1]
        for done, (right, down) in enumerate(_jitters(), 1):
            if is_lit:
                self._shadows.prepare(sight)
            moved = sight._replace(view=sight.view.shifted(right - 0.5, down - 0.5)) if is_jittered else sight
            sampling = Sampling(1, (down, done * GOLDEN_STEP % 1), is_jittered)
            staged = self._stager.stage(moved, colors, sampling, occlusion, counter)
            defines = output_defines(colors, 1, "none") | staged.bind(colors)
            bench.cover(total, bench.screen_program("accumulate.frag", defines), "sum")
            is_empty = is_empty and staged.veil is None and not staged.is_overdrawn and counter.count == 0
            if done.bit_count() == 1:
                targets = self._finish(
                    sight, staged._replace(solid=total, veil=None, samples=1), colors, lane, passes=done
                )
                targets |= self._draw_direct(sight, data, Occlusion(), lane)
                share = _GATHERING_SHARE + (1 - _GATHERING_SHARE) * done / _BEST_PASSES
                yield Step(targets, share, counter if is_empty else None)

    def _draw_direct(
        self, sight: Sight, outputs: tuple[str, ...], occlusion: Occlusion, lane: int
    ) -> dict[str, Target]:
        if not outputs:
            return {}
        formats = {name: format_of(name) for name in outputs}
        target = self.bench.target(lane, sight.view.size, formats, depth=True, stencil=sight.draw_list.has_states)
        self.bench.clear(target, sight.shot.backdrop.clear_values | _NO_TRIANGLE)
        self._stager.light(sight, occlusion)
        with self._counters[lane][0]:
            self._stager.shade(
                sight, Sampling(), sight.draw_list.surfaces, "data", outputs, occlusion.defines, is_linear=False
            )
        self.bench.context.flush()
        return dict.fromkeys(outputs, target)

    def _finish(
        self, sight: Sight, staged: Staged, colors: tuple[str, ...], lane: int, passes: int | None = None
    ) -> dict[str, Target]:
        """Resolve the samples, and lay them over the background."""
        defines = output_defines(colors, staged.samples, sight.shot.settings.tone_mapping) | staged.bind(colors)
        if passes:
            self.bench.look_through(sight)
            defines["SUMMED"] = 1
        program = self._stager.backdrop_program(
            sight, "finish.frag", defines, staged.has_background, pass_share=1 / (passes or 1)
        )
        target = self.bench.target(lane, sight.view.size, {name: format_of(name) for name in colors})
        return dict.fromkeys(colors, self.bench.cover(target, program))


def _jitters() -> list[tuple[float, float]]:
    """Places in a pixel, one to each row and column of a fine grid, in an order whose every start is well spread."""
    bits = int(math.log2(_BEST_PASSES))
    reversed_bits = [int(f"{index:0{bits}b}"[::-1], 2) for index in range(_BEST_PASSES)]
    return [((row + 0.5) / _BEST_PASSES, ((7 * row + 3) % _BEST_PASSES + 0.5) / _BEST_PASSES) for row in reversed_bits]
