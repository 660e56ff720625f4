"""Finding what is under the cursor, by rendering the few pixels about it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from renderer.gpu.context import Context
from renderer.maths.arrays import Array, Size
from renderer.pipeline.renderer import Renderer
from renderer.scene.camera import Camera
from renderer.scene.geometry import Mesh
from renderer.scene.graph import Scene
from renderer.scene.node import Node
from renderer.viewer.rays import Pixel, cropped, point_at

_SIDE = 9
"""A click this near counts, so that a thin line or a point can be hit."""
_OUTPUTS = {"instance": np.int32, "triangle": np.int32, "depth": np.float32}
_SHAPING_SETTINGS = ("clip_planes", "caps", "time", "animation", "state", "shader", "visibility")


class Pick(NamedTuple):
    node: Node
    face: int
    triangle: int
    position: Array
    """In world space."""


def pick(
    renderer: Renderer,
    context: Context,
    scene: Scene,
    camera: Camera,
    size: Size,
    pixel: Pixel,
    settings: Mapping[str, Any],
) -> Pick | None:
    centre = math.floor(pixel[0]) + 0.5, math.floor(pixel[1]) + 0.5
    close_up = cropped(camera, size, centre, _SIDE)
    shaping = {name: settings[name] for name in _SHAPING_SETTINGS}
    # `render` would warn of an empty frame at every miss.
    *_, last = renderer.steps(scene, close_up, outputs=tuple(_OUTPUTS), samples=1, **shaping)
    seen = {name: np.empty((_SIDE, _SIDE), kind) for name, kind in _OUTPUTS.items()}
    with context.current():
        for name, array in seen.items():
            last.targets[name].read_into(name, array)
    hits = np.argwhere(seen["instance"])
    if len(hits) == 0:
        return None
    row, column = hits[np.square(hits - _SIDE // 2).sum(axis=1).argmin()].tolist()
    instance, triangle, depth = (array[row, column].item() for array in seen.values())
    position = point_at(close_up, (_SIDE, _SIDE), (column + 0.5, row + 0.5), depth)
    node = scene.node(instance)
    face = int(node.mesh.source_faces[triangle]) if isinstance(node.mesh, Mesh) else triangle
    return Pick(node, face, triangle, position)
