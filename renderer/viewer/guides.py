"""The lines that are drawn among the scene's own surfaces: the grid, the axes and the section plane's edge."""

import math

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import BOX_EDGES, box_corners
from renderer.maths.transforms import transform_points, upright_basis
from renderer.scene.geometry import Lines
from renderer.scene.graph import Scene
from renderer.scene.material import Material
from renderer.viewer.section import Section
from renderer.viewer.session import Session

AXIS_COLORS = ((0.93, 0.33, 0.35), (0.47, 0.78, 0.25), (0.3, 0.56, 0.97))
ACCENT = (1.0, 0.66, 0.16)
_GRID_REACH = 2.2
"""In radii of the scene."""
_MAJOR_EVERY = 5


class Guides:
    """Those that a session shows, made again only when one would differ."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._stamp: object = None
        self._scene = Scene()

    def scene(self, width: float) -> Scene | None:
        session, navigator = self._session, self._session.navigator
        background = session.settings["background"]
        ground = background[:3] if isinstance(background, tuple) and background[3] else (0.25, 0.25, 0.25)
        corners = _corners_of_volume(session)
        shown = session.shows_grid, session.shows_axes, session.section, corners is not None and corners.tobytes()
        stamp = shown, navigator.bounds.tobytes(), session.scene.up.tobytes(), ground, width
        if stamp != self._stamp:
            bounds, radius, scene = navigator.bounds, navigator.radius, Scene()
            if session.shows_grid:
                scene.add(grid(bounds, radius, session.scene.up, np.array(ground), width))
            if session.shows_axes:
                scene.add(_axes(bounds, radius, width))
            if session.section is not None:
                scene.add(_section_edge(session.section, bounds, width))
            if corners is not None:
                scene.add(_box_edges(corners, width))
            self._stamp, self._scene = stamp, scene
        return self._scene if any(shown) else None


def _corners_of_volume(session: Session) -> Array | None:
    """Of the selection, if it is one. A cloud has no outline to show that it is selected."""
    if (node := session.selection) is None or node.volume is None:
        return None
    return transform_points(session.posed().node(node.id).world_matrix, box_corners(node.volume.bounds))


def grid_step(radius: float) -> float:
    """1, 2 or 5 times a power of ten, so that squares can be counted to measure by eye."""
    wanted = radius / 4
    power = 10.0 ** math.floor(math.log10(wanted))
    return max(power * digit for digit in (1, 2, 5) if digit == 1 or power * digit <= wanted)


def grid(bounds: Array, radius: float, up: Array, ground: Array, width: float) -> Lines:
    """A disc of squares under the box, on whole steps from the world's origin.

    It fades into the colour `ground` and not into transparency, as one blended line would slow the whole frame.
    """
    basis, step = upright_basis(up), grid_step(radius)
    corners = box_corners(bounds) @ basis
    middle = np.rint(corners.mean(axis=0)[::2] / step)
    count = math.ceil(_GRID_REACH * radius / step)
    cells = np.stack(np.meshgrid(*[np.arange(-count, count + 1)] * 2, indexing="ij"), -1).reshape(-1, 2)
    # Each line has vertices of its own, so that a bright one does not tint those that it crosses.
    cells = np.concatenate([cells, cells[:, ::-1]])
    line_numbers = np.concatenate(
        [half[:, axis] + middle[axis] for axis, half in enumerate(np.split(cells, 2))], dtype=float
    )
    fade = np.clip(1.6 * (1 - np.linalg.norm(cells, axis=1) / count), 0, 1)
    starts = np.arange(len(cells)).reshape(-1, 2 * count + 1)[:, :-1].ravel()
    starts = starts[fade[starts] + fade[starts + 1] > 0]
    ink = 0.0 if ground.mean() > 0.5 else 1.0
    strength = fade * np.where(line_numbers % _MAJOR_EVERY == 0, 0.3, 0.13)
    x, z = ((cells + middle) * step).T
    floor = np.full_like(x, corners[:, 1].min() - 1e-3 * radius)
    colors = ground + (ink - ground) * strength[:, None]
    return _lines(np.stack([x, floor, z], -1) @ basis.T, starts[:, None] + (0, 1), colors, width)


def _axes(bounds: Array, radius: float, width: float) -> Lines:
    """The positive half of each axis, from the origin to beyond the box."""
    ends = np.diag(np.maximum(bounds[1], 0) + radius / 2)
    positions = np.stack([np.zeros((3, 3)), ends], 1).reshape(6, 3)
    return _lines(positions, np.arange(6).reshape(3, 2), np.repeat(AXIS_COLORS, 2, axis=0), 2 * width)


def _section_edge(section: Section, bounds: Array, width: float) -> Lines:
    """A rectangle in the plane, a little larger than the box."""
    basis = upright_basis(section.normal)
    corners = (box_corners(bounds) - section.point) @ basis
    margin = 0.03 * np.ptp(corners, axis=0).max()
    (left, _, near), (right, _, far) = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    ring = np.array([(left, 0, near), (right, 0, near), (right, 0, far), (left, 0, far)]) @ basis.T + section.point
    return _lines(ring, (np.arange(4)[:, None] + (0, 1)) % 4, np.tile(ACCENT, (4, 1)), 1.5 * width)


def _box_edges(corners: Array, width: float) -> Lines:
    """From corners in the order of `box_corners`."""
    return _lines(corners, BOX_EDGES, np.tile(ACCENT, (8, 1)), width)


def _lines(positions: Array, segments: Array, colors: Array, width: float) -> Lines:
    return Lines(positions, segments, colors, width, Material(shading="unlit"))
