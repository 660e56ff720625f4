"""What changes from frame to frame, and the lens that does not. All of it is the same for every engine."""

import math

import numpy as np

from tools.benchmark.creature import SECONDS
from tools.benchmark.scenes import rotations
from tools.benchmark.shapes import Array

YFOV, NEAR, FAR = 40.0, 1.0, 6.0
TARGET, UP = (0.0, 0.0, 0.0), (0.0, 1.0, 0.0)
LIGHT_DIRECTION = (-0.36, -0.8, -0.48)
BACKGROUND = (1.0, 0.0, 1.0)
"""No surface has this colour, and no transfer curve changes it."""

# The golden angle: no view comes twice, and a slow engine's few frames are spread as evenly as a fast one's many.
_DEGREES_PER_FRAME = 180 * (3 - math.sqrt(5))


def eye_at(frame: int, distance: float) -> Array:
    """The camera circles the origin, rising and falling."""
    azimuth = math.radians(20 + frame * _DEGREES_PER_FRAME)
    elevation = math.radians(25 + 10 * math.sin(2 * azimuth))
    level = math.cos(elevation)
    return np.multiply(distance, (level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)))


def world_from_view(eye: Array) -> Array:
    """The pose of a camera at `eye` that looks at the origin, for engines that have no look-at of their own."""
    x, y, z = eye / math.hypot(*eye)
    level = math.hypot(x, z)
    right, up = (z / level, 0, -x / level, 0), (-x * y / level, level, -z * y / level, 0)
    return np.array([right, up, (x, y, z, 0), (*eye, 1)]).T


def rippled(rest_positions: Array, frame: int) -> Array:
    """Vertices under a travelling wave, large enough to change the silhouette."""
    swell = 1 + 0.16 * np.sin(rest_positions @ (3.0, 6.0, 2.0) + 0.9 * frame)
    positions: Array = (rest_positions * swell[:, None]).astype(np.float32)
    return positions


def tumbled(rest_matrices: Array, frame: int) -> Array:
    """Every node spun about an axis of its own, and swayed about its place."""
    centres = rest_matrices[:, :3, 3]
    phases = 97 * centres
    matrices = rest_matrices.copy()
    matrices[:, :3, :3] = rotations(np.cos(phases), np.full(len(centres), 0.3 * frame)) @ rest_matrices[:, :3, :3]
    matrices[:, :3, 3] += 0.04 * np.sin(phases + 0.5 * frame)
    return matrices


def time_at(frame: int) -> float:
    """Seconds into the animation. It nearly always falls between two keys."""
    return 0.377 * frame % SECONDS


def light_at(frame: int) -> Array:
    """The unit direction of a light that swings round the vertical."""
    direction: Array = rotations(np.array([UP]), np.array([0.05 * frame]))[0] @ LIGHT_DIRECTION
    return direction


# Each is a function of the rest state alone, so it does not matter how a loader orders vertices or nodes.
MOVEMENTS = {"vertices": rippled, "nodes": tumbled}
