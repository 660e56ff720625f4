"""Drawing the see-through volumes, or the part of them that lies between two surfaces.

Rays are too dear to cast for each sample. So clouds are drawn with one sample a pixel, and again only in
the pixels that need it: where a surface's edge gives the samples different depths, or the cloud has an edge itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from renderer.gpu.programs import Program, defines_of
from renderer.gpu.state import PipelineState
from renderer.gpu.targets import DepthBuffer, Format, Target
from renderer.gpu.textures import drop_samplers
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.tracing import VolumeCall
from renderer.pipeline.variants import output_defines
from renderer.pipeline.volumes.casting import EDGE_UNIT, SPAN_UNIT, UNITS, cast, traced, volume_program
from renderer.pipeline.volumes.ordering import back_to_front
from renderer.pipeline.volumes.resident import Placed
from renderer.pipeline.volumes.slices import draw_slices
from renderer.pipeline.volumes.splats import draw_splats
from renderer.pipeline.workbench import Workbench

_OVER = PipelineState(depth_test=None, blend="over")
_SPANS: dict[str, Format] = {"first": "rgba32f", "second": "rgba32f"}


def clouds_in(sight: Sight) -> list[Placed]:
    """A channel shows what the data outputs would, and clouds give none."""
    return [] if sight.shot.settings.channel else sight.shot.scene.volumes.in_view(sight.view, are_solid=False)


def has_only_clouds(sight: Sight) -> bool:
    """Then nothing has a depth, or an edge that more samples would smooth."""
    shot, view = sight.shot, sight.view
    return bool(clouds_in(sight)) and not (
        sight.draw_list.surfaces or shot.guides or shot.scene.volumes.in_view(view, are_solid=True)
    )


@dataclass
class Clouds:
    """Those of one view, whose solid surfaces are in `stage`."""

    bench: Workbench
    sight: Sight
    stage: Target
    samples: int

    @cached_property
    def groups(self) -> list[list[Placed]]:
        clouds = clouds_in(self.sight)
        return back_to_front(self.sight.shot.scene.volumes, clouds, self.sight.view) if clouds else []

    def alone(self, colors: tuple[str, ...]) -> Target:
        """Their picture, in a view that has nothing else."""
        return self._picture("first", colors, {})

    def lay_under(self, veil: Target, front: DepthBuffer | None, back: DepthBuffer | None) -> None:
        """Add what lies between two depths. None stands for the eye, and for the solid surfaces."""
        if not self.groups:
            return
        colors, spans = veil.names, self._spans(front, back)
        pictures = {}
        for which in list(_SPANS)[: 1 + (self.samples > 1)]:
            spans.bind_as_texture(which, SPAN_UNIT)
            pictures[which] = self._picture(which, colors, {"SPANNED": 1})
        sources = {f"{which}_{name}": (picture, name) for which, picture in pictures.items() for name in colors}
        sources |= {f"{which}_span": (spans, which) for which in pictures}
        defines = output_defines(colors, self.samples, "none") | self._depth_defines(front, back)
        self.bench.cover(veil, self._reading("volume/lay.frag", defines, sources), "under")

    def _spans(self, front: DepthBuffer | None, back: DepthBuffer | None) -> Target:
        for name, depth in (("solid_depth", self.stage.depth), ("peeled_depth", front), ("behind_depth", back)):
            if depth is not None:
                depth.bind(SLOTS[name])
        finest = min(np.linalg.norm(c.world_from_voxel[:3, :3], axis=0).min() for g in self.groups for c in g)
        defines = {"SAMPLES": self.samples} | self._depth_defines(front, back)
        program = self.bench.screen_program("volume/spans.frag", defines, tolerance=float(finest))
        return self.bench.cover(self.bench.target("cloud spans", self.stage.size, _SPANS), program)

    def _depth_defines(self, front: DepthBuffer | None, back: DepthBuffer | None) -> dict[str, object]:
        given = defines_of({"HAS_FRONT": front is not None, "HAS_BACK": back is not None})
        return self.bench.depth_defines(self.sight) | given

    def _picture(self, which: str, colors: tuple[str, ...], defines: dict[str, object]) -> Target:
        bench, settings, size = self.bench, self.sight.shot.settings, self.stage.size
        formats: dict[str, Format] = dict.fromkeys(colors, "rgba32f")
        defines = defines | output_defines(colors, 1, settings.tone_mapping)
        picture = bench.clear(bench.target(("cloud", which), size, formats))
        self._draw(colors, defines, is_refinement=which != "first")
        are_cast = all(_method_of(group) == "raycast" for group in self.groups)
        if which != "first" or settings.samples == 1 or settings.is_best or not are_cast:
            return picture
        sources = {f"first_{name}": (picture, name) for name in colors}
        program = self._reading("volume/edges.frag", output_defines(colors, 1, "none"), sources)
        smoothed = bench.cover(bench.target("smoothed cloud", size, formats), program)
        picture.bind_as_texture(colors[0], EDGE_UNIT)
        self._draw(colors, defines | {"AT_EDGES": 1}, is_refinement=True)
        return smoothed

    def _draw(self, colors: tuple[str, ...], defines: dict[str, object], is_refinement: bool) -> None:
        for group in self.groups:
            call = VolumeCall(self.sight, group, colors, is_refinement=is_refinement)
            traced(self.bench, call, partial(self._draw_group, group, defines))

    def _draw_group(self, group: list[Placed], defines: dict[str, object]) -> None:
        bench, sight = self.bench, self.sight
        if (method := _method_of(group)) != "raycast":
            (draw_slices if method == "slices" else draw_splats)(bench, sight, group[0], defines, _OVER)
            return
        own = defines | {group[0].volume.mode.upper(): 1}
        cast(
            bench, sight, group, volume_program(bench, sight, group, "fullscreen.vert", "volume/cast.frag", own), _OVER
        )

    def _reading(self, fragment: str, defines: dict[str, object], sources: Mapping[str, tuple[Target, str]]) -> Program:
        """A screen program whose samplers read these attachments."""
        drop_samplers(self.bench.context, UNITS)
        program = self.bench.screen_program(fragment, defines, **dict(zip(sources, UNITS, strict=False)))
        for (target, name), unit in zip(sources.values(), UNITS, strict=False):
            target.bind_as_texture(name, unit)
        return program


def _method_of(group: list[Placed]) -> str:
    volume = group[0].volume
    return volume.method if len(group) == 1 and volume.mode == "composite" else "raycast"
