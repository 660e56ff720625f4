"""A float64 rasteriser that shares no code with the renderer: clip, divide, map, cover, interpolate, keep the nearest.

It also says which pixels it cannot decide. GL snaps corners to a sub-pixel grid and leaves centres on an edge to
the driver, and no depth buffer tells apart two surfaces that all but touch.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

EDGE_PIXELS = 0.02
TIE_SHARE = 5e-5
GUARD_BAND = 2.0
PROBES = EDGE_PIXELS * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
"""Where two surfaces cut each other is an edge too, so the winner must also win just beside the centre."""


class Surface(NamedTuple):
    id: int
    positions: np.ndarray
    faces: np.ndarray
    normals: np.ndarray | None
    world_from_object: np.ndarray
    two_sided: bool = True


class Eye(NamedTuple):
    """The z row of `clip_from_view` is not read: `near` and `far` clip, as distances along the axis."""

    view_from_world: np.ndarray
    clip_from_view: np.ndarray
    size: tuple[int, int]
    near: float = 1e-9
    far: float = 1e30


@dataclass
class Picture:
    instance: np.ndarray
    depth: np.ndarray
    normal: np.ndarray
    face: np.ndarray
    weights: np.ndarray
    decidable: np.ndarray


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def moved(matrix, points):
    return np.asarray(points, float) @ matrix[:3, :3].T + matrix[:3, 3]


def look_at(eye, target, up=(0, 1, 0)):
    back = unit(np.subtract(eye, target))
    right = unit(np.cross(up, back))
    view_from_world = np.eye(4)
    view_from_world[:3, :3] = right, np.cross(back, right), back
    view_from_world[:3, 3] = -view_from_world[:3, :3] @ eye
    return view_from_world


def frustum(left, right, bottom, top, near, far):
    matrix = np.zeros((4, 4))
    matrix[0] = np.array([2 * near, 0, right + left, 0]) / (right - left)
    matrix[1] = np.array([0, 2 * near, top + bottom, 0]) / (top - bottom)
    matrix[2] = np.array([0, 0, far + near, 2 * far * near]) / (near - far)
    matrix[3, 2] = -1
    return matrix


def parallel(left, right, bottom, top, near, far):
    starts, ends = np.array([left, bottom, near]), np.array([right, top, far])
    matrix = np.diag([*((2, 2, -2) / (ends - starts)), 1])
    matrix[:3, 3] = (starts + ends) / (starts - ends)
    return matrix


def perspective(yfov, size):
    top = np.tan(np.radians(yfov) / 2)
    right = top * size[0] / size[1]
    return frustum(-right, right, -top, top, 1, 2)


def pixel_centres(size):
    """(H, W, 2) window coordinates, x right and y down from the image's top-left corner."""
    return np.stack(np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5), axis=-1)


def rays(eye):
    """(H, W, 3) unit world directions through the pixel centres of a symmetric perspective camera."""
    ndc = (2 * pixel_centres(eye.size) / eye.size - 1) * (1, -1)
    slopes = ndc / np.diag(eye.clip_from_view)[:2]
    return unit(np.dstack([slopes, np.full(slopes.shape[:2], -1)]) @ eye.view_from_world[:3, :3])


def to_clip(eye, world):
    """Rows of clip x, y and w, and depth."""
    view = moved(eye.view_from_world, world)
    x, y, _, w = eye.clip_from_view @ np.vstack([view.T, np.ones(len(view))])
    return np.stack([x, y, w, -view[:, 2]], axis=1)


def to_window(eye, clip):
    return (clip[:, :2] / clip[:, 2:3] * (1, -1) + 1) / 2 * eye.size


def rasterise(surfaces, eye):
    centres = pixel_centres(eye.size)
    shape = centres.shape[:2]
    nearest, rival = np.full((2, *shape, len(PROBES)), np.inf)
    instance, face = np.zeros(shape, np.int64), np.full(shape, -1)
    normal, weights = np.zeros((*shape, 3)), np.zeros((*shape, 3))
    for surface in surfaces:
        clip = to_clip(eye, moved(surface.world_from_object, surface.positions))
        is_mirrored = np.linalg.det(surface.world_from_object[:3, :3]) < 0
        for number, corners in enumerate(surface.faces):
            polygon = _clipped(np.hstack([clip[corners], np.eye(3)]), eye)
            if len(polygon) < 3:
                continue
            window = to_window(eye, polygon)
            fan_areas = _cross(window[1:-1] - window[0], window[2:] - window[0])
            is_front = (fan_areas.sum() < 0) != is_mirrored  # With y down, anticlockwise has a negative area.
            if not fan_areas.any() or not (is_front or surface.two_sided):
                continue
            inset = _inset(window, centres) if fan_areas.sum() > 0 else _inset(window[::-1], centres)
            at = np.nonzero(inset > -EDGE_PIXELS)
            widest = np.abs(fan_areas).argmax()
            fan = [0, widest + 1, widest + 2]
            values = _interpolated(polygon[fan], window[fan], centres[at][:, None] + PROBES)
            depth = values[..., 3]
            wins = (inset[at] > EDGE_PIXELS) & (depth[:, 0] < nearest[at][:, 0])
            rival[at] = np.minimum(rival[at], np.where(wins[:, None], nearest[at], depth))
            won = at[0][wins], at[1][wins]
            nearest[won], instance[won], face[won], weights[won] = depth[wins], surface.id, number, values[wins, 0, 4:]
            normal[won] = unit(weights[won] @ _corner_normals(surface, corners)) * (1 if is_front else -1)
    decidable = (np.isinf(rival) | (rival > nearest * (1 + TIE_SHARE))).all(axis=-1)
    return Picture(instance, np.where(instance != 0, nearest[..., 0], 0), normal, face, weights, decidable)


def _clipped(polygon, eye):
    """Sutherland and Hodgman's method, on rows of x, y, w, depth and the three corner weights."""
    sides = [((*side, GUARD_BAND, 0), 0) for side in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    for plane, offset in [((0, 0, 0, 1), -eye.near), ((0, 0, 0, -1), eye.far), *sides]:
        heights = polygon[:, :4] @ plane + offset
        if (heights >= 0).all():
            continue
        kept = []
        for this in range(len(polygon)):
            a, b = heights[this - 1], heights[this]
            if (a < 0) != (b < 0):
                kept.append((polygon[this - 1] * b - polygon[this] * a) / (b - a))
            if b >= 0:
                kept.append(polygon[this])
        polygon = np.reshape(kept, (-1, 7))
    return polygon


def _cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _inset(window, points):
    """How many pixels each point lies inside the nearest edge of a convex polygon of positive area."""
    edges = np.roll(window, -1, axis=0) - window
    is_real = np.linalg.norm(edges, axis=1) > 1e-9
    return _cross(unit(edges[is_real]), points[..., None, :] - window[is_real]).min(axis=-1, initial=np.inf)


def _interpolated(rows, window, points):
    to_corners = window - points[..., None, :]
    over_w = _cross(np.roll(to_corners, -1, axis=-2), np.roll(to_corners, -2, axis=-2)) / rows[:, 2]
    return over_w / over_w.sum(axis=-1, keepdims=True) @ rows


def _corner_normals(surface, corners):
    a, b, c = np.asarray(surface.positions, float)[corners]
    normals = [np.cross(b - a, c - a)] * 3 if surface.normals is None else surface.normals[corners]
    return unit(normals @ np.linalg.inv(surface.world_from_object[:3, :3]))
