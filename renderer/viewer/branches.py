"""A node together with all that is below it."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.scene.extent import posed_positions
from renderer.scene.geometry import Geometry, Points
from renderer.scene.graph import Scene
from renderer.scene.node import Node, row_of
from renderer.scene.table import NO_PARENT, NodeTable


def children_by_row(table: NodeTable) -> dict[int, list[int]]:
    """The roots are under NO_PARENT."""

    def compute() -> dict[int, list[int]]:
        children: dict[int, list[int]] = {NO_PARENT: []}
        rows = table.live_rows()
        for row, parent in zip(rows.tolist(), table.parents[rows].tolist(), strict=True):
            children.setdefault(parent, []).append(row)
        return children

    return table.derived("children", table.structure_revision, compute)


def branch_rows(table: NodeTable, node: Node) -> Array:
    children, rows = children_by_row(table), [row_of(table, node, "node")]
    for row in rows:
        rows += children.get(row, [])  # The list grows as it is walked.
    return np.array(rows)


def ancestors(node: Node) -> list[Node]:
    """Its parent first."""
    found = []
    while (parent := node.parent) is not None:
        found.append(node := parent)
    return found


def scene_of_branch(scene: Scene, node: Node) -> Scene:
    """A stand-in to frame: just the branch's visible geometry, where it is drawn in the world."""
    table, branch = scene.table, Scene()
    world, is_shown = table.world()
    rows = branch_rows(table, node)
    rows = rows[is_shown[rows]]
    contents, matrices = [table.contents[row] for row in rows.tolist()], world[rows]
    for place, content in enumerate(contents):
        if isinstance(content, Geometry) and content.is_deformable:  # Its joints and weights do not come along.
            contents[place] = Points(content.drawn_positions(posed_positions(table, int(rows[place]), content)))
            matrices[place] = np.eye(4)
    branch.add_many(contents, matrices)
    branch.up = scene.up
    return branch
