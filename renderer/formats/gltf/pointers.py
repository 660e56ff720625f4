"""What an animation channel drives: KHR_animation_pointer's JSON pointers, as the scene's own targets and paths."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.material_extensions import PROPERTIES, Factor, checked
from renderer.scene.animation import MORPH_WEIGHTS
from renderer.scene.material import Material
from renderer.scene.node import Node

_DEGREES = math.degrees(1)
_POINTER = re.compile(r"/(nodes|meshes|materials|cameras|extensions/KHR_lights_punctual/lights)/([0-9]{1,15})/(.+)")
_WEIGHTS = re.compile(r"weights(/[0-9]{1,15})?")
_TRANSFORM = "/extensions/KHR_texture_transform/"


class Drive(NamedTuple):
    """A path of the scene's, and how the file's values become its own."""

    path: str
    factor: float = 1.0
    columns: slice | None = None


_OF_NODES = {
    **{name: [Drive(name)] for name in ("translation", "rotation", "scale")},
    "extensions/KHR_node_visibility/visible": [Drive("visible")],
}
_OF_LIGHTS = {
    **{name: [Drive(name)] for name in ("color", "intensity", "range")},
    "spot/innerConeAngle": [Drive("inner_angle", _DEGREES)],
    "spot/outerConeAngle": [Drive("outer_angle", _DEGREES)],
}
_OF_CAMERAS = {
    "perspective/yfov": [Drive("yfov", _DEGREES)],
    "perspective/aspectRatio": [Drive("aspect")],
    "orthographic/xmag": [Drive("width", 2)],
    "orthographic/ymag": [Drive("height", 2)],
    **{f"{lens}/z{plane}": [Drive(plane)] for lens in ("perspective", "orthographic") for plane in ("near", "far")},
}
_OF_MATERIALS = {
    "alphaCutoff": [Drive("alpha_cutoff")],
    "emissiveFactor": [Drive("emissive")],
    "normalTexture/scale": [Drive("normal_scale")],
    "occlusionTexture/strength": [Drive("occlusion_strength")],
    "pbrMetallicRoughness/baseColorFactor": [Drive("base_color", 1, slice(3)), Drive("opacity", 1, slice(3, 4))],
    "pbrMetallicRoughness/metallicFactor": [Drive("metallic")],
    "pbrMetallicRoughness/roughnessFactor": [Drive("roughness")],
    "extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale": [Drive("clearcoat_normal_scale")],
}
_MAPS = {
    **{f"{name}Texture": name for name in ("normal", "occlusion", "emissive")},
    "pbrMetallicRoughness/baseColorTexture": "base_color",
    "pbrMetallicRoughness/metallicRoughnessTexture": "metallic_roughness",
}
_UV_FACTORS = {"offset": 1.0, "rotation": _DEGREES, "scale": 1.0}


def _drive_of(factor: Factor) -> Drive:
    """The table of extensions names the field, and what it makes of 1 is the change of units."""
    is_color = factor.json_type == schema.Vector3
    ((path, unit),) = factor.fields((1.0, 1.0, 1.0) if is_color else 1.0).items()
    return Drive(path, 1 if is_color else unit)


for _extension, _meanings in PROPERTIES.items():
    for _key, _meaning in _meanings.items():
        if isinstance(_meaning, Factor):
            _OF_MATERIALS[f"extensions/{_extension}/{_key}"] = [_drive_of(_meaning)]
        else:
            _MAPS[f"extensions/{_extension}/{_key}"] = _meaning


class Pointed(NamedTuple):
    """`targets` is empty for something that the scene does not show."""

    targets: list[Any]
    drives: list[Drive]
    held: Mapping[str, Any] = {}
    """The file's values for the other parts of a transform, where a mirror or a zero scale hides them in its matrix."""


@dataclass
class Cast:
    """What the file's objects have become, by their numbers."""

    gltf: schema.Gltf
    nodes: list[Node]
    materials: Mapping[int | None, Material]
    morphed: dict[int, list[Node]] = field(default_factory=dict)
    """The nodes whose meshes have targets, by the number of the file's node."""
    light_holders: dict[int | None, list[Node]] = field(default_factory=dict)
    camera_holders: dict[int | None, list[Node]] = field(default_factory=dict)

    def find(self, pointer: str) -> Pointed:
        found = None
        if match := _POINTER.fullmatch(pointer):
            kind, index, rest = match[1].rpartition("/")[2], int(match[2]), match[3]
            entries = self.gltf.extensions.punctual.lights if kind == "lights" else getattr(self.gltf, kind)
            if index >= len(entries):
                raise FormatError(f"the file has {len(entries)} {kind}")
            found = self._find(kind, index, rest)
        if found is None:
            raise FormatError("that is not a property that can be animated")
        return found

    def _find(self, kind: str, index: int, rest: str) -> Pointed | None:
        if kind in ("nodes", "meshes") and (match := _WEIGHTS.fullmatch(rest)):
            nodes = self.gltf.nodes
            owners = [index] if kind == "nodes" else [n for n, node in enumerate(nodes) if _inherits(node, index)]
            holders = [holder for owner in owners for holder in self.morphed.get(owner, ())]
            return Pointed(holders, [Drive(MORPH_WEIGHTS + (match[1] or "").replace("/", "."))])
        if kind == "nodes" and rest in _OF_NODES:
            node = self.gltf.nodes[index]
            is_hidden = rest in ("rotation", "scale") and node.matrix is None and min(node.scale) <= 0
            held = {"rotation": node.rotation, "scale": node.scale} if is_hidden else {}
            return Pointed([self.nodes[index]], _OF_NODES[rest], held)
        if kind == "lights" and rest in _OF_LIGHTS:
            return Pointed(self.light_holders.get(index, []), _OF_LIGHTS[rest])
        if kind == "cameras" and rest in _OF_CAMERAS:
            return Pointed(self.camera_holders.get(index, []), _OF_CAMERAS[rest])
        return self._find_in_material(index, rest) if kind == "materials" else None

    def _find_in_material(self, index: int, rest: str) -> Pointed | None:
        materials = [self.materials[index]] if index in self.materials else []
        if rest in _OF_MATERIALS:
            return Pointed(materials, _OF_MATERIALS[rest])
        where, _, part = rest.partition(_TRANSFORM)
        if where not in _MAPS or part not in _UV_FACTORS:
            return None
        name = f"{_MAPS[where]}_texture"
        if not materials or getattr(materials[0], name) is None:
            return Pointed([], [])
        transform = self._texture_info(index, where).extensions.transform
        parts = {"rotation": _DEGREES * transform.rotation, "scale": transform.scale}
        held = {f"{name}.{key}": value for key, value in parts.items()} if min(transform.scale) <= 0 else {}
        return Pointed(materials, [Drive(f"{name}.{part}", _UV_FACTORS[part])], held)

    def _texture_info(self, index: int, where: str) -> schema.TextureInfo:
        found = msgspec.to_builtins(self.gltf.materials[index])
        for key in where.split("/"):
            found = found.get(key) if isinstance(found, dict) else None
        info: schema.TextureInfo = checked(found, schema.TextureInfo, where)
        return info


def _inherits(node: schema.Node, mesh: int) -> bool:
    return node.mesh == mesh and not node.weights
