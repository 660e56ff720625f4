"""Between a picture's pixels and the world. Pixels count from the top-left corner, whose own centre is (0.5, 0.5)."""

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.scene.camera import Camera

Pixel = tuple[float, float]


def point_at(camera: Camera, size: Size, pixel: Pixel, depth: float) -> Array:
    """The world point that is seen at `pixel`, `depth` along the camera's axis."""
    return np.asarray(camera.unproject(np.subtract(pixel, 0.5), depth, size)[0])


def depth_of(camera: Camera, point: Array) -> float:
    backwards = camera.view_from_world[2]
    return -float(backwards @ (*point, 1) / np.linalg.norm(backwards[:3]))


def pixel_of(camera: Camera, size: Size, point: Array) -> Pixel | None:
    """None for a point that is not in front of the camera."""
    x, y = (camera.project(point, size)[0] + 0.5).tolist()
    return (x, y) if depth_of(camera, point) > 0 else None


def cropped(camera: Camera, size: Size, centre: Pixel, side: int) -> Camera:
    """A camera whose whole frame is the square of `side` pixels about `centre`."""
    return camera.cropped(size, (centre[0] - side / 2, centre[1] - side / 2), (side, side))
