"""The joints and morph weights of all a scene's deformable nodes, as columns: a pose costs no Python for each."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from renderer.maths.arrays import Array, concatenated_ranges
from renderer.maths.bounds import bounds_of, transform_boxes
from renderer.maths.transforms import determinants
from renderer.scene.geometry import Geometry
from renderer.scene.table import NodeTable

if TYPE_CHECKING:
    from renderer.pipeline.batches import Batch

_TEXELS_PER_JOINT = 3


class Deformed(NamedTuple):
    """One pose of a rig. All but `texels` have a row for each of the rig's items."""

    centres: Array
    extents: Array
    """A box in world space."""
    axes: Array
    """With the centre, the space that a skinned node's joints are given in: small numbers, and seldom mirrored."""
    texels: Array
    """`joint_table` of shaders/lib/deformation.glsl."""


class Member(NamedTuple):
    """A deformable geometry, and the nodes that hold it."""

    geometry: Geometry
    anchor: Array
    rows: list[int]


class Rig:
    """Each node has the joints that its vertices use. One without a skin is its own joint."""

    def __init__(self, table: NodeTable, batches: list["Batch"], anchors: Array) -> None:
        pieces = {batch.pieces[0].geometry_index: batch.pieces[0] for batch in batches}
        members = [Member(piece.geometry, anchors[index], piece.rows) for index, piece in pieces.items()]
        joints = [_joints_of(table, member) for member in members]
        self._joint_rows, self._joint_from_stored, self._centres, self._extents, self._shares = (
            np.concatenate(column) for column in zip(*joints, strict=True)
        )
        copies = np.array([len(member.rows) for member in members])
        joint_counts = np.array([len(rows) for rows, *_ in joints]) // copies
        self._first_joints, self._node_of_joint = _runs(joint_counts.repeat(copies))

        reaches = [_reach_of_targets(member.geometry) for member in members]
        target_counts = np.array([len(reach) for reach in reaches])
        first_weights, self._node_of_weight = _runs(target_counts.repeat(copies))
        self._targets = np.arange(len(self._node_of_weight)) - first_weights[self._node_of_weight]
        starts = np.array([table.weight_span(row).start for member in members for row in member.rows])
        self._weight_places = starts[self._node_of_weight] + self._targets
        self._reaches = np.concatenate([np.tile(r, (n, 1, 1)) for r, n in zip(reaches, copies, strict=True)])
        self._morphed_nodes = np.unique(self._node_of_weight)
        self._first_weights = first_weights[self._morphed_nodes]

        first_nodes = np.cumsum(copies) - copies
        self._joint_texels = _TEXELS_PER_JOINT * len(self._joint_rows)
        self.texel_count = self._joint_texels + len(self._targets)
        columns = [_TEXELS_PER_JOINT * self._first_joints[first_nodes], _TEXELS_PER_JOINT * joint_counts]
        columns += [self._joint_texels + first_weights[first_nodes], target_counts]
        self.spans = dict(zip(pieces, np.column_stack(columns).astype(np.int32), strict=True))
        """The shader's `joint_span`, by the geometry's index."""

        first_node_of = dict(zip(pieces, first_nodes, strict=True))
        counts = np.array([batch.item_count for batch in batches])
        self.items = concatenated_ranges(np.array([batch.first_item for batch in batches]), counts)
        self._nodes = concatenated_ranges(
            np.array([first_node_of[b.pieces[0].geometry_index] for b in batches]), counts
        )
        self.is_skinned = np.repeat([batch.pieces[0].geometry.skinning is not None for batch in batches], counts)
        """For each of `items`."""

    def posed(self, table: NodeTable) -> Deformed:
        world_from_stored = table.world()[0].take(self._joint_rows, axis=0) @ self._joint_from_stored
        weights = table.weights.take(self._weight_places)
        centres, extents = self._boxes(world_from_stored, weights)

        volumes = determinants(world_from_stored)
        sizes = np.cbrt(np.add.reduceat(self._shares * np.abs(volumes), self._first_joints))
        scales = np.where(sizes > 1e-30, sizes, 1.0)[:, None].repeat(3, axis=1)
        scales[np.add.reduceat(self._shares * np.sign(volumes), self._first_joints) < 0, 0] *= -1

        texels = np.zeros((self.texel_count, 4), np.float32)
        matrices = world_from_stored[:, :3]
        matrices[:, :, 3] -= centres.take(self._node_of_joint, axis=0)
        texels[: self._joint_texels] = (matrices / scales.take(self._node_of_joint, axis=0)[..., None]).reshape(-1, 4)
        if len(weights):
            # The shader stops at a node's first weight of 0.
            order = np.argsort(2 * self._node_of_weight + (weights.astype(np.float32) == 0), kind="stable")
            texels[self._joint_texels :, 0] = weights.take(order)
            texels[self._joint_texels :, 1] = self._targets.take(order)
        centres, extents, scales = (column.take(self._nodes, axis=0) for column in (centres, extents, scales))
        return Deformed(centres, extents, scales[:, None] * np.eye(3), texels.view(np.int32))

    def _boxes(self, world_from_stored: Array, weights: Array) -> tuple[Array, Array]:
        """A vertex is a mean of where its joints would take it, so it stays in the box round all of theirs."""
        centres, extents = self._centres, self._extents
        if len(weights):
            moves = np.zeros((len(self._first_joints), 2, 3))
            weighted = self._reaches * np.stack([weights, np.abs(weights)], axis=1)[..., None]
            moves[self._morphed_nodes] = np.add.reduceat(weighted, self._first_weights)
            shifts, growths = moves.take(self._node_of_joint, axis=0).swapaxes(0, 1)
            centres, extents = centres + shifts, extents + growths
        centres, extents = transform_boxes(world_from_stored, centres, extents)
        lowest = np.minimum.reduceat(centres - extents, self._first_joints)
        highest = np.maximum.reduceat(centres + extents, self._first_joints)
        return (lowest + highest) / 2, (highest - lowest) / 2


