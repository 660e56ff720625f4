"""Shading one view's colour: the solid surfaces, what is drawn among them, the see-through ones, and the background."""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from renderer.gpu.programs import Defines, Program
from renderer.gpu.queries import Counter
from renderer.gpu.targets import Format, Target
from renderer.maths.colour import linear_from_srgb
from renderer.pipeline.eye_dome import shade_by_depth
from renderer.pipeline.ground import Ground
from renderer.pipeline.occlusion import Occlusion
from renderer.pipeline.overdraw import show_overdraw
from renderer.pipeline.queue import Draw
from renderer.pipeline.settings import COLOR_OUTPUTS
from renderer.pipeline.shadows import Shadows, faces_of
from renderer.pipeline.shot import Sight
from renderer.pipeline.transparency import Peeler, lay_veil
from renderer.pipeline.variants import Role, output_defines
from renderer.pipeline.volumes.clouds import clouds_in
from renderer.pipeline.volumes.hits import draw_hits
from renderer.pipeline.workbench import Workbench, bind_all


class Sampling(NamedTuple):
    samples: int = 1
    shift: tuple[float, float] | None = None
    """Of the patterns in shaders/lib/sampling.glsl, in one of the best quality's passes."""
    is_jittered: bool = False

    @property
    def defines(self) -> Defines:
        return (("BEST", 1),) * (self.shift is not None) + (("SUPERSAMPLED", 1),) * self.is_jittered


class Staged(NamedTuple):
    """Premultiplied colour over nothing: the solid surfaces, and any see-through ones in front of them."""

    solid: Target
    veil: Target | None
    samples: int
    has_background: bool = False
    is_overdrawn: bool = False
    """Whether something was drawn after the solid surfaces were counted."""

    def bind(self, colors: tuple[str, ...]) -> dict[str, object]:
        """Returns the defines that read it."""
        bind_all(self.solid, "staged", colors)
        if self.veil is None:
            return {}
        bind_all(self.veil, "veil", colors)
        return {"VEILED": 1}


