"""The scene: a tree of nodes, and the light around it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, index_array, read_only
from renderer.maths.bounds import bounds_of
from renderer.maths.transforms import affine_matrices, axis_vector
from renderer.scene.camera import Camera
from renderer.scene.environment import Environment
from renderer.scene.extent import outline_points
from renderer.scene.node import Node, row_of
from renderer.scene.revisions import Revised
from renderer.scene.table import NO_PARENT, Content, NodeTable, tree_depths

_IDENTITY = np.eye(4)


class Scene:
    """Plain data: it needs no GL context, it pickles, and any number of renderers can draw it."""

    def __init__(self) -> None:
        self.table = NodeTable()
        self._environment: Environment | None = Environment()
        self._up = np.array([0.0, 1.0, 0.0])
        self._nodes: tuple[int, tuple[Node, ...]] = (0, ())
        self._last_posed: tuple[int, tuple[Node, ...], Array] = (0, (), np.zeros(0, np.int64))

    def __repr__(self) -> str:
        return f"Scene({len(self.table.row_of_id)} nodes)"

    @property
    def environment(self) -> Environment | None:
        """The built-in studio unless it is set to another, or to None."""
        return self._environment

    @environment.setter
    def environment(self, value: Environment | None) -> None:
        if not isinstance(value, Environment | None):
            raise InputError(f"environment must be an Environment or None, not {type(value).__name__}")
        self._environment = value

    @property
    def up(self) -> Array:
        """Which way is up for automatic cameras and the environment. Setting it, to "z" say, moves no node."""
        return read_only(self._up)

    @up.setter
    def up(self, value: str | ArrayLike) -> None:
        self._up = axis_vector(value, "up")

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Every node, in the order in which they were added."""
        table = self.table
        if self._nodes[0] != table.structure_revision:
            self._nodes = table.structure_revision, tuple(Node(table, row) for row in table.live_rows().tolist())
        return self._nodes[1]

    @property
    def cameras(self) -> list[Camera]:
        """The cameras that nodes hold, such as a file's own, each placed where its node is now."""
        contents: list[Any] = self.table.contents
        return [contents[row].placed(self.table.world()[0][row]) for row in self.table.rows_holding(Camera)]

    @property
    def bounds(self) -> Array:
        """The lowest and highest corner of the visible geometry in world space, (2, 3). Zeros if there is none."""
        return read_only(self.table.derived("bounds", self.revision, lambda: bounds_of(self.outline().T)))

    @property
    def revision(self) -> object:
        """Differs after any edit that could change the picture."""
        return self.table.revision, Revised.latest_edit, self._environment, self._up.tobytes()

    def outline(self) -> Array:
        """(3, N) world points whose convex hull holds the visible geometry closely."""
        return outline_points(self.table)

    def node(self, key: int | str) -> Node:
        """The node with this id, or the first with this name."""
        if isinstance(key, str):
            row = next((row for row in self.table.live_rows().tolist() if self.table.names[row] == key), None)
        else:
            row = self.table.row_of_id.get(key)
        if row is None:
            raise InputError(f"the scene has no node with the {'name' if isinstance(key, str) else 'id'} {key!r}")
        return Node(self.table, row)

    def add(
        self,
        content: Any = None,
        matrix: ArrayLike | None = None,
        parent: Node | None = None,
        id: int | None = None,
        *,
        name: str | None = None,
        pivot: ArrayLike | None = None,
        visible: bool = True,
    ) -> Node:
        """Add a node that holds geometry, a light, a camera, a trimesh object or another scene, or None for a group.

        Another scene's nodes are copied below the new node, and get new ids. If it has just one, and that
        one has no transform, the new node holds its content directly.
        """
        table = self.table
        if type(content).__module__.startswith("trimesh"):
            from renderer.scene.trimesh_adapter import from_trimesh

            content = from_trimesh(content, Scene)
        source = None
        if isinstance(content, Scene):
            source, content = _copy_of_tree(content.table), None
            if len(source["contents"]) == 1 and source["visible"][0] and (source["matrices"] == _IDENTITY).all():
                content, source = source["contents"][0], None
        _check_content(content)
        # Everything is checked before anything changes, so a refused call leaves the scene as it was.
        checked_matrix = _IDENTITY if matrix is None else affine_matrices(matrix, "matrix")
        checked_pivot = 0 if pivot is None else float_array(pivot, "pivot", (3,))
        parent_row = NO_PARENT if parent is None else row_of(table, parent, "parent")
        node_id = None if id is None else table.checked_id(id)
        row = table.new_row(content, str(getattr(content, "name", "") if name is None else name), node_id)
        table.matrices[row], table.pivots[row] = checked_matrix, checked_pivot
        table.parents[row], table.visible[row] = parent_row, bool(visible)
        if source is not None:
            rows = self._add_rows(source["contents"], source["matrices"], source["parents"], source["names"], row)
            table.pivots[rows], table.visible[rows] = source["pivots"], source["visible"]
        return Node(table, row)

    def add_many(
        self,
        contents: Sequence[Content],
        matrices: ArrayLike,
        parents: ArrayLike | None = None,
        names: Sequence[str] | None = None,
    ) -> list[Node]:
        """Add many nodes at once. `parents` gives each one's parent as a place in `contents`, or -1 for none."""
        count = len(contents)
        for content in {id(content): content for content in contents}.values():
            _check_content(content)
        checked_matrices = affine_matrices(matrices, "matrices", (count, 4, 4))
        places = np.full(count, NO_PARENT)
        if parents is not None:
            places = index_array(np.add(parents, 1), "parents + 1", (count,), count + 1) - 1
            tree_depths(places)
        if names is not None and len(names) != count:
            raise InputError(f"names has {len(names)} entries, but contents has {count}")
        rows = self._add_rows(contents, checked_matrices, places, names or [""] * count, NO_PARENT)
        return [Node(self.table, row) for row in rows.tolist()]

    def remove(self, node: Node) -> None:
        """Remove a node and all that is below it."""
        self.table.remove(row_of(self.table, node, "node"))

    def set_matrices(self, nodes: Iterable[Node], matrices: ArrayLike) -> None:
        """Set many nodes' matrices from one (N, 4, 4) array. Each is relative to its node's parent."""
        table, nodes = self.table, tuple(nodes)
        revision, last_nodes, rows = self._last_posed
        # A simulation passes the same handles every frame, and tuples of the same objects compare at C speed.
        if revision != table.structure_revision or nodes != last_nodes:
            rows = np.array([row_of(table, node, "each of nodes") for node in nodes], np.int64)
            self._last_posed = table.structure_revision, nodes, rows
        table.matrices[rows] = affine_matrices(matrices, "matrices", (len(rows), 4, 4))
        table.mark_edited()

    def _add_rows(
        self, contents: Sequence[Content], matrices: Array, parents: Array, names: Sequence[str], root: int
    ) -> Array:
        table = self.table
        rows = np.array([table.new_row(*entry, None) for entry in zip(contents, names, strict=True)], np.int64)
        table.matrices[rows] = matrices
        table.parents[rows] = np.where(parents == NO_PARENT, root, rows[parents])
        return rows


def _check_content(content: object) -> None:
    if not isinstance(content, Content):
        hint = (
            ": read a file with renderer.load first"
            if isinstance(content, str) or hasattr(content, "__fspath__")
            else ""
        )
        raise InputError(f"a scene cannot hold a {type(content).__name__}{hint}")


def _copy_of_tree(table: NodeTable) -> dict[str, Any]:
    """The live rows' columns, with parents renumbered as places in them."""
    rows = table.live_rows()
    place_of_row = np.full(len(table) + 1, NO_PARENT)
    place_of_row[rows] = np.arange(len(rows))
    return {
        "contents": [table.contents[row] for row in rows.tolist()],
        "names": [table.names[row] for row in rows.tolist()],
        "parents": place_of_row[table.parents[rows]],
        **{name: getattr(table, name)[rows] for name in ("matrices", "pivots", "visible")},
    }
