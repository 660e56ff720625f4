"""Skins, and making geometry deformable. Joints and weights travel among a primitive's vertices."""

import itertools
from typing import Any, NamedTuple, TypeVar

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.formats.gltf.document import entry
from renderer.formats.gltf.targets import Targets
from renderer.formats.gltf.vertices import Vertices, accessor_of
from renderer.maths.arrays import Array
from renderer.scene.deformation import MOST_JOINTS
from renderer.scene.geometry import Geometry
from renderer.scene.node import Node, Skin

Deformed = TypeVar("Deformed", bound=Geometry)


def read_influences(accessors: Accessors, primitive: schema.Primitive, rows: Array | None) -> Vertices:
    """All the sets of four side by side, as JOINTS and WEIGHTS."""
    joints, weights = [], []
    for n in itertools.count():
        if not {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= primitive.attributes.keys():
            break
        joints.append(accessors.indices(accessor_of(accessors, primitive, f"JOINTS_{n}"), "VEC4", MOST_JOINTS, rows))
        weights.append(accessors.floats(accessor_of(accessors, primitive, f"WEIGHTS_{n}"), ("VEC4",), rows))
    return {"JOINTS": np.hstack(joints), "WEIGHTS": np.hstack(weights)} if joints else {}


class Shaping(NamedTuple):
    """What all of a mesh's primitives share. The names and the weights have one entry for each target."""

    is_skinned: bool
    target_names: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()

    @classmethod
    def of(cls, mesh: schema.Mesh, is_skinned: bool) -> "Shaping":
        count = max([0, *[len(primitive.targets) for primitive in mesh.primitives]])
        return (
            cls(is_skinned, _target_names(mesh.extras, count), fitted(mesh.weights, count))
            if count
            else cls(is_skinned)
        )

    def applied(self, geometry: Deformed, vertices: Vertices, targets: Targets) -> Deformed:
        if self.weights:
            geometry = geometry.with_targets(targets.read(vertices, self.target_names), self.weights)
        if "JOINTS" in vertices:
            weights = vertices["WEIGHTS"].clip(0, None)
            is_loose = weights.sum(axis=1) == 0
            weights[is_loose, 0] = 1  # A vertex that has no weights follows the first joint.
            geometry = geometry.with_skinning(np.where(is_loose[:, None], 0, vertices["JOINTS"]), weights)
        return geometry


def fitted(weights: tuple[float, ...], count: int) -> tuple[float, ...]:
    return (*weights, *[0.0] * count)[:count]


def read_skin(gltf: schema.Gltf, accessors: Accessors, index: int, nodes: list[Node]) -> Skin:
    skin = entry(gltf.skins, index, "skin")
    entry(gltf.nodes, max(skin.joints), "node")
    count = len(skin.joints)
    accessors.spend(16 * count)
    joint_from_bind = np.tile(np.eye(4), (count, 1, 1))
    if skin.inverse_bind_matrices is not None:
        given = accessors.floats(skin.inverse_bind_matrices, ("MAT4",)).reshape(-1, 4, 4).swapaxes(1, 2)
        if len(given) < count:
            raise FormatError(f"skin {index} has {count} joints, but {len(given)} bind matrices")
        joint_from_bind[:, :3] = given[:count, :3]
    return Skin([nodes[joint] for joint in skin.joints], joint_from_bind)


def _target_names(extras: Any, count: int) -> tuple[str, ...]:
    """glTF has no field for these, but nearly every exporter puts them here."""
    names = extras.get("targetNames") if isinstance(extras, dict) else None
    return tuple(map(str, names)) if isinstance(names, list) and len(names) == count else ("",) * count
