"""The views from which lights see a scene. None of this needs a context."""

import math
from itertools import product

import numpy as np

from renderer.maths import projections
from renderer.maths.arrays import Array
from renderer.maths.bounds import box_corners
from renderer.pipeline.lighting import Caster
from renderer.pipeline.poses import Poses
from renderer.pipeline.view import View
from renderer.scene.camera import Camera, FixedLens, Perspective

_MARGIN = 1.1
"""Room at a map's edge for the widest penumbra of shaders/lib/shadows.glsl."""
_WIDEST_CONE = 55.0
"""Degrees from the axis. One map of a wider cone would be coarser in the middle than six."""
_COARSEST_TEXEL = 2.0
"""In pixels. A cascade is added where a map would be coarser."""
MOST_CASCADES = 5
_CASCADE_RATIO = 3
"""Of the far end of its slice of the view to the near end, unless the view is too deep for that."""
_UP = np.array([0.0, 1.0, 0.0])


class Hull:
    """Boxes that hold everything that is shown."""

    def __init__(self, poses: Poses) -> None:
        self._centres, self._extents = poses.centres[:, poses.is_shown], poses.extents[:, poses.is_shown]
        lowest, highest = self.span(np.eye(3), np.zeros(3))
        self.centre = (lowest + highest) / 2
        self.radius = math.dist(lowest, highest) / 2 or 1.0
        self.corners = box_corners(np.array([lowest, highest]))

    def distance_from(self, point: Array) -> float:
        gaps = np.maximum(np.abs(self._centres - point[:, None]) - self._extents, 0)
        return math.sqrt((gaps * gaps).sum(axis=0).min())

    def span(self, axes: Array, origin: Array) -> Array:
        """(2, 3): the least and the most that they reach from `origin` along each row of `axes`."""
        middles, radii = axes @ (self._centres - origin[:, None]), np.abs(axes) @ self._extents
        return np.array([(middles - radii).min(axis=1), (middles + radii).max(axis=1)])


def parallel_view(hull: Hull, travel: Array, side: int, receivers: Array | None = None, roll: float = 0.0) -> View:
    """The view along a light's rays that just holds the (N, 3) receivers, or else the whole scene."""
    view_from_world = projections.look_at((0, 0, 0), travel.tolist(), (0, 1, 0))
    cosine, sine = math.cos(roll), math.sin(roll)
    axes = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]) @ view_from_world[:3, :3]
    span = hull.span(axes, hull.centre)
    if receivers is not None:
        places = (receivers - hull.centre) @ axes.T
        span = np.clip([places.min(axis=0), places.max(axis=0)], *span)
    width, height = (span[1] - span[0])[:2] * _MARGIN
    least = max(width, height, 1e-9 * hull.radius) / 8  # Long, thin texels would need a wide bias.
    # The eye stands among the receivers, where depths are small and so are precise.
    view_from_world[:3, :3], view_from_world[:3, 3] = axes, -(axes @ hull.centre + span.mean(axis=0))
    lens = FixedLens(projections.orthographic(max(width, least), max(height, least), 1, 2))
    return View(Camera(view_from_world, lens, near=-4 * hull.radius), (side, side))


def cone_view(hull: Hull, caster: Caster, side: int) -> View | None:
    """One view that holds all that a local light shines on, if a narrow enough one does."""
    assert caster.position is not None
    cones = [] if caster.direction is None else [(caster.cone, caster.direction)]
    if (distance := math.dist(hull.centre, caster.position)) > 0:
        axis, rays = (hull.centre - caster.position) / distance, hull.corners - caster.position
        cosine = (rays @ axis / np.maximum(np.linalg.norm(rays, axis=1), 1e-300)).min()
        cones.append((math.degrees(math.acos(min(max(cosine, -1), 1))), axis))
    angle, axis = min(cones, key=lambda cone: cone[0], default=(180.0, _UP))
    return _perspective_view(caster.position, axis, max(angle, 1e-3), side) if angle <= _WIDEST_CONE else None


def _perspective_view(position: Array, axis: Array, angle: float, side: int) -> View:
    view_from_world = projections.look_at((0, 0, 0), axis.tolist(), (0, 1, 0))
    view_from_world[:3, 3] = view_from_world[:3, :3] @ -position
    lens = Perspective(2 * math.degrees(math.atan(_MARGIN * math.tan(math.radians(angle)))))
    return View(Camera(view_from_world, lens), (side, side))


def whole_views(hull: Hull, caster: Caster, side: int) -> list[View]:
    """The views that cover a light's reach, whatever the camera."""
    if caster.position is None:
        return [parallel_view(hull, -_UP if caster.direction is None else caster.direction, side)]
    if cone := cone_view(hull, caster, side):
        return [cone]
    return [_perspective_view(caster.position, sign * axis, 45, side) for axis in np.eye(3) for sign in (1, -1)]


def cascades(hull: Hull, whole: View, camera: View, depths: tuple[float, float]) -> list[View]:
    """Ever finer views along `whole`'s rays, of the parts of the camera's view for which it is too coarse."""
    nearest, farthest = depths
    frame = np.array(list(product(*((0, length) for length in camera.size))) * 2)
    texel = 2 / (whole.size[0] * np.linalg.norm(whole.map_from(whole.eye)[:2, :3], axis=1).min())
    fine_beyond = texel / (_COARSEST_TEXEL * camera.pixel_height)
    if camera.is_perspective:
        # A floor's box reaches past the eye, but none of the floor that is in view is nearer than this.
        slant = math.dist(camera.points(frame[:1], np.ones(1))[0], camera.eye)
        farthest = min(farthest, fine_beyond)
        closest = max(nearest, hull.distance_from(camera.eye) / slant, farthest / 1000)
        count = min(math.ceil(math.log(farthest / closest, _CASCADE_RATIO)), MOST_CASCADES - 1)
        ends = np.geomspace(farthest, closest, count, endpoint=False).tolist() if count > 0 else []
    else:
        ends = [farthest] if fine_beyond > 1 else []
    views = [whole]
    for end in ends:
        finer = parallel_view(hull, whole.forward, whole.size[0], camera.points(frame, np.repeat([nearest, end], 4)))
        if finer.pixel_height < 0.6 * views[-1].pixel_height:
            views.append(finer)
    return views[1:]
