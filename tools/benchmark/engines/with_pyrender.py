"""pyrender, which always takes four samples and always reads depth back."""

import math
from pathlib import Path

import numpy as np
import pyrender
import trimesh

from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array, vertex_normals

# pyrender still uses this name, which numpy 2 dropped.
vars(np).setdefault("infty", np.inf)


class Pyrender(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        if job.is_studio:
            raise NotImplementedError("it has no environment light")
        self._job = job
        loaded = trimesh.load_scene(path, process=False)
        if job.shows == "points":
            [cloud] = loaded.geometry.values()
            scene = pyrender.Scene(bg_color=(*motion.BACKGROUND, 1.0))
            scene.add(pyrender.Mesh.from_points(cloud.vertices, cloud.colors))
        else:
            scene = pyrender.Scene.from_trimesh_scene(loaded, bg_color=(*motion.BACKGROUND, 1.0))
        self._scene = scene
        self._nodes = list(scene.mesh_nodes)
        self._light = scene.add(pyrender.DirectionalLight(intensity=3))
        self.move_light(np.array(motion.LIGHT_DIRECTION))
        self._flags = pyrender.RenderFlags.RGBA | (pyrender.RenderFlags.SHADOWS_DIRECTIONAL if job.shadows else 0)
        self._camera = scene.add(pyrender.PerspectiveCamera(math.radians(motion.YFOV), motion.NEAR, motion.FAR))
        self._renderer = pyrender.OffscreenRenderer(*job.size, point_size=fields.POINT_SIZE)

    def draw(self, eye: Array) -> Picture:
        self._scene.set_pose(self._camera, motion.world_from_view(eye))
        return Picture(*self._renderer.render(self._scene, self._flags))

    def rest_state(self) -> Array:
        if self._job.moves == "vertices":
            return np.array(self._nodes[0].mesh.primitives[0].positions)
        return np.array([node.matrix for node in self._nodes])

    def move_vertices(self, positions: Array) -> None:
        # A primitive is uploaded only once, so new vertices need a new mesh.
        old = self._nodes[0].mesh.primitives[0]
        normals = vertex_normals(positions, old.indices)
        new = pyrender.Primitive(positions, normals, indices=old.indices, material=old.material)
        self._scene.remove_node(self._nodes[0])
        self._nodes[0] = self._scene.add(pyrender.Mesh([new]))

    def move_light(self, direction: Array) -> None:
        self._scene.set_pose(self._light, motion.world_from_view(-direction))

    def move_nodes(self, matrices: Array) -> None:
        for node, matrix in zip(self._nodes, matrices, strict=True):
            self._scene.set_pose(node, matrix)
