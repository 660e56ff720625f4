"""A camera at one frame size, in relative space: world space with the eye moved to the origin."""

import math

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.maths.transforms import determinants
from renderer.scene.camera import Camera

UNIFORM_BYTES = 12 * 16
_FLIP_Y = np.array([[1.0], [-1.0]])
"""The picture is drawn upside down, so that GL's first row is the image's top and no read-back needs flipping."""


class View:
    def __init__(self, camera: Camera, size: Size) -> None:
        self.camera, self.size = camera, size
        turn, shift = camera.view_from_world[:3, :3], camera.view_from_world[:3, 3]
        self.eye = np.linalg.solve(turn, -shift)
        scale = math.hypot(*turn[2].tolist())
        self.forward = turn[2] / -scale
        self.near_limit = 0.0 if camera.near is None else camera.near / scale
        self.far_limit = math.inf if camera.far is None else camera.far / scale

        lens = camera.lens.clip_from_view(size)
        self.is_perspective = bool(lens[3, 2])
        lens = lens / (-lens[3, 2] * scale if self.is_perspective else lens[3, 3])
        # Clip w is now the depth itself, or 1 for a parallel camera.
        self._clip_from_relative = np.zeros((4, 4))
        self._clip_from_relative[:, :3] = lens[:, :3] @ turn
        self._clip_from_relative[:, 3] = lens[:, 3]
        self._clip_from_relative[:2] *= _FLIP_Y
        self._clip_from_relative[2] = *self.forward.tolist(), 0
        self.pixel_height = 2 / (size[1] * scale * math.hypot(*lens[1, :2].tolist()))
        """In scene units, where clip w is 1."""
        self.is_clockwise = bool(determinants(self._clip_from_relative) > 0)
        """Whether the front of an unmirrored face runs clockwise on the screen."""

    def planes(self, margin: float) -> Array:
        """(5, 4): the four sides, `margin` pixels outside the frame and facing inwards; then depth itself."""
        wide, tall = (1 + 2 * margin / length for length in self.size)
        mixing = np.array([[1, 0, 0, wide], [-1, 0, 0, wide], [0, 1, 0, tall], [0, -1, 0, tall], [0, 0, 1, 0]])
        return np.asarray(mixing @ self._clip_from_relative)

    def clip_w(self, depth: float) -> float:
        return depth if self.is_perspective else 1.0

    def uniforms(self, near: float, far: float, zero_to_one: bool) -> Array:
        """The View block of shaders/lib/view.glsl. Depth is reversed: it runs from 1 at `near` down to 0 or -1."""
        clip = self._clip_from_relative.copy()
        across, down, along = np.linalg.inv(clip[:3, :3]).T
        width, height = self.size
        if self.is_perspective:
            ray_columns = np.array([across * (2 / width), down * (2 / height), along - across - down])
        else:
            ray_columns = np.array([(0, 0, 0), (0, 0, 0), along / math.hypot(*along)])
        clip[2, 3] = -far
        clip[2] *= -self.clip_w(near) / (far - near)
        if not zero_to_one:
            clip[2] = 2 * clip[2] - clip[3]

        block = np.zeros((UNIFORM_BYTES // 16, 4), np.float32)
        block[0:4], block[4:7, :3], block[8, :3] = clip.T, ray_columns, self.eye
        block[9, :3] = self.eye - block[8, :3]
        block[10:] = (*self.forward.tolist(), self.pixel_height), (width, height, near, far)
        return block
