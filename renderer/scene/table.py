"""The nodes of a scene as columns, so that a frame costs no Python for each node."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, whole_number
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry
from renderer.scene.lights import Light

Content = Geometry | Light | Camera | None
Derived = TypeVar("Derived")
NO_PARENT = -1
_COLUMNS = ("matrices", "pivots", "parents", "visible", "ids", "serials")


class NodeTable:
    """A row for each node. The row of a removed node has serial 0 until a new node takes it."""

    def __init__(self) -> None:
        self.matrices = np.zeros((0, 4, 4))
        self.pivots = np.zeros((0, 3))
        self.parents = np.zeros(0, np.int64)
        self.visible = np.zeros(0, bool)
        self.ids = np.zeros(0, np.int32)
        self.serials = np.zeros(0, np.int64)
        self.contents: list[Content] = []
        self.names: list[str] = []
        self.row_of_id: dict[int, int] = {}
        self.structure_revision = 0
        """Counts changes to which nodes there are, what they hold, and their parents."""
        self.revision = 0
        """Counts every change."""
        self._free_rows: list[int] = []
        self._last_serial = 0
        self._last_id = 0
        self._derived: dict[str, tuple[object, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_derived": {}}

    def __len__(self) -> int:
        return len(self.contents)

    def mark_edited(self, structure: bool = False) -> None:
        self.revision += 1
        self.structure_revision += structure

    def derived(self, name: str, stamp: object, compute: Callable[[], Derived]) -> Derived:
        """What `compute` returns, kept for as long as `stamp` stays the same."""
        kept = self._derived.get(name)
        if kept is None or kept[0] != stamp:
            kept = self._derived[name] = stamp, compute()
        value: Derived = kept[1]
        return value

    def checked_id(self, value: int) -> int:
        node_id = whole_number(value, "id", -(2**31))
        if node_id == 0:
            raise InputError("id must not be 0, which is the background in the instance output")
        if node_id in self.row_of_id:
            raise InputError(f"id {node_id} is already taken in this scene")
        return node_id

    def new_row(self, content: Content, name: str, node_id: int | None) -> int:
        """A visible root node at the origin. `node_id` has been through `checked_id`."""
        if node_id is None:
            # Ids are never used again, so a label stays true after its node is removed.
            node_id = self._last_id + 1
            while node_id in self.row_of_id:
                node_id += 1
            self._last_id = node_id
        row = self._free_rows.pop() if self._free_rows else self._append_row()
        self._last_serial += 1
        self.contents[row], self.names[row], self.row_of_id[node_id] = content, name, row
        self.ids[row], self.serials[row], self.parents[row], self.visible[row] = (
            node_id,
            self._last_serial,
            NO_PARENT,
            True,
        )
        self.mark_edited(structure=True)
        return row

    def remove(self, row: int) -> None:
        """Remove a node and all that is below it."""
        doomed = np.zeros(len(self), bool)
        doomed[row] = True
        for level in self._levels():
            doomed[level] |= doomed[self.parents[level]]
        rows = np.flatnonzero(doomed)
        for freed in rows.tolist():
            del self.row_of_id[int(self.ids[freed])]
            self.contents[freed] = None
            self._free_rows.append(freed)
        self.serials[rows], self.parents[rows], self.visible[rows], self.pivots[rows] = 0, NO_PARENT, False, 0
        self.mark_edited(structure=True)

    def live_rows(self) -> Array:
        """The rows in use, oldest node first."""

        def compute() -> Array:
            rows = np.flatnonzero(self.serials)
            return rows[np.argsort(self.serials[rows], kind="stable")]

        return self.derived("live rows", self.structure_revision, compute)

    def rows_by_kind(self) -> dict[type, list[int]]:
        """The live rows, by the class of what they hold."""

        def compute() -> dict[type, list[int]]:
            found: dict[type, list[int]] = {}
            for row in self.live_rows().tolist():
                found.setdefault(type(self.contents[row]), []).append(row)
            return found

        return self.derived("rows by kind", self.structure_revision, compute)

    def rows_holding(self, kind: Any) -> list[int]:
        return [row for found, rows in self.rows_by_kind().items() if issubclass(found, kind) for row in rows]

    def world(self) -> tuple[Array, Array]:
        """world_from_object for each row, and whether the row and all its ancestors are visible."""
        return self.derived("world", self.revision, self._resolve_world)

    def _resolve_world(self) -> tuple[Array, Array]:
        world, shown = self.matrices[: len(self)].copy(), self.visible[: len(self)].copy()
        pivots = self.pivots[: len(self)]
        if pivots.any():
            world[:, :3, 3] += pivots - np.einsum("nij,nj->ni", world[:, :3, :3], pivots)
        for level in self._levels():
            parents = self.parents[level]
            world[level] = world[parents] @ world[level]
            shown[level] &= shown[parents]
        return world, shown

    def _levels(self) -> list[Array]:
        """The rows of the roots' children, then of their children, and so on."""

        def compute() -> list[Array]:
            depths = tree_depths(self.parents[: len(self)])
            return np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1])[1:]

        return self.derived("levels", self.structure_revision, compute)

    def _append_row(self) -> int:
        row = len(self)
        if row == len(self.ids):
            for name in _COLUMNS:
                column = getattr(self, name)
                setattr(self, name, np.concatenate([column, np.zeros((max(row, 16), *column.shape[1:]), column.dtype)]))
        self.contents.append(None)
        self.names.append("")
        return row


def tree_depths(parents: Array) -> Array:
    """How many ancestors each node has, by pointer doubling, so a chain of N nodes takes log N steps."""
    ancestors = parents.copy()
    depths: Array = (ancestors != NO_PARENT).astype(np.int64)
    for _ in range(len(parents).bit_length() + 1):
        climbing = np.flatnonzero(ancestors != NO_PARENT)
        if len(climbing) == 0:
            return depths
        depths[climbing] += depths[ancestors[climbing]]
        ancestors[climbing] = ancestors[ancestors[climbing]]
    raise InputError(f"the nodes form a cycle: node {ancestors.max()} is its own ancestor")
