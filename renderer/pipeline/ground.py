"""The shadow that a scene casts on an unseen floor under it."""

import math
from collections.abc import Iterator

import numpy as np

from renderer.gpu.programs import Program
from renderer.gpu.targets import DepthBuffer, Target
from renderer.maths.arrays import Array
from renderer.maths.transforms import upright_basis
from renderer.pipeline.light_views import Hull, cone_view, parallel_view
from renderer.pipeline.settings import Settings
from renderer.pipeline.shadows import faces_of
from renderer.pipeline.shot import Shot
from renderer.pipeline.sky import patches_of
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench
from renderer.scene.graph import Scene

_PATCHES, _BEST_PATCHES = 32, 96
_MAP_SIDE, _OUTLINE_SIDE = 256, 256


class Ground:
    """The floor's map, which is drawn again only when the scene or its lights change."""

    def __init__(self, bench: Workbench) -> None:
        self._bench, context = bench, bench.context
        self._map = Target(context, (_MAP_SIDE, _MAP_SIDE), {"shadow": "r32f"})
        size = _OUTLINE_SIDE, _OUTLINE_SIDE
        self._outline = Target(context, size, {"cover": "rg32f"}, depth=DepthBuffer(context, size, 1))
        self._map.smooth(mipmaps=False)
        self._stamp: object = None
        self._origin, self._axes = np.zeros(3), np.eye(3)

    def prepare(self, shot: Shot) -> None:
        if self._stamp == (stamp := (shot.shadow_stamp, shot.ground_height)):
            return
        bench, self._stamp = self._bench, stamp
        bench.clear(self._map)
        if shot.ground_height is None or not shot.scene.poses.is_shown.any():
            return
        hull, up = Hull(shot.scene.poses), shot.lighting.up
        axes = upright_basis(up).T[[2, 0, 1]]
        lowest, highest = hull.span(axes, hull.centre)
        middle = (lowest + highest) / 2
        self._origin = hull.centre + (middle[0], middle[1], shot.ground_height - hull.centre @ up) @ axes
        self._axes = axes / np.array([*np.maximum(highest - middle, hull.radius / 4)[:2], hull.radius])[:, None]
        lights = list(self._lights(shot, hull))
        total = sum(irradiance for _, irradiance, _ in lights)
        for view, irradiance, softness in (light for light in lights if light[1] > 0):
            sight = shot.seen_from(view, all_sides=True)
            bench.clear(self._outline)
            bench.look_through(sight)
            bench.draw(sight, faces_of(sight.draw_list.surfaces), "data", ["cover"])
            self._outline.smooth(mipmaps=True)
            self._outline.bind_as_texture("cover", SLOTS["outline"])
            outline_from_ground = view.map_from(self._origin)
            outline_from_ground[:, :3] = outline_from_ground[:, :3] @ np.linalg.inv(self._axes)
            light = irradiance / total, softness, hull.radius, _MAP_SIDE
            program = bench.screen_program("ground.frag", outline_from_ground=outline_from_ground.T, ground_light=light)
            bench.cover(self._map, program, "sum")

    def bind(self, program: Program, view: View) -> None:
        ground_from_relative = np.eye(4)
        ground_from_relative[:3, :3], ground_from_relative[:3, 3] = self._axes, self._axes @ (view.eye - self._origin)
        program.set("ground_from_relative", ground_from_relative.T.astype(np.float32))
        self._map.bind_as_texture("shadow", SLOTS["ground_map"])

    def _lights(self, shot: Shot, hull: Hull) -> Iterator[tuple[View, float, float]]:
        """Each one's view, its irradiance under the scene, and the tangent of its angular radius."""
        lighting, up = shot.lighting, shot.lighting.up

        def parallel(travel: Array) -> View:
            return parallel_view(hull, travel, _OUTLINE_SIDE)

        patches = patches_of(lighting, _BEST_PATCHES if shot.settings.is_best else _PATCHES, above=True)
        for direction, solid_angle, radiance in zip(*patches, strict=True):
            if radiance.any():
                irradiance = radiance.mean() * solid_angle * max(direction @ up, 0)
                yield parallel(-direction), irradiance, math.sqrt(solid_angle / math.pi)
        for light in lighting.sources:
            if light.position is None and light.direction is not None:
                yield parallel(light.direction), light.brightness * max(float(-light.direction @ up), 0), light.softness
            elif light.position is not None and (view := cone_view(hull, light, _OUTLINE_SIDE)):
                offset = light.position - self._origin
                yield (
                    view,
                    light.brightness * max(float(offset @ up), 0) / (math.hypot(*offset) ** 3 or 1),
                    light.softness,
                )


def ground_height_of(scene: Scene, settings: Settings) -> float | None:
    def lowest() -> float | None:
        heights = scene.up @ scene.outline()
        return float(heights.min()) if len(heights) else None

    if not settings.ground_shadow:
        return None
    found = scene.table.derived("lowest point", (scene.revision, scene.up.tobytes()), lowest)
    return found if found is None or settings.ground_height is None else settings.ground_height
