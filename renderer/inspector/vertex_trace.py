"""One vertex in each space that it passes through."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from renderer.errors import InputError
from renderer.inspector.corners import are_culled, batch_of, classic_clip, face_fronts, traced_corners, window_of
from renderer.inspector.subject import Subject, face_of, label_of
from renderer.inspector.wording import Report, numbers, table
from renderer.maths.arrays import Array, whole_number
from renderer.pipeline.caps import planes_of
from renderer.pipeline.programmable.feeding import ClassicCamera
from renderer.pipeline.programmable.locating import given_numbers
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.shot import Sight
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry
from renderer.scene.node import Node

Fate = Literal["hidden", "outside", "culled", "clipped", "drawn"]


@dataclass(frozen=True)
class TriangleFate:
    """Or a segment's, or a point's."""

    face: int
    triangle: int
    fate: Fate
    """The first of these that is so. One that is clipped is still partly drawn."""
    is_clipped: bool
    """Some of it, or all, is outside the view or beyond a clip plane."""
    is_culled: bool
    is_front: bool


@dataclass(frozen=True, eq=False)
class VertexTrace(Report):
    node: Node
    index: int
    object: Array
    moved: Array
    """Still in object space, after any hook and morph targets."""
    world: Array
    view: Array
    clip: Array
    ndc: Array
    window: Array
    world_from_object: Array
    """With the vertex's own blend of its joints."""
    view_from_world: Array
    clip_from_view: Array
    window_from_ndc: Array
    triangles: tuple[TriangleFate, ...]
    """All that use the vertex."""
    watched: Array | None

    @property
    def clipped(self) -> bool:
        """Of the first triangle, as is `culled`."""
        return self.triangles[0].is_clipped

    @property
    def culled(self) -> bool:
        return self.triangles[0].is_culled

    def __str__(self) -> str:
        def matrix(name: str) -> list[tuple[str, ...]]:
            rows = np.round(getattr(self, name), 12)
            return [("", f"{name} =" * (at == 0), *numbers(row).split()) for at, row in enumerate(rows)]

        def space(name: str) -> list[tuple[str, ...]]:
            return [(name, "", *numbers(getattr(self, name), 7).split(), "", "", "")[:6]]

        rows = space("object") + space("moved") * bool((self.moved != self.object).any()) + matrix("world_from_object")
        rows += space("world") + matrix("view_from_world") + space("view") + matrix("clip_from_view") + space("clip")
        rows += space("ndc") + matrix("window_from_ndc") + space("window")
        rows += space("watched") if self.watched is not None else []
        fates = [(f"face {each.face}", "front" if each.is_front else "back", each.fate) for each in self.triangles]
        return f"Vertex {self.index} of node {label_of(self.node)}\n{table(rows)}\nIts faces\n{table(fates)}"


def trace_vertex(
    scene: Any,
    camera: Camera | None,
    node: Node | int,
    index: int,
    *,
    renderer: Renderer | None = None,
    **settings: Any,
) -> VertexTrace:
    """Follow `node.mesh.positions[index]` through the vertex stage. The settings are those of `render`."""
    subject = Subject(scene, camera, renderer, settings)
    node, geometry = subject.node_of(node)
    index = whole_number(index, "index", 0, len(geometry.positions) - 1)
    elements, corners = np.nonzero(given_numbers(geometry) == index)
    if len(elements) == 0:
        raise InputError(f"no face of {node!r} uses vertex {index}, so it never reaches a shader")
    fates: dict[int, TriangleFate] = {}
    with subject.seen() as (bench, sight):
        layout, classic = sight.shot.scene.layout, ClassicCamera(sight, bench.context.has_clip_control)
        for item in subject.items_of(sight, node).tolist():
            first = int(layout.element_numbers(np.array(item), layout.starts[item]))
            if not (is_own := (elements >= first) & (elements < first + layout.counts[item])).any():
                continue
            traced = traced_corners(bench, sight, item, elements[is_own] - first + layout.starts[item])
            fates |= _fates(sight, classic, item, geometry, elements[is_own], traced)
            if is_own[0]:
                vertex, anchor = {name: own[0, corners[0]] for name, own in traced.items()}, layout.anchors[item]

    world_from_object = np.vstack([vertex["rows"].reshape(3, 4), (0, 0, 0, 1)])
    world_from_object[:3, 3] += sight.view.eye - world_from_object[:3, :3] @ anchor
    clip, (width, height) = classic_clip(classic, vertex["clip"]), subject.size
    with np.errstate(all="ignore"):
        ndc = clip[:3] / clip[3]
    return VertexTrace(
        node,
        index,
        vertex["given"] + anchor,
        vertex["moved"] + anchor,
        vertex["position"] + sight.view.eye,
        classic.view_from_relative[:3, :3] @ vertex["position"],
        clip,
        ndc,
        window_of(clip, subject.size),
        world_from_object,
        classic.view_from_world,
        classic.clip_from_view,
        np.array([[width, 0, 0, width], [0, -height, 0, height], [0, 0, 1, 1], [0, 0, 0, 2]]) / 2,
        tuple(fates[number] for number in sorted(fates)),
        vertex["watch"][:count] if (count := int(vertex["watch_count"][0])) else None,
    )


def _fates(
    sight: Sight, classic: ClassicCamera, item: int, geometry: Geometry, elements: Array, traced: dict[str, Array]
) -> dict[int, TriangleFate]:
    batch, poses, clip = batch_of(sight, item), sight.shot.scene.poses, classic_clip(classic, traced["clip"])
    planes = np.reshape(planes_of(batch.look, sight.shot.settings), (-1, 4))
    beyond = (traced["position"] + sight.view.eye) @ planes[:, :3].T + planes[:, 3]
    # Planes that were fitted to the rest of the scene say nothing about this.
    depth = traced["position"] @ sight.view.forward
    depths = np.stack([depth - sight.view.near_limit, sight.view.far_limit - depth], axis=-1)
    sides = np.concatenate([clip[..., 3:] - clip[..., :2], clip[..., 3:] + clip[..., :2], depths, beyond], axis=-1) < 0
    is_front = np.ones(len(elements), bool)
    if batch.look.corners == 3:
        is_front = face_fronts(sight, batch, poses.is_mirrored[item], traced["clip"])
    is_culled = are_culled(batch, is_front) & (batch.look.corners == 3)
    fates = {}
    for at, number in enumerate((elements // 2 if batch.look.corners == 2 else elements).tolist()):
        found: dict[Fate, Any] = {
            "hidden": not poses.is_shown[item],
            "outside": sides[at].all(axis=0).any(),
            "culled": is_culled[at],
            "clipped": sides[at].any(),
            "drawn": True,
        }
        fate = next(name for name, is_so in found.items() if is_so)
        flags = map(bool, (found["clipped"], is_culled[at], is_front[at]))
        fates[number] = TriangleFate(face_of(geometry, number), number, fate, *flags)
    return fates
