"""What the passes are given: the things that all views of a call share, and one view of them."""

from dataclasses import dataclass
from typing import NamedTuple

from renderer.pipeline.backdrop import Backdrop
from renderer.pipeline.environment import ResidentEnvironment
from renderer.pipeline.lighting import Lighting
from renderer.pipeline.queue import DrawList, build_draw_list
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.settings import Settings
from renderer.pipeline.view import View


@dataclass(frozen=True)
class Shot:
    scene: ResidentScene
    lighting: Lighting
    environment: ResidentEnvironment | None
    backdrop: Backdrop
    settings: Settings
    ground_height: float | None = None
    guides: "Shot | None" = None
    """Things to draw among the scene's that are no part of it: they give no data, cast no shadow and are not cut."""

    @property
    def shadow_stamp(self) -> tuple[object, ...]:
        """Changes with anything that could change a shadow."""
        return self.scene.poses, self.scene.layout.material_records.tobytes(), self.lighting, self.settings.clip_planes

    def seen_from(self, view: View, all_sides: bool = False, with_hidden_backs: bool = False) -> "Sight":
        scene = self.scene
        can_skip = not self.settings.clip_planes and not with_hidden_backs
        is_solid = scene.shortcuts.is_solid if scene.shortcuts and can_skip else None
        return Sight(self, view, build_draw_list(scene.layout, scene.poses, view, is_solid, all_sides))


class Sight(NamedTuple):
    shot: Shot
    view: View
    draw_list: DrawList
