"""The corners of a scene's faces, for the outputs that follow from them, where shaders have moved some."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.capturing import placed_vertices
from renderer.pipeline.labels import Elements
from renderer.pipeline.shot import Shot
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.graph import Scene
from renderer.scene.node import Node

Shooting = Callable[[Scene], AbstractContextManager[Shot]]


def given_numbers(geometry: Geometry) -> Array:
    """The caller's number for each corner of the elements that it is drawn as."""
    if isinstance(geometry, Lines):
        return geometry.segments[:, [0, 1, 0, 0, 1, 1]].reshape(-1, 3)
    return geometry.faces if isinstance(geometry, Mesh) else np.arange(geometry.element_count)[:, None]


class MovedElements(Elements):
    def __init__(self, scene: Scene, bench: Workbench, shooting: Shooting, view: View) -> None:
        super().__init__(scene)
        self._bench, self._shooting, self._view = bench, shooting, view

    def of(self, scene: Scene) -> "MovedElements":
        return MovedElements(scene, self._bench, self._shooting, self._view)

    def vertices(self, node: Node) -> Array:
        return self._moved[node.id] if node.id in self._moved else super().vertices(node)

    @cached_property
    def _moved(self) -> dict[int, Array]:
        moved: dict[int, Array] = {}
        with self._shooting(self.scene) as shot:
            layout = shot.scene.layout
            for batch in layout.moved_batches:
                piece, ids = batch.pieces[0], self.scene.table.ids.take(layout.rows.take(batch.items)).tolist()
                span = slice(piece.start, piece.start + piece.count)
                given, drawn = given_numbers(piece.geometry)[span], shot.scene.vertices(batch).vertices.elements[span]
                placed = placed_vertices(self._bench, shot.seen_from(self._view), batch, batch.items) + self._view.eye
                for id, points in zip(ids, placed, strict=True):
                    own = moved.setdefault(id, self.scene.node(id).world_positions.T.copy())
                    own.T[given] = points[drawn]
        return moved
