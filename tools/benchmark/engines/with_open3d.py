"""Open3D's Filament renderer, with post-processing, indirect light and shadows off, unless the job has them."""

from pathlib import Path

import numpy as np
import open3d as o3d

from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array

rendering = o3d.visualization.rendering
_SUN_LUX = 300_000
"""Without post-processing the picture is linear, and this makes it about as bright as the others'."""


class Open3D(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        if job.moves == "nodes":
            raise NotImplementedError("its loader keeps no nodes to pose")
        self._job = job
        self._renderer = rendering.OffscreenRenderer(*job.size)
        self._scene = scene = self._renderer.scene
        if job.shows == "points":
            self._material = rendering.MaterialRecord()
            self._material.shader, self._material.point_size = "defaultUnlit", fields.POINT_SIZE
            cloud = o3d.io.read_point_cloud(str(path))
            scene.add_geometry("cloud", cloud, self._material, add_downsampled_copy_for_fast_rendering=False)
        elif path.suffix == ".ply":
            self._material = rendering.MaterialRecord()
            self._material.shader = "defaultLit"
            self._mesh = o3d.io.read_triangle_mesh(str(path))
            self._add_mesh()
        else:
            model = o3d.io.read_triangle_model(str(path))
            self._mesh, self._material = model.meshes[0].mesh, model.materials[model.meshes[0].material_idx]
            scene.add_model("model", model)
        scene.set_background((*motion.BACKGROUND, 1.0))
        scene.view.set_post_processing(job.is_studio)
        scene.view.set_antialiasing(job.is_studio)
        scene.view.set_sample_count(1)
        scene.view.set_ambient_occlusion(False)
        scene.view.set_shadowing(job.shadows)
        scene.scene.enable_indirect_light(job.is_studio)
        self.move_light(np.array(motion.LIGHT_DIRECTION))
        scene.scene.enable_sun_light(not job.is_studio)
        aspect = job.size[0] / job.size[1]
        scene.camera.set_projection(motion.YFOV, aspect, motion.NEAR, motion.FAR, rendering.Camera.FovType.Vertical)

    def draw(self, eye: Array) -> Picture:
        self._scene.camera.look_at(motion.TARGET, eye, motion.UP)
        color = np.asarray(self._renderer.render_to_image())
        return Picture(color, np.asarray(self._renderer.render_to_depth_image()) if self._job.depth else None)

    def rest_state(self) -> Array:
        return np.array(self._mesh.vertices)

    def move_vertices(self, positions: Array) -> None:
        # Only point clouds can be updated in place.
        np.asarray(self._mesh.vertices)[:] = positions
        self._scene.clear_geometry()
        self._add_mesh()

    def move_light(self, direction: Array) -> None:
        self._scene.scene.set_sun_light(direction, (1, 1, 1), _SUN_LUX)

    def _add_mesh(self) -> None:
        self._mesh.compute_vertex_normals()
        self._scene.add_geometry("mesh", self._mesh, self._material, add_downsampled_copy_for_fast_rendering=False)
