"""Cameras all round a scene, evenly spread or drawn at random."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, positive, whole_number
from renderer.maths.golden import GOLDEN_TURN
from renderer.scene import framing

if TYPE_CHECKING:
    from renderer.scene.graph import Scene

WHOLE_SPHERE = (-90.0, 90.0)


def even_angles(count: int, elevation: Any) -> tuple[Array, Array]:
    """Azimuths and elevations of a Fibonacci lattice, which gives each view an equal share of the sphere."""
    steps = np.arange(whole_number(count, "count", 1))
    return framing.AZIMUTH + math.degrees(GOLDEN_TURN) * steps, _elevations(1 - (steps + 0.5) / len(steps), elevation)


def random_angles(count: int, elevation: Any, seed: int) -> tuple[Array, Array]:
    """Azimuths and elevations, uniform by area. A larger count keeps the earlier ones."""
    # numpy promises the same stream in every version for a bit generator, but not for a Generator's methods.
    bits = np.random.PCG64(whole_number(seed, "seed", 0, 2**64 - 1)).random_raw(2 * whole_number(count, "count", 1))
    turns, heights = (bits / 2.0**64).reshape(-1, 2).T
    return 360 * turns, _elevations(heights, elevation)


def elevation_band(value: Any) -> tuple[float, float]:
    lowest, highest = float_array(value, "elevation", (2,)).tolist()
    if not -90 <= lowest <= highest <= 90:
        raise InputError(f"elevation must be (lowest, highest), from -90 to 90 degrees, not {value!r}")
    return lowest, highest


def views_at(scene: "Scene", angles: tuple[Array, Array], yfov: float, distance: float | None) -> list[Array]:
    """view_from_world for cameras that face the centre. The distance does not depend on the angles."""
    centre, points, radius = framing.centred_outline(scene)
    if distance is None:
        reach = math.sqrt(np.einsum("in,in->n", points, points).max()) or radius
        distance = reach * math.hypot(1, 1 / (framing.FILL * math.tan(math.radians(yfov) / 2)))
    offset = [0, 0, positive(distance, "distance")]
    return [
        framing.placed_view(framing.view_axes(scene.up, azimuth, elevation), centre, offset)
        for azimuth, elevation in zip(*angles, strict=True)
    ]


def extreme_points(points: Array, directions: int) -> Array:
    """Of (N, 3) points, those that reach farthest along evenly spread directions: nearly their convex hull."""
    if len(points) <= directions:
        return points
    azimuths, elevations = np.radians(even_angles(directions, WHOLE_SPHERE))
    axes = np.stack([np.cos(elevations) * np.sin(azimuths), np.sin(elevations), np.cos(elevations) * np.cos(azimuths)])
    block = 8 * directions
    if len(points) > block:
        pieces = [extreme_points(points[start : start + block], directions) for start in range(0, len(points), block)]
        return extreme_points(np.vstack(pieces), directions)
    return np.asarray(points[np.unique((axes.T @ points.T).argmax(axis=1))])


def _elevations(shares: Array, band: Any) -> Array:
    lowest, highest = np.sin(np.radians(elevation_band(band)))
    return np.asarray(np.degrees(np.arcsin(np.clip(lowest + shares * (highest - lowest), -1, 1))))
