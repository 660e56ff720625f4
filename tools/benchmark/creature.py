"""A skinned, animated model: arms that wave about a common centre."""

from typing import NamedTuple

import numpy as np

from tools.benchmark.shapes import Array, Surface, tapered_arm

SECONDS = 4.0
_KEYS_A_SECOND = 30
_ARM_DIRECTIONS = (np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1) / 3**0.5
_JOINTS_IN_AN_ARM = 8
_BONE_LENGTH = 1 / _JOINTS_IN_AN_ARM


class Rig(NamedTuple):
    """Joint 0 is the root. Quaternions are (x, y, z, w)."""

    parents: Array
    offsets: Array
    """From each joint's parent. In the bind pose, no joint is turned."""
    places: Array
    joints_of_vertex: Array
    weights: Array
    key_times: Array
    key_rotations: Array
    """(joints, keys, 4)."""


def creature(rng: np.random.Generator) -> tuple[Surface, Rig]:
    arm = tapered_arm(levels=60, segments=32)
    turns = [_turn_from_y(direction).astype(np.float32) for direction in _ARM_DIRECTIONS]
    surface = Surface(
        np.vstack([arm.positions @ turn.T for turn in turns]),
        np.vstack([arm.faces + number * len(arm.positions) for number in range(len(turns))]),
        np.vstack([arm.normals @ turn.T for turn in turns]),
    )
    steps = np.arange(_JOINTS_IN_AN_ARM)
    first_joints = 1 + _JOINTS_IN_AN_ARM * np.arange(len(turns))
    parents = np.append(-1, np.where(steps == 0, 0, first_joints[:, None] + steps - 1))
    places = np.vstack([np.zeros(3), *(np.outer(steps * _BONE_LENGTH, direction) for direction in _ARM_DIRECTIONS)])
    nearest, weights = _four_nearest_bones(arm.positions[:, 1])
    joints_of_vertex = np.vstack([first + nearest for first in first_joints]).astype(np.uint16)
    times = np.linspace(0, SECONDS, round(SECONDS * _KEYS_A_SECOND) + 1, dtype=np.float32)
    offsets, all_weights = places - places[parents.clip(0)], np.tile(weights, (len(turns), 1))
    return surface, Rig(
        parents, offsets, places, joints_of_vertex, all_weights, times, _waves(rng, len(parents), times)
    )


def _turn_from_y(direction: Array) -> Array:
    across = np.cross(direction, (0, 0, 1))
    across = across / np.linalg.norm(across)
    return np.column_stack([across, direction, np.cross(across, direction)])


def _four_nearest_bones(heights: Array) -> tuple[Array, Array]:
    distances = np.abs(heights[:, None] / _BONE_LENGTH - (np.arange(_JOINTS_IN_AN_ARM) + 0.5))
    nearest = distances.argsort(axis=1)[:, :4]
    weights = np.exp(-(np.take_along_axis(distances, nearest, axis=1) ** 2))
    return nearest, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _waves(rng: np.random.Generator, joints: int, times: Array) -> Array:
    """Each joint rocks about an axis of its own."""
    axes = rng.normal(size=(joints, 1, 3))
    axes /= np.linalg.norm(axes, axis=2, keepdims=True)
    half_angles = 0.25 * np.sin(2 * np.pi * (times / SECONDS + rng.random((joints, 1))))[..., None]
    return np.concatenate([axes * np.sin(half_angles), np.cos(half_angles)], axis=2).astype(np.float32)
