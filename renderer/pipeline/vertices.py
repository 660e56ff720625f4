"""A geometry's arrays in the form that the vertex shader reads."""

from dataclasses import dataclass

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.clusters import Clusters
from renderer.maths.colour import linear_from_srgb
from renderer.maths.indexed import Indexed, at_corners, split_vertices
from renderer.maths.normals import is_missing, lacks_any, make_normals
from renderer.maths.tangents import make_tangents
from renderer.pipeline.vertex_table import tracers, vertex_table
from renderer.scene.geometry import Attribute, ColorSpace, Geometry, Lines, Mesh

_FAR_FROM_ORIGIN = 4
"""Vertices whose centre is this many times their size from the origin are stored relative to that centre."""
_QUAD = np.array([[0, 2, 1], [0, 3, 2]], np.int32)


@dataclass(frozen=True, eq=False)
class Vertices:
    elements: Array
    """Triangles (F, 3), two for each segment of a line; or points (N, 1)."""
    attributes: dict[str, Array]
    table: Array | None = None
    """Deformable geometry's joints and morph targets."""


def anchors_of(bounds: Array) -> Array:
    """For (..., 2, 3) bounds, the points that the vertices are stored relative to, so that float32 holds them well.

    Most are the origin, which keeps vertices that two meshes share bit for bit the same.
    """
    lowest, highest = bounds[..., 0, :], bounds[..., 1, :]
    centres = (lowest + highest) / 2
    is_far = np.abs(centres).max(axis=-1) > _FAR_FROM_ORIGIN * (highest - lowest).max(axis=-1)
    return np.asarray(centres * is_far[..., None])


class Shape:
    """What follows from a geometry's positions alone, and so outlasts a change of colours or UVs."""

    def __init__(self, geometry: Geometry, anchor: Array) -> None:
        moved = geometry.positions - anchor if anchor.any() else geometry.positions
        self.positions = moved.astype(np.float32, copy=False)
        self.views = 0
        self.is_solid: bool | None = None
        self.clusters: dict[tuple[int, int], Clusters] = {}
        """These three are filled in by `shortcuts`."""
        self._made_normals: Attribute | None = None

    def made_normals(self, mesh: Mesh) -> Attribute:
        if self._made_normals is None:
            self._made_normals = make_normals(self.positions, mesh.faces, mesh.crease_angle)
        return self._made_normals


def judge_solids(meshes: list[tuple[Shape, Mesh]]) -> list[bool]:
    """Whether each is closed and wound outwards. Each shape is judged once."""
    if unknown := {shape: mesh.faces for shape, mesh in meshes if shape.is_solid is None}:
        from renderer.maths.solids import are_solids

        verdicts = are_solids([(shape.positions, faces) for shape, faces in unknown.items()])
        for shape, verdict in zip(unknown, verdicts.tolist(), strict=True):
            shape.is_solid = verdict
    return [bool(shape.is_solid) for shape, _ in meshes]


def prepare_vertices(geometry: Geometry, shape: Shape, uv_sets: frozenset[int], tangent_uv_set: int | None) -> Vertices:
    """Missing normals are made, and so are tangents along `tangent_uv_set`."""
    made_normals = shape.made_normals(geometry) if isinstance(geometry, Mesh) and lacks_any(geometry.normals) else None
    traced = tracers(geometry, made_normals) if geometry.is_deformable else {}
    vertices = _split(geometry, shape.positions, made_normals, traced, uv_sets, tangent_uv_set)
    if not traced:
        return vertices
    table = vertex_table(geometry, vertices.elements, vertices.attributes)
    return Vertices(vertices.elements, {n: a for n, a in vertices.attributes.items() if n not in traced}, table)


