"""The floor: the whole scene baked into one buffer, and one draw with a Lambert shader. Nothing is updated."""

import math
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
import trimesh

from tools.benchmark import motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array, vertex_normals

_VERTEX_SHADER = """#version 410
uniform mat4 clip_from_world;
in vec3 position, normal;
out vec3 world_normal;
void main() {
    world_normal = normal;
    gl_Position = clip_from_world * vec4(position, 1.0);
}"""
_FRAGMENT_SHADER = f"""#version 410
in vec3 world_normal;
out vec4 color;
void main() {{
    color = vec4(vec3(max(-dot(normalize(world_normal), vec3{motion.LIGHT_DIRECTION}), 0.0)), 1.0);
}}"""
_HEADLESS: dict[str, Any] = {"backend": "egl", "libgl": "libEGL.so.1", "libegl": "libEGL.so.1"}


class Floor(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        self._job = job
        self._context = context = moderngl.create_context(require=410, standalone=True, **_HEADLESS)
        self._target = context.simple_framebuffer(job.size)
        self._target.use()
        context.enable(context.DEPTH_TEST | context.CULL_FACE)
        positions, faces = _baked(path)
        vertices = context.buffer(np.hstack([positions, vertex_normals(positions, faces)]).astype(np.float32))
        self._program = context.program(vertex_shader=_VERTEX_SHADER, fragment_shader=_FRAGMENT_SHADER)
        layout = [(vertices, "3f 3f", "position", "normal")]
        self._geometry = context.vertex_array(self._program, layout, context.buffer(faces.astype(np.uint32)))
        self._clip_from_view = _perspective(job.size[0] / job.size[1])

    def draw(self, eye: Array) -> Picture:
        clip_from_world = self._clip_from_view @ np.linalg.inv(motion.world_from_view(eye))
        self._program["clip_from_world"].write(clip_from_world.T.astype(np.float32).tobytes())  # type: ignore[union-attr]
        self._target.clear(*motion.BACKGROUND, 1.0)
        self._geometry.render()
        width, height = self._job.size
        color, depth = np.empty((height, width, 4), np.uint8), None
        self._target.read_into(color, components=4)
        if self._job.depth:
            depth = np.empty((height, width), np.float32)
            self._target.read_into(depth, components=1, attachment=-1, dtype="f4")
        return Picture(color[::-1], depth)

    def device(self) -> str:
        return f"{self._context.info['GL_RENDERER']}, OpenGL {self._context.info['GL_VERSION']}"


def _baked(path: Path) -> tuple[Array, Array]:
    scene = trimesh.load_scene(path, process=False)
    positions, faces, vertex_count = [], [], 0
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        mesh = scene.geometry[name]
        positions.append(np.asarray(mesh.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(np.asarray(mesh.faces) + vertex_count)
        vertex_count += len(mesh.vertices)
    return np.vstack(positions), np.vstack(faces)


def _perspective(aspect: float) -> Array:
    focal, near, far = 1 / math.tan(math.radians(motion.YFOV) / 2), motion.NEAR, motion.FAR
    depth_row = 0, 0, (far + near) / (near - far), 2 * far * near / (near - far)
    return np.array([(focal / aspect, 0, 0, 0), (0, focal, 0, 0), depth_row, (0, 0, -1, 0)])
