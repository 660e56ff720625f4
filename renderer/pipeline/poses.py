"""Where each item of a layout stands in the world."""

import copy

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import transform_boxes
from renderer.maths.transforms import adjugate_3x3, determinants, transform_points
from renderer.pipeline.layout import Layout
from renderer.pipeline.view import View
from renderer.scene.table import NodeTable


class Poses:
    resting: "Poses | None" = None
    fitted_to: object = None
    """Where its boxes hold what shaders have moved: the poses with the meshes' own, and what it was fitted to."""

    def __init__(self, table: NodeTable, layout: Layout) -> None:
        self.stamp = layout, layout.geometry_edits, table.revision
        world, shown = table.world()
        matrices = world.take(layout.rows, axis=0)
        self.axes = matrices[:, :3, :3]
        self.places = transform_points(matrices, layout.anchors) if layout.anchors.any() else matrices[:, :3, 3]
        """Where the point that the vertices are stored relative to is."""
        self.is_shown = shown.take(layout.rows)
        centres, extents = transform_boxes(matrices, layout.centres, layout.extents)
        self.joint_texels: Array | None = None
        if (rig := layout.rig) is not None:
            centres[rig.items], extents[rig.items], axes, self.joint_texels = rig.posed(table)
            skinned = rig.items[rig.is_skinned]
            self.axes[skinned], self.places[skinned] = axes[rig.is_skinned], centres[skinned]
        self.is_mirrored = determinants(self.axes) < 0
        self.centres, self.extents = np.ascontiguousarray(centres.T), np.ascontiguousarray(extents.T)
        """The items' boxes in world space, each (3, N)."""

        self.records = np.empty((len(layout), 4, 4), np.int32)
        """As shaders/lib/items.glsl reads them."""
        floats = self.records.view(np.float32)
        floats[:, :3, :3] = self.axes
        floats[:, :3, 3] = self.places
        floats[:, 3, :3] = self.places - floats[:, :3, 3]
        self.records[:, 3, 3] = table.ids.take(layout.rows)

    def to_be_fitted(self, stamp: object) -> "Poses":
        """A copy whose boxes may be changed."""
        twin = copy.copy(self)
        twin.centres, twin.extents, twin.resting, twin.fitted_to = self.centres.copy(), self.extents.copy(), self, stamp
        return twin

    def eye_of(self, view: View, item: int) -> Array:
        """The eye in an item's own space, with w at least 0. For a parallel camera it is at infinity.

        Cramer's rule needs no division, so a matrix that flattens its item gives zeros and no error.
        """
        adjugate, volume = adjugate_3x3(self.axes[item])
        to_eye = view.eye - self.places[item] if view.is_perspective else -view.forward
        eye = np.array([*(adjugate @ to_eye).tolist(), volume * view.is_perspective])
        return np.asarray(eye * np.sign(volume))

    def are_current(self, table: NodeTable, layout: Layout) -> bool:
        return self.stamp == (layout, layout.geometry_edits, table.revision)
