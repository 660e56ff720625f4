"""How much of its surroundings each surface in the picture sees, as judged from the picture alone."""

from typing import NamedTuple

from renderer.gpu.programs import Defines
from renderer.gpu.targets import Format, Target
from renderer.pipeline.shadows import faces_of
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.workbench import Workbench, bind_all

SEEN: dict[str, Format] = {"depth": "r32f", "normal": "rgba32f", "facet": "rgba32f"}


class Occlusion(NamedTuple):
    """What shaders/lib/occlusion.glsl reads."""

    defines: Defines = ()
    target: Target | None = None

    def bind(self) -> None:
        if self.target is not None:
            for name in self.target.names:
                self.target.bind_as_texture(name, SLOTS[name])


def draw_seen(bench: Workbench, sight: Sight, seen: Target) -> None:
    bench.clear(seen)
    bench.look_through(sight)
    bench.draw(sight, faces_of(sight.draw_list.solid), "solid", SEEN)
    bind_all(seen, "seen", SEEN)


def screen_occlusion(bench: Workbench, sight: Sight) -> Occlusion:
    size, defines = sight.view.size, {"PERSPECTIVE": 1} if sight.view.is_perspective else {}
    draw_seen(bench, sight, bench.target("seen", size, SEEN, depth=True, stencil=sight.draw_list.has_states))
    noisy = bench.target("noisy", size, {"occlusion": "r32f"})
    bind_all(bench.cover(noisy, bench.screen_program("screen_occlusion.frag", defines)), "screen", ["occlusion"])
    blurred = bench.target("occlusion", size, {"diffuse_shares": "rgba32f"})
    bench.cover(blurred, bench.screen_program("screen_blur.frag", defines))
    return Occlusion((("SCREEN_OCCLUSION", 1),), blurred)
