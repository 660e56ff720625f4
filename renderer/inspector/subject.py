"""The one view that the inspector is asked about."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from renderer.errors import InputError, quiet
from renderer.formats.frame import Frame
from renderer.maths.arrays import Array
from renderer.pipeline.renderer import Renderer, default_renderer, frame_size
from renderer.pipeline.residents import as_scene
from renderer.pipeline.shot import Sight
from renderer.pipeline.sighting import sight_of
from renderer.pipeline.tiles import needs_tiles
from renderer.pipeline.tracing import Tracer
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry, Mesh
from renderer.scene.node import Node, row_of


class Subject:
    def __init__(self, scene: Any, camera: Camera | None, renderer: Renderer | None, keywords: dict[str, Any]) -> None:
        self.scene, self.renderer, self._keywords = as_scene(scene), renderer or default_renderer(), keywords
        with self.renderer.opened() as (bench, residents):
            self.posed, self.settings = residents.posed(self.scene, keywords)
        self.size = frame_size([] if camera is None else [camera], self.settings)
        self.camera = Camera.frame(self.posed, self.size) if camera is None else camera
        if self.camera.distortion is not None:
            raise InputError("a distorted picture is put together from plain ones: inspect it without the distortion")
        if needs_tiles(self.size, bench.context.max_size):
            raise InputError(f"a picture of {self.size[0]}x{self.size[1]} is drawn in tiles: inspect a smaller one")

    @contextmanager
    def seen(self) -> Iterator[tuple[Workbench, Sight]]:
        with self.renderer.opened() as (bench, residents):
            shot = residents.shot(self.posed, self.size, self.settings)
            yield bench, sight_of(bench, shot, View(self.camera, self.size))

    def render(self, tracer: Tracer | None = None, **changes: Any) -> Frame:
        """An empty frame is as good a subject as any, so nothing warns of one."""
        keywords: dict[str, Any] = self._keywords | {"progress": False} | changes
        with self.renderer.opened(tracer), quiet():
            return self.renderer.render(self.scene, self.camera, **keywords)

    def node_of(self, node: Node | int) -> tuple[Node, Geometry]:
        """From a node of the scene, or its id."""
        found = self.scene.node(int(node)) if isinstance(node, int | np.integer) else node
        row_of(self.scene.table, found, "node")
        if found.mesh is None:
            raise InputError(f"{found!r} has no mesh")
        return found, found.mesh

    def items_of(self, sight: Sight, node: Node) -> Array:
        return np.flatnonzero(sight.shot.scene.layout.rows == row_of(self.scene.table, node, "node"))

    def node_at(self, sight: Sight, item: int) -> Node:
        return self.scene.node(int(self.posed.table.ids[sight.shot.scene.layout.rows[item]]))


def face_of(geometry: Geometry, triangle: int) -> int:
    """As the `face` output counts."""
    return int(geometry.source_faces[triangle]) if isinstance(geometry, Mesh) else triangle


def label_of(node: Node) -> str:
    """Names come from files, so their control characters are escaped."""
    return f"{node.id} {node.name!r}" if node.name else str(node.id)
