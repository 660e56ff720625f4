"""What the user has done with the scene's volumes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from renderer.scene.graph import Scene
from renderer.scene.node import Node
from renderer.scene.volume import Volume
from renderer.viewer.section import Section
from renderer.viewer.slices import Slice, replace_slices
from renderer.viewer.volume_looks import apply_look, look_of, volume_nodes, volume_with_id

if TYPE_CHECKING:
    from renderer.viewer.session import Session
    from renderer.viewer.view_files import SavedView


class VolumeTools:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.slices: list[Slice] = []
        self.shows_color_bar = True
        self._chosen_id = 0
        self._edited_ids: set[int] = set()

    @property
    def node(self) -> Node | None:
        """The volume that the panel edits: the one that was last selected, or else the first."""
        scene = self._session.scene
        if volume_with_id(scene, self._chosen_id) is not None:
            return scene.node(self._chosen_id)
        return next(iter(volume_nodes(scene)), None)

    def edit(self, target: object, **fields: Any) -> None:
        """Set fields of that volume, or of its transfer function."""
        for name, value in fields.items():
            setattr(target, name, value)
        if (node := self.node) is not None:
            self._edited_ids.add(node.id)

    def keep_looks(self) -> None:
        """Through a reload, as if the user had edited every volume."""
        self._edited_ids = {node.id for node in volume_nodes(self._session.scene)}

    def add_slice(self, axis: int | None = None) -> None:
        """Across one of the volume's own axes: by default, the one that is nearest to the view's."""
        node, session = self.node, self._session
        if node is None or not isinstance(node.volume, Volume):
            session.messages.note("There is no dense volume to slice")
            return
        if axis is None:
            axis = int(np.abs(session.navigator.orbit.axes[2] @ node.world_matrix[:3, :3]).argmax())
        # On a layer of samples, which it then shows as they are.
        middle = (np.array(node.volume.array.shape) - 1) // 2 * node.volume.spacing
        self.slices.append(Slice(session.scene, node, Section(np.eye(3)[axis], middle)))

    def tidy(self) -> None:
        if (selection := self._session.selection) is not None and selection.volume is not None:
            self._chosen_id = selection.id
        for each in self.slices.copy():
            if each.is_in_scene:
                each.refresh()
            else:
                self.remove_slice(each)

    def remove_slice(self, which: Slice) -> None:
        self.slices.remove(which)
        if self._session.selection == which.node:
            self._session.select(None)
        which.remove()

    def move_to(self, scene: Scene, is_same_model: bool) -> None:
        """Call it while the session still has the last scene. Another version of that keeps the edits and slices."""
        before, records = self._session.scene, [each.record() for each in self.slices if each.is_in_scene]
        for each in self.slices:
            each.remove()
        if not is_same_model:
            self._edited_ids, records = set(), []
        for node in volume_nodes(before):
            if node.id in self._edited_ids and node.volume is not volume_with_id(scene, node.id):
                apply_look(scene, look_of(node))
        self.slices = replace_slices(scene, records) if records else []

    def restore(self, view: "SavedView") -> None:
        self.slices, self.shows_color_bar = replace_slices(self._session.scene, view.slices), view.color_bar
        self._edited_ids = {look.id for look in view.volumes}
