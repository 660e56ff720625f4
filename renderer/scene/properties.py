"""The fields of materials, lights and cameras that an animation can drive, and copies with those fields set."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.colour import srgb_from_linear
from renderer.maths.decomposition import uv_transform, uv_transform_parts
from renderer.scene.camera import Camera, Orthographic, Perspective, size_of_aspect
from renderer.scene.lights import Light
from renderer.scene.material import MAPS, Material
from renderer.scene.texture import Texture


class Property(NamedTuple):
    """Values are held within the limits, which a cubic curve may overshoot."""

    width: int
    lowest: float = -math.inf
    highest: float = math.inf
    is_color: bool = False


_ANY, _FRACTION, _NOT_NEGATIVE, _POSITIVE = Property(1), Property(1, 0, 1), Property(1, 0), Property(1, 1e-30)
_COLOR, _CONE = Property(3, 0, 1, is_color=True), Property(1, 0, 90)
_UV_PARTS = {"offset": Property(2), "rotation": _ANY, "scale": Property(2)}


def _each(kind: Property, names: str) -> dict[str, Property]:
    return dict.fromkeys(names.split(), kind)


_OF_MATERIALS = {
    **_each(_COLOR, "base_color emissive specular_color sheen_color attenuation_color diffuse_transmission_color"),
    **_each(_FRACTION, "metallic roughness opacity occlusion_strength specular clearcoat clearcoat_roughness"),
    **_each(_FRACTION, "sheen_roughness transmission diffuse_transmission iridescence anisotropy"),
    **_each(_NOT_NEGATIVE, "emissive_strength alpha_cutoff specular_color_strength thickness dispersion"),
    **_each(_NOT_NEGATIVE, "iridescence_thickness_min iridescence_thickness_max light_map_strength"),
    **_each(_ANY, "normal_scale clearcoat_normal_scale anisotropy_rotation"),
    **_each(Property(1, 1), "ior iridescence_ior"),
    "attenuation_distance": _POSITIVE,
}
_OF_LIGHTS = {"color": _COLOR, "intensity": _NOT_NEGATIVE, "range": _POSITIVE} | _each(_CONE, "inner_angle outer_angle")
_OF_LENSES: dict[type, dict[str, Property]] = {
    Perspective: {"yfov": Property(1, 1e-6, 179.999), "aspect": _POSITIVE, "near": _POSITIVE, "far": _POSITIVE},
    Orthographic: {"height": _POSITIVE, "width": _POSITIVE, "near": _ANY, "far": _POSITIVE},
}


def properties_of(thing: object) -> dict[str, Property]:
    if isinstance(thing, Material):
        moved = [name for name in MAPS if name in thing.textures]
        return _OF_MATERIALS | {f"{name}_texture.{part}": kind for name in moved for part, kind in _UV_PARTS.items()}
    if isinstance(thing, Light):
        return {name: kind for name, kind in _OF_LIGHTS.items() if hasattr(thing, name)}
    return _OF_LENSES.get(type(thing.lens), {}) if isinstance(thing, Camera) else {}


def field_values(samples: Array, kind: Property) -> list[Any]:
    """Rows of samples in the form that fields hold them. Colours are sampled linear, and held as sRGB."""
    samples = samples.clip(kind.lowest, kind.highest)
    if kind.is_color:
        return [(*color, 1.0) for color in srgb_from_linear(samples).tolist()]
    return list((samples[:, 0] if kind.width == 1 else samples).tolist())


def with_fields(thing: Any, values: Mapping[str, Any]) -> Any:
    """A copy. Making it counts as no edit, so that other scenes have nothing to look at again."""
    if isinstance(thing, Camera):
        return _camera_with(thing, values)
    twin = copy.copy(thing)
    moves: dict[str, dict[str, Any]] = {}
    for path, value in values.items():
        field, _, part = path.partition(".")
        if part:
            moves.setdefault(field, {})[part] = value
        else:
            vars(twin)[field] = (*value[:3], thing.base_color[3]) if field == "base_color" else value
    for field, parts in moves.items():
        if (texture := getattr(thing, field)) is not None:
            vars(twin)[field] = _moved(texture, parts)
    return twin


def _moved(texture: Texture, parts: Mapping[str, Any]) -> Texture:
    offset, degrees, scale = uv_transform_parts(np.eye(2, 3) if texture.transform is None else texture.transform)
    twin = copy.copy(texture)
    vars(twin)["transform"] = uv_transform(
        parts.get("offset", offset), parts.get("rotation", degrees), parts.get("scale", scale)
    )
    return twin


def _camera_with(camera: Camera, values: Mapping[str, float]) -> Camera:
    lens, aspect = camera.lens, values.get("aspect")
    if isinstance(lens, Perspective):
        lens = replace(lens, yfov=values.get("yfov", lens.yfov))
    elif isinstance(lens, Orthographic):
        lens = Orthographic(values.get("height", lens.height))
        aspect = values["width"] / lens.height if "width" in values else None
    near, far = values.get("near", camera.near), values.get("far", camera.far)
    far = far if far is not None and far > (near or 0) else None
    return replace(camera, lens=lens, near=near, far=far, size=size_of_aspect(aspect) if aspect else camera.size)
