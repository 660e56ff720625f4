"""Scenes that show, from outside, where the vertex stage put a frame's triangles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from renderer.errors import InputError
from renderer.formats.previews import preview
from renderer.inspector.corners import are_culled, classic_clip, face_fronts
from renderer.inspector.subject import Subject
from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of, box_corners
from renderer.maths.colour import parse_color
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import transform_points
from renderer.pipeline.capturing import traced_vertices
from renderer.pipeline.layout import Batch
from renderer.pipeline.programmable.feeding import ClassicCamera
from renderer.pipeline.shot import Sight
from renderer.pipeline.workbench import Workbench
from renderer.scene.camera import Camera
from renderer.scene.draw_state import DrawState
from renderer.scene.geometry import Geometry, Lines, Mesh, Points
from renderer.scene.graph import Scene
from renderer.scene.material import Material

_MOST_TRIANGLES = 5_000_000
_MOST_SHOWN_OBJECTS = 4
_CUBE = box_corners(np.array([[-1.0] * 3, [1.0] * 3]))
_EDGES = np.array([(a, b) for a in range(8) for b in range(a) if np.count_nonzero(_CUBE[a] != _CUBE[b]) == 1])
_CULLED, _KEPT, _BACK = "#e03535", "#9fb4c8", "#f0b030"


class Diagram(NamedTuple):
    scene: Scene
    framed: Array
    """The points that must be in the picture."""
    azimuth: float
    elevation: float = 24.0


class _Piece(NamedTuple):
    """One item's triangles."""

    relative: Array
    clip: Array
    moved: Array
    """These three have a row for each vertex, and the rest for each face."""
    faces: Array
    ids: Array
    fronts: Array
    culled: Array


def _pieces_of(bench: Workbench, sight: Sight, camera: ClassicCamera, batch: Batch, ids: Array) -> Iterator[_Piece]:
    layout, poses, vertices = sight.shot.scene.layout, sight.shot.scene.poses, sight.shot.scene.vertices(batch).vertices
    items = batch.items[poses.is_shown[batch.items]]
    traced = traced_vertices(bench, sight, batch, items) if len(items) else {}
    for at, item in enumerate(items.tolist()):
        used, corners = np.unique(vertices.elements[layout.starts[item] :][: layout.counts[item]], return_inverse=True)
        relative, clip, moved = (
            np.nan_to_num(traced[name][0 if batch.is_merged else at].take(used, axis=0), posinf=0, neginf=0)
            for name in ("position", "clip", "moved")
        )
        faces = corners.reshape(-1, 3)
        fronts = face_fronts(sight, batch, poses.is_mirrored[item], clip[faces])
        owners, moved = np.full(len(faces), ids[layout.rows[item]]), moved + layout.anchors[item]
        yield _Piece(relative, classic_clip(camera, clip), moved, faces, owners, fronts, are_culled(batch, fronts))


