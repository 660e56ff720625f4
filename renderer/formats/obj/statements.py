"""An OBJ file's statements, gathered by kind into arrays. Only those that hold names are read one by one."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from renderer.formats.attributes import checked_positions, owner_of
from renderer.formats.decimals import SPACE, key_of
from renderer.formats.model_files import FormatError, ModelFiles
from renderer.formats.text import Block, blocks, padded_rows, plain_text, quoted
from renderer.maths.arrays import Array

ABSENT = -1
"""The index of a corner that has no texture point or no normal."""

_VECTORS = {b"v": "vertex", b"vt": "texture point", b"vn": "normal"}
_ELEMENTS = (b"f", b"l", b"p")
_NAMES = (b"o", b"usemtl", b"mtllib")
_WITHOUT_EFFECT = b"g s mg lod bevel c_interp d_interp shadow_obj trace_obj ctech stech"
_KNOWN_KEYS = np.array([key_of(word) for word in (*_VECTORS, *_ELEMENTS, *_NAMES, *_WITHOUT_EFFECT.split())], np.uint64)
_CONTINUATION = re.compile(rb"\\[ \t]*(?:\r\n?|\n)")
# A comment does not continue: one that ends in a Windows folder would swallow the next statement.
_CONTINUED_STATEMENT = re.compile(rb"(?<![^\r\n])(?:[^\r\n#]*%b)+[^\r\n]*" % _CONTINUATION.pattern)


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
    """(N, 4), with NaN for what is not given."""
    uvs: Array
    normals: Array
    elements: dict[bytes, Polygons]
    names: dict[bytes, Names]


def parse(data: bytes, files: ModelFiles) -> Statements:
    text = plain_text(data)
    if b"\\" in text and _CONTINUATION.search(text):
        text = _CONTINUED_STATEMENT.sub(_joined, text)
    gatherer = _Gatherer()
    for block in blocks(text):
        gatherer.add(block)
    statements = gatherer.finish(files)
    faces = statements.elements.get(b"f")
    if faces and faces.sizes[-1] < 3 and faces.lines[-1] == gatherer.last_line:
        raise FormatError(f"line {faces.lines[-1]}: it ends within a face, so it is cut off")
    return statements


def _joined(statement: re.Match[bytes]) -> bytes:
    """On one line, with empty ones after it so that line numbers stay true."""
    line, count = _CONTINUATION.subn(b" ", statement[0])
    return line + b"\n" * count


class _Gatherer:
    def __init__(self) -> None:
        self.last_line = 0
        self._counts = dict.fromkeys(_VECTORS, 0)
        self._vectors = {b"v": [np.zeros((0, 3))], b"vt": [np.zeros((0, 2))], b"vn": [np.zeros((0, 3))]}
        self._position_lines = [np.zeros(0, np.int32)]
        self._colors: list[tuple[int, Array]] = []
        self._polygons: dict[bytes, list[Polygons]] = defaultdict(list)
        self._names = {keyword: Names([], []) for keyword in _NAMES}
        self._unknown: dict[bytes, int] = {}

    def add(self, block: Block) -> None:
        keywords = block.keywords()
        rows_of = {word: np.flatnonzero(keywords == key_of(word)) for word in (*_VECTORS, *_ELEMENTS, *_NAMES)}
        for keyword in _ELEMENTS:
            if len(rows_of[keyword]):
                self._polygons[keyword].append(self._read_polygons(block, rows_of[keyword], rows_of))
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
        self.last_line = block.next_line

    def finish(self, files: ModelFiles) -> Statements:
        if self._unknown:
            listed = ", ".join(f"{quoted(keyword)} (line {line})" for keyword, line in self._unknown.items())
            files.warn(f"these statements are not read: {listed}")
        positions, uvs, normals = (np.concatenate(self._vectors.pop(keyword)) for keyword in _VECTORS)
        lines = np.concatenate(self._position_lines)
        checked_positions(positions, lambda row: f"line {lines[row]}")
        colors = np.full((len(positions), 4), np.nan, np.float32) if self._colors else None
        for start, rows in self._colors:
            assert colors is not None
            colors[start : start + len(rows)] = rows
        elements = {
            word: self._checked(self._polygons.pop(word), files) for word in _ELEMENTS if word in self._polygons
        }
        return Statements(positions, lines, colors, uvs, normals, elements, self._names)

    def _add_vectors(self, block: Block, keyword: bytes, rows: Array) -> None:
        starts, counts = block.arguments(rows)
        values = block.numbers(starts)
        width, least = (2, 1) if keyword == b"vt" else (3, 3)
        if counts.min() < least:
            line = block.lines[rows[(counts < least).argmax()]]
            raise FormatError(f"line {line}: a {_VECTORS[keyword]} has too few numbers")
        firsts = np.cumsum(counts) - counts
        is_plain = counts.min() == counts.max() == width
        table = values.reshape(-1, width) if is_plain else padded_rows(values, firsts, counts, width, 0.0)
        self._vectors[keyword].append(table)
        if keyword == b"v":
            self._position_lines.append(block.lines.take(rows))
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
            written, cursors, _ = block.integers(cursors)
            if written.min(initial=1) < 0:
                so_far = self._counts[keyword] + np.searchsorted(rows_of[keyword], rows)
                is_relative = written < 0
                written = written + is_relative * np.repeat(so_far + 1, sizes)
                if (is_wrong := is_relative & (written < 1)).any():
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

    def _checked(self, pieces: list[Polygons], files: ModelFiles) -> Polygons:
        """All the blocks' polygons as one. An index may point ahead, so its range is only known at the end."""
        sizes = np.concatenate([piece.sizes for piece in pieces])
        lines = np.concatenate([piece.lines for piece in pieces])

        def indices(keyword: bytes, given: list[Array | None]) -> Array | None:
            if all(part is None for part in given):
                return None
            joined = np.concatenate(
                [
                    np.full_like(piece.vertices, ABSENT) if part is None else part
                    for piece, part in zip(pieces, given, strict=True)
                ]
            )
            count, noun, highest = self._counts[keyword], _VECTORS[keyword], joined.max(initial=ABSENT)
            if highest >= count and (count or keyword == b"v"):
                place = int((joined >= count).argmax())
                line = lines[owner_of(place, sizes)]
                raise FormatError(f"line {line}: there is no {noun} {joined[place] + 1}; the file has {count}")
            if highest >= count:
                files.warn(f"its corners refer to {noun}s, but it has none")
            return joined if keyword == b"v" or 0 <= highest < count else None

        vertices = indices(b"v", [piece.vertices for piece in pieces])
        assert vertices is not None
        uvs, normals = indices(b"vt", [piece.uvs for piece in pieces]), indices(b"vn", [p.normals for p in pieces])
        return Polygons(vertices, uvs, normals, sizes, lines)
