"""The section plane."""

from dataclasses import dataclass, replace

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.scene.camera import Camera
from renderer.viewer.rays import Pixel, depth_of, point_at

_END_ON = 0.05
"""The squared sine of the angle within which the normal points too nearly at the eye to be followed."""


@dataclass(frozen=True, eq=False)
class Section:
    """Cuts away the side that `normal` points to."""

    normal: Array
    point: Array

    @classmethod
    def facing(cls, back: Array, centre: Array) -> "Section":
        """Through `centre`, across the world axis that is nearest to the view's, and open towards the viewer."""
        axis = int(np.abs(back).argmax())
        return cls(np.eye(3)[axis] * np.sign(back[axis]), centre)

    @classmethod
    def of_clip_plane(cls, plane: tuple[float, ...], near: Array) -> "Section":
        """With its handle as close to `near` as the plane comes."""
        scaled = np.array(plane) / np.linalg.norm(plane[:3])
        return cls(0 - scaled[:3], near - scaled[:3] * (scaled @ (*near, 1)))

    @property
    def clip_plane(self) -> tuple[float, ...]:
        return (*(0 - self.normal).tolist(), self.offset)

    @property
    def offset(self) -> float:
        return float(self.normal @ self.point)

    def reach(self, bounds: Array) -> tuple[float, float]:
        """The offsets between which the plane meets the box."""
        ends = bounds * self.normal
        return float(ends.min(axis=0).sum()), float(ends.max(axis=0).sum())

    def at(self, offset: float, bounds: Array) -> "Section":
        lowest, highest = self.reach(bounds)
        return replace(self, point=self.point + self.normal * (min(max(offset, lowest), highest) - self.offset))

    def dragged(self, camera: Camera, size: Size, start: Pixel, end: Pixel, bounds: Array) -> "Section":
        """Slid along its normal, so that its handle follows the cursor from `start` to `end`."""
        depth = depth_of(camera, self.point)
        before, after = (self._offset_under(camera, size, pixel, depth) for pixel in (start, end))
        if before is None or after is None:
            downwards = np.linalg.norm(point_at(camera, size, (0, 1), depth) - point_at(camera, size, (0, 0), depth))
            towards_eye = np.sign(camera.view_from_world[2, :3] @ self.normal)
            return self.at(self.offset + float((end[1] - start[1]) * downwards * towards_eye), bounds)
        return self.at(self.offset + after - before, bounds)

    def _offset_under(self, camera: Camera, size: Size, pixel: Pixel, depth: float) -> float | None:
        """How far along the normal the pixel's ray passes nearest to it."""
        through = point_at(camera, size, pixel, depth)
        ray = point_at(camera, size, pixel, 2 * depth) - through
        across = self.normal - ray * (ray @ self.normal) / (ray @ ray)
        return float((through - self.point) @ across / (across @ across)) if across @ across > _END_ON else None
