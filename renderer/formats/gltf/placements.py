"""Matrices from translations, rotations and scales: a node's own, and those of EXT_mesh_gpu_instancing."""

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.maths.arrays import Array, all_finite
from renderer.maths.transforms import rotations_from_quaternions

_AT_REST = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}


def composed(translations: Array, quaternions: Array, scales: Array) -> Array:
    """(N, 4, 4) matrices that scale, then turn, then move. Quaternions need not be of unit length."""
    lengths = np.linalg.norm(quaternions, axis=1, keepdims=True)
    matrices = np.zeros((len(translations), 4, 4))
    matrices[:, :3, :3] = rotations_from_quaternions(quaternions / np.where(lengths > 0, lengths, 1)) * scales[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = translations, 1
    return matrices


def node_from_instances(accessors: Accessors, index: int, attributes: schema.Attributes) -> Array:
    """(N, 4, 4) for node `index`. An application's own attributes give N too, and may be the only ones."""
    counts = {name: accessors.count(accessor) for name, accessor in attributes.items()}
    if len(set(counts.values())) > 1:
        raise FormatError(f"node {index}'s instance attributes differ in length: {counts}")
    count = max(counts.values())
    accessors.spend(16 * count)
    columns = [
        accessors.floats(attributes[name], (f"VEC{len(rest)}",)).astype(np.float64)
        if name in attributes
        else np.broadcast_to(rest, (count, len(rest)))
        for name, rest in _AT_REST.items()
    ]
    if not all(map(all_finite, columns)):
        raise FormatError(f"node {index}'s instances hold NaN or infinity")
    return composed(*columns)
