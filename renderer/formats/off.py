"""Geomview's OFF, as text or binary, with the prefixes ST, C, N, 4 and n."""

import re
from typing import BinaryIO, NamedTuple

import numpy as np

from renderer.formats.attributes import (
    Locate,
    checked_indices,
    checked_positions,
    owner_of,
    top_left_uvs,
    usable_colors,
    usable_normals,
)
from renderer.formats.elements import cut_polygons, scene_of
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.records import Field, Lists, even_rows, read_records
from renderer.formats.streams import as_utf8, peek, whole_lines
from renderer.formats.text import NumberRows, number_rows, padded_rows
from renderer.maths.arrays import Array, concatenated_ranges
from renderer.scene.geometry import Points
from renderer.scene.graph import Scene

# Counts may follow with no space between, as they do throughout ModelNet.
_KEYWORD = re.compile(rb"(?:\s|#[^\r\n]*+)*+(?P<prefixes>[STCNstcn4]{0,6})(?i:OFF)(?P<binary>[ \t]+BINARY[^\n]*\n)?")
_INTEGER, _FLOAT = np.dtype(">i4"), np.dtype(">f4")
_TEXT_CORNERS = Field("corners", np.dtype(np.float64), np.dtype(np.float64))
_LONGEST_OPENING_COMMENT = 2**18


class _Header(NamedTuple):
    prefixes: bytes
    dimensions: int
    vertices: int
    faces: int

    @property
    def coordinates(self) -> int:
        return self.dimensions + (b"4" in self.prefixes)

    def width(self, channels: int) -> int:
        """How many numbers a vertex has, if its colour has so many channels."""
        optional = {b"N": 3, b"C": channels, b"ST": 2}
        return self.coordinates + sum(count for prefix, count in optional.items() if prefix in self.prefixes)


class _Body(NamedTuple):
    header: _Header
    vertices: Array
    faces: Lists
    face_colors: Array | None
    """(N, 4), with NaN for what is not given."""
    locate_vertex: Locate
    locate_face: Locate


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    body = _body(as_utf8(stream), files)
    positions, attributes = _vertex_data(body, files)
    indices, sizes = body.faces
    if not len(sizes):
        return scene_of([Points(positions, **attributes)])  # type: ignore[arg-type]
    corners = checked_indices(indices, len(positions), lambda place: body.locate_face(owner_of(place, sizes)))
    colors = None if body.face_colors is None else _colors(body.face_colors, files)
    return scene_of([cut_polygons(positions, corners, sizes, attributes, files).colored(colors).geometry()])


def _body(stream: BinaryIO, files: ModelFiles) -> _Body:
    keyword = _KEYWORD.match(peek(stream, _LONGEST_OPENING_COMMENT))
    opening, prefixes = (stream.read(keyword.end()), keyword["prefixes"]) if keyword else (b"", b"")
    if keyword and b"OFF" not in opening[keyword.end("prefixes") :]:
        prefixes = prefixes.upper()  # Where the whole keyword is in lower case, "n" means normals.
    if keyword and keyword["binary"]:
        return _binary_body(np.frombuffer(stream.read(), np.uint8), prefixes)
    return _text_body(number_rows(whole_lines(stream), opening), prefixes, files)


def _header(prefixes: bytes, numbers: Array) -> _Header:
    counts = numbers.tolist() if b"n" in prefixes else [3, *numbers.tolist()]
    if len(counts) < 3 or not all(0 <= count < 2**31 and count % 1 == 0 for count in counts[:3]):
        raise FormatError("it does not begin with the numbers of vertices and faces")
    if counts[0] not in (2, 3):
        raise FormatError(f"its vertices have {counts[0]:g} dimensions, and only 2 or 3 can be drawn")
    return _Header(prefixes, *map(int, counts[:3]))


def _binary_body(buffer: Array, prefixes: bytes) -> _Body:
    def table(start: int, rows: int, width: int, dtype: np.dtype[np.generic]) -> tuple[Array, int]:
        end = start + 4 * rows * width
        if end > len(buffer):
            raise FormatError("the data ends before its last vertex; it is cut off or a count is wrong")
        return buffer[start:end].view(dtype).reshape(rows, width), end

    counts, start = table(0, 1, 3 + (b"n" in prefixes), _INTEGER)
    header = _header(prefixes, counts[0])
    vertices, start = table(start, header.vertices, header.width(4), _FLOAT)
    fields = Field("corners", _INTEGER, _INTEGER), Field("color", _FLOAT, _INTEGER)
    columns, end = read_records(buffer, start, header.faces, fields, "face")
    if buffer[end:].tobytes().strip():
        raise FormatError(f"data follows the {header.faces} faces that the header promises")
    faces, colors = columns.values()
    assert isinstance(faces, Lists)
    table_of_colors = padded_rows(colors[0], np.cumsum(colors[1]) - colors[1], colors[1], 4, np.nan)
    return _Body(header, vertices.astype(np.float32), faces, table_of_colors, "vertex {}".format, "face {}".format)


