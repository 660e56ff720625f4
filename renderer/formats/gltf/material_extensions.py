"""The KHR_materials extensions: which field of `Material` each of their properties sets, and in what units."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import msgspec

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.maths.colour import srgb_from_linear

Fields: TypeAlias = dict[str, Any]
"""Keywords of `Material`."""

UNLIT = "KHR_materials_unlit"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_PRACTICALLY_INFINITE = 1e30
"""JSON has no infinity, so exporters write the largest float or double."""


class Factor(NamedTuple):
    json_type: Any
    fields: Callable[[Any], Fields]
    """Values out of range are clamped."""


def _number(field: str, lowest: float = 0.0, highest: float = math.inf) -> Factor:
    return Factor(schema.Number, lambda value: {field: min(max(value, lowest), highest)})


def _fraction(field: str) -> Factor:
    return _number(field, highest=1.0)


def _color(field: str) -> Factor:
    return Factor(schema.Vector3, lambda linear: {field: srgb_from_linear(linear).tolist()})


def _specular_color(linear: schema.Vector3) -> Fields:
    peak = max(1.0, *linear)
    color = {"specular_color": srgb_from_linear([channel / peak for channel in linear]).tolist()}
    return color | {"specular_color_strength": peak} if peak > 1 else color


def _index_of_refraction(index: float) -> Fields:
    """Zero is the specification's mode for specular-glossiness. Otherwise nothing is thinner than air."""
    return {"ior": index and max(index, 1.0)}


def _attenuation_distance(distance: float) -> Fields:
    return {"attenuation_distance": distance if 0 < distance < _PRACTICALLY_INFINITE else None}


PROPERTIES: dict[str, dict[str, Factor | str]] = {
    "KHR_materials_anisotropy": {
        "anisotropyStrength": _fraction("anisotropy"),
        "anisotropyRotation": Factor(schema.Number, lambda radians: {"anisotropy_rotation": math.degrees(radians)}),
        "anisotropyTexture": "anisotropy",
    },
    "KHR_materials_clearcoat": {
        "clearcoatFactor": _fraction("clearcoat"),
        "clearcoatRoughnessFactor": _fraction("clearcoat_roughness"),
        "clearcoatTexture": "clearcoat",
        "clearcoatRoughnessTexture": "clearcoat_roughness",
        "clearcoatNormalTexture": "clearcoat_normal",
    },
    "KHR_materials_diffuse_transmission": {
        "diffuseTransmissionFactor": _fraction("diffuse_transmission"),
        "diffuseTransmissionColorFactor": _color("diffuse_transmission_color"),
        "diffuseTransmissionTexture": "diffuse_transmission",
        "diffuseTransmissionColorTexture": "diffuse_transmission_color",
    },
    "KHR_materials_dispersion": {"dispersion": _number("dispersion")},
    "KHR_materials_emissive_strength": {"emissiveStrength": _number("emissive_strength")},
    "KHR_materials_ior": {"ior": Factor(schema.Number, _index_of_refraction)},
    "KHR_materials_iridescence": {
        "iridescenceFactor": _fraction("iridescence"),
        "iridescenceIor": _number("iridescence_ior", lowest=1.0),
        "iridescenceThicknessMinimum": _number("iridescence_thickness_min"),
        "iridescenceThicknessMaximum": _number("iridescence_thickness_max"),
        "iridescenceTexture": "iridescence",
        "iridescenceThicknessTexture": "iridescence_thickness",
    },
    "KHR_materials_sheen": {
        "sheenColorFactor": _color("sheen_color"),
        "sheenRoughnessFactor": _fraction("sheen_roughness"),
        "sheenColorTexture": "sheen_color",
        "sheenRoughnessTexture": "sheen_roughness",
    },
    "KHR_materials_specular": {
        "specularFactor": _fraction("specular"),
        "specularColorFactor": Factor(schema.Vector3, _specular_color),
        "specularTexture": "specular",
        "specularColorTexture": "specular_color",
    },
    "KHR_materials_transmission": {
        "transmissionFactor": _fraction("transmission"),
        "transmissionTexture": "transmission",
    },
    "KHR_materials_volume": {
        "thicknessFactor": _number("thickness"),
        "attenuationColor": _color("attenuation_color"),
        "attenuationDistance": Factor(float, _attenuation_distance),
        "thicknessTexture": "thickness",
    },
}
"""By extension and JSON key: a factor, or the name of a map. `Material`'s defaults are the specifications' own."""

MATERIAL_EXTENSIONS = (*PROPERTIES, UNLIT, SPECULAR_GLOSSINESS)


def read_extensions(source: schema.Material) -> tuple[Fields, dict[str, schema.TextureInfo]]:
    """The fields and the maps that a material's extensions give, and no others."""
    fields: Fields = {} if source.extensions.get(UNLIT) is None else {"shading": "unlit"}
    maps = {}
    for where, meaning, value in _given(source):
        if isinstance(meaning, Factor):
            fields |= meaning.fields(checked(value, meaning.json_type, where))
        else:
            maps[meaning] = checked(value, schema.TextureInfo, where)
    if "clearcoat_normal" in maps:
        fields["clearcoat_normal_scale"] = maps["clearcoat_normal"].scale
    return fields, maps


def checked(value: Any, json_type: Any, where: str) -> Any:
    try:
        return msgspec.convert(value, json_type, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError(f"a material's {where} is not valid: {error}") from None


def _given(source: schema.Material) -> Iterator[tuple[str, Factor | str, Any]]:
    for extension, content in source.extensions.items():
        if extension in PROPERTIES and content is not None:
            for key, value in checked(content, dict, extension).items():
                # JavaScript writes an infinite attenuation distance as null.
                if key in PROPERTIES[extension] and value is not None:
                    yield f"{extension}.{key}", PROPERTIES[extension][key], value
