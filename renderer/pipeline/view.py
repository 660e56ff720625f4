"""A camera at one frame size, in relative space: world space with the eye moved to the origin."""

import copy
import math
from functools import lru_cache

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.maths.transforms import adjugate_of, inverse_3x3
from renderer.scene.camera import Camera, FixedLens, Orthographic, Perspective

UNIFORM_BYTES = 16 * 16


@lru_cache(16)
def _flipped_lens(lens: Perspective | Orthographic | FixedLens, size: Size) -> list[list[float]]:
    """The picture is drawn upside down, so that GL's first row is the image's top and no read-back needs flipping."""
    matrix = lens.clip_from_view(size)
    return list((matrix * [[1], [-1], [1], [1]] / (-matrix[3, 2] or matrix[3, 3])).tolist())


@lru_cache(16)
def _plane_mixing(size: Size, margin: float) -> Array:
    wide, tall = (1 + 2 * margin / length for length in size)
    return np.array([[1, 0, 0, wide], [-1, 0, 0, wide], [0, 1, 0, tall], [0, -1, 0, tall], [0, 0, 1, 0]])


class View:
    def __init__(self, camera: Camera, size: Size, mark_scale: float = 1) -> None:
        """`mark_scale` is how many of its pixels there are to one of those that points and lines are sized in."""
        self.camera, self.size, self.mark_scale = camera, size, mark_scale
        self.corner, self.whole_size = (0, 0), size
        """Where it lies in the whole picture, and that picture's size, if it is a tile."""
        # One is made for every view, and at this size plain floats are several times as quick as numpy's.
        turn, (x, y, z) = camera.view_from_world[:3, :3].tolist(), camera.view_from_world[:3, 3].tolist()
        adjugate, volume = adjugate_of(turn)
        self.eye = np.array([-(a * x + b * y + c * z) / volume for a, b, c in adjugate])
        scale = math.hypot(*turn[2])
        forward = [each / -scale for each in turn[2]]
        self.forward = np.array(forward)
        self.near_limit = 0.0 if camera.near is None else camera.near / scale
        self.far_limit = math.inf if camera.far is None else camera.far / scale

        across, down, _, last = _flipped_lens(camera.lens, size)
        self.is_perspective = bool(last[2])
        # Clip w becomes the depth itself, or stays 1 for a parallel camera.
        unit = scale if self.is_perspective else 1.0
        rows = [
            [(p * a + q * b + r * c) / unit for a, b, c in zip(*turn, strict=True)] + [s / unit]
            for p, q, r, s in (across, down)
        ]
        depth = [*forward, 0.0]
        self._clip_from_relative = np.array([*rows, depth, depth if self.is_perspective else last])
        self.pixel_height = 2 * unit / (size[1] * scale * math.hypot(down[0], down[1]))
        """In scene units, where clip w is 1."""
        self.is_clockwise = (across[0] * down[1] - across[1] * down[0]) * volume < 0
        """Whether the front of an unmirrored face runs clockwise on the screen."""

    def planes(self, margin: float) -> Array:
        """(5, 4): the four sides, `margin` pixels outside the frame and facing inwards; then depth itself."""
        return np.asarray(_plane_mixing(self.size, margin) @ self._clip_from_relative)

    def tile(self, corner: tuple[int, int], size: Size) -> "View":
        tile = View(self.camera.cropped(self.size, corner, size), size, self.mark_scale)
        tile.corner, tile.whole_size = corner, self.size
        return tile

    def shifted(self, right: float, down: float) -> "View":
        """This view with its picture moved by some pixels."""
        moved, clip = copy.copy(self), self._clip_from_relative
        moved._clip_from_relative = clip.copy()
        moved._clip_from_relative[:2] += np.outer((2 * right / self.size[0], 2 * down / self.size[1]), clip[3])
        return moved

    def map_from(self, origin: Array) -> Array:
        """From points relative to `origin`, to clip x, y and w with the depth as z."""
        matrix = self._clip_from_relative.copy()
        matrix[:, 3] += matrix[:, :3] @ (origin - self.eye)
        return matrix

    def rectangles(self, clip: Array) -> tuple[Array, Array]:
        """The lowest and highest corners (2, ...) in pixels round points (4, points, ...) that `map_from` has mapped.

        They may lie outside the frame. Points that reach behind the eye get all of it.
        """
        is_ahead = clip[3].min(axis=0) > 0
        places = clip[:2] / np.where(is_ahead, clip[3], 1)
        lowest, highest = np.where(is_ahead, places.min(axis=1), -1), np.where(is_ahead, places.max(axis=1), 1)
        return ((lowest.T + 1) / 2 * self.size).T, ((highest.T + 1) / 2 * self.size).T

    def points(self, pixels: Array, depths: Array) -> Array:
        """The world's points that (N, 2) places in the picture show at these depths."""
        return self.camera.unproject(pixels - 0.5, depths, self.size)

    def is_same(self, other: "View") -> bool:
        return other is self or bool((self.map_from(self.eye) == other.map_from(self.eye)).all())

    def clip_w(self, depth: float) -> float:
        return depth if self.is_perspective else 1.0

    def device_from_relative(self, near: float, far: float, zero_to_one: bool) -> Array:
        """To the device's clip space. Depth is reversed: it runs from 1 at `near` down to 0 or -1."""
        clip = self._clip_from_relative.copy()
        clip[2, 3] = -far
        clip[2] *= -self.clip_w(near) / (far - near)
        if not zero_to_one:
            clip[2] = 2 * clip[2] - clip[3]
        return clip

    def uniforms(self, near: float, far: float, zero_to_one: bool) -> Array:
        """The View block of shaders/lib/view.glsl."""
        clip = self._clip_from_relative
        across, down, along = inverse_3x3(clip).T
        width, height = self.size
        block = np.zeros((UNIFORM_BYTES // 16, 4), np.float32)
        if self.is_perspective:
            block[4:7, :3] = across * (2 / width), down * (2 / height), along - across - down
        else:
            corner = -across * (1 + clip[0, 3]) - down * (1 + clip[1, 3])
            block[6, :3] = along / math.hypot(*along)
            block[8:11, :3] = across * (2 / width), down * (2 / height), corner
        block[0:4], block[12, :3] = self.device_from_relative(near, far, zero_to_one).T, self.eye
        block[13, :3] = self.eye - block[12, :3]
        block[14:] = (*self.forward.tolist(), self.pixel_height), (width, height, near, far)
        return block
