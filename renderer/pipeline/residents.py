"""All that a renderer keeps of the scenes that it has drawn, and making a shot of one of them."""

from typing import Any
from weakref import WeakKeyDictionary

from renderer.errors import InputError
from renderer.maths.arrays import Size
from renderer.pipeline.backdrop import Backdrop
from renderer.pipeline.environment import ResidentEnvironment
from renderer.pipeline.ground import ground_height_of
from renderer.pipeline.lighting import Lighting, lighting_of
from renderer.pipeline.programmable.computing import Computer
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.settings import Settings, SettingsChecker
from renderer.pipeline.shared import Shared
from renderer.pipeline.shot import Shot
from renderer.pipeline.workbench import Workbench
from renderer.scene.graph import Lineage, Scene


class Residents:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._shared = bench, Shared()
        self._checker = SettingsChecker()
        self.computer = Computer(bench)
        self._scenes: WeakKeyDictionary[Lineage, ResidentScene] = WeakKeyDictionary()
        self._environments: WeakKeyDictionary[Lineage, ResidentEnvironment] = WeakKeyDictionary()
        self._lightings: WeakKeyDictionary[Lineage, Lighting] = WeakKeyDictionary()
        self._last_poses: WeakKeyDictionary[Scene, tuple[object, Scene]] = WeakKeyDictionary()
        self._last_shot: Shot | None = None
        """Keeps meshes and images resident for a program that builds a new scene from them for every frame."""

    def posed(self, content: Any, keywords: dict[str, Any]) -> tuple[Scene, Settings]:
        """The last pose is kept, so that its shadows serve while time stands still."""
        scene = as_scene(content)
        settings = self._checker.checked(keywords, scene)
        if settings.animation is None and (settings.time is None or not scene.animations):
            return scene, settings
        stamp = scene.revision, scene.animations, settings.time, settings.animation
        if scene not in self._last_poses or self._last_poses[scene][0] != stamp:
            self._last_poses[scene] = stamp, scene.at(settings.time, settings.animation)
        return self._last_poses[scene][1], settings

    def shot(self, scene: Scene, size: Size, settings: Settings, guides: Scene | None = None) -> Shot:
        bench, environment, unlit = self._bench, None, None
        if scene.environment is not None:
            radiance = scene.environment.radiance
            environment = self._environments[scene.lineage] = self._shared.get(
                id(radiance), lambda: ResidentEnvironment(bench.context, bench.programs, bench.state, radiance)
            )
        last = self._lightings.get(scene.lineage)
        lighting = self._lightings[scene.lineage] = lighting_of(scene, settings.exposure, settings.is_best, last)
        backdrop = Backdrop(bench.context, settings, size, environment)
        if guides is not None:
            plain = Settings(shading="unlit")
            unlit = Shot(self.resident(guides, plain), lighting, None, backdrop, plain)
        resident, ground = self.resident(scene, settings), ground_height_of(scene, settings)
        self._last_shot = Shot(resident, lighting, environment, backdrop, settings, ground, unlit, bench.tracer)
        return self._last_shot

    def resident(self, scene: Scene, settings: Settings) -> ResidentScene:
        computed = self.computer.computed
        if scene.lineage not in self._scenes:
            self._scenes[scene.lineage] = ResidentScene(
                self._bench.context, self._shared, scene.table, settings, computed
            )
        resident = self._scenes[scene.lineage]
        resident.refresh(scene.table, settings, computed)
        return resident


def as_scene(content: Any) -> Scene:
    if isinstance(content, Scene):
        return content
    if content is None:
        raise InputError("scene must be a Scene or a mesh, not None")
    scene = Scene()
    scene.add(content)
    return scene
