"""Wavefront OBJ: faces, paths and points, in objects, with the materials of its MTL libraries."""

from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from renderer.formats.attributes import top_left_uvs, usable_colors, usable_normals
from renderer.formats.elements import Elements, cut_polygons, run_bounds, scene_of
from renderer.formats.model_files import ModelFiles
from renderer.formats.obj.statements import ABSENT, Polygons, Statements, parse
from renderer.formats.text import plain_name, readable
from renderer.maths.arrays import Array, concatenated_ranges
from renderer.maths.indexed import Indexed
from renderer.scene.geometry import Attribute, Geometry
from renderer.scene.graph import Scene
from renderer.scene.material import Material


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    statements = parse(stream, files)
    kinds = [(elements, lines) for elements, lines in _elements(statements, files) if len(lines)]
    materials, choices = _materials(statements, kinds, files)
    objects = [statements.names[b"o"].in_force(lines) for _, lines in kinds]
    names = ["", *(readable(plain_name(name)) for name in statements.names[b"o"].names)]
    is_split = len({int(owners[end]) for owners in objects for end in (0, -1)}) > 1
    found: list[tuple[int, Geometry]] = []
    for (elements, _), owners, chosen in zip(kinds, objects, choices, strict=True):
        for start, stop in pairwise(run_bounds(owners)):
            piece = elements.take(np.arange(start, stop)).compacted() if is_split else elements
            found.append((owners[start], piece.geometry(materials, chosen[start:stop], names[owners[start]])))
    return scene_of(geometry for _, geometry in sorted(found, key=lambda pair: pair[0]))


def _elements(statements: Statements, files: ModelFiles) -> Iterator[tuple[Elements, Array]]:
    """The triangles, segments and points, each with the line that it came from."""
    positions, normals = statements.positions, usable_normals(statements.normals)
    colors = None if statements.colors is None else usable_colors(statements.colors)
    shared = {} if colors is None else {"colors": colors}
    if faces := statements.elements.get(b"f"):
        attributes: dict[str, Attribute] = dict(shared)
        if faces.uvs is not None:
            attributes["uvs"] = _at_corners(top_left_uvs(statements.uvs, files), faces.uvs, faces, len(positions))
        if faces.normals is not None:
            attributes["normals"] = _at_corners(normals, faces.normals, faces, len(positions))
        triangles = cut_polygons(positions, faces.vertices, faces.sizes, attributes, files)
        yield triangles, triangles.from_sources(faces.lines)
    if paths := statements.elements.get(b"l"):
        counts = np.maximum(paths.sizes - 1, 0)
        if not counts.all():
            files.warn(f"line {paths.lines[counts.argmin()]}: a path has fewer than two vertices, and is not drawn")
        places = np.add.outer(concatenated_ranges(np.cumsum(paths.sizes) - paths.sizes, counts), (0, 1))
        yield Elements(positions, paths.vertices.take(places), shared), np.repeat(paths.lines, counts)
    if not faces and len(normals) == len(positions):
        shared = {**shared, "normals": normals}
    if points := statements.elements.get(b"p"):
        yield Elements(positions, points.vertices[:, None], shared), np.repeat(points.lines, points.sizes)
    if not statements.elements:
        yield Elements(positions, np.arange(len(positions))[:, None], shared), statements.position_lines


def _at_corners(values: Array, indices: Array, faces: Polygons, vertex_count: int) -> Attribute:
    """A plain array where the two numberings agree. Corners that have no value share a last row of zeros."""
    if len(values) == vertex_count and np.array_equal(indices, faces.vertices):
        return values
    if indices.min() == ABSENT:
        return Indexed(np.pad(values, ((0, 1), (0, 0))), np.where(indices == ABSENT, len(values), indices))
    return Indexed(values, indices)


def _materials(
    statements: Statements, kinds: list[tuple[Elements, Array]], files: ModelFiles
) -> tuple[list[Material | None], list[Array]]:
    """The materials in the order of their first `usemtl`, after None, and each element's place among them."""
    uses, libraries = statements.names[b"usemtl"], statements.names[b"mtllib"].names
    place_of = {name: place for place, name in enumerate(dict.fromkeys(uses.names), 1)}
    places = np.array([0, *map(place_of.get, uses.names)], np.min_scalar_type(len(place_of)))
    choices = [places.take(uses.in_force(lines)) for _, lines in kinds]
    if not (place_of or libraries):
        return [None], choices
    from renderer.formats.obj.mtl import load_materials

    is_used, has_uvs = np.zeros((2, len(place_of) + 1), bool)
    for chosen in choices:
        is_used[chosen] = True
    if (faces := statements.elements.get(b"f")) and faces.uvs is not None:
        has_uvs[np.repeat(places.take(uses.in_force(faces.lines)), faces.sizes)[faces.uvs != ABSENT]] = True
    wanted: dict[bytes | None, bool] = {name: has_uvs[place] for name, place in place_of.items() if is_used[place]}
    if not place_of:
        wanted[None] = has_uvs[0]
    loaded = load_materials(libraries, wanted, statements.colors is not None, files)
    return [loaded.get(name) for name in (None, *place_of)], choices
