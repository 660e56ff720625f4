"""F3D, whose effects are all off by default. One light takes the place of its own five."""

from pathlib import Path

import f3d
import numpy as np

from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array


class F3D(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        self._engine = engine = f3d.Engine.create(offscreen=True)
        engine.options["render.background.color"] = list(motion.BACKGROUND)
        if job.shows == "points":
            engine.options["render.point_size"] = float(fields.POINT_SIZE)
        if job.is_studio:
            engine.options["render.effect.antialiasing.mode"] = "fxaa"
            engine.options["render.hdri.ambient"] = True
        self._has_light = not job.is_studio
        engine.window.size = job.size
        self.replace_model(path)

    def replace_model(self, path: Path) -> None:
        scene = self._engine.scene
        scene.clear()
        scene.add(path)
        scene.remove_all_lights()
        if self._has_light:
            scene.add_light(f3d.LightState(direction=motion.LIGHT_DIRECTION))

    def draw(self, eye: Array) -> Picture:
        window = self._engine.window
        window.camera.state = f3d.CameraState(tuple(eye), motion.TARGET, motion.UP, motion.YFOV)
        image = window.render_to_image()
        return Picture(np.frombuffer(image.content, np.uint8).reshape(image.height, image.width, -1)[::-1])

    def set_time(self, seconds: float) -> None:
        self._engine.scene.animation.load_time(seconds)
