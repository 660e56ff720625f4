"""This renderer, through its public names alone."""

from pathlib import Path
from typing import Any

import numpy as np

import renderer as rd
from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array


class Ours(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        self._job = job
        self._outputs = ("color", "depth") if job.depth else ("color",)
        self._scene = rd.load(path)
        self._light = rd.DirectionalLight(motion.LIGHT_DIRECTION, intensity=3, shadows=job.shadows, softness=0)
        self._settings: dict[str, Any] = {"size": job.size, "background": motion.BACKGROUND}
        if not job.is_studio:
            self._scene.environment, self._settings["samples"] = None, 1
            self._scene.add(self._light)
        if job.shows == "composite":
            self._settings["background"] = "transparent"
        for node in self._scene.nodes:
            if isinstance(node.mesh, rd.Points):
                node.mesh.size = fields.POINT_SIZE
            elif isinstance(volume := node.volume, rd.Volume):
                node.matrix = rd.translation(fields.CORNER) @ rd.scaling(fields.SPACING)
                volume.mode, volume.step, volume.level = job.shows, fields.STEP, fields.LEVEL
                points = fields.GREYS if job.shows == "maximum" else fields.TRANSFERS[path.name]
                volume.transfer = rd.TransferFunction.from_points(points)
        if job.moves == "time":
            self.set_time(0.0)
        self._nodes = [node for node in self._scene.nodes if node.mesh is not None] if job.moves else []

    def draw(self, eye: Array) -> Picture:
        return self._picture(rd.render(self._scene, _camera(eye), outputs=self._outputs, **self._settings))

    def draw_views(self, eyes: list[Array]) -> Picture:
        frames = rd.render_views(self._scene, map(_camera, eyes), outputs=self._outputs, **self._settings)
        return self._picture(frames[-1])

    def _picture(self, frame: rd.Frame) -> Picture:
        return Picture(frame.color, frame.depth if self._job.depth else None)

    def rest_state(self) -> Array:
        return np.array(self._mesh.positions if self._job.moves == "vertices" else [n.matrix for n in self._nodes])

    def move_vertices(self, positions: Array) -> None:
        self._mesh.update(positions=positions)

    def move_nodes(self, matrices: Array) -> None:
        self._scene.set_matrices(self._nodes, matrices)

    def set_time(self, seconds: float) -> None:
        self._settings["time"] = seconds

    def move_light(self, direction: Array) -> None:
        self._light.direction = direction

    @property
    def _mesh(self) -> rd.Mesh:
        mesh = self._nodes[0].mesh
        assert isinstance(mesh, rd.Mesh)
        return mesh


def _camera(eye: Array) -> rd.Camera:
    return rd.Camera.look_at(eye, motion.TARGET, motion.UP, motion.YFOV, near=motion.NEAR, far=motion.FAR)
