"""All of a scene's triangles, as the vertex stage gave them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.inspector.corners import are_culled, classic_clip, face_fronts
from renderer.inspector.subject import Subject
from renderer.maths.arrays import Array
from renderer.pipeline.batches import Batch
from renderer.pipeline.capturing import traced_vertices
from renderer.pipeline.programmable.feeding import ClassicCamera
from renderer.pipeline.shot import Sight
from renderer.pipeline.workbench import Workbench

_MOST_TRIANGLES = 5_000_000


class Triangles(NamedTuple):
    relative: Array
    """To the eye."""
    clip: Array
    moved: Array
    """In object space. These three have a row for each vertex, and the rest for each face."""
    faces: Array
    ids: Array
    fronts: Array
    culled: Array


_NO_TRIANGLES = Triangles(
    np.zeros((0, 3)), np.zeros((0, 4)), np.zeros((0, 3)), np.zeros((0, 3), int), *np.zeros((3, 0), int)
)


class Captured:
    def __init__(self, subject: Subject) -> None:
        self.scene = subject.posed
        with subject.seen() as (bench, sight):
            layout, poses = sight.shot.scene.layout, sight.shot.scene.poses
            if layout.counts[poses.is_shown].sum() > _MOST_TRIANGLES:
                raise InputError(f"a stage sheet follows at most {_MOST_TRIANGLES:,} triangles")
            self.eye, self.farthest = sight.view.eye, sight.draw_list.depths[1]
            self.camera = ClassicCamera(sight, bench.context.has_clip_control)
            meshes = (batch for batch in layout.batches if batch.look.corners == 3)
            self._parts = [part for batch in meshes for part in self._parts_of(bench, sight, batch)]
        self.triangles = _joined(self._parts)

    def meshes(self, most: int) -> list[Triangles]:
        """The first few, each as its first node has it."""
        parts_of: dict[object, list[Triangles]] = {}
        for part in self._parts:
            parts = parts_of.setdefault(self.scene.node(int(part.ids[0])).mesh, [])
            if not parts or parts[0].ids[0] == part.ids[0]:
                parts.append(part)
        return [_joined(parts) for parts in list(parts_of.values())[:most]]

    def _parts_of(self, bench: Workbench, sight: Sight, batch: Batch) -> Iterator[Triangles]:
        """One for each item that is shown."""
        scene = sight.shot.scene
        layout, elements = scene.layout, scene.vertices(batch).vertices.elements
        items = batch.items[scene.poses.is_shown[batch.items]]
        traced = traced_vertices(bench, sight, batch, items) if len(items) else {}
        for at, item in enumerate(items.tolist()):
            used, corners = np.unique(elements[layout.starts[item] :][: layout.counts[item]], return_inverse=True)
            relative, clip, moved = (
                np.nan_to_num(traced[name][0 if batch.is_merged else at].take(used, axis=0), posinf=0, neginf=0)
                for name in ("position", "clip", "moved")
            )
            faces = corners.reshape(-1, 3)
            fronts = face_fronts(sight, batch, scene.poses.is_mirrored[item], clip[faces])
            ids = np.full(len(faces), self.scene.table.ids[layout.rows[item]])
            clip, moved = classic_clip(self.camera, clip), moved + layout.anchors[item]
            yield Triangles(relative, clip, moved, faces, ids, fronts, are_culled(batch, fronts))


def _joined(parts: list[Triangles]) -> Triangles:
    firsts = np.cumsum([0, *(len(part.relative) for part in parts)])
    renumbered = (part._replace(faces=part.faces + first) for part, first in zip(parts, firsts, strict=False))
    return Triangles(*map(np.concatenate, zip(_NO_TRIANGLES, *renumbered, strict=True)))