def _text_body(rows: NumberRows, prefixes: bytes, files: ModelFiles) -> _Body:
    values, bounds, lines = rows
    header = _header(prefixes, values[:3])
    # The count of edges is meant to be there, but may be left out, and may have a line of its own.
    counts = 2 + (b"n" in prefixes)
    first = int(np.searchsorted(bounds[: counts + 1], counts))
    if bounds[first] == counts and bounds[first + 1 : first + 2].tolist() == [counts + 1]:
        first += 1
    edges = max(values[counts], 0) if bounds[first] > counts else 0

    present, promised = len(lines) - first, header.vertices + header.faces
    first_face, packed_end = first + header.vertices, int(bounds[first]) + header.vertices * header.width(4)
    if present in (promised, promised + edges):
        if present > promised:
            files.warn(f"the {present - promised} edges after its faces are not drawn")
        starts, widths = bounds[first:first_face], np.diff(bounds[first : first_face + 1])
        _refuse_rows(widths < header.width(0), lines[first:], f"a vertex needs {header.width(0)} numbers")
        if len(widths) and widths.min() == widths.max():
            # A copy, so that the faces' numbers are freed before the mesh is made.
            vertices = values[starts[0] : bounds[first_face]].reshape(len(widths), -1).copy()
        else:
            vertices = padded_rows(values, starts, widths, min(widths.max(initial=header.width(0)), 16), np.nan)
    elif header.faces <= present and bounds[len(lines) - header.faces] == packed_end:
        # Line ends only matter after a face, so vertices may be wrapped or share a line.
        first_face, starts = len(lines) - header.faces, np.arange(bounds[first], packed_end, header.width(4))
        vertices = values[bounds[first] : packed_end].reshape(-1, header.width(4))
    elif flowing := _flowing_body(header, values[counts + 1 :]):
        return flowing
    else:
        raise FormatError(
            f"the header promises {header.vertices} vertices and {header.faces} faces, but {present} lines follow it"
        )

    face_bounds, face_lines = bounds[first_face : first_face + header.faces + 1], lines[first_face:]
    faces, colors = _text_faces(values, face_bounds, face_lines)
    return _Body(
        header,
        vertices,
        faces,
        colors,
        lambda vertex: f"line {lines[np.searchsorted(bounds, starts[vertex], side='right') - 1]}",
        lambda face: f"line {face_lines[face]}",
    )


def _flowing_body(header: _Header, values: Array) -> _Body | None:
    """Faces that have no colours may be wrapped or share a line too, if the numbers then come out even."""
    vertices, rest = np.split(values, [header.vertices * header.width(4)])
    try:
        columns, end = read_records(rest.view(np.uint8), 0, header.faces, [_TEXT_CORNERS], "face")
    except FormatError:
        return None
    if not header.faces or end != rest.nbytes:
        return None
    return _Body(
        header,
        vertices.reshape(-1, header.width(4)),
        Lists(*columns["corners"]),
        None,
        "vertex {}".format,
        "face {}".format,
    )


def _text_faces(values: Array, bounds: Array, lines: Array) -> tuple[Lists, Array | None]:
    """Each row's corners, and the colour that may follow them."""
    if len(bounds) > 1 and (even := even_rows(values, bounds, [_TEXT_CORNERS])):
        return Lists(*even["corners"]), None
    written, room = values.take(bounds[:-1]), np.diff(bounds) - 1
    sizes = written.astype(np.int64)
    _refuse_rows((sizes != written) | (sizes < 0) | (sizes > room), lines, "a face lacks the corners that it counts")
    colors = padded_rows(values, bounds[:-1] + 1 + sizes, room - sizes, 4, np.nan) if (room > sizes).any() else None
    return Lists(values.take(concatenated_ranges(bounds[:-1] + 1, sizes)), sizes), colors


def _refuse_rows(is_wrong: Array, lines: Array, cause: str) -> None:
    if is_wrong.any():
        raise FormatError(f"line {lines[is_wrong.argmax()]}: {cause}")


def _vertex_data(body: _Body, files: ModelFiles) -> tuple[Array, dict[str, Array]]:
    """The columns are the position, then any of normal, colour and texture point, in that order."""
    header, table = body.header, body.vertices
    positions = table[:, :3] if header.dimensions == 3 else np.pad(table[:, :2], ((0, 0), (0, 1)))
    if b"4" in header.prefixes:
        positions = positions / table[:, header.dimensions, None]
    attributes, rest = {}, table[:, header.coordinates :]
    if b"N" in header.prefixes:
        attributes["normals"], rest = usable_normals(rest[:, :3]), rest[:, 3:]
    if b"C" in header.prefixes:
        channels = min(table.shape[1] - header.width(0), 4)
        rgba = np.full((len(table), 4), np.nan)
        rgba[:, :channels], rest = rest[:, :channels], rest[:, channels:]
        if (colors := _colors(rgba, files)) is not None:
            attributes["colors"] = colors
    if b"ST" in header.prefixes:
        attributes["uvs"], rest = top_left_uvs(rest[:, :2], files), rest[:, 2:]
    if rest.size:
        files.warn("its vertices have more numbers than its keyword explains (COFF or NOFF would), which are not read")
    return checked_positions(positions, body.locate_vertex), attributes


def _colors(rgba: Array, files: ModelFiles) -> Array | None:
    is_index = ~np.isnan(rgba[:, 0]) & np.isnan(rgba[:, 2])
    if is_index.any():
        files.warn(f"{np.count_nonzero(is_index)} colours are places in a colour map, which the file does not hold")
        rgba[is_index] = np.nan
    return usable_colors(rgba)
