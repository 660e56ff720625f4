"""A handle on one row of a scene's table."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, read_only
from renderer.maths.transforms import affine_matrices, determinants
from renderer.scene.extent import posed_positions
from renderer.scene.geometry import Geometry
from renderer.scene.lights import Light
from renderer.scene.material import Material
from renderer.scene.table import NO_PARENT, Binding, Content, NodeTable
from renderer.scene.volume import Voxels


class Node:
    """A place in a scene. Handles on the same node are equal. Arrays read back as read-only copies."""

    __slots__ = ("_row", "_serial", "_table")

    def __init__(self, table: NodeTable, row: int) -> None:
        self._table, self._row, self._serial = table, row, table.serials.item(row)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._table is other._table and self._serial == other._serial

    def __hash__(self) -> int:
        return hash(self._serial)

    def __repr__(self) -> str:
        if self._table.serials[self._row] != self._serial:
            return "Node(removed)"
        return f"Node(id={self.id}, name={self.name!r}, content={self.content!r})"

    @property
    def _live_row(self) -> int:
        if self._table.serials[self._row] != self._serial:
            raise InputError("this node was removed from its scene")
        return self._row

    @property
    def id(self) -> int:
        """What the `instance` output holds where this node is seen."""
        return int(self._table.ids[self._live_row])

    @id.setter
    def id(self, value: int) -> None:
        if value != self.id:
            table, node_id = self._table, self._table.checked_id(value)
            table.row_of_id[node_id] = table.row_of_id.pop(self.id)
            table.ids[self._row] = node_id
            table.mark_edited()

    @property
    def name(self) -> str:
        return self._table.names[self._live_row]

    @name.setter
    def name(self, value: str) -> None:
        self._table.names[self._live_row] = str(value)

    @property
    def content(self) -> Content:
        """The geometry, volume, light or camera that the node holds, or None for a group."""
        return self._table.contents[self._live_row]

    @property
    def light(self) -> Light | None:
        return self.content if isinstance(self.content, Light) else None

    @property
    def volume(self) -> Voxels | None:
        """The node's Volume or SparseVolume."""
        return self.content if isinstance(self.content, Voxels) else None

    @property
    def mesh(self) -> Geometry | None:
        """The node's Mesh, Points or Lines."""
        return self.content if isinstance(self.content, Geometry) else None

    @mesh.setter
    def mesh(self, value: Geometry | None) -> None:
        if not isinstance(value, Geometry | None):
            raise InputError(f"mesh must be a Mesh, Points, Lines or None, not {type(value).__name__}")
        table, row = self._table, self._live_row
        if row in table.skins and value is not None and value.skinning is not None:
            _check_joint_count(value, len(table.skins[row].joints))
        else:
            table.skins.pop(row, None)
        has_same_targets = getattr(table.contents[row], "morphing", None) is getattr(value, "morphing", None)
        table.mark_turnover([row], [table.contents[row], value])
        table.contents[row] = value
        if not has_same_targets:
            table.reset_weights(row)

    @property
    def materials(self) -> tuple[Material, ...]:
        """The material of each part of the mesh, as an animation has left it."""
        parts = () if self.mesh is None else self.mesh.parts
        return tuple(self._table.posed_materials.get(part.material, part.material) for part in parts)

    @property
    def skin(self) -> "Skin | None":
        """With a skin, the joints alone place the mesh, and the node's own matrix does not."""
        binding = self._table.skins.get(self._live_row)
        if binding is None:
            return None
        return Skin([Node(self._table, row) for row in binding.joints.tolist()], binding.joint_from_bind)

    @skin.setter
    def skin(self, value: "Skin | None") -> None:
        table, row = self._table, self._live_row
        if value is None:
            table.skins.pop(row, None)
        elif not isinstance(value, Skin):
            raise InputError(f"skin must be a Skin or None, not {type(value).__name__}")
        elif self.mesh is None or self.mesh.skinning is None:
            raise InputError("a node with a skin needs a mesh with joints and weights: see mesh.with_skinning")
        else:
            _check_joint_count(self.mesh, len(value.joints))
            joints = np.array([row_of(table, joint, "each joint") for joint in value.joints])
            table.skins[row] = Binding(joints, value.joint_from_bind)
        table.mark_edited(structure=True)

    @property
    def morph_weights(self) -> Array:
        """One for each of the mesh's morph targets."""
        return read_only(self._table.weights[self._table.weight_span(self._live_row)].copy())

    @morph_weights.setter
    def morph_weights(self, value: ArrayLike) -> None:
        span = self._table.weight_span(self._live_row)
        if not span.stop:
            raise InputError("this node holds no mesh with morph targets")
        self._table.weights[span] = float_array(value, "morph_weights", (span.stop - span.start,))
        self._table.mark_edited()

    @property
    def world_positions(self) -> Array:
        """(N, 3): the mesh's vertices as they are drawn, morphed, skinned and placed."""
        if self.mesh is None:
            raise InputError("this node holds no mesh")
        return posed_positions(self._table, self._live_row, self.mesh)

    @property
    def matrix(self) -> Array:
        """parent_from_object. Its rotation and scale act about `pivot`."""
        return read_only(self._table.matrices[self._live_row].copy())

    @matrix.setter
    def matrix(self, value: ArrayLike) -> None:
        self._table.matrices[self._live_row] = affine_matrices(value, "matrix")
        self._table.mark_edited()

    @property
    def world_matrix(self) -> Array:
        """world_from_object, with every ancestor and pivot applied."""
        return read_only(self._table.world()[0][self._live_row].copy())

    @property
    def pivot(self) -> Array:
        """The point, in the node's own space, that its matrix turns and scales about."""
        return read_only(self._table.pivots[self._live_row].copy())

    @pivot.setter
    def pivot(self, value: ArrayLike) -> None:
        self._table.pivots[self._live_row] = float_array(value, "pivot", (3,))
        self._table.mark_edited()

    @property
    def visible(self) -> bool:
        """False hides the node and all that is below it, lights included."""
        return bool(self._table.visible[self._live_row])

    @visible.setter
    def visible(self, value: bool) -> None:
        self._table.visible[self._live_row] = bool(value)
        self._table.mark_edited()

    @property
    def parent(self) -> "Node | None":
        """Setting it keeps `matrix`, which is then relative to the new parent."""
        row = int(self._table.parents[self._live_row])
        return None if row == NO_PARENT else Node(self._table, row)

    @parent.setter
    def parent(self, value: "Node | None") -> None:
        table = self._table
        ancestor = parent_row = NO_PARENT if value is None else row_of(table, value, "parent")
        while ancestor != NO_PARENT:
            if ancestor == self._live_row:
                raise InputError("parent must not be the node itself or a node below it")
            ancestor = int(table.parents[ancestor])
        table.parents[self._live_row] = parent_row
        table.mark_edited()
        table.mark_turnover([], [])  # The tree is another, but each node holds what it did.

    @property
    def children(self) -> tuple["Node", ...]:
        rows = self._table.live_rows()
        return tuple(Node(self._table, row) for row in rows[self._table.parents[rows] == self._live_row].tolist())


