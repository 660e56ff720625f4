"""Picking in volumes that are seen through, which have no surface and so are in no data output."""

from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.grids import trilinear
from renderer.maths.transforms import transform_points
from renderer.scene.volume import SparseVolume, Volume, Voxels

_STEP = 0.5
"""In voxels."""
_MOST_SAMPLES = 2**16


class Ray(NamedTuple):
    """In world space. It passes `start + along * depth`, for depths within `reach`."""

    start: Array
    along: Array
    reach: tuple[float, float]

    def within(self, planes: Array) -> "Ray":
        """The part on the kept side of every (a, b, c, d)."""
        heights, slopes = planes[:, :3] @ self.start + planes[:, 3], planes[:, :3] @ self.along
        if (heights[slopes == 0] < 0).any():
            return self._replace(reach=(0.0, 0.0))
        crossings = -heights / np.where(slopes == 0, 1, slopes)
        return self._replace(
            reach=(crossings[slopes > 0].max(initial=self.reach[0]), crossings[slopes < 0].min(initial=self.reach[1]))
        )


class CloudHit(NamedTuple):
    depth: float
    opacity: float
    """Of all that the ray crosses."""


def cloud_hit(volume: Voxels, world_from_object: Array, ray: Ray) -> CloudHit | None:
    """At the greatest value in the mode "maximum", and otherwise where half of what is seen lies in front."""
    to_index = _index_from_world(volume, world_from_object)
    lowest, highest = volume.index_bounds
    box = np.block([[np.eye(3), -lowest[:, None]], [-np.eye(3), highest[:, None]]])
    own = Ray(transform_points(to_index, ray.start[None])[0], to_index[:3, :3] @ ray.along, ray.reach).within(box)
    if own.reach[0] >= own.reach[1] or not own.along.any():
        return None
    depths, values, spacing = (
        _sparse_samples(volume, own) if isinstance(volume, SparseVolume) else _samples(volume, own)
    )
    depths, values = depths[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) == 0:
        return None
    if volume.mode == "maximum":
        return CloudHit(float(depths[values.argmax()]), float(volume.transfer(values.max())[3]))
    if volume.mode == "average":
        seen, opacity = np.cumsum(values - values.min()), volume.transfer(values.mean())[3]
    else:
        layers = spacing * np.linalg.norm(own.along * volume.spacing) / volume.layer
        seen = 1 - np.cumprod((1 - volume.transfer(values)[:, 3]) ** layers)
        opacity = seen[-1]
    return CloudHit(float(depths[np.argmax(seen >= seen[-1] / 2)]), float(opacity))


def voxel_at(volume: Voxels, world_from_object: Array, point: Array) -> tuple[tuple[int, ...], float]:
    """The nearest sample's indices, and its value."""
    place = transform_points(_index_from_world(volume, world_from_object), point[None])[0]
    if isinstance(volume, SparseVolume):
        row = np.square(volume.indices - place).sum(axis=1).argmin()
        return tuple(volume.indices[row].tolist()), float(volume.values[row])
    assert isinstance(volume, Volume)
    indices = tuple(np.rint(place).clip(0, np.subtract(volume.array.shape, 1)).astype(int).tolist())
    return indices, float(volume.array[indices])


def _index_from_world(volume: Voxels, world_from_object: Array) -> Array:
    # A node may be scaled to nothing.
    axes = np.linalg.pinv(world_from_object[:3, :3] * volume.spacing)
    return np.block([[axes, -axes @ world_from_object[:3, 3:]], [np.eye(4)[3:]]])


def _samples(volume: Voxels, ray: Ray) -> tuple[Array, Array, float]:
    """Depths in order, the values there, and the depth that each stands for."""
    assert isinstance(volume, Volume)
    length = ray.reach[1] - ray.reach[0]
    count = min(int(length * np.linalg.norm(ray.along) / _STEP) + 1, _MOST_SAMPLES)
    depths = ray.reach[0] + (np.arange(count) + 0.5) * length / count
    return depths, trilinear(volume.array, ray.start[:, None] + ray.along[:, None] * depths), length / count


def _sparse_samples(volume: SparseVolume, ray: Ray) -> tuple[Array, Array, float]:
    offsets, speed = volume.indices - ray.start, float(np.linalg.norm(ray.along))
    depths = offsets @ ray.along / speed**2
    is_crossed = np.abs(offsets - depths[:, None] * ray.along).max(axis=1) <= 0.5
    rows = np.flatnonzero(is_crossed & (depths >= ray.reach[0]) & (depths <= ray.reach[1]))
    rows = rows[depths[rows].argsort()]
    return depths[rows], volume.values[rows].astype(np.float64), 1 / speed
