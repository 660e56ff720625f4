"""How a volume is drawn and sliced, as a view file holds it."""

from typing import cast

from renderer.maths.arrays import Array
from renderer.scene.graph import Scene
from renderer.scene.node import Node
from renderer.scene.transfer import TransferFunction
from renderer.scene.volume import SparseVolume, Volume, Voxels
from renderer.viewer import view_schema as schema

_SHARED = ("shaded", "opacity_distance")
_OF_DENSE = ("mode", "method", "step", "level")


def volume_nodes(scene: Scene) -> list[Node]:
    return [Node(scene.table, row) for row in scene.table.rows_holding(Voxels)]


def volume_with_id(scene: Scene, node_id: int) -> Voxels | None:
    return scene.node(node_id).volume if node_id in scene.table.row_of_id else None


def values_of(volume: Voxels) -> Array:
    return volume.values if isinstance(volume, SparseVolume) else cast(Volume, volume).array


def look_of(node: Node) -> schema.Volume:
    volume = node.volume
    assert volume is not None
    own, fields = volume.transfer, {name: getattr(volume, name) for name in _fields_of(volume)}
    return schema.Volume(node.id, schema.Transfer(own.colors, own.opacities, own.window), **fields)


def apply_look(scene: Scene, look: schema.Volume) -> None:
    """By id alone, so that a look which was made for one scan serves the next."""
    if (volume := volume_with_id(scene, look.id)) is not None:
        _give(volume, look)


def check_look(look: schema.Volume) -> None:
    _give(Volume([[[0]]]), look)


def _give(volume: Voxels, look: schema.Volume) -> None:
    for name in _fields_of(volume):
        setattr(volume, name, getattr(look, name))
    volume.transfer = TransferFunction(look.transfer.colors, look.transfer.opacities, look.transfer.window)


def _fields_of(volume: Voxels) -> tuple[str, ...]:
    return _SHARED + _OF_DENSE * isinstance(volume, Volume)
