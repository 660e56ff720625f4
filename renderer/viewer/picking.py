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
from renderer.viewer.cloud_picking import Ray, cloud_hit, voxel_at
from renderer.viewer.rays import Pixel, cropped, depth_of, point_at

_SIDE = 9
"""A click this near counts, so that a thin line or a point can be hit."""
_VISIBLE_OPACITY, _HIDING_OPACITY = 0.03, 0.5
"""What a volume needs to be picked: before the background, and before a surface."""
_OUTPUTS = {"instance": np.int32, "triangle": np.int32, "depth": np.float32}
_SHAPING_SETTINGS = ("clip_planes", "caps", "time", "animation", "state", "shader", "visibility")


class Pick(NamedTuple):
    node: Node
    face: int
    triangle: int
    position: Array
    """In world space."""
    voxel: tuple[tuple[int, ...], float] | None = None
    """In a volume, the nearest sample's indices and value."""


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
    solid = _solid_pick(renderer, context, scene, camera, size, centre, settings)
    start, ahead = (point_at(camera, size, centre, depth) for depth in (0.0, 1.0))
    farthest = depth_of(camera, solid.position) if solid else math.inf if camera.far is None else camera.far
    ray = Ray(start, ahead - start, (camera.near or 0.0, farthest)).within(np.reshape(settings["clip_planes"], (-1, 4)))
    posed = scene.at(settings["time"], settings["animation"]) if scene.table.shown_volumes() else scene
    world, least = posed.table.world()[0], _HIDING_OPACITY if solid else _VISIBLE_OPACITY
    clouds = [(row, volume) for row, volume in posed.table.shown_volumes() if volume.mode != "first"]
    hits = [
        (hit.depth, row) for row, own in clouds if (hit := cloud_hit(own, world[row], ray)) and hit.opacity >= least
    ]
    found = Pick(Node(scene.table, min(hits)[1]), -1, -1, start + ray.along * min(hits)[0]) if hits else solid
    if found is None or found.node.volume is None:
        return found
    return found._replace(voxel=voxel_at(found.node.volume, posed.node(found.node.id).world_matrix, found.position))


def _solid_pick(
    renderer: Renderer,
    context: Context,
    scene: Scene,
    camera: Camera,
    size: Size,
    centre: Pixel,
    settings: Mapping[str, Any],
) -> Pick | None:
    shaping = {name: settings[name] for name in _SHAPING_SETTINGS}
    if not _depends_on_pixels(scene, shaping):
        camera, size, centre = cropped(camera, size, centre, _SIDE), (_SIDE, _SIDE), (_SIDE / 2, _SIDE / 2)
    # `render` would warn of an empty frame at every miss.
    *_, last = renderer.steps(scene, camera, size=size, outputs=tuple(_OUTPUTS), samples=1, **shaping)
    seen = {name: np.empty(size[::-1], kind) for name, kind in _OUTPUTS.items()}
    with context.current():
        for name, array in seen.items():
            last.targets[name].read_into(name, array)
    hits = np.argwhere(seen["instance"])
    offsets = np.abs(hits + 0.5 - centre[::-1])
    if not (is_near := offsets.max(axis=1) < _SIDE / 2).any():
        return None
    row, column = hits[is_near][np.square(offsets[is_near]).sum(axis=1).argmin()].tolist()
    instance, triangle, depth = (array[row, column].item() for array in seen.values())
    position = point_at(camera, size, (column + 0.5, row + 0.5), depth)
    node = scene.node(instance)
    face = int(node.mesh.source_faces[triangle]) if isinstance(node.mesh, Mesh) and triangle >= 0 else triangle
    return Pick(node, face, triangle, position)


def _depends_on_pixels(scene: Scene, settings: Mapping[str, Any]) -> bool:
    """A scissor is given in the whole picture's pixels, and a shader may read them or the camera."""
    if settings["shader"] or settings["state"]:
        return True
    materials = scene.table.materials()
    return any(each.shader or (each.state and each.state.scissor) for each in materials)
