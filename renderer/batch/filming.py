"""Turntables and animations, framed once for their whole length."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from renderer.batch import anywhere
from renderer.errors import InputError
from renderer.formats.frame import Frame
from renderer.formats.video import FPS, VideoWriter
from renderer.maths.arrays import positive, whole_number
from renderer.pipeline.progress import Progress, reporting
from renderer.pipeline.renderer import Renderer, frame_size
from renderer.pipeline.residents import as_scene
from renderer.pipeline.settings import Settings, shaders_of
from renderer.scene.camera import Camera
from renderer.scene.geometry import Points
from renderer.scene.graph import Scene
from renderer.scene.playback import chosen_animations
from renderer.scene.sampling import extreme_points

TURN_SECONDS = 4.0
_MOST_POSES = 240
_DIRECTIONS = 256


@dataclass(frozen=True)
class Film:
    """What happens in each frame."""

    scene: Scene
    times: list[float | None]
    settings: Settings
    is_turntable: bool
    is_played: bool

    @classmethod
    def plan(
        cls,
        scene: Scene,
        settings: Settings,
        fps: float,
        turntable: bool | None = None,
        play: bool | None = None,
        seconds: float | None = None,
        frames: int | None = None,
    ) -> "Film":
        """Asked for neither, a scene plays if it has an animation or a shader that reads the time, and else turns."""
        duration = max((each.duration for each in chosen_animations(scene.animations, settings.animation)), default=0)
        shaders = settings.shader, *settings.post, *shaders_of(scene)
        reads_time = any(each and each.code.reads_time and "time" not in each.uniforms for each in shaders)
        if play is None:
            play = (duration > 0 or reads_time) and (not turntable or settings.animation is not None)
        if play and not scene.animations and not reads_time:
            raise InputError("the scene has no animation to play")
        if seconds is not None and frames is not None:
            raise InputError("give seconds or frames, not both")
        if frames is None:
            # A turn holds a whole number of plays, so that the video loops.
            turn = duration * max(1, round(TURN_SECONDS / duration)) if play and duration else TURN_SECONDS
            length = (
                (duration if play and duration and not turntable else turn)
                if seconds is None
                else positive(seconds, "seconds")
            )
            frames = max(1, round(length * fps))
        steps = range(whole_number(frames, "frames", 1, 10**6))
        start = settings.time or 0.0
        times = [(start + step / fps) % (duration or np.inf) if play else settings.time for step in steps]
        return cls(scene, times, settings, not play if turntable is None else bool(turntable), bool(play))

    def pose(self, index: int) -> Scene:
        return self.scene.at(self.times[index], self.settings.animation)

    def sweep(self) -> Scene:
        """A stand-in to frame: points whose hull is all the space that the scene takes at any time."""
        times = sorted(set(self.times), key=lambda time: time or 0)
        if len(times) == 1:
            return self.pose(0)
        points = np.zeros((0, 3))
        for place in np.unique(np.linspace(0, len(times) - 1, _MOST_POSES).round().astype(int)):
            outline = self.scene.at(times[place], self.settings.animation).outline().T
            points = extreme_points(np.vstack([points, outline]), _DIRECTIONS)
        sweep = Scene()
        sweep.up = self.scene.up
        if len(points):
            sweep.add(Points(points))
        return sweep

    def record(
        self, writer: VideoWriter, cameras: Sequence[Camera], renderer: Renderer | None, progress: Progress = None
    ) -> None:
        """One camera serves for every frame. Each frame is encoded while the next is drawn."""
        from concurrent.futures import Future, ThreadPoolExecutor

        with writer, ThreadPoolExecutor(1) as encoder, reporting(progress, is_slow=True) as report:
            written: Future[None] | None = None
            for index, frame in enumerate(self._frames(cameras, renderer), 1):
                if written is not None:
                    written.result()
                written = encoder.submit(writer.write, frame)
                if report is not None:
                    report(index / len(self.times))
            if written is not None:
                written.result()

    def _frames(self, cameras: Sequence[Camera], renderer: Renderer | None) -> Iterator[Frame]:
        draw = anywhere.render if renderer is None else renderer.render
        settings: dict[str, Any] = vars(self.settings) | {"progress": False}
        if self.settings.ground_shadow and self.settings.ground_height is None and len(set(self.times)) > 1:
            # The floor would otherwise rise with a jump.
            settings["ground_height"] = min(self.scene.up @ self.sweep().outline(), default=0)
        for index, time in enumerate(self.times):
            if "flow" in self.settings.outputs:
                after = (index + 1) % len(self.times)
                settings |= {"next_camera": cameras[after % len(cameras)], "next_scene": self.pose(after)}
            settings["time"] = time
            yield draw(self.scene, cameras[index % len(cameras)], **settings)


def render_video(
    scene: Any,
    path: str | os.PathLike[str],
    camera: Camera | Sequence[Camera] | None = None,
    *,
    turntable: bool | None = None,
    play: bool | None = None,
    fps: float = FPS,
    seconds: float | None = None,
    frames: int | None = None,
    video_quality: int | None = None,
    renderer: Renderer | None = None,
    progress: Progress = None,
    **settings: Any,
) -> None:
    """Write a turntable, an animation or both, in any form that VideoWriter takes.

    `camera` may be a list with one for each frame. The settings are those of `render`, and `time` is the start.
    """
    writer, checked = VideoWriter(path, fps, video_quality), Settings.from_keywords(settings)
    cameras = list(camera) if isinstance(camera, Sequence) else [] if camera is None else [camera]
    if camera is not None and turntable:
        raise InputError("a turntable places its own cameras; for others, pass a list such as Camera.orbit gives")
    if isinstance(camera, Sequence):
        if seconds is not None or frames is not None or not cameras:
            raise InputError("a list of cameras sets the length, so it takes no seconds or frames, and is not empty")
        frames = len(cameras)
    film = Film.plan(as_scene(scene), checked, writer.fps, False if cameras else turntable, play, seconds, frames)
    if not cameras:
        size, sweep = frame_size([], checked), film.sweep()
        cameras = Camera.orbit(sweep, len(film.times)) if film.is_turntable else [Camera.frame(sweep, size)]
    film.record(writer, cameras, renderer, progress)
