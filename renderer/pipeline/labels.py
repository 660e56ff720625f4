"""Outputs that follow in float64 from each pixel's node, triangle and depth: faces, points, weights and flow."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size
from renderer.maths.distortion import Distortion
from renderer.maths.transforms import transform_points
from renderer.maths.triangles import cross, dot
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.graph import Scene
from renderer.scene.node import Node

_PIXELS_AT_ONCE = 8192
"""Few enough that the temporaries stay in the processor's cache."""
_FORMS = {"position": (3, np.float64), "barycentric": (3, np.float32), "flow": (2, np.float32)}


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

    def of(self, scene: Scene) -> "Elements":
        """Those of another scene, found in the same way."""
        return Elements(scene)

    def by_node(self, instances: Array) -> Iterator[tuple[Node, Array]]:
        """Each node among some ids, and the places where it is."""
        order = _in_order_of_nodes(instances)
        for places in np.split(order, np.flatnonzero(np.diff(instances.take(order))) + 1) if len(order) else ():
            yield self.scene.node(int(instances[places[0]])), places

    def corners(self, instances: Array, numbers: Array) -> Array:
        """(3 axes, 3 corners, N) in the world. A segment repeats its second end, and a point its only one.

        A volume's surface has no corners, and gives NaN.
        """
        corners = np.full((3, 3, len(instances)), np.nan)
        for node, places in self.by_node(instances):
            if node.mesh is None:
                continue
            own = self.vertices(node).take(_vertex_numbers(node.mesh, numbers.take(places)).T, axis=1)
            is_one_run = places[-1] - places[0] == len(places) - 1  # A slice is filled several times as fast.
            corners[:, :, slice(places[0], places[-1] + 1) if is_one_run else places] = own
        return corners

    def vertices(self, node: Node) -> Array:
        if node.id not in self._vertices:
            self._vertices[node.id] = np.ascontiguousarray(node.world_positions.T)
        return self._vertices[node.id]


def _in_order_of_nodes(instances: Array) -> Array:
    """The places of the ids that are not 0."""
    places = np.flatnonzero(instances != 0)
    return places.take(np.argsort(instances.take(places), kind="stable"))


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
        labels["face"] = _source_faces(elements, drawn["instance"], drawn["triangle"])
    if not (wanted := wanted & _FORMS.keys()):
        return labels
    (height, width), instances = drawn["instance"].shape, drawn["instance"].ravel()
    later = None if following.scene is elements.scene else elements.of(following.scene)
    has_weights = "barycentric" in wanted or later is not None
    covered = _in_order_of_nodes(instances) if has_weights else np.flatnonzero(instances != 0)
    flat = {name: np.zeros((len(instances), _FORMS[name][0]), _FORMS[name][1]) for name in wanted}
    straight, depths, unbent = replace(camera, distortion=None), drawn["depth"], None
    if camera.distortion is not None:
        unbent = _unbent(camera.distortion, tuple(camera.to_opencv((width, height))[0].ravel()), (width, height))

    def found_at(pixels: Array) -> Iterator[tuple[str, Array]]:
        """Each output's values, as columns."""
        rows = pixels // width
        places = np.array([pixels - rows * width, rows]) if unbent is None else unbent.take(pixels, axis=1)
        moved = points = straight.unproject(places.T, depths.take(pixels), (width, height)).T
        yield "position", points
        if has_weights:
            ids, numbers = instances.take(pixels), drawn["triangle"].take(pixels)
            corners = elements.corners(ids, numbers)
            rays = points - camera.eye[:, None] if camera.is_perspective else camera.parallel_direction[:, None]
            weights = within(weights_along(corners, points, rays))
            yield "barycentric", np.where(numbers < 0, 0, weights)
            if later is not None:
                shifts = later.corners(_still_there(elements, later.scene, ids), numbers) - corners
                moved = points + dot(shifts.swapaxes(0, 1), weights)
                _follow_nodes(elements, later.scene, np.where(numbers < 0, ids, 0), points.T, moved.T)
        if "flow" in wanted:
            there = following.camera.project(moved.T, (width, height))
            yield "flow", (there - camera.project(points.T, (width, height))).T

    for start in range(0, len(covered), _PIXELS_AT_ONCE):
        for name, columns in found_at(pixels := covered[start : start + _PIXELS_AT_ONCE]):
            if name in wanted:
                for channel, values in zip(flat[name].T, columns, strict=True):
                    channel[pixels] = values
    return labels | {name: values.reshape(height, width, -1) for name, values in flat.items()}


def _source_faces(elements: Elements, instances: Array, triangles: Array) -> Array:
    """Only the nodes whose polygons were cut into triangles number their faces otherwise."""
    table, faces = elements.scene.table, triangles.copy()
    cut = [
        rows for each, rows in table.rows_of_geometries().items() if isinstance(each, Mesh) and each.has_source_faces
    ]
    if cut:
        is_cut = np.isin(instances, table.ids.take(np.concatenate(cut))) & (triangles >= 0)
        for node, places in elements.by_node(np.where(is_cut, instances, 0).ravel()):
            faces.flat[places] = cast(Mesh, node.mesh).source_faces[faces.flat[places]]
    return faces


@lru_cache(2)
def _unbent(distortion: Distortion, intrinsics: tuple[float, ...], size: Size) -> Array:
    """(2, pixels): the place that each pixel's ray would have if the lens did not bend it."""
    places = np.indices(size[::-1]).reshape(2, -1)[::-1]
    focal, centre = np.hsplit(np.reshape(intrinsics, (3, 3))[:2], [2])
    return np.asarray(focal @ distortion.undistorted(np.linalg.inv(focal) @ (places - centre)) + centre)


def _follow_nodes(elements: Elements, later: Scene, instances: Array, points: Array, moved: Array) -> None:
    """Fill in `moved` for points that are on no face, which go with their nodes."""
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
