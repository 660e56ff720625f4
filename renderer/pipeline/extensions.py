"""Which of glTF's material extensions a material really uses, and their factors as the shader reads them."""

import math
from typing import Any, NamedTuple

import numpy as np

from renderer.maths.colour import linear_from_srgb
from renderer.scene.material import Material

_FEATURE_OF_MAP = {
    name: feature
    for feature, names in {
        "SPECULAR": ("specular", "specular_color"),
        "CLEARCOAT": ("clearcoat", "clearcoat_roughness", "clearcoat_normal"),
        "SHEEN": ("sheen_color", "sheen_roughness"),
        "TRANSMISSION": ("transmission",),
        "VOLUME": ("thickness",),
        "DIFFUSE_TRANSMISSION": ("diffuse_transmission", "diffuse_transmission_color"),
        "IRIDESCENCE": ("iridescence", "iridescence_thickness"),
        "ANISOTROPY": ("anisotropy",),
    }.items()
    for name in names
}
_CLEAREST_BLACK = 1e-6
"""Stands in for an attenuation colour of 0, whose logarithm is not finite."""


class Extensions(NamedTuple):
    features: tuple[str, ...] = ()
    """The shader's defines."""
    record: bytes = b""
    """`extension_record` of shaders/lib/surface.glsl."""

    def reads(self, map_name: str) -> bool:
        return map_name not in _FEATURE_OF_MAP or _FEATURE_OF_MAP[map_name] in self.features


_NONE = Extensions()


def extensions_of(material: Material) -> Extensions:
    if not material.is_extended or not (features := _features(material)):
        return _NONE
    return Extensions(features, extension_record(material))


def extension_record(material: Material) -> bytes:
    m: Any = material
    specular, attenuation, backlit, sheen = linear_from_srgb(
        np.array([m.specular_color, m.attenuation_color, m.diffuse_transmission_color, m.sheen_color])[:, :3]
    )
    absorption = -np.log(np.maximum(attenuation, _CLEAREST_BLACK)) / (m.attenuation_distance or math.inf)
    rows = [
        (*specular * m.specular_color_strength, m.specular),
        (m.ior, m.dispersion, m.transmission, m.thickness),
        (*absorption, m.diffuse_transmission),
        (*backlit, m.clearcoat_normal_scale),
        (*sheen, m.sheen_roughness),
        (m.clearcoat, m.clearcoat_roughness, m.anisotropy, math.radians(m.anisotropy_rotation)),
        (m.iridescence, m.iridescence_ior, m.iridescence_thickness_min, m.iridescence_thickness_max),
    ]
    return bytes(np.clip(rows, -1e30, 1e30).astype(np.float32))


def _features(m: Any) -> tuple[str, ...]:
    specular = m.ior, m.specular, m.specular_color_strength, *m.specular_color[:3]
    is_glass = m.transmission > 0 and m.shading != "unlit"
    is_volume = m.thickness > 0 and (is_glass or m.diffuse_transmission > 0)
    used = {
        "SPECULAR": specular != (1.5, 1, 1, 1, 1, 1) or m.specular_texture or m.specular_color_texture,
        "CLEARCOAT": m.clearcoat,
        "SHEEN": any(m.sheen_color[:3]),
        "TRANSMISSION": is_glass,
        "ROUGH_GLASS": is_glass and m.roughness,
        "VOLUME": is_volume,
        "DISPERSION": is_glass and is_volume and m.dispersion,
        "DIFFUSE_TRANSMISSION": m.diffuse_transmission,
        "IRIDESCENCE": m.iridescence,
        "ANISOTROPY": m.anisotropy,
    }
    return tuple(name for name, is_used in used.items() if is_used)
