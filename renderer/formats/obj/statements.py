"""An OBJ file's statements, gathered by kind into arrays. Only those that hold names are read one by one."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np

from renderer.formats.attributes import checked_positions, owner_of
from renderer.formats.decimals import SPACE, key_of
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import Growing, as_utf8, continued_lines, whole_lines
from renderer.formats.text import Block, blocks, padded_rows, quoted
from renderer.maths.arrays import Array

ABSENT = -1
"""The index of a corner that has no texture point or no normal."""

_VECTORS = {b"v": "vertex", b"vt": "texture point", b"vn": "normal"}
_WIDTHS = {b"v": 3, b"vt": 2, b"vn": 3}
_ELEMENTS = (b"f", b"l", b"p")
_NAMES = (b"o", b"usemtl", b"mtllib")
_WITHOUT_EFFECT = b"g s mg lod bevel c_interp d_interp shadow_obj trace_obj ctech stech"
_FACE, _GAP = re.compile(rb"(?<![^\r\n])[ \t]*+[fF][ \t][^\r\n#]*"), re.compile(rb"/ ")
_POLYPAINT = re.compile(rb"\n#MRGB ((?:[0-9a-fA-F]{8})++)")
_KNOWN_KEYS = np.array([key_of(word) for word in (*_VECTORS, *_ELEMENTS, *_NAMES, *_WITHOUT_EFFECT.split())], np.uint64)


class Polygons(NamedTuple):
    """The `f`, `l` or `p` statements. Their corners stand end to end, with indices that count from 0."""

    vertices: Array
    uvs: Array | None
    normals: Array | None
    sizes: Array
    lines: Array


class Names(NamedTuple):
    names: list[bytes]
    lines: list[int]

    def in_force(self, lines: Array) -> Array:
        """For each of `lines`, which ascend, how many of these statements came before it."""
        lengths = np.diff(np.searchsorted(lines, self.lines), prepend=0, append=len(lines))
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths.astype(np.int64))


@dataclass(frozen=True)
class Statements:
    positions: Array
    position_lines: Array
    colors: Array | None
    """(N, 4) with NaN for what is not given, or (N, 3) bytes."""
    uvs: Array
    normals: Array
    elements: dict[bytes, Polygons]
    names: dict[bytes, Names]


def parse(stream: BinaryIO, files: ModelFiles) -> Statements:
    gatherer = _Gatherer()
    for block in blocks(map(_with_closed_corners, continued_lines(whole_lines(as_utf8(stream))))):
        gatherer.add(block)
    statements = gatherer.finish(files)
    faces = statements.elements.get(b"f")
    if faces and faces.sizes[-1] < 3 and faces.lines[-1] == gatherer.last_line:
        raise FormatError(f"line {faces.lines[-1]}: it ends within a face, so it is cut off")
    return statements


def _with_closed_corners(text: bytes) -> bytes:
    """Columns of fixed width put spaces inside a corner: `f  1/  2`. In `f 1/ 2/ 3/` they part the corners."""

    def closed(face: re.Match[bytes]) -> bytes:
        return face[0] if face[0].rstrip().endswith(b"/") else re.sub(rb"/ +", b"/", face[0])

    return _FACE.sub(closed, text) if b"/" in text and _GAP.search(text) else text


class _GrowingPolygons:
    def __init__(self) -> None:
        self.vertices, self.uvs, self.normals, self.sizes, self.lines = (Growing(np.int32) for _ in range(5))

    def extend(self, piece: Polygons) -> None:
        """Texture points and normals take no room until some corner has one."""
        for column, indices in ((self.uvs, piece.uvs), (self.normals, piece.normals)):
            if indices is not None:
                self._fill(column)
                column.extend(indices)
        self.vertices.extend(piece.vertices)
        self.sizes.extend(piece.sizes)
        self.lines.extend(piece.lines)

    def finished(self) -> Polygons:
        uvs, normals = (self._fill(column).finished() if column else None for column in (self.uvs, self.normals))
        return Polygons(self.vertices.finished(), uvs, normals, self.sizes.finished(), self.lines.finished())

    def _fill(self, column: Growing) -> Growing:
        column.extend(np.full(len(self.vertices) - len(column), ABSENT, np.int32))
        return column


def _whole_numbers(block: Block, starts: Array) -> tuple[Array, Array]:
    """The indices at `starts`, and where they end. Scripts that hold faces as floats write 1.0 or 1.0e+00."""
    values, ends, _ = block.integers(starts)
    if (block.characters.take(ends) == ord(".")).any():
        values, ends, _ = block.reals(starts)
        ends = np.where(values % 1 == 0, ends, starts)
    return values, ends


class _Gatherer:
    def __init__(self) -> None:
        self.last_line = 0
        self._counts = dict.fromkeys(_VECTORS, 0)
        self._vectors = {keyword: Growing(np.float64 if keyword == b"v" else np.float32) for keyword in _VECTORS}
        self._position_lines = Growing(np.int32)
        self._colors: list[tuple[int, Array]] = []
        self._polypaint = bytearray()
        """ZBrush's vertex colours, which it hides in comments: a mask, red, green and blue."""
        self._polygons: dict[bytes, _GrowingPolygons] = defaultdict(_GrowingPolygons)
        self._names = {keyword: Names([], []) for keyword in _NAMES}
        self._unknown: dict[bytes, int] = {}

    def add(self, block: Block) -> None:
        keywords = block.keywords()
        keywords[keywords == key_of(b"fo")] = key_of(b"f")  # Its name until version 2.11.
        rows_of = {word: np.flatnonzero(keywords == key_of(word)) for word in (*_VECTORS, *_ELEMENTS, *_NAMES)}
        for keyword in _ELEMENTS:
            if len(rows_of[keyword]):
                self._polygons[keyword].extend(self._read_polygons(block, rows_of[keyword], rows_of))
        for keyword in _VECTORS:
            if len(rows_of[keyword]):
                self._add_vectors(block, keyword, rows_of[keyword])
        for keyword, (names, lines) in self._names.items():
            names.extend(block.statement(row)[1] for row in rows_of[keyword].tolist())
            lines.extend(block.lines[rows_of[keyword]].tolist())
        if len(self._unknown) < 5 and sum(map(len, rows_of.values())) < len(keywords):
            unknown = np.flatnonzero(~np.isin(keywords, _KNOWN_KEYS))
            for row in np.sort(unknown[np.unique(keywords[unknown], return_index=True)[1]])[:5].tolist():
                self._unknown.setdefault(block.statement(row)[0], block.lines[row])
        if block.has_comments:
            self._polypaint += bytes.fromhex(b"".join(_POLYPAINT.findall(block.text)).decode())
        self.last_line = block.next_line

    def finish(self, files: ModelFiles) -> Statements:
        if self._unknown:
            listed = ", ".join(f"{quoted(keyword)} (line {line})" for keyword, line in self._unknown.items())
            files.warn(f"these statements are not read: {listed}")
        positions, uvs, normals = (self._vectors[word].finished().reshape(-1, _WIDTHS[word]) for word in _VECTORS)
        lines = self._position_lines.finished()
        checked_positions(positions, lambda row: f"line {lines[row]}")
        colors: Array | None = np.full((len(positions), 4), np.nan, np.float32) if self._colors else None
        for start, rows in self._colors:
            assert colors is not None
            colors[start : start + len(rows)] = rows
        if self._polypaint and len(self._polypaint) == 4 * len(positions):
            colors = np.frombuffer(self._polypaint, np.uint8).reshape(-1, 4)[:, 1:]
        elif self._polypaint:
            files.warn(f"its {len(self._polypaint) // 4} #MRGB colours are not one for each vertex, and are not drawn")
        elements = {
            word: self._checked(self._polygons[word].finished(), files) for word in _ELEMENTS if word in self._polygons
        }
        return Statements(positions, lines, colors, uvs, normals, elements, self._names)

    def _add_vectors(self, block: Block, keyword: bytes, rows: Array) -> None:
        starts, counts = block.arguments(rows)
        values = block.numbers(starts)
        width, least = _WIDTHS[keyword], 1 if keyword == b"vt" else 3
        if counts.min() < least:
            line = block.lines[rows[(counts < least).argmax()]]
            raise FormatError(f"line {line}: a {_VECTORS[keyword]} has too few numbers")
        firsts = np.cumsum(counts) - counts
        is_plain = counts.min() == counts.max() == width
        table = values.reshape(-1, width) if is_plain else padded_rows(values, firsts, counts, width, 0.0)
        self._vectors[keyword].extend(table)
        if keyword == b"v":
            self._position_lines.extend(block.lines.take(rows))
            if counts.max() >= 6:  # A lone fourth number is a weight, which only curves use.
                colors = padded_rows(values, firsts + 3, np.where(counts >= 6, counts - 3, 0), 4, np.nan)
                self._colors.append((self._counts[keyword], colors.astype(np.float32)))
        self._counts[keyword] += len(rows)

    def _read_polygons(self, block: Block, rows: Array, rows_of: dict[bytes, Array]) -> Polygons:
        """A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`, and one face may mix them."""
        starts, sizes = block.arguments(rows)
        cursors = starts
        columns: list[Array | None] = [None, None, None]
        for column, (keyword, noun) in enumerate(_VECTORS.items()):
            if column:
                has_slash = block.characters.take(cursors) == ord("/")
                if not has_slash.any():
                    break
                cursors = cursors + has_slash
                if (block.characters.take(cursors) == ord("/")).all():
                    continue
            written, cursors = _whole_numbers(block, cursors)
            if written.min(initial=1) < 0:
                so_far = self._counts[keyword] + np.searchsorted(rows_of[keyword], rows)
                is_relative = written < 0
                written = written + is_relative * np.repeat(so_far + 1, sizes)
                # -1, where there is nothing to count back to, is some exporters' way to say "none".
                least = 1 if column == 0 or so_far.any() else 0
                if (is_wrong := is_relative & (written < least)).any():
                    raise block.error(starts[is_wrong.argmax()], f"counts back past the first {noun}")
            if column == 0 and written.min(initial=1) == 0:
                raise block.error(starts[written.argmin()], "is not a vertex's number, which counts from 1")
            if written.max(initial=0) >= 2**31:
                raise block.error(starts[written.argmax()], f"is too large for the number of a {noun}")
            columns[column] = written.astype(np.int32) - 1
        if (is_wrong := block.characters.take(cursors) > SPACE).any():
            raise block.error(starts[is_wrong.argmax()], "is not a corner such as 1, 1/2, 1//3 or 1/2/3")
        vertices, uvs, normals = columns
        assert vertices is not None
        return Polygons(vertices, uvs, normals, sizes.astype(np.int32), block.lines.take(rows))

    def _checked(self, polygons: Polygons, files: ModelFiles) -> Polygons:
        """An index may point ahead, so its range is only known at the end."""
        sizes, lines = polygons.sizes, polygons.lines

        def indices(keyword: bytes, joined: Array | None) -> Array | None:
            if joined is None:
                return None
            count, noun, highest = self._counts[keyword], _VECTORS[keyword], joined.max(initial=ABSENT)
            if highest >= count and (count or keyword == b"v"):
                place = int((joined >= count).argmax())
                line = lines[owner_of(place, sizes)]
                raise FormatError(f"line {line}: there is no {noun} {joined[place] + 1}; the file has {count}")
            if highest >= count:
                files.warn(f"its corners refer to {noun}s, but it has none")
            return joined if keyword == b"v" or 0 <= highest < count else None

        indices(b"v", polygons.vertices)
        return polygons._replace(uvs=indices(b"vt", polygons.uvs), normals=indices(b"vn", polygons.normals))
