"""Each instance's visible and full mask, which takes drawing it with nothing in front."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from renderer.batch import anywhere
from renderer.errors import quiet
from renderer.formats.frame import Frame
from renderer.formats.masks import Box, Region, regions_of
from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of, box_corners
from renderer.pipeline.computed import EVER_COMPUTED
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.residents import as_scene
from renderer.scene.camera import Camera
from renderer.scene.extent import posed_positions
from renderer.scene.geometry import Mesh
from renderer.scene.graph import Lineage, Scene
from renderer.scene.table import NO_PARENT

_EVERYWHERE = (-np.inf, -np.inf, np.inf, np.inf)
_SHAPING_SETTINGS = ("clip_planes", "caps", "shading", "state", "shader", "time")


@dataclass(frozen=True, eq=False)
class Label:
    """One node in one view. Both masks end at the frame's edges."""

    id: int
    name: str
    visible: Region = field(repr=False)
    full: Region = field(repr=False)

    @property
    def visible_mask(self) -> Array:
        """bool (H, W): where the node is the nearest surface. No two nodes' overlap."""
        return self.visible.mask

    @property
    def full_mask(self) -> Array:
        """bool (H, W): where the node would be seen if it were alone."""
        return self.full.mask

    @property
    def visible_box(self) -> Box | None:
        """(x, y, width, height), or None for a node that is wholly covered."""
        return self.visible.box

    @property
    def full_box(self) -> Box | None:
        return self.full.box

    @property
    def visible_fraction(self) -> float:
        return self.visible.area / self.full.area


def render_labels(
    scene: Any, camera: Camera | None = None, *, renderer: Renderer | None = None, **settings: Any
) -> dict[int, Label]:
    """A Label for each node that is in the frame, covered or not, by id. The settings are those of `render`."""
    draw = anywhere.render if renderer is None else renderer.render
    posed = as_scene(scene).still(settings.get("time"), settings.pop("animation", None))
    settings |= {"outputs": "instance", "quality": None}
    frame = draw(posed, camera, **settings)
    return Labeller(posed, draw, settings).labels(frame)


class Labeller:
    """Labels any number of views of one posed scene."""

    def __init__(self, scene: Scene, draw: Callable[..., Frame], settings: dict[str, Any]) -> None:
        self._draw = draw
        self._settings = {name: settings.get(name) for name in _SHAPING_SETTINGS}
        world, shown = scene.table.world()
        geometries = scene.table.rows_of_geometries()
        nodes: list[tuple[int, Any]] = [(row, each) for each, rows in geometries.items() for row in rows if shown[row]]
        nodes += [(row, volume) for row, volume in scene.table.shown_volumes() if volume.mode == "first"]
        self._rows = np.array([row for row, _ in nodes], np.int64)
        self._is_in_its_box = [_keeps_to_its_box(geometry, settings) for _, geometry in nodes]
        self._corners = np.array(
            [
                box_corners(bounds_of(posed_positions(scene.table, row, geometry)))
                if getattr(geometry, "is_deformable", False)
                else box_corners(geometry.bounds) @ world[row, :3, :3].T + world[row, :3, 3]
                for row, geometry in nodes
            ]
        ).reshape(-1, 8, 3)
        # Hiding a node hides all below it, so in this copy every node is a root.
        self._flat = flat = scene.still(None)
        flat.lineage, count = Lineage(), len(flat.table)
        flat.table.matrices[:count], flat.table.pivots[:], flat.table.parents[:] = world, 0, NO_PARENT
        flat.table.mark_edited(structure=True)

    def labels(self, frame: Frame) -> dict[int, Label]:
        visible = dict(regions_of(frame.instance))
        full = dict(visible)
        if len(self._rows) > 1:
            for group in _apart(self._spans(frame.camera)):
                alone = self._instances(self._rows[group], frame)
                # A surface that is seen is part of its node, even where a driver rounds an edge two ways.
                is_seen = np.isin(frame.instance, self._flat.table.ids[self._rows[group]])
                full.update(regions_of(np.where(is_seen, frame.instance, alone)))
        nothing = Region.empty(frame.size)
        return {id: Label(id, self._flat.node(id).name, visible.get(id, nothing), full[id]) for id in sorted(full)}

    def _instances(self, rows: Array, frame: Frame) -> Array:
        table = self._flat.table
        table.visible[:], table.visible[rows] = False, True
        table.mark_edited()
        with quiet():  # A node may well be out of the frame.
            return self._draw(self._flat, frame.camera, size=frame.size, outputs="instance", **self._settings).instance

    def _spans(self, camera: Camera) -> Array:
        """For each node, the lowest and highest x and y of the rays that can meet it, whatever the lens does next."""
        corners = self._corners @ camera.view_from_world[:3, :3].T + camera.view_from_world[:3, 3]
        depths = -corners[..., 2:] if camera.is_perspective else np.ones_like(corners[..., 2:])
        rays = corners[..., :2] / np.where(depths > 0, depths, 1)
        is_bounded = (depths > 0).all(axis=1) & np.array(self._is_in_its_box)[:, None]
        return np.where(is_bounded, np.hstack([rays.min(axis=1), rays.max(axis=1)]), _EVERYWHERE)


def _keeps_to_its_box(content: object, settings: dict[str, Any]) -> bool:
    """Points and lines reach past their vertices by a number of pixels, and a shader may put them anywhere."""
    if not isinstance(content, Mesh) or content in EVER_COMPUTED or settings.get("shader") or settings.get("state"):
        return False
    return not any(part.material.shader or part.material.state for part in content.parts)


def _apart(spans: Array) -> Iterator[Sequence[int]]:
    """Groups of nodes that cannot cover each other, and so can share a frame."""
    group_of = np.zeros(len(spans), np.int64)
    left, bottom, right, top = np.ascontiguousarray(spans.T)
    for node, (x0, y0, x1, y1) in enumerate(spans.tolist()):
        meets = (left[:node] <= x1) & (right[:node] >= x0) & (bottom[:node] <= y1) & (top[:node] >= y0)
        taken = group_of[:node][meets]
        group_of[node] = np.bincount(taken, minlength=taken.max(initial=0) + 2).argmin()
    return (np.flatnonzero(group_of == group).tolist() for group in range(group_of.max() + 1))
