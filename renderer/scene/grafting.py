"""Copying one scene's nodes into another, with the skins, weights and animations that refer to them."""

from collections.abc import Sequence

import numpy as np

from renderer.maths.arrays import Array
from renderer.scene.animation import Animation
from renderer.scene.geometry import Geometry
from renderer.scene.material import Material
from renderer.scene.node import Node, row_in_copy
from renderer.scene.table import NO_PARENT, Binding, Content, NodeTable


class Graft:
    """A snapshot of a tree, so that a scene can be added to itself."""

    def __init__(self, table: NodeTable, animations: Sequence[Animation]) -> None:
        self._source, self._animations = table.copy(table.revision), tuple(animations)
        self._rows = table.live_rows()
        self.contents = [table.contents[row] for row in self._rows.tolist()]
        if table.posed_materials:
            repainted = {content: self._repainted(content) for content in set(self.contents)}
            self.contents = [repainted[content] for content in self.contents]

    @property
    def is_one_plain_node(self) -> bool:
        """Whether the new node can hold the content itself, and lose nothing."""
        source, rows = self._source, self._rows
        if len(rows) != 1 or self._animations or source.skins:
            return False
        morphing = getattr(self.contents[0], "morphing", None)
        if morphing is not None and (source.weights[source.weight_span(rows[0])] != morphing.weights).any():
            return False
        return bool(source.visible[rows[0]] and (source.matrices[rows] == np.eye(4)).all())

    def attach(self, table: NodeTable, root: int) -> list[Animation]:
        """Put the copies below a row, and return the animations that move them."""
        source, old = self._source, self._rows
        new = table.new_rows(self.contents, [source.names[row] for row in old.tolist()])
        new_of_old = np.zeros(len(source) + 1, np.int64)
        new_of_old[old], new_of_old[NO_PARENT] = new, root
        table.parents[new] = new_of_old[source.parents[old]]
        for column in ("matrices", "pivots", "visible"):
            getattr(table, column)[new] = getattr(source, column)[old]
        for row, (joints, joint_from_bind) in source.skins.items():
            table.skins[int(new_of_old[row])] = Binding(new_of_old[joints], joint_from_bind)
        for row in source.morphed_rows():
            table.weights[table.weight_span(int(new_of_old[row]))] = source.weights[source.weight_span(row)]
        return [self._retargeted(animation, table, new_of_old) for animation in self._animations]

    def _repainted(self, content: Content) -> Content:
        """Poses of one scene share its meshes, but each copy must keep the materials of its own time."""
        posed = self._source.posed_materials
        if not isinstance(content, Geometry) or not any(part.material in posed for part in content.parts):
            return content
        return content.with_material([p._replace(material=posed.get(p.material, p.material)) for p in content.parts])

    def _retargeted(self, animation: Animation, table: NodeTable, new_of_old: Array) -> Animation:
        channels = []
        for channel in animation.channels:
            target = channel.target
            if isinstance(target, Material):
                channels.append(channel.retargeted(self._source.posed_materials.get(target, target)))
            elif (row := row_in_copy(self._source, target)) is not None:
                channels.append(channel.retargeted(Node(table, int(new_of_old[row]))))
        return Animation(channels, animation.name)
