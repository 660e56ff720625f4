"""The nodes of a scene as columns, so that a frame costs no Python for each node."""

import copy
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, whole_number
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry
from renderer.scene.lights import Light
from renderer.scene.material import Material
from renderer.scene.volume import Voxels

Content = Geometry | Voxels | Light | Camera | None
Derived = TypeVar("Derived")
NO_PARENT = -1
_COLUMNS = ("matrices", "pivots", "parents", "visible", "ids", "serials")
_COPIED = (*_COLUMNS, "contents", "names", "row_of_id", "skins", "weights", "posed_materials", "_free_rows", "_rooms")
_MOST_TURNOVERS = 4096
"""Remembered. After more than this between two frames, little is lost by starting again."""
_PRODUCTS_PER_STEP = 100
"""As many 4x4 products take as long as numpy takes to start a step."""


class Binding(NamedTuple):
    """A skin, as the table holds it."""

    joints: Array
    """Their rows."""
    joint_from_bind: Array


class Turnover(NamedTuple):
    """Rows that were taken, freed or given other content, and the table's revisions around that."""

    rows: list[int]
    structure_before: object
    before: object
    after: object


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
        self.skins: dict[int, Binding] = {}
        self.weights = np.zeros(0)
        """The morph weights of all the nodes. `weight_span` finds one node's."""
        self.posed_materials: dict[Material, Material] = {}
        """What an animation has put in the place of a material, which other scenes may share."""
        self.material_extremes: dict[Material, dict[str, Any]] = {}
        """Values for those materials' animated fields that need a shader which serves the whole animation."""
        self.structure_revision = object()
        """Replaced at a change to which nodes there are, what they hold, their parents or their skins."""
        self.revision = object()
        """Replaced at every change. Copies share both until they are edited, so neither can be a count."""
        self._rooms: dict[int, range] = {}
        self._weights_taken = 0
        self._structural: dict[Hashable, Any] = {}
        self._turnovers: deque[Turnover] = deque(maxlen=_MOST_TURNOVERS)
        """The latest, since any other change of structure."""
        self._free_rows: list[int] = []
        self._last_serial = 0
        self._last_id = 0
        self._derived: dict[str, tuple[object, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_derived": {}, "_structural": {}}

    def __len__(self) -> int:
        return len(self.contents)

    def mark_edited(self, structure: bool = False) -> None:
        self.revision = object()
        if structure:
            self.structure_revision, self._structural = self.revision, {}
            self._turnovers.clear()

    def turnover_since(self, structure_revision: object) -> list[int] | None:
        """The rows whose content has changed since then, or None if that may not be the only change of structure."""
        rows: set[int] = set()
        for turnover in reversed(self._turnovers):
            rows.update(turnover.rows)
            if turnover.structure_before == structure_revision:
                return list(rows)
        return None

    def has_only_turnover_since(self, revision: object) -> bool:
        return self._structure_before_turnovers(revision) is not None

    def _structure_before_turnovers(self, revision: object) -> object:
        """The structure's revision at that one, if nodes have come or gone since and nothing else has changed."""
        later = self.revision
        for turnover in reversed(self._turnovers):
            if turnover.after != later:
                break
            if (later := turnover.before) == revision:
                return turnover.structure_before
        return None

    def mark_turnover(self, rows: list[int], contents: Sequence[Content]) -> None:
        """A change of structure that moves no other node. `contents` are what the rows held, and what they hold."""
        self._turnovers.append(Turnover(rows, self.structure_revision, self.revision, revision := object()))
        self.revision = self.structure_revision = revision
        holders, kinds = self._structural.get("holders", {}), tuple(set(map(type, contents)))
        untouched = {key: own for key, own in holders.items() if not any(issubclass(kind, key) for kind in kinds)}
        self._structural = {"holders": untouched}

    def copy(self, revision: object) -> "NodeTable":
        """The same nodes in the same rows. What is known of the structure is shared until either changes it."""
        twin = copy.copy(self)
        vars(twin).update({name: getattr(self, name).copy() for name in _COPIED})
        twin.revision, twin._structural, twin._turnovers = revision, self._structural, self._turnovers.copy()
        return twin

    def of_structure(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """What `compute` returns, kept for as long as the structure stays the same."""
        if key not in self._structural:
            self._structural[key] = compute()
        value: Derived = self._structural[key]
        return value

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
        row = self._take_row(content, name, node_id)
        self.mark_turnover([row], [content])
        return row

    def new_rows(self, contents: Sequence[Content], names: Sequence[str]) -> Array:
        rows = [self._take_row(*entry, None) for entry in zip(contents, names, strict=True)]
        self.mark_turnover(rows, contents)
        return np.array(rows, np.int64)

    def _take_row(self, content: Content, name: str, node_id: int | None) -> int:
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
        if getattr(content, "morphing", None) is not None:
            self.reset_weights(row)
        return row

    def weight_span(self, row: int) -> slice:
        """A node's part of `weights`. It is empty unless the node's geometry has morph targets."""
        morphing = getattr(self.contents[row], "morphing", None)
        if morphing is None:
            return slice(0, 0)
        return slice(self._rooms[row].start, self._rooms[row].start + len(morphing.weights))

    def morphed_rows(self) -> list[int]:
        return [row for row in self._rooms if self.weight_span(row).stop]

    def reset_weights(self, row: int) -> None:
        """Give a node the weights that its geometry starts with."""
        morphing = getattr(self.contents[row], "morphing", None)
        if morphing is None:
            return
        if len(self._rooms.get(row, ())) < len(morphing.weights):
            self._rooms[row] = range(self._weights_taken, self._weights_taken + len(morphing.weights))
            self._weights_taken = self._rooms[row].stop
            if self._weights_taken > len(self.weights):
                self.weights = np.concatenate([self.weights, np.zeros(self._weights_taken)])
        self.weights[self.weight_span(row)] = morphing.weights

    def remove(self, row: int) -> None:
        """Remove a node and all that is below it."""
        doomed = np.zeros(len(self), bool)
        doomed[row] = True
        for level in self._levels() if (self.parents[: len(self)] == row).any() else ():
            doomed[level] |= doomed[self.parents[level]]
        for skinned, skin in self.skins.items():
            if not doomed[skinned] and doomed[skin.joints].any():
                raise InputError(
                    f"node {self.ids[skinned]}'s skin has a joint at or below this node: "
                    "remove that node first, or set its skin to None"
                )
        rows = np.flatnonzero(doomed)
        self.mark_turnover(rows.tolist(), [self.contents[freed] for freed in rows.tolist()])
        for freed in rows.tolist():
            del self.row_of_id[int(self.ids[freed])]
            self.contents[freed] = None
            self.skins.pop(freed, None)
            self._free_rows.append(freed)
        self.serials[rows], self.parents[rows], self.visible[rows], self.pivots[rows] = 0, NO_PARENT, False, 0

    def live_rows(self) -> Array:
        """The rows in use, oldest node first."""

        def compute() -> Array:
            rows = np.flatnonzero(self.serials)
            return rows[np.argsort(self.serials[rows], kind="stable")]

        return self.of_structure("live rows", compute)

    def rows_by_kind(self) -> dict[type, list[int]]:
        """The live rows, by the class of what they hold."""

        def compute() -> dict[type, list[int]]:
            found: dict[type, list[int]] = {}
            for row in self.live_rows().tolist():
                found.setdefault(type(self.contents[row]), []).append(row)
            return found

        return self.of_structure("rows by kind", compute)

    def rows_holding(self, kind: Any) -> list[int]:
        holders: dict[Any, list[int]] = self.of_structure("holders", dict)
        if kind not in holders:
            by_kind = self.rows_by_kind().items()
            holders[kind] = [row for found, rows in by_kind if issubclass(found, kind) for row in rows]
        return holders[kind]

    def materials(self) -> Iterator[Material]:
        """That of each part of each geometry, so one may come many times."""
        return (part.material for geometry in self.rows_of_geometries() for part in geometry.parts)

    def rows_of_geometries(self) -> dict[Geometry, list[int]]:
        return self.of_structure("rows of geometries", lambda: self._by_content(self.rows_holding(Geometry)))

    def grouped_by_geometry(self, rows: set[int]) -> dict[Geometry, list[int]]:
        """As `rows_of_geometries`, for those of these rows that hold one."""
        oldest_first = sorted(rows, key=self.serials.item)
        return self._by_content([row for row in oldest_first if isinstance(self.contents[row], Geometry)])

    def _by_content(self, rows: list[int]) -> dict[Any, list[int]]:
        found: dict[Any, list[int]] = {}
        for row in rows:
            found.setdefault(self.contents[row], []).append(row)
        return found

    def shown_volumes(self) -> list[tuple[int, Voxels]]:
        """With their rows."""
        contents: list[Any] = self.contents
        return [(row, contents[row]) for row in self.rows_holding(Voxels) if self.world()[1][row]]

    def world(self) -> tuple[Array, Array]:
        """world_from_object for each row, and whether the row and all its ancestors are visible."""
        return self.derived("world", self.revision, self._resolve_world)

    def _resolve_world(self) -> tuple[Array, Array]:
        """After nodes have only come and gone, the others' rows stay as they are, in the same arrays."""
        revision, (world, shown) = self._derived.get("world store", (None, (self.matrices, self.visible)))
        structure = self._structure_before_turnovers(revision)
        rows = None if structure is None else self.turnover_since(structure)
        if rows is None or len(world) < len(self) or len(rows) > len(self) // _PRODUCTS_PER_STEP:
            world, shown = np.empty_like(self.matrices), np.empty_like(self.visible)
            world[: len(self)], shown[: len(self)] = self.matrices[: len(self)], self.visible[: len(self)]
            _apply_pivots(world[: len(self)], self.pivots[: len(self)])
            steps = self.of_structure("steps", self._steps)
        else:
            own = self.matrices.take(rows, axis=0)
            _apply_pivots(own, self.pivots.take(rows, axis=0))
            world[rows], shown[rows] = own, self.visible[rows]
            steps = self._steps_of(np.array(rows, np.intp))
        for below, above in steps:
            world[below] = world.take(above, axis=0) @ world.take(below, axis=0)
            shown[below] &= shown.take(above)
        self._derived["world store"] = self.revision, (world, shown)
        return world[: len(self)], shown[: len(self)]

    def _steps_of(self, rows: Array) -> list[tuple[Array, Array]]:
        """As `_steps`, where all the other rows are resolved."""
        steps, waiting = [], rows[self.parents.take(rows) != NO_PARENT]
        while len(waiting):
            above = self.parents.take(waiting)
            is_ready = ~np.isin(above, waiting)
            steps.append((waiting[is_ready], above[is_ready]))
            waiting = waiting[~is_ready]
        return steps

    def _steps(self) -> list[tuple[Array, Array]]:
        """Rows, and those whose matrices they take on. A long chain of joints is quicker to double than to descend."""
        parents, levels = self.parents[: len(self)], self._levels()
        by_level = [(level, parents[level]) for level in levels]
        if len(levels) < 4:
            return by_level
        return min(
            by_level, _doublings(parents), key=lambda steps: sum(_PRODUCTS_PER_STEP + len(rows) for rows, _ in steps)
        )

    def _levels(self) -> list[Array]:
        """The rows of the roots' children, then of their children, and so on."""

        def compute() -> list[Array]:
            depths = tree_depths(self.parents[: len(self)])
            return np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1])[1:]

        return self.of_structure("levels", compute)

    def _append_row(self) -> int:
        row = len(self)
        if row == len(self.ids):
            for name in _COLUMNS:
                column = getattr(self, name)
                setattr(self, name, np.concatenate([column, np.zeros((max(row, 16), *column.shape[1:]), column.dtype)]))
        self.contents.append(None)
        self.names.append("")
        return row


def _apply_pivots(matrices: Array, pivots: Array) -> None:
    if pivots.any():
        matrices[:, :3, 3] += pivots - np.einsum("nij,nj->ni", matrices[:, :3, :3], pivots)


def tree_depths(parents: Array) -> Array:
    """How many ancestors each node has."""
    depths: Array = (parents != NO_PARENT).astype(np.int64)
    for rows, above in _doublings(parents):
        depths[rows] += depths[above]
    return depths


def _doublings(parents: Array) -> list[tuple[Array, Array]]:
    """Rows and their parents, then their grandparents, and so on, so that a chain of N nodes takes log N steps."""
    ancestors = parents.copy()
    steps: list[tuple[Array, Array]] = []
    for _ in range(len(parents).bit_length() + 1):
        climbing = np.flatnonzero(ancestors != NO_PARENT)
        if len(climbing) == 0:
            return steps
        steps.append((climbing, ancestors[climbing]))
        ancestors[climbing] = ancestors[ancestors[climbing]]
    raise InputError(f"the nodes form a cycle: node {ancestors.max()} is its own ancestor")