class Skin:
    """The nodes that a mesh's vertices follow, and for each its inverse bind matrix.

    Without those matrices, the mesh's positions are taken to be where it is in the world as the joints stand now.
    """

    def __init__(self, joints: Iterable[Node], joint_from_bind: ArrayLike | None = None) -> None:
        self.joints = tuple(joints) if isinstance(joints, Iterable) else ()
        if not self.joints or not all(isinstance(joint, Node) for joint in self.joints):
            raise InputError("joints must be a list of at least one Node")
        if joint_from_bind is None:
            world_from_joint = np.array([joint.world_matrix for joint in self.joints])
            if len(flat := np.flatnonzero(determinants(world_from_joint) == 0)):
                raise InputError(f"joint {flat[0]} is scaled to nothing, so joint_from_bind must be given")
            joint_from_bind = np.linalg.inv(world_from_joint)
        self.joint_from_bind = read_only(affine_matrices(joint_from_bind, "joint_from_bind", (len(self.joints), 4, 4)))

    def __repr__(self) -> str:
        return f"Skin({len(self.joints)} joints)"


def _check_joint_count(geometry: Geometry, count: int) -> None:
    if geometry.skinning is not None and (last := geometry.skinning.used_joints.max(initial=0)) >= count:
        raise InputError(f"a vertex follows joint {last}, but the skin has {count}")


def row_in_copy(table: NodeTable, node: Node) -> int | None:
    """The row of a node in its table or a copy of it, or None if it has been removed from that."""
    return node._row if table.serials[node._row] == node._serial else None


def row_of(table: NodeTable, node: Node, name: str) -> int:
    if not isinstance(node, Node) or node._table is not table:
        raise InputError(f"{name} must be a node of this scene, not {node!r}")
    return node._live_row
