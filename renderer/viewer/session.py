"""All that the user has chosen, as plain data: the scene, the camera, the settings, the selection and the tools."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size
from renderer.pipeline.settings import Settings, names_a_file
from renderer.scene import framing
from renderer.scene.camera import Camera
from renderer.scene.draw_state import MOST_CLIP_PLANES
from renderer.scene.environment import Environment
from renderer.scene.graph import Scene
from renderer.scene.node import Node, row_in_copy
from renderer.viewer import DEFAULT_WINDOW
from renderer.viewer.branches import branch_rows, scene_of_branch
from renderer.viewer.live_shaders import LiveShaders
from renderer.viewer.messages import Messages
from renderer.viewer.navigation import Navigator
from renderer.viewer.picking import Pick
from renderer.viewer.section import Section
from renderer.viewer.slices import NODE_NAME
from renderer.viewer.timeline import Timeline
from renderer.viewer.view_files import DEMO, SavedView, Visibility, apply_visibility
from renderer.viewer.volume_looks import look_of, volume_nodes
from renderer.viewer.volume_tools import VolumeTools

BACKGROUND = "#2d3138"
_DECIDED_BY_THE_WINDOW = ("size", "outputs")
_FIRST_ANGLES = framing.AZIMUTH, framing.ELEVATION


class Session:
    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self.scene = Scene()
        self.has_scene = False
        """False while `scene` is an empty stand-in for the first one."""
        self.model: Path | str | None = None
        """The scene's file, DEMO, or None for a scene that the program gave."""
        self.environment_file: Path | None = None
        self.background_file: Path | None = None
        self.asset_root: str | None = None
        self.size: Size = DEFAULT_WINDOW
        """Of the picture, which is the window less the panel."""
        self.navigator = Navigator()
        self.timeline = Timeline(self)
        self.messages = Messages()
        self.shaders = LiveShaders(self)
        self.volumes = VolumeTools(self)
        self.visibility: Visibility = {}
        self.selection: Node | None = None
        self.picked: Pick | None = None
        self.section: Section | None = None
        self.measured: list[Array] | None = None
        """Up to two world points while measuring, and otherwise None."""
        self.shows_panel = True
        self.shows_grid = self.shows_axes = self.shows_help = False
        self._followed_pose: object = None
        self.is_framed = False
        """False until there has been something to point the camera at."""
        self.settings = {name: value for name, value in vars(Settings()).items() if name not in _DECIDED_BY_THE_WINDOW}
        """Checked. It is replaced and never edited, so that a change is seen at a glance."""
        self.change(background=BACKGROUND)
        self.change(**{name: value for name, value in (settings or {}).items() if value is not None})

    @property
    def title(self) -> str:
        return self.model.name if isinstance(self.model, Path) else "Demo" if self.model == DEMO else "Scene"

    @property
    def render_settings(self) -> dict[str, Any]:
        """`settings`, with the section plane among the clip planes."""
        planes = (*([self.section.clip_plane] if self.section else []), *self.settings["clip_planes"])
        return self.settings | {"clip_planes": planes[:MOST_CLIP_PLANES]}

    def change(self, **settings: Any) -> None:
        """Set some settings. None stands for the default of `render`."""
        if refused := [name for name in settings if name in _DECIDED_BY_THE_WINDOW]:
            raise InputError(f"the viewer has no {refused[0]} setting: it shows colour, or a channel, in its window")
        checked = Settings.from_keywords(settings)
        self.settings = self.settings | {name: getattr(checked, name) for name in settings}
        if "background" in settings:
            background = settings["background"]
            self.background_file = Path(background).absolute() if names_a_file(background) else None

    def show(self, scene: Scene, model: Path | str | None, keep_view: bool = False) -> None:
        """`keep_view` is for another version of the same scene, which keeps the camera, tools and hidden nodes."""
        is_first, variant = not self.has_scene, self.scene.variant
        self.volumes.move_to(scene, keep_view)
        self.scene, self.model, self.has_scene = scene, model, True
        self.shaders.follow()
        self.select(None)
        if keep_view:
            apply_visibility(scene, self.visibility)
            if variant in scene.variants:
                scene.variant = variant
            self.timeline.keep_if_valid()
            self.measure_scene()
            return
        self.visibility, self.section, self.is_framed = {}, None, False
        self.measured = self.measured and []
        if not is_first:
            self.timeline.reset()

    def tidy(self) -> None:
        """Catch up with what the program or the timeline did to the scene."""
        if self.selection is not None and row_in_copy(self.scene.table, self.selection) is None:
            self.select(None)
        self.volumes.tidy()
        self.shaders.follow()
        if self.has_scene:
            self.timeline.check()
        self._follow_own_camera()
        has_turned = not np.array_equal(self.scene.up, self.navigator.orbit.up)
        if has_turned or (not self.is_framed and self.posed().bounds.any()):
            self.frame(None, _FIRST_ANGLES, glide=False)

    def posed(self) -> Scene:
        """The scene as the timeline has it now."""
        time, animation = self.settings["time"], self.settings["animation"]
        is_at_rest = not self.has_scene or (time is None and animation is None)
        return self.scene if is_at_rest else self.scene.at(time, animation)

    def frame(self, node: Node | None, angles: tuple[float, float] | None = None, glide: bool = True) -> None:
        """Fill the picture with a node and all below it, or with everything."""
        posed = self.posed()
        subject = posed if node is None else scene_of_branch(posed, posed.node(node.id))
        self.measure_scene()
        self.is_framed = bool(self.navigator.bounds.any())
        self.navigator.frame(subject if subject.bounds.any() else posed, self.size, angles, glide)

    def look_through(self, camera: Camera, number: int | None = None, pivot: Array | None = None) -> None:
        """`number` is the camera's place among the scene's own."""
        if camera.distortion is not None:
            self.messages.add("warning", "the viewer shows this camera without its lens distortion")
        self.measure_scene()
        self.is_framed = True
        self.navigator.look_through(camera, self.size, self.scene.up, pivot)
        self.navigator.own_camera = number

    def select(self, node: Node | None, picked: Pick | None = None) -> None:
        self.selection, self.picked = node, picked

    def selected_ids(self) -> Array | None:
        """Sorted: the selection's own id, and those of all the nodes below it."""
        if (node := self.selection) is None:
            return None
        table = self.scene.table
        stamp = node, node.id, table.structure_revision
        return table.derived("selected ids", stamp, lambda: np.sort(table.ids[branch_rows(table, node)]))

    def set_visible(self, node: Node, is_visible: bool) -> None:
        if node.visible != is_visible:
            node.visible = is_visible
            # A second change undoes the first, and leaves nothing to remember.
            if self.visibility.pop((node.id, node.name), None) in (None, is_visible):
                self.visibility[node.id, node.name] = is_visible

    def restore_visibility(self) -> None:
        apply_visibility(self.scene, {key: not is_visible for key, is_visible in self.visibility.items()})
        self.visibility = {}

    def use_environment(self, environment: Environment | None, file: Path | None = None) -> None:
        self.scene.environment, self.environment_file = environment, file
        if environment is None and isinstance(self.settings["background"], str):
            self.change(background=BACKGROUND)

    def change_environment(self, **changes: float) -> None:
        if self.scene.environment is not None:
            self.scene.environment = replace(self.scene.environment, **changes)  # type: ignore[arg-type]

    def measure_to(self, point: Array) -> None:
        """The first point, the second, or the first of another pair."""
        self.measured = [*self.measured, point] if self.measured and len(self.measured) == 1 else [point]

    def saved_view(self) -> SavedView:
        settings = self.render_settings | {"size": self.size}
        if self.background_file is not None:
            settings["background"] = self.background_file
        light = self.scene.environment
        return SavedView(
            camera=self.navigator.camera,
            settings=settings,
            model=self.model,
            up=self.scene.up,
            environment=(self.environment_file, light.intensity, light.rotation) if light else None,
            variant=self.scene.variant,
            visibility={key: is_visible for key, is_visible in self.visibility.items() if key[1] != NODE_NAME},
            pivot=self.navigator.orbit.pivot,
            volumes=[look_of(node) for node in volume_nodes(self.scene)],
            slices=[each.record() for each in self.volumes.slices],
            color_bar=self.volumes.shows_color_bar,
        )

    def restore(self, view: SavedView) -> None:
        """Take a saved view's camera and settings. It must have been applied to the scene."""
        self.change(**{name: view.settings.get(name) for name in self.settings})
        self.timeline.is_playing, self.section, self.visibility = False, None, dict(view.visibility)
        self.select(None)
        self.volumes.restore(view)
        self.environment_file = view.environment and view.environment[0]
        self.look_through(view.camera, pivot=view.pivot)
        if planes := self.settings["clip_planes"]:
            self.section = Section.of_clip_plane(planes[0], self.navigator.centre)
            self.change(clip_planes=planes[1:] or None)

    def measure_scene(self) -> None:
        self.navigator.bounds = self.posed().bounds

    def _follow_own_camera(self) -> None:
        """It may be animated, or carried by a node that the program moves."""
        if (number := self.navigator.own_camera) is None:
            return
        pose = self.scene.table, self.scene.table.revision, self.settings["time"], self.settings["animation"]
        if pose != self._followed_pose:
            self._followed_pose, cameras = pose, self.posed().cameras
            if number < len(cameras):
                self.navigator.look_through(cameras[number], self.size, self.scene.up, None)
            self.navigator.own_camera = number if number < len(cameras) else None
