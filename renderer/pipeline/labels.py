"""Outputs that follow in float64 from each pixel's node, triangle and depth: faces, points, weights and flow."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array
from renderer.maths.transforms import transform_points
from renderer.maths.triangles import cross, dot
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.graph import Scene
from renderer.scene.node import Node


class Next(NamedTuple):
    """Where flow leads."""

    scene: Scene
    camera: Camera


def nexts_of(scene: Scene, cameras: list[Camera], has_flow: bool, next_cameras: Any, later: Scene | None) -> list[Next]:
    if has_flow == (next_cameras is None and later is None):
        raise InputError("the flow output goes with next_camera= or next_scene=, and neither works without the other")
    following = cameras if next_cameras is None else list(next_cameras) if isinstance(next_cameras, Iterable) else []
    if len(following) != len(cameras) or not all(isinstance(camera, Camera) for camera in following):
        raise InputError("there must be one next Camera for each camera")
    return [Next(scene if later is None else later, camera) for camera in following]


class Elements:
    """The corners of a scene's triangles, segments and points, as they are posed."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._vertices: dict[int, Array] = {}

    def by_node(self, instances: Array) -> Iterator[tuple[Node, Array]]:
        """Each node among some ids, and the places where it is."""
        order = np.flatnonzero(instances)
        order = order[np.argsort(instances[order], kind="stable")]
        for places in np.split(order, np.flatnonzero(np.diff(instances[order])) + 1) if len(order) else ():
            yield self.scene.node(int(instances[places[0]])), places

    def corners(self, instances: Array, numbers: Array) -> Array:
        """(3 axes, 3 corners, N) in the world. A segment repeats its second end, and a point its only one.

        A volume's surface has no corners, and gives NaN.
        """
        corners = np.full((3, 3, len(instances)), np.nan)
        for node, places in self.by_node(instances):
            if node.mesh is not None:
                corners[:, :, places] = self.vertices(node).take(_vertex_numbers(node.mesh, numbers[places]).T, axis=1)
        return corners

    def vertices(self, node: Node) -> Array:
        if node.id not in self._vertices:
            self._vertices[node.id] = np.ascontiguousarray(node.world_positions.T)
        return self._vertices[node.id]


def _vertex_numbers(geometry: Geometry | None, numbers: Array) -> Array:
    if isinstance(geometry, Mesh):
        return geometry.faces.take(numbers, axis=0)
    return geometry.segments[numbers][:, [0, 1, 1]] if isinstance(geometry, Lines) else numbers[:, None].repeat(3, 1)


def weights_along(corners: Array, points: Array, directions: Array) -> Array:
    """(3, N): where the line through each point meets its triangle's plane, or passes nearest to its segment."""
    first, second, offsets = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], points - corners[:, 0]
    across_first, across_second = cross(directions, first), cross(directions, second)
    areas = dot(first, across_second)
    with np.errstate(all="ignore"):
        weights = np.array([dot(offsets, across_second), -dot(offsets, across_first)]) / areas
        if (is_flat := (corners[:, 1] == corners[:, 2]).all(axis=0) | (areas == 0)).any():
            shares = dot(cross(directions, offsets), across_first) / dot(across_first, across_first)
            weights = np.where(is_flat, [np.nan_to_num(shares), np.zeros_like(shares)], weights)
    return np.array([1 - weights[0] - weights[1], *weights])


def within(weights: Array) -> Array:
    """A pixel that the rasteriser gave to a triangle may lie a hair outside it."""
    kept = np.maximum(weights, 0)
    return np.asarray(kept / kept.sum(axis=0))


def derive_labels(
    elements: Elements, camera: Camera, drawn: dict[str, Array], wanted: set[str], following: Next
) -> dict[str, Array]:
    """The wanted ones among `face`, `position`, `barycentric` and `flow`, from one view's arrays."""
    labels = {}
    if "face" in wanted:
        faces = labels["face"] = drawn["triangle"].copy()
        for node, places in elements.by_node(drawn["instance"].ravel()):
            if isinstance(mesh := node.mesh, Mesh) and mesh.source_faces is not None:
                faces.flat[places] = mesh.source_faces[faces.flat[places]]
    if wanted.isdisjoint(("position", "barycentric", "flow")):
        return labels
    rows, columns = np.nonzero(drawn["instance"])
    height, width = drawn["instance"].shape

    def spread(values: Array, dtype: type) -> Array:
        image: Array = np.zeros((height, width, values.shape[1]), dtype)
        image[rows, columns] = values
        return image

    points = camera.unproject(np.column_stack([columns, rows]), drawn["depth"][rows, columns], (width, height))
    if "position" in wanted:
        labels["position"] = spread(points, np.float64)
    if wanted.isdisjoint(("barycentric", "flow")):
        return labels
    instances, numbers = drawn["instance"][rows, columns], drawn["triangle"][rows, columns]
    directions = (points - camera.eye).T if camera.is_perspective else camera.parallel_direction[:, None]
    if "barycentric" in wanted or following.scene is not elements.scene:
        corners = elements.corners(instances, numbers)
        weights = within(weights_along(corners, points.T, directions))
    if "barycentric" in wanted:
        labels["barycentric"] = spread(np.where(numbers < 0, 0, weights).T, np.float32)
    if "flow" in wanted:
        moved = points
        if following.scene is not elements.scene:
            later = Elements(following.scene).corners(_still_there(elements, following.scene, instances), numbers)
            moved = points + ((later - corners) * weights).sum(axis=1).T
            _follow_volumes(elements, following.scene, np.where(numbers < 0, instances, 0), points, moved)
        places = following.camera.project(moved, (width, height)) - camera.project(points, (width, height))
        labels["flow"] = spread(places, np.float32)
    return labels


def _follow_volumes(elements: Elements, later: Scene, instances: Array, points: Array, moved: Array) -> None:
    """Fill in `moved` for points on volumes, which go with their nodes."""
    for node, places in elements.by_node(instances):
        if node.id in later.table.row_of_id:
            later_from_now = later.node(node.id).world_matrix @ np.linalg.inv(node.world_matrix)
            moved[places] = transform_points(later_from_now, points[places])


def _still_there(elements: Elements, later: Scene, instances: Array) -> Array:
    """The ids, with 0 for nodes that the later scene lacks."""
    kept = instances.copy()
    for node, places in elements.by_node(instances):
        before, after = node.mesh, later.node(node.id).mesh if node.id in later.table.row_of_id else None
        if after is None:
            kept[places] = 0
        elif before is not None and (type(after), after.element_count) != (type(before), before.element_count):
            raise InputError(f"node {node.id} has other faces in next_scene, so its points cannot be followed")
    return kept
