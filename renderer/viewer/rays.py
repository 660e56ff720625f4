"""Between a picture's pixels and the world. Pixels count from the top-left corner, whose own centre is (0.5, 0.5)."""

from dataclasses import replace

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.scene.camera import Camera, FixedLens

Pixel = tuple[float, float]


def point_at(camera: Camera, size: Size, pixel: Pixel, depth: float) -> Array:
    """The world point that is seen at `pixel`, `depth` along the camera's axis."""
    lens = camera.lens.clip_from_view(size)
    on_axis = lens @ (0, 0, -depth, 1)
    normalised = np.array([2 * pixel[0] / size[0] - 1, 1 - 2 * pixel[1] / size[1]])
    x, y = np.linalg.solve(lens[:2, :2], normalised * on_axis[3] - on_axis[:2])
    return np.asarray((camera.world_from_view @ (x, y, -depth, 1))[:3])


def depth_of(camera: Camera, point: Array) -> float:
    return -float(camera.view_from_world[2] @ (*point, 1))


def pixel_of(camera: Camera, size: Size, point: Array) -> Pixel | None:
    """None for a point that is not in front of the camera."""
    x, y, _, w = (camera.lens.clip_from_view(size) @ camera.view_from_world @ (*point, 1)).tolist()
    return ((1 + x / w) * size[0] / 2, (1 - y / w) * size[1] / 2) if depth_of(camera, point) > 0 else None


def cropped(camera: Camera, size: Size, centre: Pixel, side: int) -> Camera:
    """A camera whose whole frame is the square of `side` pixels about `centre`."""
    crop = np.diag([size[0] / side, size[1] / side, 1, 1])
    crop[:2, 3] = (size[0] - 2 * centre[0]) / side, (2 * centre[1] - size[1]) / side
    return replace(camera, lens=FixedLens(crop @ camera.lens.clip_from_view(size)), size=(side, side))
