"""pygfx, with supersampling and anti-aliasing off, and read back before its last full-screen pass.

In a studio job it has FXAA, which is its cheapest anti-aliasing, and which that pass applies.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pygfx as gfx
import wgpu
from pygfx.renderers.wgpu.engine.update import ensure_wgpu_object

from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array, vertex_normals

_SHADOW_RADIUS = 1.4


class Pygfx(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        self._job = job
        target = gfx.Texture(dim=2, size=(*job.size, 1), format="rgba8unorm-srgb", usage=wgpu.TextureUsage.COPY_SRC)
        self._renderer = gfx.WgpuRenderer(
            target, pixel_ratio=1, ppaa="fxaa" if job.is_studio else "none", sort_objects=False
        )
        self._meshes = self._load(path)
        self._light = light = gfx.DirectionalLight(intensity=3, cast_shadow=job.shadows)
        self.move_light(np.array(motion.LIGHT_DIRECTION))
        if job.shadows:
            # Its map covers a thousand units unless it is told the scene's size.
            light.shadow.camera.width = light.shadow.camera.height = 2 * _SHADOW_RADIUS
            light.shadow.camera.depth_range = 1 - _SHADOW_RADIUS, 1 + _SHADOW_RADIUS
            for mesh in self._meshes:
                mesh.cast_shadow = mesh.receive_shadow = True
        # The background stays transparent, because a coloured one would cost a full-screen draw.
        self._scene = gfx.Scene().add(*self._meshes, *[light] * (not job.is_studio))
        if job.is_studio:
            faces = np.dstack([fields.sky(6 * 64, 64), np.full((6 * 64, 64), 255, np.uint8)]).reshape(6, 64, 64, 4)
            self._scene.environment = gfx.Texture(faces, dim=2, size=(64, 64, 6), generate_mipmaps=True)
        self._camera = gfx.PerspectiveCamera(motion.YFOV, depth_range=(motion.NEAR, motion.FAR))

    def _load(self, path: Path) -> list[Any]:
        if path.suffix == ".glb":
            loaded = gfx.load_gltf(path, quiet=True)
            if self._job.moves == "time":
                self._mixer = gfx.AnimationMixer()
                self._mixer.clip_action(loaded.animations[0]).play()
            return list(loaded.scene.children)
        if path.suffix == ".npy":
            return [_volume(self._job, path)]
        # `gfx.load_mesh` does the same through trimesh, but takes several times as long to tidy it and make normals.
        import trimesh

        if self._job.shows == "points":
            cloud: Any = trimesh.load(path, process=False)
            geometry = gfx.Geometry(
                positions=np.asarray(cloud.vertices, np.float32), colors=cloud.colors / np.float32(255)
            )
            return [gfx.Points(geometry, gfx.PointsMaterial(size=fields.POINT_SIZE, color_mode="vertex", aa=False))]
        scan = trimesh.load_mesh(path, process=False)
        positions, faces = np.asarray(scan.vertices, np.float32), np.asarray(scan.faces, np.int32)
        geometry = gfx.Geometry(positions=positions, indices=faces, normals=vertex_normals(positions, faces))
        return [gfx.Mesh(geometry, gfx.MeshStandardMaterial() if self._job.is_studio else gfx.MeshPhongMaterial())]

    def draw(self, eye: Array) -> Picture:
        self._camera.local.matrix = motion.world_from_view(eye)
        self._renderer.render(self._scene, self._camera, clear=True, flush=self._job.is_studio)
        if not self._job.is_studio:
            return Picture(self._renderer.snapshot())
        (width, height), texture = self._job.size, ensure_wgpu_object(self._renderer.target)
        pixels = self._renderer.device.queue.read_texture(
            {"texture": texture}, {"bytes_per_row": 4 * width}, (width, height, 1)
        )
        return Picture(np.frombuffer(pixels, np.uint8).reshape(height, width, 4))

    def rest_state(self) -> Array:
        if self._job.moves == "vertices":
            return np.array(self._meshes[0].geometry.positions.data)
        for mesh in self._meshes:
            # Otherwise each new matrix is split into position, rotation and scale.
            mesh.local.state_basis = "matrix"
        return np.array([mesh.local.matrix for mesh in self._meshes])

    def move_vertices(self, positions: Array) -> None:
        geometry = self._meshes[0].geometry
        geometry.positions.set_data(positions)
        geometry.normals.set_data(vertex_normals(positions, geometry.indices.data))

    def move_nodes(self, matrices: Array) -> None:
        for mesh, matrix in zip(self._meshes, matrices, strict=True):
            mesh.local.matrix = matrix

    def set_time(self, seconds: float) -> None:
        self._mixer.set_time(seconds)

    def move_light(self, direction: Array) -> None:
        self._light.local.position = -direction

    def device(self) -> str:
        return str(self._renderer.device.adapter.summary)


class TunedPygfx(Pygfx):
    """Back faces are culled, and the nodes that share a mesh become one InstancedMesh."""

    def _load(self, path: Path) -> list[Any]:
        meshes = super()._load(path)
        if path.suffix == ".ply":
            meshes[0].material.side = "front"
            return meshes
        # The loader shares materials but not geometries, and in these scenes each mesh has a material of its own.
        copies_by_material = defaultdict(list)
        for mesh in meshes:
            copies_by_material[id(mesh.material)].append(mesh)
        return [_instanced(copies) for copies in copies_by_material.values()]

    def rest_state(self) -> Array:
        return np.vstack([mesh.instance_buffer.data["matrix"] for mesh in self._meshes]).swapaxes(1, 2)

    def move_nodes(self, matrices: Array) -> None:
        start = 0
        for mesh in self._meshes:
            instances = mesh.instance_buffer
            instances.data["matrix"] = matrices[start : start + instances.nitems].swapaxes(1, 2)
            instances.update_full()
            start += instances.nitems


def _volume(job: Job, path: Path) -> Any:
    if job.shows == "composite":
        raise NotImplementedError("it has no composite mode")
    look = {"clim": (0, 255), "interpolation": "linear"}
    is_first = job.shows == "first"
    material = (
        gfx.VolumeIsoMaterial(threshold=fields.LEVEL / 255, **look) if is_first else gfx.VolumeMipMaterial(**look)
    )
    volume = gfx.Volume(gfx.Geometry(grid=gfx.Texture(np.load(path).T.copy(), dim=3)), material)
    volume.local.scale, volume.local.position = fields.SPACING, fields.CORNER
    return volume


def _instanced(copies: list[Any]) -> Any:
    mesh = gfx.InstancedMesh(copies[0].geometry, copies[0].material, len(copies))
    for number, copy in enumerate(copies):
        mesh.set_matrix_at(number, copy.local.matrix)
    return mesh
