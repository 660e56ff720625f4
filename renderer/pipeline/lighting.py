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
_HEADER_ROWS = 15
UNIFORM_BYTES = 16 * (_HEADER_ROWS + 3 * MOST_LIGHTS)


class Lighting:
    """The visible lights in world space. `irradiance_terms` are those of the scene's environment, if it has one."""

    def __init__(self, scene: Scene, irradiance_terms: Array | None) -> None:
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
        if scene.environment is not None and irradiance_terms is not None:
            # The rows of world_from_environment are the columns of its inverse.
            self._header[:3, :3] = upright_basis(scene.up) @ rotation("y", scene.environment.rotation)[:3, :3]
            self._header[4:13, :3] = irradiance_terms * scene.environment.intensity
            self._header[13, 3] = scene.environment.intensity
        for light in ambient:
            self._header[[4, 13], :3] += _radiance(light)
        surroundings = {"ENVIRONMENT": scene.environment is not None, "AMBIENT": bool(ambient)}
        self.is_surrounded = any(surroundings.values())
        self.defines: Defines = (
            ("DIRECTIONAL_LIGHTS", len(directional)),
            ("LOCAL_LIGHTS", len(local)),
            *((name, 1) for name, present in surroundings.items() if present),
        )

    def uniforms(self, eye: Array, exposure: float) -> Array:
        block = np.concatenate([self._header, self._lights.reshape(-1, 4)])
        block[_HEADER_ROWS - 1, 0] = exposure
        block[_HEADER_ROWS::3, :3] -= eye
        return block.astype(np.float32)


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
