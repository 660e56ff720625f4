"""A plane through a volume, shown by a node that is added to the scene."""

import numpy as np

from renderer.maths.arrays import Array, direction, float_array
from renderer.maths.bounds import bounds_of, box_corners
from renderer.maths.transforms import transform_points
from renderer.scene.color_maps import ColorMap
from renderer.scene.graph import Scene
from renderer.scene.node import Node, row_in_copy
from renderer.scene.volume import Volume
from renderer.viewer import view_schema as schema
from renderer.viewer.section import Section
from renderer.viewer.volume_looks import volume_with_id

NODE_NAME = "viewer's slice"
_KNOB_SHARE = 0.42


class Slice:
    """Its node is not below the volume's, so that the volume can be hidden and its slices stay."""

    def __init__(self, scene: Scene, source: Node, plane: Section, is_colored: bool = False) -> None:
        assert isinstance(source.volume, Volume)
        self._scene, self.source, self.volume = scene, source, source.volume
        self.plane = plane
        """In the volume's own space."""
        self.is_colored = is_colored
        """By the transfer function. It is otherwise grey."""
        self.node = scene.add(None, name=NODE_NAME)
        self._cut: object = None
        self.refresh()

    @property
    def is_in_scene(self) -> bool:
        return all(row_in_copy(self._scene.table, node) is not None for node in (self.source, self.node))

    @property
    def color_map(self) -> ColorMap:
        return self.volume.transfer.color_map if self.is_colored else ColorMap("gray", self.volume.survey.window)

    @property
    def handle(self) -> Section:
        """The plane in world space, through its knob. That is off the middle, which other slices pass through too."""
        matrix, plane = self.node.matrix, self.plane
        aside = np.roll(np.abs(plane.normal), 1) * np.ptp(self.volume.bounds, axis=0) * _KNOB_SHARE
        knob = plane.point + aside - plane.normal * (aside @ plane.normal)
        normal = np.linalg.pinv(matrix[:3, :3]).T @ plane.normal
        return Section(normal / (np.linalg.norm(normal) or 1), transform_points(matrix, knob[None])[0])

    @property
    def reach(self) -> Array:
        """The volume's box in world space."""
        return bounds_of(transform_points(self.node.matrix, box_corners(self.volume.bounds)))

    def slide_to(self, world_point: Array) -> None:
        """As near as it can come without leaving the volume."""
        matrix = self.node.matrix
        point = np.linalg.pinv(matrix[:3, :3]) @ (world_point - matrix[:3, 3])
        self.plane = self.plane.at(float(self.plane.normal @ point), self.volume.bounds)

    def face(self, world_normal: Array) -> None:
        self.plane = Section(direction(self.node.matrix[:3, :3].T @ world_normal, "normal"), self.plane.point)

    def refresh(self) -> None:
        """Catch up with the plane, and with the volume's place, values and colours."""
        if not np.array_equal(matrix := self.source.world_matrix, self.node.matrix):
            self.node.matrix = matrix
        volume = self.volume
        colors = (volume.transfer.colors, volume.transfer.window) if self.is_colored else None
        if (cut := (self.plane, volume.data_token, volume.spacing, colors)) != self._cut:
            self._cut, self.node.mesh = cut, volume.slice(self.plane.point, self.plane.normal, self.color_map)

    def remove(self) -> None:
        if row_in_copy(self._scene.table, self.node) is not None:
            self._scene.remove(self.node)

    def record(self) -> schema.Slice:
        point, normal = (tuple(each.tolist()) for each in (self.plane.point, self.plane.normal))
        return schema.Slice(self.source.id, point, normal, self.is_colored, self.node.visible)


def plane_of(record: schema.Slice) -> Section:
    direction(record.normal, "a slice's normal")
    normal = np.array(record.normal)
    # One that is of unit length already is left alone, so that the picture comes back to the bit.
    length = float(np.linalg.norm(normal))
    return Section(normal if abs(length - 1) < 1e-12 else normal / length, float_array(record.point, "point", (3,)))


def replace_slices(scene: Scene, records: list[schema.Slice]) -> list[Slice]:
    """Those of volumes that the scene lacks are left out."""
    for node in [node for node in scene.nodes if node.name == NODE_NAME]:
        scene.remove(node)
    slices = []
    for record in records:
        if isinstance(volume_with_id(scene, record.volume), Volume):
            slices.append(Slice(scene, scene.node(record.volume), plane_of(record), record.colored))
            slices[-1].node.visible = record.visible
    return slices