def _split(
    geometry: Geometry,
    positions: Array,
    made_normals: Attribute | None,
    traced: dict[str, Attribute],
    uv_sets: frozenset[int],
    tangent_uv_set: int | None,
) -> Vertices:
    given = {name: geometry.attribute(name) for name in ("normals", "colors", *(f"uv{index}" for index in uv_sets))}
    attributes: dict[str, Attribute] = {"positions": positions} | {n: a for n, a in given.items() if a is not None}
    attributes |= traced | {f"custom{index}": values for index, values in enumerate(geometry.attributes.values())}
    if "colors" in attributes:
        attributes["colors"] = linear_colors(attributes["colors"], geometry.color_space)
    if isinstance(geometry, Lines):
        return _line_quads(*split_vertices(geometry.segments, len(positions), attributes))
    if not isinstance(geometry, Mesh):
        points = np.arange(len(positions), dtype=np.int32)[:, None]
        return Vertices(*split_vertices(points, len(positions), attributes))

    faces = geometry.faces
    if made_normals is not None:
        attributes["normals"] = _filled(geometry.normals, made_normals, faces)
    if tangent_uv_set is not None and geometry.tangents is not None:
        attributes["tangents"] = geometry.tangents
    faces, arrays = split_vertices(faces, len(positions), attributes)
    if f"uv{tangent_uv_set}" in arrays and lacks_any(arrays.get("tangents")):
        made = make_tangents(arrays["positions"], arrays["normals"], arrays[f"uv{tangent_uv_set}"], faces)
        tangents = _filled(arrays.get("tangents"), made, faces)
        faces, arrays = split_vertices(faces, len(arrays["positions"]), {**arrays, "tangents": tangents})
    return Vertices(faces, arrays)


def merge_vertices(members: list[tuple[Vertices, int, int, int]], names: tuple[str, ...]) -> Vertices:
    """Ranges of elements, each `(vertices, start, count, copies)`, as one buffer whose vertices know their item."""
    elements: list[Array] = []
    columns: dict[str, list[Array]] = {name: [] for name in names}
    vertex_counts: list[int] = []
    for vertices, start, count, copies in members:
        own, kept = vertices.elements[start : start + count], slice(None)
        if count < len(vertices.elements):
            kept, renumbered = np.unique(own, return_inverse=True)  # type: ignore[assignment]
            own = renumbered.reshape(own.shape).astype(np.int32)
        elements += [own] * copies
        for name in names:
            columns[name] += [vertices.attributes[name][kept]] * copies
        vertex_counts += [len(columns["positions"][-1])] * copies
    offsets = np.cumsum([0, *vertex_counts[:-1]], dtype=np.int32)
    merged = np.concatenate(elements) + np.repeat(offsets, [len(own) for own in elements])[:, None]
    items = np.repeat(np.arange(len(vertex_counts), dtype=np.int32), vertex_counts)
    return Vertices(merged, {name: np.concatenate(arrays) for name, arrays in columns.items()} | {"items": items})


def _filled(given: Attribute | None, made: Attribute, faces: Array) -> Attribute:
    """`given`, with `made` at the corners where it is missing or zero."""
    if given is None:
        return made
    given, made = at_corners(given, faces), at_corners(made, faces)
    indices = np.where(is_missing(given.values)[given.indices], made.indices + len(given.values), given.indices)
    return Indexed(np.concatenate([given.values, made.values]), indices)


def linear_colors(colors: Attribute, space: ColorSpace) -> Attribute:
    """Linear RGBA in 16 bits, which is enough to give every sRGB byte back."""
    if isinstance(colors, Indexed):
        return Indexed(np.asarray(linear_colors(colors.values, space)), colors.indices)

    def words(fractions: Array, is_encoded: bool) -> Array:
        return np.asarray(np.rint((linear_from_srgb(fractions) if is_encoded else fractions) * 65535), np.uint16)

    result = np.full((len(colors), 4), 65535, np.uint16)
    for channel, values in enumerate(colors.T):
        is_encoded = space == "srgb" and channel < 3
        is_bytes = colors.dtype == np.uint8
        result[:, channel] = (
            words(np.arange(256) / 255, is_encoded).take(values) if is_bytes else words(values, is_encoded)
        )
    return result


def _line_quads(segments: Array, attributes: dict[str, Array]) -> Vertices:
    """Four corners for each segment, which the vertex shader moves apart."""
    corners, others = segments[:, [0, 0, 1, 1]].ravel(), segments[:, [1, 1, 0, 0]].ravel()
    # Seen from the far end the segment runs the other way, so the same sign is the other side.
    sides = np.tile(np.array([-1, 1, -1, 1], np.float32), len(segments))
    ends = np.column_stack([attributes["positions"][others], sides])
    triangles = (4 * np.arange(len(segments), dtype=np.int32)[:, None, None] + _QUAD).reshape(-1, 3)
    return Vertices(triangles, {name: values[corners] for name, values in attributes.items()} | {"line_ends": ends})
