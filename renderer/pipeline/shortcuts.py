"""Facts about unchanging meshes that let a software device skip about half of their triangles.

Finding them takes as long as several frames. So a picture that is drawn only once never pays for
them, nor does a mesh that keeps changing, nor a real GPU, for which a triangle costs next to nothing.
"""

from collections.abc import Iterable
from typing import cast

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.clusters import Clusters
from renderer.pipeline.batches import Batch
from renderer.pipeline.layout import Layout
from renderer.pipeline.poses import Poses
from renderer.pipeline.vertices import Shape, judge_solids
from renderer.pipeline.view import View
from renderer.scene.geometry import Mesh

_VIEWS_TO_SETTLE, _VIEWS_TO_SETTLE_AFTER_AN_EDIT = 2, 8
_LEAST_CLUSTERED = 16_384
"""Faces. Testing fewer would cost more in Python than it saves."""


class Shortcuts:
    def __init__(self, layout: Layout, shapes: list[Shape]) -> None:
        self._layout, self._shapes = layout, shapes
        self._unsettled: set[int] = set()
        self._unjudged: set[int] = set()
        """Settled, but not seen from behind by any camera."""
        self._is_solid = np.zeros(0, bool)
        self.follow(0)

    def follow(self, kept: int) -> None:
        """The layout's geometries after the first `kept` have been replaced, and so have their shapes."""
        self._unsettled = {index for index in self._unsettled if index < kept}
        self._unjudged = {index for index in self._unjudged if index < kept}
        self._is_solid = np.concatenate([self._is_solid[:kept], np.zeros(len(self._shapes) - kept, bool)])
        self.forget(range(kept, len(self._shapes)))

    def forget(self, edited: Iterable[int]) -> None:
        for index in edited:
            self._is_solid[index] = False
            self._unjudged.discard(index)
            geometry = self._layout.geometries[index]
            if isinstance(geometry, Mesh) and not geometry.is_deformable and self._layout.pieces_of_geometry[index]:
                self._unsettled.add(index)

    def count_view(self) -> None:
        settled = []
        for index in self._unsettled:
            self._shapes[index].views += 1
            is_restless = self._layout.geometries[index] in self._layout.restless
            if self._shapes[index].views >= (_VIEWS_TO_SETTLE_AFTER_AN_EDIT if is_restless else _VIEWS_TO_SETTLE):
                settled.append(index)
        if settled:
            self._unsettled.difference_update(settled)
            looks = {index: [piece.look for piece in self._layout.pieces_of_geometry[index]] for index in settled}
            opaque = [index for index in settled if all(look.is_opaque for look in looks[index])]
            self._unjudged.update(opaque)
            self._judge([index for index in opaque if all(look.is_two_sided for look in looks[index])])

    def are_solid(self, all_sides: bool) -> Array:
        """For each geometry, whether its back faces are known to be hidden from anywhere outside it.

        One that shows a camera only its front is not judged until a light looks at `all_sides` of it.
        """
        if all_sides and self._unjudged:
            self._judge(list(self._unjudged))
        return self._is_solid

    def ranges(self, batch: Batch, poses: Poses, view: View, is_back: bool) -> tuple[Array, Array] | None:
        """The starts and counts of the faces worth drawing, where the batch is one item of a large, settled mesh."""
        piece, item = batch.pieces[0], batch.first_item
        if batch.item_count > 1 or piece.count < _LEAST_CLUSTERED or piece.geometry_index in self._unsettled:
            return None
        if piece.geometry.is_deformable:
            return None
        eye = poses.eye_of(view, item)
        if not isinstance(piece.geometry, Mesh) or not eye.any():
            return None
        shape, span = self._shapes[piece.geometry_index], (piece.start, piece.count)
        if span not in shape.clusters:
            shape.clusters[span] = Clusters(shape.positions, piece.geometry.faces[piece.start :][: piece.count])
        planes = view.planes(margin=1)
        planes[:, 3] += planes[:, :3] @ (poses.places[item] - view.eye)
        planes[:, :3] = planes[:, :3] @ poses.axes[item]
        starts, counts = shape.clusters[span].ranges_in_view(eye, planes[:4], -1 if is_back else 1)
        return starts + piece.start, counts

    def _judge(self, indices: list[int]) -> None:
        self._unjudged.difference_update(indices)
        meshes = [(self._shapes[index], cast(Mesh, self._layout.geometries[index])) for index in indices]
        self._is_solid[indices] = judge_solids(meshes)
