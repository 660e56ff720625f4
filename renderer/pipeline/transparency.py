"""See-through surfaces, found layer by layer from the front, so that no order of drawing matters."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from renderer.gpu.programs import Program
from renderer.gpu.queries import Counter
from renderer.gpu.state import Blend
from renderer.gpu.targets import DepthBuffer, Format, Target
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.volumes.clouds import Clouds, has_only_clouds
from renderer.pipeline.workbench import Workbench, bind_all

_MOST_LAYERS = 32
"""Any more are blended in the order of their nodes' depths."""
_DEEPEST_GLASS = 3
"""Glass is seen through this many other panes. Behind those, it shows only the solid surfaces."""
_EVEN_HALVINGS = 2**6
_MOST_PICTURES = 8
"""Of what is behind glass, in one view. Glass that is also blended would need one for each layer of each layer."""


def lay_veil(
    bench: Workbench, veil: Target, target: Target, colors: tuple[str, ...], samples: int, blend: Blend
) -> None:
    """Sample by sample."""
    bind_all(veil, "veil", colors)
    slots: dict[str, object] = {f"OUT_{name.upper()}": target.names.index(name) for name in colors}
    bench.cover(target, bench.screen_program("unveil.frag", slots | {"SAMPLES": samples}), blend)


@dataclass
class Peeler:
    """Peels one view. The solid surfaces are in `stage`, with their light if there is glass."""

    bench: Workbench
    sight: Sight
    stage: Target
    samples: int
    shade: Callable[..., None]
    """`Stager.shade`, with the view and the sampling filled in."""
    backdrop_program: Callable[[str, dict[str, object]], Program]
    """Makes a screen program that can read the background."""
    _pictures: int = field(default=0, init=False)

    def veil(self, colors: tuple[str, ...], behind: DepthBuffer | None = None, level: int = 0) -> Target | None:
        """All the layers and clouds beyond a depth, as one premultiplied picture. None if there are none."""
        bench, size, draws, clouds = self.bench, self.stage.size, self.sight.draw_list.see_through, self._clouds
        if self.samples == 1 and has_only_clouds(self.sight):
            return clouds.alone(colors)
        glass = [draw for draw in draws if draw.batch.look.is_glass]
        blended = [draw for draw in draws if not draw.batch.look.is_glass]
        formats: dict[str, Format] = dict.fromkeys(colors, "rgba32f")  # Half floats drift over many faint layers.
        veil = bench.clear(bench.target(("veil", level), size, formats, self.samples))
        if not draws:
            clouds.lay_under(veil, None, None)
            return veil
        peels = [bench.target(("peel", level, turn), size, {}, self.samples, depth=True) for turn in (0, 1)]
        last = behind or bench.clear(peels[1], depth=1.0).depth

        def use_with(depth: DepthBuffer | None) -> None:
            make = partial(Target, bench.context, size, formats, self.samples, depth, sharing=veil)
            bench.kept(size, (veil, depth), make).use()

        for layer in range(_MOST_LAYERS):
            self._bind_depths(last)
            veil.bind_as_texture(colors[0], SLOTS["veil_color"])
            peel = bench.clear(peels[layer % 2])
            found = self._peel(blended + glass)
            self._lay_among(veil, last, peel.depth)
            clouds.lay_under(veil, last if layer else behind, peel.depth)
            if not found:
                return veil if layer or clouds.groups or self.sight.draw_list.among_layers else None
            last = peel.depth
            is_last = has_exits = False
            if any(draw.batch.look.is_glass for draw in found):
                is_last, has_exits = not self._show_behind(last, level), self._show_exits(glass)
            use_with(last)
            self.shade(found, "layer", colors, defines=(("GLASS_EXITS", 1),) * has_exits)
            if is_last:
                return veil
        if glass:
            self._draw_behind(None)
        self._bind_depths(last)
        use_with(last)
        self.shade(draws, "remainder", colors)
        self._lay_among(veil, last, bench.clear(peels[_MOST_LAYERS % 2]).depth)
        clouds.lay_under(veil, last, None)
        return veil

    def _lay_among(self, veil: Target, front: DepthBuffer | None, back: DepthBuffer | None) -> None:
        """Add what the draws with their own blend modes have between two layers."""
        if not (draws := self.sight.draw_list.among_layers):
            return
        bench, size, colors = self.bench, self.stage.size, veil.names
        formats: dict[str, Format] = dict.fromkeys(colors, "rgba32f")
        make = partial(Target, bench.context, size, formats, self.samples, self.stage.depth)
        between = bench.clear(bench.kept(size, ("among", self.stage, colors), make), depth=None)
        self._bind_depths(front, back)
        self.shade(draws, "among", colors)
        lay_veil(bench, between, veil, colors, self.samples, "under")

    @cached_property
    def _clouds(self) -> Clouds:
        return Clouds(self.bench, self.sight, self.stage, self.samples)

    def _bind_depths(self, peeled: DepthBuffer | None, behind: DepthBuffer | None = None) -> None:
        for name, depth in (("solid_depth", behind or self.stage.depth), ("peeled_depth", peeled)):
            assert depth is not None
            depth.bind(SLOTS[name])

    def _peel(self, draws: list[Draw]) -> list[Draw]:
        """Returns those that may be in the layer. The others need not be shaded."""
        counters: list[Counter] = self.bench.kept(self.stage.size, "peel counters", list)
        counters += [Counter(self.bench.context) for _ in draws[len(counters) :]]
        for draw, counter in zip(draws, counters, strict=False):
            with counter:
                self.bench.draw(self.sight, [draw], "peel", (), self.samples)
        return [draw for draw, counter in zip(draws, counters, strict=False) if counter.count]

    def _show_behind(self, depth: DepthBuffer | None, level: int) -> bool:
        """Prepare what the glass at this depth looks through. Returns whether more layers may lie beyond it."""
        self._pictures += 1
        may_recur = level < _DEEPEST_GLASS and self._pictures <= _MOST_PICTURES
        self._draw_behind(beyond := self.veil(("hdr",), depth, level + 1) if may_recur else None)
        return beyond is not None or not may_recur

    def _show_exits(self, glass: list[Draw]) -> bool:
        """Returns whether there are volumes to find a way out of."""
        volumes = [d._replace(faces="back") for d in glass if "VOLUME" in d.batch.look.extensions.features]
        if volumes:
            exits = self.bench.clear(self.bench.target("exits", self.stage.size, {"exit": "rgba32f"}, depth=True))
            self.bench.draw(self.sight, volumes, "data", ["exit"])
            exits.smooth(mipmaps=False)
            exits.bind_as_texture("exit", SLOTS["glass_exits"])
        return bool(volumes)

    def _draw_behind(self, veil: Target | None) -> None:
        defines = self.bench.depth_defines(self.sight) | ({} if veil is None else {"VEILED": 1})
        bind_all(self.stage, "staged", ["hdr"])
        self._bind_depths(self.stage.depth)
        if veil is not None:
            bind_all(veil, "veil", ["hdr"])
        # A mipmap of an odd size would shift the picture.
        width, height = (-(-length // _EVEN_HALVINGS) * _EVEN_HALVINGS for length in self.stage.size)
        make = partial(Target, self.bench.context, (width, height), {"light": "rgba32f", "depth": "rg32f"})
        picture = self.bench.kept(self.stage.size, "behind", make)
        self.bench.cover(picture, self.backdrop_program("behind.frag", defines | {"SAMPLES": self.samples}))
        picture.smooth(mipmaps=True)
        bind_all(picture, "behind", ["light", "depth"])
