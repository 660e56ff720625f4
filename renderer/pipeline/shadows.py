"""Drawing the scene's depths from each light that casts shadows, and keeping them while they hold."""

from itertools import accumulate

import numpy as np

from renderer.gpu.programs import Defines, UniformBlock
from renderer.gpu.targets import Format, LayeredTarget
from renderer.pipeline.light_views import MOST_CASCADES, Hull, cascades, whole_views
from renderer.pipeline.lighting import MOST_CASTERS
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench

NOTHING_BLOCKS = {"blocker": (1e30, 1, 1, 1)}
_MOST_MAPS = 6 * MOST_CASTERS
_SIDES = (256, 512, 768, 1024, 1536, 2048, 3072, 4096)
_MOST_BYTES = 2**28


def blocker_format(shot: Shot) -> Format:
    """Only see-through surfaces tint a shadow."""
    return "rgba32f" if shot.scene.layout.has_see_through else "r32f"


def faces_of(draws: list[Draw]) -> list[Draw]:
    """Points and lines have a size only on the screen, and so block no light."""
    return [draw for draw in draws if draw.batch.look.drawn_corners == 3]


class Shadows:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._block = UniformBlock(bench.context, SLOTS["Shadows"], 16 * (MOST_CASTERS + 4 * _MOST_MAPS))
        self.forget()

    def forget(self) -> None:
        self._maps: LayeredTarget | None = None
        self._stamp: object = None
        self._views: list[list[View]] = []
        self._drawn: dict[int, View] = {}
        self.defines: Defines = ()

    def prepare(self, sight: Sight) -> None:
        """Draw whichever maps this view needs and the last did not."""
        shot, casters = sight.shot, sight.shot.lighting.casters
        if not casters or not sight.draw_list.surfaces:
            self.defines = ()
            return
        # A map's layer never depends on another light's cascades, so that moving the camera redraws only those.
        *self._firsts, layers = accumulate((MOST_CASCADES if c.position is None else 6 for c in casters), initial=0)
        side, formats = _side(sight, layers), {"blocker": blocker_format(shot)}
        if self._maps is None or self._maps.layout != (side, layers, formats):
            self._maps, self._stamp = LayeredTarget(self._bench.context, side, layers, formats), None
        if self._stamp != (stamp := shot.shadow_stamp):
            self._stamp, self._drawn, self._hull = stamp, {}, Hull(shot.scene.poses)
            self._whole = [whole_views(self._hull, caster, side) for caster in casters]
        self._views = [
            views
            + (cascades(self._hull, views[0], sight.view, sight.draw_list.depths) if caster.position is None else [])
            for caster, views in zip(casters, self._whole, strict=True)
        ]
        for first, views in zip(self._firsts, self._views, strict=True):
            for layer, view in enumerate(views, first):
                if layer not in self._drawn or not self._drawn[layer].is_same(view):
                    draw_blockers(self._bench, shot, view, self._maps, layer)
                    self._drawn[layer] = view
        self.defines = (("SEVERAL_MAPS", 1),) if sum(map(len, self._views)) > 1 else ()

    def bind(self, shot: Shot, view: View) -> None:
        """For shading from `view`, which need not be the one that they were prepared for."""
        if not shot.lighting.casters or self._maps is None or not self._views:
            return
        block = np.zeros((MOST_CASTERS + 4 * self._maps.layout[1], 4), np.float32)
        matrices = block[MOST_CASTERS:].reshape(-1, 4, 4)
        for index, (caster, views) in enumerate(zip(shot.lighting.casters, self._views, strict=False)):
            first = self._firsts[index]
            block[index] = first, len(views), caster.softness, 2 * self._hull.radius
            matrices[first : first + len(views)] = [own.map_from(view.eye).T for own in views]
        self._block.write(block)
        self._maps.bind_as_texture("blocker", SLOTS["shadow_maps"])


def draw_blockers(
    bench: Workbench, shot: Shot, view: View, maps: LayeredTarget, layer: int, with_tints: bool = True
) -> None:
    sight = shot.seen_from(view, all_sides=True)
    maps.select(layer)
    bench.clear(maps, NOTHING_BLOCKS)
    bench.look_through(sight)
    bench.draw(sight, faces_of(sight.draw_list.solid), "solid", ["blocker"])
    if with_tints:
        bench.draw(sight, faces_of(sight.draw_list.see_through), "tint", ["blocker"])


def _side(sight: Sight, layers: int) -> int:
    """A little finer than the picture, as far as memory allows."""
    wanted = max(1.5 * max(sight.view.size), 512) * (2 if sight.shot.settings.is_best else 1)
    texel_bytes = 16 if blocker_format(sight.shot) == "rgba32f" else 4
    fitting = [side for side in _SIDES if layers * side * side * texel_bytes <= _MOST_BYTES] or [_SIDES[0]]
    return next((side for side in fitting if side >= wanted), fitting[-1])
