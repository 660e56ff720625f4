"""Camera matrices, in classic OpenGL form: the camera looks down -Z, and visible z runs from -1 to 1.

pyrr builds its matrices for row vectors, so each is transposed here.
"""

import math
from collections.abc import Sequence

import numpy as np
from pyrr import matrix44

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size


def look_at(eye: Sequence[float], target: Sequence[float], up: Sequence[float]) -> Array:
    """view_from_world. Looking along `up` has no natural top, so -Z (or else +Y) is put there.

    pyrr's own gives NaN in that case, and takes a tenth of a small frame's time.
    """
    x, y, z = eye
    back = x - target[0], y - target[1], z - target[2]
    if not any(back):
        raise InputError("eye and target must differ")
    right = _cross(up, back := _unit(back))
    if math.hypot(*right) < 1e-6:
        right = _cross((0, 0, -1) if abs(back[2]) < 0.9 else (0, 1, 0), back)
    right = _unit(right)
    rows = [(a, b, c, -(a * x + b * y + c * z)) for a, b, c in (right, _cross(back, right), back)]
    return np.array([*rows, (0.0, 0.0, 0.0, 1.0)])


def _unit(vector: Sequence[float]) -> tuple[float, float, float]:
    length = math.hypot(*vector)
    return vector[0] / length, vector[1] / length, vector[2] / length


def _cross(a: Sequence[float], b: Sequence[float]) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def perspective(yfov: float, aspect: float, near: float, far: float) -> Array:
    return np.array(matrix44.create_perspective_projection(yfov, aspect, near, far, dtype=np.float64).T)


def orthographic(width: float, height: float, near: float, far: float) -> Array:
    x, y = width / 2, height / 2
    return np.array(matrix44.create_orthogonal_projection(-x, x, -y, y, near, far, dtype=np.float64).T)


def from_intrinsics(intrinsics: Array, size: Size, near: float, far: float) -> Array:
    """clip_from_view for an OpenCV camera matrix, in which the top-left pixel's centre is (0, 0)."""
    (fx, skew, cx), (_, fy, cy), _ = intrinsics.tolist()
    width, height = size
    matrix = perspective(90, 1, near, far)
    matrix[0, :3] = 2 * fx / width, -2 * skew / width, 1 - (2 * cx + 1) / width
    matrix[1, 1:3] = 2 * fy / height, (2 * cy + 1) / height - 1
    return matrix


def to_intrinsics(clip_from_view: Array, size: Size) -> Array:
    """The OpenCV camera matrix of a perspective projection."""
    if not clip_from_view[3, 2]:
        raise InputError("an orthographic camera has no OpenCV form")
    width, height = size
    pixel_from_clip = np.array([[width, 0, 0, width - 1], [0, -height, 0, height - 1], [0, 0, 0, 2]])
    intrinsics = (pixel_from_clip @ clip_from_view)[:, :3] * (1, -1, -1)
    return np.asarray(intrinsics / intrinsics[2, 2] + 0.0)


def clip_planes(clip_from_view: Array) -> tuple[float, float]:
    """The depths of the near and far planes along the camera's axis. The far one may be infinite."""
    (a, b), (c, d) = clip_from_view[2:, 2:].tolist()
    depths = [(b - z * d) / (a - z * c) if a != z * c else math.inf for z in (-1, 1)]
    # An infinite projection that was rounded to float32 can put its far plane behind the eye.
    near, far = sorted(math.inf if d - c * depth <= 0 else depth for depth in depths)
    return near, far


def with_clip_planes(clip_from_view: Array, near: float, far: float) -> Array:
    """The same lens with other near and far planes."""
    c, d = clip_from_view[3, 2:].tolist()
    w_near, w_far = d - c * near, d - c * far
    slope = -(w_far + w_near) / (far - near)
    matrix = clip_from_view.copy()
    matrix[2] = 0, 0, slope, slope * near - w_near
    return matrix
