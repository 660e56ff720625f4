"""PLY: what its elements and properties mean, under the names that exporters give them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from renderer.formats.attributes import (
    checked_indices,
    checked_positions,
    owner_of,
    top_left_uvs,
    usable_colors,
    usable_normals,
)
from renderer.formats.elements import Elements, cut_polygons, scene_of
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.ply.tables import Table, read_tables
from renderer.formats.records import Lists, side_by_side
from renderer.maths.arrays import Array, concatenated_ranges
from renderer.maths.indexed import Indexed
from renderer.maths.polygons import strip_triangles
from renderer.scene.geometry import Attribute, Geometry, Points
from renderer.scene.graph import Scene
from renderer.scene.material import Material
from renderer.scene.texture import Texture

_NORMALS = ("nx ny nz", "normal_x normal_y normal_z")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t", "tu tv")
_COLORS = (
    "red green blue alpha",
    "r g b a",
    "diffuse_red diffuse_green diffuse_blue diffuse_alpha",
    "ambient_red ambient_green ambient_blue ambient_alpha",
)
_CORNERS = ("vertex_indices", "vertex_index")
_EDGE_ENDS = ("vertex1 vertex2", "vertex_1 vertex_2", "v1 v2")
_KNOWN_ELEMENTS = ("vertex", "face", "tristrips", "edge", "material", "camera")
_OTHER_NAMES = {"vertices": "vertex", "faces": "face", "polygon": "face", "triangle": "face", "edges": "edge"}
_CONSTANT_HARMONIC = 0.28209479


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    found, texture_names = read_tables(stream, files)
    tables: dict[str, Table] = {}
    for table in found:
        if (name := _OTHER_NAMES.get(table.name, table.name)) in _KNOWN_ELEMENTS and name not in tables:
            tables[name] = table
        else:
            files.warn(f"its element {table.name[:60]!r}, of {table.rows} records, is not drawn")
    return scene_of(_geometries(tables, texture_names, files) if "vertex" in tables else [])


def _geometries(tables: dict[str, Table], texture_names: list[str], files: ModelFiles) -> Iterator[Geometry]:
    vertices, palette = tables["vertex"], tables.get("material")
    positions = _positions(vertices)
    attributes = _vertex_attributes(vertices, palette, files)
    has_uvs = "uvs" in attributes or ("face" in tables and "texcoord" in tables["face"].columns)
    materials = _materials(texture_names, has_uvs, files)
    if faces := tables.get("face"):
        corners, sizes = _corners(faces, len(positions), lowest=0)
        corner_uvs = _corner_uvs(faces, sizes, files)
        triangles = cut_polygons(positions, corners, sizes, {**attributes, **corner_uvs}, files)
        choices = _texture_choices(faces, len(materials) - 1)
        choices = None if choices is None else triangles.from_sources(choices)
        yield triangles.colored(_colors(faces, palette)).geometry(materials, choices)
    if strips := tables.get("tristrips"):
        corners = strip_triangles(*_corners(strips, len(positions), lowest=-1))
        yield Elements(positions, corners, attributes).geometry(materials)
    if edges := tables.get("edge"):
        if (ends := _stacked(edges, _EDGE_ENDS)) is None:
            files.warn("its edges have no 'vertex1' and 'vertex2', and are not drawn")
        else:
            corners = checked_indices(ends.ravel(), len(positions), lambda place: edges.locate(place // 2))
            plain = Elements(positions, corners.reshape(-1, 2), attributes)
            if (colors := _colors(edges, palette)) is not None:
                plain = replace(plain, attributes={}).colored(colors)
            yield plain.geometry()
    if not (faces or strips or (edges and ends is not None)):
        if materials[0] is not None:
            attributes.pop("colors", None)
        yield Points(positions, material=materials[0], **attributes)  # type: ignore[arg-type]


def _stacked(table: Table, spellings: Sequence[str]) -> Array | None:
    """The columns of the first spelling that the table has, side by side."""
    for spelling in spellings:
        columns = [column for name in spelling.split() if isinstance(column := table.columns.get(name), np.ndarray)]
        if len(columns) == len(spelling.split()):
            return side_by_side(columns)
    return None


def _positions(vertices: Table) -> Array:
    positions = _stacked(vertices, ("x y z", "x y"))
    if positions is None:
        raise FormatError("its vertices have no 'x' and 'y' properties")
    if positions.shape[1] == 2:
        positions = np.pad(positions, ((0, 0), (0, 1)))
    return checked_positions(positions, vertices.locate)


def _vertex_attributes(vertices: Table, palette: Table | None, files: ModelFiles) -> dict[str, Array]:
    attributes = {}
    if (normals := _stacked(vertices, _NORMALS)) is not None:
        attributes["normals"] = usable_normals(normals)
    if (uvs := _stacked(vertices, _UVS)) is not None:
        is_fixed_point = uvs.dtype in (np.uint8, np.uint16)
        attributes["uvs"] = top_left_uvs(uvs / np.iinfo(uvs.dtype).max if is_fixed_point else uvs, files)
    if (colors := _colors(vertices, palette)) is not None:
        attributes["colors"] = colors
    return attributes


def _colors(table: Table, palette: Table | None) -> Array | None:
    for spelling in _COLORS:
        names = spelling.split()
        channels = _stacked(table, (spelling, " ".join([*names[:3], "alpha"]), " ".join(names[:3])))
        if channels is not None:
            if channels.dtype == np.int8:  # Declared as `char` by writers whose chars are unsigned.
                return usable_colors(channels.view(np.uint8))
            are_bytes = all(table.types[name] == np.uint8 for name in names if name in table.types)
            # Some text files declare bytes and then write fractions.
            if are_bytes and np.array_equal(as_bytes := channels.astype(np.uint8, copy=False), channels):
                channels = as_bytes
            return usable_colors(channels)
    if (harmonics := _stacked(table, ["f_dc_0 f_dc_1 f_dc_2"])) is not None:  # The centres of Gaussian splats.
        return usable_colors((0.5 + _CONSTANT_HARMONIC * harmonics).clip(0, 1))
    choices = _stacked(table, ["material_index"])
    if choices is not None and palette is not None and (colors := _colors(palette, None)) is not None:
        is_known = (choices >= 0) & (choices < len(colors))
        chosen = colors.take(choices[:, 0].astype(np.int64), axis=0, mode="clip")
        return usable_colors(np.where(is_known, chosen / (255 if chosen.dtype == np.uint8 else 1), np.nan))
    return None


def _corners(table: Table, vertex_count: int, lowest: int) -> tuple[Array, Array]:
    lists = {name: column for name, column in table.columns.items() if isinstance(column, Lists) and name != "texcoord"}
    names = [name for name in _CORNERS if name in lists] or list(lists)
    if not names:
        raise FormatError(f"its element {table.name!r} has no list of 'vertex_indices'")
    indices, sizes = lists[names[0]]
    return checked_indices(indices, vertex_count, lambda place: table.locate(owner_of(place, sizes)), lowest), sizes


def _corner_uvs(faces: Table, sizes: Array, files: ModelFiles) -> dict[str, Attribute]:
    """MeshLab's `texcoord`: a pair for each corner, or an empty list for a face that has none."""
    written = faces.columns.get("texcoord")
    if not isinstance(written, Lists) or not len(written.values):
        return {}
    has_uvs = written.sizes > 0
    if (is_wrong := has_uvs & (written.sizes != 2 * sizes)).any():
        raise FormatError(f"{faces.locate(int(is_wrong.argmax()))}: 'texcoord' needs two numbers for each corner")
    uvs = written.values.reshape(-1, 2)
    if not has_uvs.all():
        given, uvs = uvs, np.zeros((sizes.sum(), 2))
        uvs[concatenated_ranges((np.cumsum(sizes) - sizes)[has_uvs], sizes[has_uvs])] = given
    return {"uvs": Indexed(top_left_uvs(uvs, files), np.arange(len(uvs), dtype=np.int32))}


def _materials(texture_names: list[str], has_uvs: bool, files: ModelFiles) -> list[Material | None]:
    """One for each texture, and last the None of faces that have no texture."""
    if texture_names and not has_uvs:
        files.warn(f"it names the texture {texture_names[0]!r}, but has no texture coordinates")
    if not (texture_names and has_uvs):
        return [None]
    distinct = list(dict.fromkeys(texture_names))
    images = dict(zip(distinct, files.images((name, None) for name in distinct), strict=True))
    textured = [
        None if (image := images[name]) is None else Material(roughness=1, base_color_texture=Texture(image))
        for name in texture_names
    ]
    return [*textured, None]


def _texture_choices(faces: Table, texture_count: int) -> Array | None:
    numbers = faces.columns.get("texnumber")
    if not isinstance(numbers, np.ndarray):
        return None
    return np.where((numbers >= 0) & (numbers < texture_count), numbers.astype(np.int32), texture_count)
