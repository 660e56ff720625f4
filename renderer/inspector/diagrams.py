"""Scenes that show, from outside, where the vertex stage put a frame's triangles."""

from typing import NamedTuple

import numpy as np

from renderer.formats.previews import preview
from renderer.inspector.captured import Captured
from renderer.maths.arrays import Array
from renderer.maths.bounds import BOX_EDGES, CUBE_CORNERS, bounds_of, box_corners
from renderer.maths.colour import parse_color
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import transform_points
from renderer.scene.camera import Camera
from renderer.scene.draw_state import DrawState
from renderer.scene.geometry import Lines, Mesh, Points
from renderer.scene.graph import Scene
from renderer.scene.material import Material

_MOST_SHOWN_OBJECTS = 4
_CULLED, _KEPT, _BACK = "#e03535", "#9fb4c8", "#f0b030"
_INK, _FAINT_INK, _CUT_OFF = "#30343c", "#9aa0ab", "#b9bfc9"


class Diagram(NamedTuple):
    scene: Scene
    framed: Array
    """The points that must be in the picture."""
    azimuth: float
    elevation: float = 24.0


def object_space(captured: Captured) -> Diagram:
    """The first few meshes, side by side, each with its own axes and at one size."""
    scene, framed = Scene(), []
    for at, own in enumerate(captured.meshes(_MOST_SHOWN_OBJECTS)):
        size = float(np.linalg.norm(own.moved, axis=1).max()) or 1.0
        origin = np.array([at % 2, -(at // 2), 0]) * 2.4
        for content in (_mesh(own.moved / size + origin, own.faces, _id_colors(own.ids)), _axes(1.2, origin)):
            scene.add(content)
            framed.append(content.positions)
    return Diagram(scene, np.concatenate(framed or [CUBE_CORNERS]), azimuth=25)


def world_space(captured: Captured) -> Diagram:
    own = captured.triangles
    mesh = _mesh(own.relative + captured.eye, own.faces, _id_colors(own.ids))
    diagram = _with_frustum(captured, np.eye(4), captured.eye, mesh)
    diagram.scene.up = captured.scene.up
    return diagram._replace(azimuth=-35)


def view_space(captured: Captured) -> Diagram:
    return _seen_from_the_side(captured, _id_colors(captured.triangles.ids))


def clipping(captured: Captured) -> Diagram:
    planes = _frustum_planes(captured)
    diagram = _seen_from_the_side(captured, _id_colors(captured.triangles.ids), planes)
    ghost = _mesh(_in_view_space(captured), captured.triangles.faces, None)
    # Each plane's outside, less those of the planes before it.
    for at, plane in enumerate(planes):
        state = _cut_by(np.vstack([planes[:at], -plane]))
        diagram.scene.add(ghost.with_material(Material(_CUT_OFF, opacity=0.25, shading="unlit", state=state)))
    return diagram


def normalised_space(captured: Captured) -> Diagram:
    """It is left-handed, so z is turned round to show it as the camera's own space was shown."""
    scene, own = Scene(), captured.triangles
    is_ahead = own.clip[:, 3] > 0
    is_whole = is_ahead[own.faces].all(axis=1)
    points = own.clip[:, :3] / np.where(is_ahead, own.clip[:, 3], 1)[:, None] * (1, 1, -1)
    inside = _cut_by(np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.full(6, 1.001)]))
    scene.add(_mesh(points.clip(-1e6, 1e6), own.faces[is_whole], _id_colors(own.ids[is_whole]), inside))
    scene.add(Lines(CUBE_CORNERS, BOX_EDGES, _INK))
    return Diagram(scene, CUBE_CORNERS, azimuth=50)


def culling(captured: Captured) -> Diagram:
    palette = np.array([parse_color(name, "colour") for name in (_BACK, _KEPT, _CULLED)])
    colors = palette[np.where(captured.triangles.culled, 2, captured.triangles.fronts)]
    return _seen_from_the_side(captured, colors, _frustum_planes(captured))._replace(azimuth=105)


def camera_for(diagram: Diagram, size: tuple[int, int]) -> Camera:
    outline = Scene()
    outline.up = diagram.scene.up
    outline.add(Points(diagram.framed))
    return Camera.frame(outline, size, azimuth=diagram.azimuth, elevation=diagram.elevation, orthographic=True)


def _in_view_space(captured: Captured) -> Array:
    return transform_points(captured.camera.view_from_relative, captured.triangles.relative.astype(np.float64))


def _frustum_planes(captured: Captured) -> Array:
    """In view space."""
    rows = captured.camera.clip_from_view
    return np.vstack([rows[3] + rows[:3], rows[3] - rows[:3]])


def _cut_by(planes: Array) -> DrawState:
    return DrawState(clip_planes=tuple(map(tuple, planes)))


def _seen_from_the_side(captured: Captured, colors: Array, planes: Array | None = None) -> Diagram:
    mesh = _mesh(
        _in_view_space(captured), captured.triangles.faces, colors, None if planes is None else _cut_by(planes)
    )
    return _with_frustum(captured, captured.camera.view_from_world, np.zeros(3), mesh)


def _with_frustum(captured: Captured, shown_from_world: Array, eye: Array, mesh: Mesh) -> Diagram:
    camera, scene = captured.camera, Scene()
    corners = (
        np.column_stack([CUBE_CORNERS, np.ones(8)]) @ np.linalg.inv(camera.clip_from_view @ camera.view_from_world).T
    )
    corners = transform_points(shown_from_world, corners[:, :3] / corners[:, 3:])
    nearest, farthest = corners[CUBE_CORNERS[:, 2] < 0], corners[CUBE_CORNERS[:, 2] > 0]
    # A far plane that is far off would make the scene a speck.
    near, far = camera.planes
    just_beyond = nearest + (farthest - nearest) * np.clip((1.2 * captured.farthest - near) / (far - near), 0, 1)
    box = box_corners(bounds_of(mesh.positions)) if len(mesh.positions) else [eye]
    framed = np.vstack([just_beyond, nearest, [eye], box])
    axes = _axes(0.15 * np.ptp(framed, axis=0).max())
    for content in (mesh, Lines(corners, BOX_EDGES, _INK), Points([eye], _INK, 8), axes):
        scene.add(content)
    if camera.clip_from_view[3, 2]:
        scene.add(Lines(np.vstack([[eye], nearest]), [(0, at) for at in range(1, 5)], _FAINT_INK, 1))
    return Diagram(scene, framed, azimuth=62)


def _id_colors(ids: Array) -> Array:
    return preview("instance", ids)


def _mesh(points: Array, faces: Array, colors: Array | None, state: DrawState | None = None) -> Mesh:
    by_face = None if colors is None else Indexed.per_element(colors, 3)
    return Mesh(points, faces, colors=by_face, material=Material(state=state))


def _axes(length: float, origin: Array | float = 0.0) -> Lines:
    """x is red, y green and z blue."""
    ends = np.stack([np.zeros((3, 3)), np.eye(3) * length], axis=1).reshape(6, 3) + origin
    colors = np.repeat([(0.9, 0.15, 0.15), (0.1, 0.65, 0.2), (0.15, 0.35, 0.95)], 2, axis=0)
    on_top = Material(shading="unlit", state=DrawState(depth_test="always", order=1))
    return Lines(ends, np.arange(6).reshape(3, 2), colors, 2.5, on_top)
