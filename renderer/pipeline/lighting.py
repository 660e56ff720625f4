"""A scene's lights in the form of shaders/lib/lights.glsl."""

import math
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.gpu.programs import Defines
from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb
from renderer.maths.transforms import rotation, transform_points, upright_basis
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, Light, SpotLight

MOST_LIGHTS = 256
_HEADER_ROWS = 6
UNIFORM_BYTES = 16 * (_HEADER_ROWS + 3 * MOST_LIGHTS)


class Lighting:
    """The visible lights in world space."""

    def __init__(self, scene: Scene, exposure: float) -> None:
        world, shown = scene.table.world()
        contents: list[Any] = scene.table.contents
        rows = [row for row in scene.table.rows_holding(Light) if shown[row]]
        ambient = [contents[row] for row in rows if isinstance(contents[row], AmbientLight)]
        directional = [row for row in rows if isinstance(contents[row], DirectionalLight)]
        local = [row for row in rows if not isinstance(contents[row], AmbientLight | DirectionalLight)]
        if len(directional) + len(local) > MOST_LIGHTS:
            raise InputError(
                f"the scene has {len(directional) + len(local)} visible lights; the limit is {MOST_LIGHTS}"
            )
        self._lights = np.array([_record(contents[row], world[row]) for row in directional + local]).reshape(-1, 3, 4)

        self._header = np.zeros((_HEADER_ROWS, 4))
        self._header[:3, :3] = np.eye(3)
        if scene.environment is not None:
            # The rows of world_from_environment are the columns of its inverse.
            self._header[:3, :3] = upright_basis(scene.up) @ rotation("y", scene.environment.rotation)[:3, :3]
            self._header[4, 3] = scene.environment.intensity
        self._header[4, :3] = sum(_radiance(light) for light in ambient)
        self._header[5, 0] = exposure
        self.is_surrounded = scene.environment is not None or bool(ambient)
        flags = {
            "ENVIRONMENT": scene.environment is not None,
            "TURNED_ENVIRONMENT": (self._header[:3, :3] != np.eye(3)).any(),
            "AMBIENT": bool(ambient),
            "COLORED_LIGHTS": (self._lights[:, 2, 1:3] != self._lights[:, 2, :1]).any(),
            "EXPOSED": exposure != 1,
        }
        self.defines: Defines = (
            ("DIRECTIONAL_LIGHTS", len(directional)),
            ("LOCAL_LIGHTS", len(local)),
            *((name, 1) for name, is_set in flags.items() if is_set),
        )

    def uniforms(self, eye: Array) -> Array:
        block = np.concatenate([self._header, self._lights.reshape(-1, 4)])
        block[_HEADER_ROWS::3, :3] -= eye
        return block.astype(np.float32)


def lighting_of(scene: Scene, exposure: float) -> Lighting:
    """Worked out again only after a change that could affect it."""
    table = scene.table
    contents: list[Any] = table.contents
    revisions = [contents[row].revision for row in table.rows_holding(Light)]
    stamp = table.revision, revisions, scene.environment, scene.up.tobytes(), exposure
    return table.derived("lighting", stamp, lambda: Lighting(scene, exposure))


def _radiance(light: Any) -> Array:
    return np.asarray(linear_from_srgb(light.color[:3]) * light.intensity)


def _record(light: Any, world_from_object: Array) -> Array:
    record = np.zeros((3, 4))
    record[2] = *_radiance(light), 1
    if not isinstance(light, DirectionalLight):
        record[0] = *transform_points(world_from_object, np.array(light.position)), (light.range or math.inf) ** -2
    if isinstance(light, DirectionalLight | SpotLight):
        direction = world_from_object[:3, :3] @ np.array(light.direction)
        record[1, :3] = direction / (math.hypot(*direction) or 1)
    if isinstance(light, SpotLight):
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        # The floor turns equal angles into a hard edge.
        record[1, 3] = scale = 1 / max(inner - outer, 1e-5)
        record[2, 3] = -outer * scale
    return record
