"""The maths of the camera controls: a camera that looks at a pivot, and each way of moving it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.maths.transforms import upright_basis
from renderer.scene import framing
from renderer.scene.camera import Camera, Orthographic, Perspective
from renderer.viewer.rays import depth_of

_POLE = 90 - 1e-4


def angles_of(back: Array, up: Array) -> tuple[float, float]:
    """The azimuth and elevation of a camera that stands in this direction from its pivot."""
    x, y, z = (back @ upright_basis(up)).tolist()
    elevation = math.degrees(math.atan2(y, math.hypot(x, z)))
    return 0.0 if abs(elevation) > _POLE else math.degrees(math.atan2(x, z)), elevation


@dataclass(frozen=True, eq=False)
class Orbit:
    """A turntable: the horizon stays level. Angles are those of `Camera.frame`."""

    pivot: Array
    distance: float
    azimuth: float
    elevation: float
    up: Array
    yfov: float = framing.YFOV
    is_orthographic: bool = False

    @classmethod
    def of_camera(cls, camera: Camera, size: Size, up: Array, centre: Array, radius: float) -> "Orbit":
        """The nearest level camera, with its pivot as deep as `centre`, or `radius` deep if that is behind it."""
        world_from_view = camera.world_from_view
        directions = world_from_view[:3, :3] / np.linalg.norm(world_from_view[:3, :3], axis=0)
        azimuth, elevation = angles_of(directions[:, 2], up)
        if abs(elevation) > _POLE:
            azimuth = angles_of(directions[:, 0], up)[0] - 90  # Here only the camera's right says how it has turned.
        depth = float((camera.eye - centre) @ directions[:, 2])
        depth = depth if depth > 1e-6 * radius else radius
        lens = camera.lens.clip_from_view(size)
        half_height = abs(float((lens[3, 2] if camera.is_perspective else lens[3, 3]) / lens[1, 1]))
        orbit = cls(camera.eye - directions[:, 2] * depth, depth, azimuth, elevation, up)
        if camera.is_perspective:
            return replace(orbit, yfov=round(2 * math.degrees(math.atan(half_height)), 10))
        return replace(orbit, distance=depth * 2 * half_height / orbit.height, is_orthographic=True)

    @property
    def axes(self) -> Array:
        """The camera's right, up and backward directions, as rows."""
        return framing.view_axes(self.up, self.azimuth, self.elevation)

    @property
    def eye(self) -> Array:
        return np.asarray(self.pivot + self.axes[2] * self.distance)

    @property
    def height(self) -> float:
        """How much the picture spans at the pivot, from top to bottom. It is the same in both projections."""
        return 2 * self.distance * math.tan(math.radians(self.yfov) / 2)

    def camera(self, clearance: float = 0.0) -> Camera:
        """An orthographic camera stands at least `clearance` back, so that zooming in cuts nothing away."""
        matrix = np.eye(4)
        matrix[:3, :3] = axes = self.axes
        matrix[:3, 3] = -(axes @ self.pivot)
        matrix[2, 3] -= max(self.distance, clearance) if self.is_orthographic else self.distance
        return Camera(matrix, Orthographic(self.height) if self.is_orthographic else Perspective(self.yfov))

    def turned(self, azimuth: float, elevation: float) -> "Orbit":
        """Carried round the pivot by these angles, and no further than the poles."""
        return replace(self, azimuth=self.azimuth + azimuth, elevation=min(max(self.elevation + elevation, -90), 90))

    def turned_in_place(self, azimuth: float, elevation: float) -> "Orbit":
        turned = self.turned(azimuth, elevation)
        return turned.moved(self.eye - turned.eye)

    def moved(self, shift: Array) -> "Orbit":
        return replace(self, pivot=self.pivot + shift)

    def panned(self, right: float, down: float, grabbed: Array) -> "Orbit":
        """Moved so that `grabbed` crosses the picture by these shares of its height."""
        span = self.height * (1 if self.is_orthographic else depth_of(self.camera(), grabbed) / self.distance)
        return self.moved(np.array([-right * span, down * span, 0]) @ self.axes)

    def zoomed(self, factor: float, towards: Array) -> "Orbit":
        """`factor` times as far from a point, which keeps its place in the picture and draws the pivot to it."""
        return replace(self, pivot=towards + (self.pivot - towards) * factor, distance=self.distance * factor)

    def about(self, point: Array) -> "Orbit":
        """Slid sideways until `point` is in the middle, with that as the pivot."""
        distance = self.distance if self.is_orthographic else depth_of(self.camera(), point)
        return replace(self, pivot=point, distance=distance if distance > 0 else self.distance)

    def towards(self, other: "Orbit", share: float) -> "Orbit":
        """Part of the way to `other`, by the shorter way round."""
        return replace(
            other,
            pivot=self.pivot + (other.pivot - self.pivot) * share,
            distance=self.distance * (other.distance / self.distance) ** share,
            azimuth=self.azimuth + math.remainder(other.azimuth - self.azimuth, 360) * share,
            elevation=self.elevation + (other.elevation - self.elevation) * share,
        )
