"""What the passes are given: the things that all views of a call share, and one view of them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from renderer.pipeline.backdrop import Backdrop
from renderer.pipeline.environment import ResidentEnvironment
from renderer.pipeline.lighting import Lighting
from renderer.pipeline.queue import DrawList, build_draw_list
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.settings import Settings
from renderer.pipeline.view import View

if TYPE_CHECKING:
    from renderer.pipeline.tracing import Tracer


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
    tracer: "Tracer | None" = None

    @property
    def is_thorough(self) -> bool:
        """Whether faces that cannot change the picture must be drawn all the same."""
        return self.settings.counts_overdraw or (self.tracer is not None and self.tracer.sees_hidden_faces)

    @property
    def shader_stamp(self) -> tuple[object, ...]:
        """Changes with anything but a pose that could change what the user's shaders do."""
        shaders, computed = self.scene.layout.shaders, self.scene.computed.values()
        time = self.settings.time if any(shader.code.reads_time for shader in shaders) else None
        return [shader.uniforms.revision for shader in shaders], [(own, own.revision) for own in computed], time

    @property
    def shadow_stamp(self) -> tuple[object, ...]:
        """Changes with anything that could change a shadow."""
        materials = self.scene.layout.material_edits
        watcher = self.tracer if self.tracer is not None and self.tracer.redraws_shadows else None
        return self.scene.poses, materials, self.lighting, self.settings.clip_planes, self.shader_stamp, watcher

    def seen_from(self, view: View, all_sides: bool = False, with_hidden_backs: bool = False) -> "Sight":
        scene = self.scene
        can_skip = not (self.settings.clip_planes or with_hidden_backs or self.is_thorough)
        is_solid = scene.shortcuts.are_solid(all_sides) if scene.shortcuts and can_skip else None
        return Sight(self, view, build_draw_list(scene.layout, scene.poses, view, is_solid, all_sides))


class Sight(NamedTuple):
    shot: Shot
    view: View
    draw_list: DrawList
