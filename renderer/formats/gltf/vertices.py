"""A primitive's vertex attributes in their rest shape: morphed by the default weights, then skinned."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.formats.gltf.document import entry
from renderer.formats.model_files import FormatError
from renderer.maths.arrays import Array
from renderer.maths.transforms import determinants, transform_points

Vertices: TypeAlias = dict[str, Array]
"""Float arrays, by glTF's attribute names."""

_TYPES = {"POSITION": ("VEC3",), "NORMAL": ("VEC3",), "TANGENT": ("VEC4",), "COLOR_0": ("VEC3", "VEC4")}
_UV_TYPES = ("VEC2",)


class Pose(NamedTuple):
    morph_weights: tuple[float, ...]
    object_from_bind: Array | None = None
    """(joints, 4, 4), where the mesh is skinned."""


def world_from_bind(gltf: schema.Gltf, accessors: Accessors, skin_index: int, world_from_node: Array) -> Array:
    """Each joint's matrix, with the nodes standing where the file puts them."""
    skin = entry(gltf.skins, skin_index, "skin")
    entry(gltf.nodes, max(skin.joints), "node")
    accessors.spend(16 * len(skin.joints))
    world_from_joint = world_from_node[list(skin.joints)]
    if skin.inverse_bind_matrices is None:
        return world_from_joint
    joint_from_bind = accessors.floats(skin.inverse_bind_matrices, ("MAT4",)).reshape(-1, 4, 4).swapaxes(1, 2)
    if len(joint_from_bind) < len(skin.joints):
        raise FormatError(f"skin {skin_index} has {len(skin.joints)} joints, but {len(joint_from_bind)} bind matrices")
    return np.asarray(world_from_joint @ joint_from_bind[: len(skin.joints)])


def read_vertices(
    accessors: Accessors, primitive: schema.Primitive, names: Iterable[str], pose: Pose, rows: Array | None
) -> Vertices:
    """The attributes `names`, for all the primitive's vertices or only for `rows`."""
    attributes = primitive.attributes
    count = accessors.count(attributes["POSITION"])

    def checked(source: schema.Attributes, name: str) -> int:
        if accessors.count(source[name]) != count:
            raise FormatError(f"{name} has {accessors.count(source[name])} rows, but there are {count} positions")
        return source[name]

    vertices = {name: accessors.floats(checked(attributes, name), _TYPES.get(name, _UV_TYPES), rows) for name in names}
    for weight, target in zip(pose.morph_weights, primitive.targets, strict=False):
        for name in vertices.keys() & target.keys() if weight else ():
            types = ("VEC3",) if name == "TANGENT" else _TYPES.get(name, _UV_TYPES)
            moved = vertices[name] = vertices[name].copy()
            offsets = accessors.floats(checked(target, name), types, rows)[:, : moved.shape[1]]
            moved[:, : offsets.shape[1]] += weight * offsets
    if pose.object_from_bind is not None:
        influences: list[tuple[Array, Array]] = []
        for n in itertools.takewhile(lambda n: {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= attributes.keys(), itertools.count()):
            joints = accessors.indices(checked(attributes, f"JOINTS_{n}"), "VEC4", 2**16, rows)
            influences.append((joints, accessors.floats(checked(attributes, f"WEIGHTS_{n}"), ("VEC4",), rows)))
        if influences:
            joints, weights = (np.hstack(columns) for columns in zip(*influences, strict=True))
            _transform(vertices, _blended_matrices(pose.object_from_bind, joints, weights))
    if "COLOR_0" in vertices:
        vertices["COLOR_0"] = vertices["COLOR_0"].clip(0, 1)
    return vertices


def _blended_matrices(matrices: Array, joints: Array, weights: Array) -> Array:
    """A (3, 4) matrix for each vertex. One that has no weights follows the first joint."""
    joints = np.where(weights == 0, 0, joints)
    if joints.max(initial=0) >= len(matrices):
        raise FormatError(f"a vertex follows joint {joints.max()}, but the skin has {len(matrices)}")
    weights[weights.sum(axis=1) == 0, 0] = 1
    shares = weights / weights.sum(axis=1, keepdims=True, dtype=np.float64)
    blended = np.zeros((len(joints), 3, 4))
    for joint, share in zip(joints.T, shares.T, strict=True):
        blended += matrices[joint, :3] * share[:, None, None]
    return blended


def _transform(vertices: Vertices, matrices: Array) -> None:
    vertices["POSITION"] = transform_points(matrices, vertices["POSITION"])
    linear = matrices[:, :, :3]
    if "NORMAL" in vertices:
        # The cofactors are the inverse transpose times the determinant, and exist even where that is zero.
        cofactors = np.cross(linear[:, (1, 2, 0)], linear[:, (2, 0, 1)]) * np.sign(determinants(linear))[:, None, None]
        vertices["NORMAL"] = _turned(cofactors, vertices["NORMAL"])
    if "TANGENT" in vertices:
        tangents, handedness = np.hsplit(vertices["TANGENT"], [3])
        vertices["TANGENT"] = np.hstack([_turned(linear, tangents), handedness])


def _turned(matrices: Array, directions: Array) -> Array:
    turned = np.einsum("nij,nj->ni", matrices, directions)
    lengths = np.linalg.norm(turned, axis=1, keepdims=True)
    return np.asarray(turned / np.where(lengths > 0, lengths, 1), np.float32)
