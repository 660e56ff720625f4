"""The scene: a tree of nodes, and the light around it."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, index_array, number, one_of, read_only
from renderer.maths.bounds import bounds_of
from renderer.maths.transforms import affine_matrices, axis_vector
from renderer.scene.animation import Animation
from renderer.scene.camera import Camera
from renderer.scene.environment import Environment
from renderer.scene.extent import outline_points
from renderer.scene.grafting import Graft
from renderer.scene.node import Node, row_of
from renderer.scene.playback import AnimationKey, chosen_animations, posed_table
from renderer.scene.revisions import Revised
from renderer.scene.table import NO_PARENT, Content, NodeTable, tree_depths

_IDENTITY = np.eye(4)


class Lineage:
    """What a scene and its poses have in common, so that a renderer keeps one set of batches for them all."""


class Scene:
    """Plain data: it needs no GL context, it pickles, and any number of renderers can draw it."""

    def __init__(self) -> None:
        self.table = NodeTable()
        self._environment: Environment | None = Environment()
        self._up = np.array([0.0, 1.0, 0.0])
        self.lineage = Lineage()
        self._animations: tuple[Animation, ...] = ()
        self._variant: str | None = None
        self._forget_handles()

    def _forget_handles(self) -> None:
        self._nodes: tuple[object, tuple[Node, ...]] = (None, ())
        self._last_posed: tuple[object, tuple[Node, ...], Array] = (None, (), np.zeros(0, np.int64))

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

    @property
    def animations(self) -> tuple[Animation, ...]:
        return self._animations

    @property
    def variants(self) -> tuple[str, ...]:
        """The names of the sets of materials that the meshes offer."""
        return tuple(dict.fromkeys(name for geometry in self.table.rows_of_geometries() for name in geometry.variants))

    @property
    def variant(self) -> str | None:
        """One of `variants`, or None for the meshes' own materials. Setting it changes no other scene."""
        return self._variant

    @variant.setter
    def variant(self, name: str | None) -> None:
        self._variant = one_of(name, "variant", (None, *self.variants))
        for geometry, rows in self.table.rows_of_geometries().items():
            if geometry.variants and (twin := geometry.in_variant(name)).parts != geometry.parts:
                for row in rows:
                    self.table.contents[row] = twin
                self.table.mark_edited(structure=True)

    def add_animation(self, animation: Animation) -> Animation:
        if not isinstance(animation, Animation):
            raise InputError(f"animation must be an Animation, not a {type(animation).__name__}")
        for channel in animation.channels:
            if isinstance(channel.target, Node):
                row_of(self.table, channel.target, "each channel's target")
        self._animations += (animation,)
        return animation

    def at(self, time: float | None, animation: AnimationKey | Sequence[AnimationKey] | None = None) -> "Scene":
        """A copy, posed `time` seconds into an animation, or at rest for None. It shares meshes and materials.

        `animation` is a name, a number, or a list of those to play together. The default is the first.
        """
        chosen = chosen_animations(self._animations, animation)
        posed = copy.copy(self)
        posed.table = posed_table(self.table, *(((), 0.0) if time is None else (chosen, number(time, "time"))))
        posed._forget_handles()
        return posed

    def still(self, time: float | None, animation: AnimationKey | Sequence[AnimationKey] | None = None) -> "Scene":
        """As `at`, but with no animations, so that the `time` setting reaches only its shaders."""
        posed = self.at(time, animation)
        posed._animations = ()
        return posed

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
        """Add a node that holds geometry, a volume, a light, a camera, a trimesh object or a scene; None is a group.

        Another scene's nodes are copied below the new node, and get new ids, and its animations join this
        scene's. If it has just one node, which has no transform and cannot move, the new node holds its content.
        """
        table = self.table
        if type(content).__module__.startswith("trimesh"):
            from renderer.scene.trimesh_adapter import from_trimesh

            content = from_trimesh(content, Scene)
        graft = None
        if isinstance(content, Scene):
            graft, content = Graft(content.table, content.animations), None
            if graft.is_one_plain_node:
                content, graft = graft.contents[0], None
        _check_content(content)
        # Everything is checked before anything changes, so a refused call leaves the scene as it was.
        checked_matrix = _IDENTITY if matrix is None else affine_matrices(matrix, "matrix")
        checked_pivot = 0 if pivot is None else float_array(pivot, "pivot", (3,))
        parent_row = NO_PARENT if parent is None else row_of(table, parent, "parent")
        node_id = None if id is None else table.checked_id(id)
        row = table.new_row(content, str(getattr(content, "name", "") if name is None else name), node_id)
        table.matrices[row], table.pivots[row] = checked_matrix, checked_pivot
        table.parents[row], table.visible[row] = parent_row, bool(visible)
        if graft is not None:
            self._animations += tuple(graft.attach(table, row))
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
        rows = self.table.new_rows(contents, names or [""] * count)
        self.table.matrices[rows] = checked_matrices
        self.table.parents[rows] = np.where(places == NO_PARENT, NO_PARENT, rows[places])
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


def _check_content(content: object) -> None:
    if not isinstance(content, Content):
        hint = (
            ": read a file with renderer.load first"
            if isinstance(content, str) or hasattr(content, "__fspath__")
            else ": make a renderer.Volume of it first"
            if isinstance(content, np.ndarray) and content.ndim == 3
            else ""
        )
        raise InputError(f"a scene cannot hold a {type(content).__name__}{hint}")
