"""The order in which a blended item's own triangles are drawn."""

import numpy as np

from renderer.maths.arrays import Array, concatenated_ranges
from renderer.maths.triangles import cross, dot
from renderer.pipeline.layout import Layout
from renderer.pipeline.poses import Poses
from renderer.pipeline.vertices import Vertices
from renderer.pipeline.view import View


class BlendOrder:
    """Sorts the elements of one buffer. What does not depend on the view is worked out once."""

    def __init__(self, vertices: Vertices) -> None:
        self._corners = np.ascontiguousarray(vertices.attributes["positions"].T).take(vertices.elements.T, axis=1)
        a, b, c = (self._corners[:, corner % self._corners.shape[1]].astype(np.float64) for corner in range(3))
        self._normals = cross(b - a, c - a)
        self._offsets = dot(self._normals, a)

    def back_to_front(self, layout: Layout, poses: Poses, view: View, items: Array) -> Array:
        """The numbers of the items' elements: item after item, and within each, the farthest first.

        A back face counts by its farthest corner and a front face by its nearest. Unlike sorting by
        centres, that is always right for a convex shape.
        """
        counts = layout.counts[items]
        elements = concatenated_ranges(layout.starts[items], counts)
        eyes = poses.eyes(view, items).repeat(counts, axis=1)
        is_back = dot(self._normals.take(elements, axis=1), eyes) < self._offsets.take(elements) * eyes[3]
        forwards = (view.forward @ poses.axes[items]).T.astype(np.float32).repeat(counts, axis=1)
        depths = dot(self._corners.take(elements, axis=2), forwards[:, None])
        order = np.argsort(-np.where(is_back, depths.max(axis=0), depths.min(axis=0)))
        if len(items) > 1:
            order = order.take(np.argsort(np.arange(len(items)).repeat(counts).take(order), kind="stable"))
        return elements.take(order)