class Stager:
    def __init__(self, bench: Workbench, shadows: Shadows) -> None:
        self._bench, self._shadows = bench, shadows

    def stage(
        self, sight: Sight, colors: tuple[str, ...], sampling: Sampling, occlusion: Occlusion, counter: Counter
    ) -> Staged:
        bench, shot, draw_list, samples = self._bench, sight.shot, sight.draw_list, sampling.samples
        settings = shot.settings
        if settings.ground_shadow:
            self._ground.prepare(shot)
        # A channel shows what the data outputs would, so nothing is see-through in it.
        has_glass = not settings.channel and any(draw.batch.look.is_glass for draw in draw_list.see_through)
        staged, blends = COLOR_OUTPUTS if has_glass else colors, set() if settings.channel else draw_list.blends
        is_linear = bool(
            settings.eye_dome or settings.wireframe or shot.guides or blends or settings.channel == "overdraw"
        )
        formats: dict[str, Format] = {"color": "rgba16f" if is_linear else "srgba8", "hdr": "rgba32f"}
        formats = {name: formats[name] for name in staged}
        solid = bench.clear(bench.target("stage", sight.view.size, formats, samples, True, draw_list.has_states))
        self.light(sight, occlusion)
        # Only colour that is laid over the background can wait for it until the end.
        if has_background := bool(blends - {"alpha", "premultiplied"}):
            painting = output_defines(staged, samples, settings.tone_mapping)
            bench.cover(solid, self.backdrop_program(sight, "background.frag", painting))
        with counter:
            self._draw_solids(sight, sampling, solid, occlusion, is_linear)
        if settings.eye_dome:
            shade_by_depth(bench, sight, solid, samples)
        self._draw_extras(sight, staged, samples)
        if settings.channel:
            return Staged(solid, None, samples)
        veil = self._draw_see_through(sight, sampling, solid, colors)
        return Staged(solid, veil, samples, has_background, bool(draw_list.late))

    def _draw_solids(
        self, sight: Sight, sampling: Sampling, solid: Target, occlusion: Occlusion, is_linear: bool
    ) -> None:
        channel = sight.shot.settings.channel
        defines = occlusion.defines + (("TINTED_SHADOWS", 1),) * sight.shot.scene.layout.has_see_through
        if channel == "overdraw":
            show_overdraw(self._bench, sight, solid)
        elif channel:
            self.shade(sight, sampling, sight.draw_list.surfaces, "data", solid.names, defines, is_linear)
        else:
            self.shade(sight, sampling, sight.draw_list.solid, "solid", solid.names, defines, is_linear)

    def _draw_see_through(
        self, sight: Sight, sampling: Sampling, solid: Target, colors: tuple[str, ...]
    ) -> Target | None:
        """Returns the veil, unless later draws had to go over it. Then it is in `solid`."""
        draw_list, shade, veil = sight.draw_list, partial(self.shade, sight, sampling), None
        if glows := [draw for draw in draw_list.among_layers if draw.state and draw.state.blend == "add"]:
            solid.use()
            shade(glows, "backing", solid.names)
        if draw_list.see_through or clouds_in(sight):
            backdrop_program = partial(self.backdrop_program, sight)
            veil = Peeler(self._bench, sight, solid, sampling.samples, shade, backdrop_program).veil(colors)
        if not draw_list.late:
            return veil
        solid.use()
        if veil is not None:
            lay_veil(self._bench, veil, solid, colors, sampling.samples, "over")
        shade(draw_list.late, "solid", solid.names, has_volumes=False)
        return None

    def light(self, sight: Sight, occlusion: Occlusion) -> None:
        """Bind all that `shade` reads."""
        self._bench.look_through(sight)
        self._shadows.bind(sight.shot, sight.view)
        occlusion.bind()

    def shade(
        self,
        sight: Sight,
        sampling: Sampling,
        draws: list[Draw],
        role: Role,
        outputs: tuple[str, ...],
        defines: Defines = (),
        is_linear: bool = True,
        has_volumes: bool = True,
    ) -> None:
        uniforms = {"sample_shift": sampling.shift} if sampling.shift else {}
        if sight.shot.settings.channel == "depth":
            uniforms["depth_range"] = sight.draw_list.depths
        defines += sampling.defines + self._shadows.defines
        self._bench.draw(sight, draws, role, outputs, sampling.samples, is_linear, defines, **uniforms)
        if has_volumes and role in ("solid", "data"):
            draw_hits(self._bench, sight, outputs, sampling.samples, is_linear)

    def backdrop_program(
        self, sight: Sight, fragment: str, defines: dict[str, object], is_clear: bool = False, **uniforms: float
    ) -> Program:
        """A screen program that can read the background and the shadow on the ground, or else finds them clear."""
        shot = sight.shot
        if is_clear:
            return self._bench.screen_program(fragment, defines, background_color=np.zeros(4), **uniforms)
        defines = defines | shot.backdrop.defines | ({} if shot.backdrop.is_plain else dict(shot.lighting.defines))
        if shot.settings.ground_shadow:
            defines["GROUND_SHADOW"] = 1
        program = self._bench.screen_program(fragment, defines, **uniforms)
        shot.backdrop.bind(program)
        if shot.settings.ground_shadow:
            self._ground.bind(program, sight.view)
        return program

    def _draw_extras(self, sight: Sight, outputs: tuple[str, ...], samples: int) -> None:
        bench, shot, draw_list = self._bench, sight.shot, sight.draw_list
        if wire := shot.settings.wireframe:
            color = *linear_from_srgb(wire[:3]), wire[3]
            bench.draw(sight, faces_of(draw_list.surfaces), "wireframe", outputs, samples, wire_color=color)
        if shot.guides:
            guides = shot.guides.seen_from(sight.view)
            guides = guides._replace(draw_list=replace(guides.draw_list, near=draw_list.near, far=draw_list.far))
            bench.draw(guides, guides.draw_list.solid, "solid", outputs, samples)
            bench.draw(guides, guides.draw_list.see_through, "over", outputs, samples)

    @cached_property
    def _ground(self) -> Ground:
        return Ground(self._bench)