class Captured:
    """All the triangles of the shown nodes, as one mesh whose vertices are known in each space."""

    def __init__(self, subject: Subject) -> None:
        self._up, self._of_meshes = subject.posed.up, dict[Geometry, list[_Piece]]()
        pieces = [
            _Piece(np.zeros((0, 3)), np.zeros((0, 4)), np.zeros((0, 3)), np.zeros((0, 3), int), *np.zeros((3, 0), int))
        ]
        with subject.seen() as (bench, sight):
            scene, self._eye, self._depths = sight.shot.scene, sight.view.eye, sight.draw_list.depths
            if scene.layout.counts[scene.poses.is_shown].sum() > _MOST_TRIANGLES:
                raise InputError(f"a stage sheet follows at most {_MOST_TRIANGLES:,} triangles")
            self._camera = ClassicCamera(sight, bench.context.has_clip_control)
            for batch in scene.layout.batches:
                pieces += (
                    _pieces_of(bench, sight, self._camera, batch, subject.posed.table.ids)
                    if batch.look.corners == 3
                    else ()
                )
        for piece in pieces[1:]:
            own = self._of_meshes.setdefault(cast(Geometry, subject.posed.node(int(piece.ids[0])).mesh), [])
            if not own or own[0].ids[0] == piece.ids[0]:
                own.append(piece)
        firsts = np.cumsum([0, *(len(piece.relative) for piece in pieces)])
        pieces = [piece._replace(faces=piece.faces + first) for piece, first in zip(pieces, firsts, strict=False)]
        self.relative, self.clip, _, self.faces, self.ids, self.fronts, self.culled = map(
            np.concatenate, zip(*pieces, strict=True)
        )

    def object_space(self) -> Diagram:
        """The first few meshes, side by side, each with its own axes and at one size."""
        scene, spans = Scene(), []
        for at, pieces in enumerate(list(self._of_meshes.values())[:_MOST_SHOWN_OBJECTS]):
            size = max(float(np.linalg.norm(piece.moved, axis=1).max()) for piece in pieces) or 1.0
            origin = np.array([at % 2, -(at // 2), 0]) * 2.4
            for piece in pieces:
                scene.add(mesh := _mesh(piece.moved / size + origin, piece.faces, _id_colors(piece.ids)))
                spans.append(mesh.positions)
            scene.add(axes := _axes(1.2, origin))
            spans.append(axes.positions)
        return Diagram(scene, np.concatenate(spans or [_CUBE]), 25)

    def world_space(self) -> Diagram:
        diagram = self._with_frustum(
            np.eye(4), self._eye, _mesh(self.relative + self._eye, self.faces, _id_colors(self.ids))
        )
        diagram.scene.up = self._up
        return diagram._replace(azimuth=-35)

    def view_space(self) -> Diagram:
        return self._seen_from_the_side(_id_colors(self.ids), None)

    def clipped(self) -> Diagram:
        diagram = self._seen_from_the_side(_id_colors(self.ids), self._inside())
        outside = self._inside().clip_planes
        ghost = _mesh(self._in_view(), self.faces, None, Material("#b9bfc9", opacity=0.25, shading="unlit"))
        # Each plane's outside, less those of the planes before it.
        for at, plane in enumerate(outside):
            state = DrawState(clip_planes=(*outside[:at], tuple(-np.array(plane))))
            diagram.scene.add(ghost.with_material(replace(ghost.material, state=state)))
        return diagram

    def culling(self) -> Diagram:
        palette = np.array([parse_color(name, "colour") for name in (_BACK, _KEPT, _CULLED)])
        return self._seen_from_the_side(palette[np.where(self.culled, 2, self.fronts)], self._inside())._replace(
            azimuth=105
        )

    def normalised_space(self) -> Diagram:
        """It is left-handed, so z is turned round to show it as the camera's own space was shown."""
        scene, is_ahead = Scene(), self.clip[:, 3] > 0
        whole = is_ahead[self.faces].all(axis=1)
        points = self.clip[:, :3] / np.where(is_ahead, self.clip[:, 3], 1)[:, None] * (1, 1, -1)
        inside = DrawState(clip_planes=np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.full(6, 1.001)]))  # type: ignore[arg-type]
        scene.add(_mesh(points.clip(-1e6, 1e6), self.faces[whole], _id_colors(self.ids[whole]), Material(state=inside)))
        scene.add(Lines(_CUBE, _EDGES, "#30343c"))
        return Diagram(scene, _CUBE, 50)

    def _in_view(self) -> Array:
        return transform_points(self._camera.view_from_relative, self.relative.astype(np.float64))

    def _inside(self) -> DrawState:
        rows = self._camera.clip_from_view
        return DrawState(clip_planes=np.vstack([rows[3] + rows[:3], rows[3] - rows[:3]]))  # type: ignore[arg-type]

    def _seen_from_the_side(self, colors: Array, state: DrawState | None) -> Diagram:
        mesh = _mesh(self._in_view(), self.faces, colors, Material(state=state))
        return self._with_frustum(self._camera.view_from_world, np.zeros(3), mesh)

    def _with_frustum(self, shown_from_world: Array, eye: Array, mesh: Mesh) -> Diagram:
        camera, scene = self._camera, Scene()
        corners = np.column_stack([_CUBE, np.ones(8)]) @ np.linalg.inv(camera.clip_from_view @ camera.view_from_world).T
        corners = transform_points(shown_from_world, corners[:, :3] / corners[:, 3:])
        nearest, farthest = corners[_CUBE[:, 2] < 0], corners[_CUBE[:, 2] > 0]
        # A far plane that is far off would make the scene a speck.
        (near, far), last = camera.planes, self._depths[1]
        framed = nearest + (farthest - nearest) * np.clip((1.2 * last - near) / (far - near), 0, 1)
        points = np.vstack(
            [framed, nearest, [eye], box_corners(bounds_of(mesh.positions)) if len(mesh.positions) else [eye]]
        )
        for content in (
            mesh,
            Lines(corners, _EDGES, "#30343c"),
            Points([eye], "#30343c", 8),
            _axes(0.15 * np.ptp(points, axis=0).max()),
        ):
            scene.add(content)
        if camera.clip_from_view[3, 2]:
            scene.add(Lines(np.vstack([[eye], nearest]), [(0, at) for at in range(1, 5)], "#9aa0ab", 1))
        return Diagram(scene, points, 62)


def camera_for(diagram: Diagram, size: tuple[int, int]) -> Camera:
    outline = Scene()
    outline.up = diagram.scene.up
    outline.add(Points(diagram.framed))
    return Camera.frame(outline, size, azimuth=diagram.azimuth, elevation=diagram.elevation, orthographic=True)


def _id_colors(ids: Array) -> Array:
    return preview("instance", ids)


def _mesh(points: Array, faces: Array, colors: Array | None, material: Material | None = None) -> Mesh:
    return Mesh(
        points,
        faces,
        colors=None if colors is None else Indexed.per_element(colors, 3),
        material=material or Material(),
    )


def _axes(length: float, origin: Array | float = 0.0) -> Lines:
    """x is red, y green and z blue."""
    ends = np.stack([np.zeros((3, 3)), np.eye(3) * length], axis=1).reshape(6, 3) + origin
    colors = np.repeat([(0.9, 0.15, 0.15), (0.1, 0.65, 0.2), (0.15, 0.35, 0.95)], 2, axis=0)
    return Lines(
        ends,
        np.arange(6).reshape(3, 2),
        colors,
        2.5,
        Material(shading="unlit", state=DrawState(depth_test="always", order=1)),
    )
