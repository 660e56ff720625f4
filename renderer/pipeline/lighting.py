"""A scene's lights in the form of shaders/lib/lights.glsl."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.gpu.programs import Defines, defines_of
from renderer.maths.arrays import Array, read_only
from renderer.maths.colour import linear_from_srgb
from renderer.maths.transforms import rotation, transform_points, upright_basis
from renderer.pipeline.light_slabs import SLABS, LightSlabs, light_slabs
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, Light, SpotLight

MOST_LIGHTS = 256
MOST_CASTERS = 32
_HEADER_ROWS = 6
_SLAB_ROW = _HEADER_ROWS + 3 * MOST_LIGHTS
UNIFORM_BYTES = 16 * (_SLAB_ROW + 2) + 3 * SLABS * MOST_LIGHTS // 8


class Caster(NamedTuple):
    """A light in world space, as its shadows need it."""

    position: Array | None
    direction: Array | None
    cone: float
    """Degrees from the direction to the edge of the light."""
    softness: float
    """The tangent of the light's angular radius."""
    brightness: float


class Lighting:
    """The visible lights in world space."""

    def __init__(self, scene: Scene, exposure: float, is_best: bool, stamp: object) -> None:
        self.stamp = stamp
        world, shown = scene.table.world()
        contents: list[Any] = scene.table.contents
        rows = [row for row in scene.table.rows_holding(Light) if shown[row]]
        ambient = [contents[row] for row in rows if isinstance(contents[row], AmbientLight)]
        rows = [row for row in rows if not isinstance(contents[row], AmbientLight)]
        if len(rows) > MOST_LIGHTS:
            raise InputError(f"the scene has {len(rows)} visible lights; the limit is {MOST_LIGHTS}")
        casting = _casting_rows({row: contents[row] for row in rows}, is_best)
        directional = {row for row in rows if isinstance(contents[row], DirectionalLight)}
        rows.sort(key=lambda row: (row not in directional, row not in casting))
        self._lights = np.array([_record(contents[row], world[row]) for row in rows]).reshape(-1, 3, 4)
        self.sources = [_caster(contents[row], record) for row, record in zip(rows, self._lights, strict=True)]
        self.casters = [source for row, source in zip(rows, self.sources, strict=True) if row in casting]
        self.has_places = len(rows) > len(directional)
        """Otherwise its uniforms are the same from any eye."""
        self._slabs = self._slabs_of([contents[row] for row in rows])

        self._header = np.zeros((_HEADER_ROWS, 4))
        turn = 0.0 if scene.environment is None else scene.environment.rotation
        self.world_from_environment = _environment_basis(tuple(scene.up.tolist()), turn)
        # The rows of world_from_environment are the columns of its inverse.
        self._header[:3, :3] = np.eye(3) if scene.environment is None else self.world_from_environment
        self._header[4, 3] = 0 if scene.environment is None else scene.environment.intensity
        self._header[4, :3] = sum(_radiance(light) for light in ambient)
        self._header[5, 0] = exposure
        self.environment, self.up, self.ambient = scene.environment, scene.up, self._header[4, :3]
        flags = {
            "ENVIRONMENT": scene.environment is not None,
            "TURNED_ENVIRONMENT": (self._header[:3, :3] != np.eye(3)).any(),
            "SCALED_ENVIRONMENT": scene.environment is not None and scene.environment.intensity != 1,
            "AMBIENT": bool(ambient),
            "COLORED_LIGHTS": (self._lights[:, 2, 1:3] != self._lights[:, 2, :1]).any(),
            "LIGHT_SLABS": self._slabs is not None,
            "SOFT_SHADOWS": any(caster.softness for caster in self.casters),
            "EXPOSED": exposure != 1,
        }
        self.defines: Defines = (
            ("DIRECTIONAL_LIGHTS", len(directional)),
            ("LOCAL_LIGHTS", len(rows) - len(directional)),
            ("DIRECTIONAL_CASTERS", len(casting & directional)),
            ("LOCAL_CASTERS", len(casting - directional)),
            *defines_of(flags).items(),
        )

    def uniforms(self, eye: Array) -> Array:
        block = np.concatenate([self._header, self._lights.reshape(-1, 4)])
        block[_HEADER_ROWS::3, :3] -= eye
        if self._slabs is None:
            return block.astype(np.float32)
        whole = np.zeros((UNIFORM_BYTES // 16, 4), np.float32)
        whole[: len(block)] = block
        whole[_SLAB_ROW : _SLAB_ROW + 2, :3] = self._slabs.corner - eye, self._slabs.per_unit
        bits = self._slabs.bits
        whole[_SLAB_ROW + 2 :].view(np.uint8).reshape(3, SLABS, -1)[..., : bits.shape[-1]] = bits
        return whole

    def _slabs_of(self, lights: list[Any]) -> LightSlabs | None:
        ranges = np.array([getattr(light, "range", None) or math.inf for light in lights])
        cones = np.array([source.cone for source in self.sources])
        return light_slabs(self._lights[:, 0, :3], ranges, self._lights[:, 1, :3], cones)


def lighting_of(scene: Scene, exposure: float, is_best: bool, last: Lighting | None) -> Lighting:
    """The last one, which may be another pose's, unless something has changed that could affect it."""
    table = scene.table
    contents: list[Any] = table.contents
    rows, (world, shown) = table.rows_holding(Light), table.world()
    placed = table.derived("placed lights", table.revision, lambda: (world[rows].tobytes(), shown[rows].tobytes()))
    lights = [(contents[row], contents[row].revision) for row in rows]
    stamp = lights, placed, scene.environment, scene.up.tobytes(), exposure, is_best
    return last if last is not None and last.stamp == stamp else Lighting(scene, exposure, is_best, stamp)


@lru_cache(4)
def _environment_basis(up: tuple[float, ...], degrees: float) -> Array:
    return read_only(upright_basis(np.array(up)) @ rotation("y", degrees)[:3, :3])


def _casting_rows(lights: dict[int, Any], is_best: bool) -> set[int]:
    """The lights that ask for shadows and, at the best quality, the brightest of those that leave it open."""
    asking = [row for row, light in lights.items() if light.shadows]
    if len(asking) > MOST_CASTERS:
        raise InputError(f"{len(asking)} visible lights have shadows=True; the limit is {MOST_CASTERS}")
    willing = [row for row, light in lights.items() if light.shadows is None and is_best]
    willing.sort(key=lambda row: (not isinstance(lights[row], DirectionalLight), -lights[row].intensity))
    return set((asking + willing)[:MOST_CASTERS])


def _caster(light: Any, record: Array) -> Caster:
    return Caster(
        None if isinstance(light, DirectionalLight) else record[0, :3],
        record[1, :3] if record[1, :3].any() else None,
        light.outer_angle if isinstance(light, SpotLight) else 180.0,
        math.tan(math.radians(light.softness)),
        float(record[2, :3].mean()),
    )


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
