"""Placing cameras so that a scene nearly fills their frames."""

import math
from typing import TYPE_CHECKING

import numpy as np

from renderer.maths.arrays import Array, number, positive, whole_number
from renderer.maths.bounds import bounds_of
from renderer.maths.transforms import upright_basis

if TYPE_CHECKING:
    from renderer.scene.graph import Scene

AZIMUTH = 30.0
ELEVATION = 20.0
YFOV = 30.0
FILL = 0.9
"""The share of the frame that the scene spans, along the tighter of its two sides."""


def view_axes(up: Array, azimuth: float, elevation: float) -> Array:
    """The camera's right, up and backward directions, as rows."""
    turn, tilt = math.radians(azimuth), math.radians(elevation)
    right = math.cos(turn), 0, -math.sin(turn)
    above = -math.sin(tilt) * math.sin(turn), math.cos(tilt), -math.sin(tilt) * math.cos(turn)
    back = math.cos(tilt) * math.sin(turn), math.sin(tilt), math.cos(tilt) * math.cos(turn)
    return np.asarray(np.array([right, above, back]) @ upright_basis(up).T)


def fit_perspective(scene: "Scene", axes: Array, yfov: float, aspect: float) -> Array:
    """view_from_world for the nearest camera that holds every point, with even margins on both axes."""
    centre, points, radius = centred_outline(scene)
    *across, back = axes @ points
    slope = FILL * math.tan(math.radians(yfov) / 2)
    # Each side of the frustum is pushed in until it touches a point, and opposite sides meet at the eye.
    distance = max(
        ((side + tangent * back).max() - (side - tangent * back).min()) / (2 * tangent)
        for side, tangent in zip(across, (slope * aspect, slope), strict=True)
    )
    distance = max(distance, back.max() + radius / 2)
    shift = [_centring_shift(side, distance - back) for side in across]
    return placed_view(axes, centre, [*shift, distance])


def fit_parallel(scene: "Scene", axes: Array, aspect: float) -> tuple[Array, float]:
    """view_from_world and the height of an orthographic camera."""
    centre, points, radius = centred_outline(scene)
    x, y, _ = axes @ points
    height = max(np.ptp(y), np.ptp(x) / aspect) / FILL or radius
    return placed_view(axes, centre, [(x.min() + x.max()) / 2, (y.min() + y.max()) / 2, 2 * radius]), float(height)


def fit_orbit(
    scene: "Scene", count: int, azimuth: float, elevation: float, yfov: float, distance: float | None
) -> list[Array]:
    """view_from_world for a ring of cameras with square frames. The distance does not depend on `count`."""
    count = whole_number(count, "count", 1)
    azimuth, elevation = number(azimuth, "azimuth"), number(elevation, "elevation", -90, 90)
    centre, points, radius = centred_outline(scene)
    if distance is None:
        # Seen from the ring, each point runs round a circle about the up axis, which has a closed-form extent.
        heights = scene.up @ points
        radii = np.sqrt(np.maximum(np.einsum("in,in->n", points, points) - heights**2, 0))
        sine, cosine = math.sin(math.radians(elevation)), math.cos(math.radians(elevation))
        reach = 1 / (FILL * math.tan(math.radians(yfov) / 2))
        needs = [heights * sine + radii * math.hypot(cosine, reach)]
        needs += [heights * (sine + k * cosine) + radii * abs(cosine - k * sine) for k in (reach, -reach)]
        distance = max(1.5 * radius, *(need.max() for need in needs))
    offset = [0, 0, positive(distance, "distance")]
    turns = azimuth + 360 * np.arange(count) / count
    return [placed_view(view_axes(scene.up, turn, elevation), centre, offset) for turn in turns]


def centred_outline(scene: "Scene") -> tuple[Array, Array, float]:
    """The scene's centre, (3, N) points about it whose hull holds the scene, and its radius, which is never 0."""
    points = scene.outline()
    lowest, highest = bounds_of(points.T)
    centre = (lowest + highest) / 2
    points -= centre[:, None]
    return centre, points if points.size else np.zeros((3, 1)), float(np.linalg.norm(highest - centre)) or 1.0


def _centring_shift(side: Array, depths: Array) -> float:
    """How far sideways the eye must move for the two outermost points to lie equally far from the frame's middle."""
    shift = 0.0
    for _ in range(3):
        slopes = (side - shift) / depths
        ends = [slopes.argmin(), slopes.argmax()]
        shift += float(slopes[ends].sum() / (1 / depths[ends]).sum())
    return shift


def placed_view(axes: Array, centre: Array, offset: list[float]) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3] = axes
    matrix[:3, 3] = -(axes @ centre) - offset
    return matrix