def _runs(counts: Array) -> tuple[Array, Array]:
    """Where each run starts, and which run each entry is in."""
    return np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)


def _joints_of(table: NodeTable, member: Member) -> tuple[Array, ...]:
    """For each joint of each node: its row, its matrix, the box of its vertices, and its share of all the weight."""
    geometry, anchor, rows = member
    skinning = geometry.skinning
    boxes, shares = (geometry.bounds[None], np.ones(1)) if skinning is None else skinning.reach(geometry.positions)
    joint_rows = np.repeat(rows, len(shares)).reshape(len(rows), -1)
    joint_from_stored = np.tile(np.eye(4), (*joint_rows.shape, 1, 1))
    for index, row in enumerate(rows):
        if skinning is not None and row in table.skins:
            joint_rows[index], joint_from_stored[index] = (part[skinning.used_joints] for part in table.skins[row])
    joint_from_stored[..., 3] += joint_from_stored[..., :3] @ anchor
    centres, extents = np.tile(_as_centres_and_extents(boxes - anchor), (len(rows), 1, 1)).swapaxes(0, 1)
    return joint_rows.ravel(), joint_from_stored.reshape(-1, 4, 4), centres, extents, np.tile(shares, len(rows))


def _reach_of_targets(geometry: Geometry) -> Array:
    """(targets, 2, 3): a box round each one's offsets, with those of the vertices that it leaves alone."""
    targets = () if geometry.morphing is None else geometry.morphing.targets
    bounds = [bounds_of(target.offsets.get("positions", np.zeros((0, 3)))) for target in targets]
    for box, target in zip(bounds, targets, strict=True):
        if len(target.vertices) < len(geometry.positions):
            box[:] = box[0].clip(None, 0), box[1].clip(0, None)
    return _as_centres_and_extents(np.reshape(bounds, (-1, 2, 3)))


def _as_centres_and_extents(bounds: Array) -> Array:
    return np.asarray(np.array([[0.5, 0.5], [-0.5, 0.5]]) @ bounds)
