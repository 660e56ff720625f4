"""Where each item of a layout stands in the world."""

import copy
from functools import cached_property

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import box_corners, transform_boxes
from renderer.maths.transforms import adjugate_of, determinants, transform_points
from renderer.pipeline.layout import NO_ROW, Layout
from renderer.pipeline.sections import Columns, end_of_common
from renderer.pipeline.view import View
from renderer.scene.table import NodeTable


class Poses:
    resting: "Poses | None" = None
    fitted_to: object = None
    """Where its boxes hold what shaders have moved: the poses with the meshes' own, and what it was fitted to."""

    def __init__(self, table: NodeTable, layout: Layout, before: "Poses | None" = None) -> None:
        """Where nodes have only come and gone since `before`, it takes over that one's arrays, and adds to them."""
        self._source, self._revision = (layout, layout.geometry_edits, layout.rig), table.revision
        self._sections = layout.sections
        self._columns, kept = Columns(), 0
        self.joint_texels: Array | None = None
        self.lineage = object()
        """Poses that share it have the same records in the sections that they share."""
        if before and before._source == self._source and table.has_only_turnover_since(before._revision):
            self._columns, kept = before._columns, end_of_common(before._sections, layout.sections).items
            self.joint_texels, self.lineage = before.joint_texels, before.lineage
        self._place(table, layout, kept)
        self.is_shown = table.world()[1].take(layout.rows) & (layout.rows != NO_ROW)

    def _place(self, table: NodeTable, layout: Layout, kept: int) -> None:
        rows, anchors = layout.rows[kept:], layout.anchors[kept:]
        matrices = table.world()[0].take(rows, axis=0)
        axes = matrices[:, :3, :3]
        places = transform_points(matrices, anchors) if anchors.any() else matrices[:, :3, 3]
        centres, extents = transform_boxes(matrices, layout.centres[kept:], layout.extents[kept:])
        if (rig := layout.rig) is not None and not kept:
            centres[rig.items], extents[rig.items], own_axes, self.joint_texels = rig.posed(table)
            skinned = rig.items[rig.is_skinned]
            axes[skinned], places[skinned] = own_axes[rig.is_skinned], centres[skinned]
        boxes = np.empty((6, len(rows)))
        boxes[:3], boxes[3:] = centres.T, extents.T
        records = np.empty((len(rows), 4, 4), np.int32)
        floats = records.view(np.float32)
        floats[:, :3, :3] = axes
        floats[:, :3, 3] = places
        floats[:, 3, :3] = places - floats[:, :3, 3]
        records[:, 3, 3] = table.ids.take(rows)

        spliced = self._columns.spliced
        self.axes, self.places = spliced("axes", kept, axes), spliced("places", kept, places)
        """The places are those of the points that the vertices are stored relative to."""
        self.keys = spliced("keys", kept, (2 * layout.batch_of_item[kept:] + (determinants(axes) < 0)).astype(np.int32))
        """Items with one key can share a draw: twice the batch's number, and 1 more for a mirrored one."""
        self.boxes = spliced("boxes", kept, boxes.T).T
        """(6, N): the centres of the items' boxes in world space, and then their half-sizes."""
        self.records = spliced("records", kept, records)
        """As shaders/lib/items.glsl reads them."""

    @property
    def centres(self) -> Array:
        return self.boxes[:3]

    @property
    def extents(self) -> Array:
        return self.boxes[3:]

    @cached_property
    def corners_round_centres(self) -> Array:
        """(8, 3). A plane that has these inside it culls nothing."""
        return box_corners(np.array([self.centres.min(axis=1), self.centres.max(axis=1)]))

    @cached_property
    def is_mirrored(self) -> Array:
        return np.asarray(self.keys % 2 == 1)

    def to_be_fitted(self, stamp: object) -> "Poses":
        """A copy whose boxes may be changed."""
        twin = copy.copy(self)
        vars(twin).pop("corners_round_centres", None)
        twin.boxes, twin.resting, twin.fitted_to = self.boxes.copy(), self, stamp
        return twin

    def eye_of(self, view: View, item: int) -> Array:
        """The eye in an item's own space, with w at least 0. For a parallel camera it is at infinity.

        Cramer's rule needs no division, so a matrix that flattens its item gives zeros and no error.
        """
        adjugate, volume = adjugate_of(self.axes[item].tolist())
        to_eye = view.eye - self.places[item] if view.is_perspective else -view.forward
        eye = np.array([*np.dot(adjugate, to_eye).tolist(), volume * view.is_perspective])
        return np.asarray(eye * np.sign(volume))

    def are_current(self, table: NodeTable, layout: Layout) -> bool:
        return self._revision == table.revision and self._source == (layout, layout.geometry_edits, layout.rig)
