"""PLY's container: a header that declares elements, and their records as text or binary."""

import io
import re
from typing import Any, BinaryIO, Literal, NamedTuple, TypeAlias

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.records import Columns, Field, even_rows, read_alike_records, read_records, read_records_at
from renderer.formats.streams import as_utf8, peek, whole_lines
from renderer.formats.text import NumberRows, file_name, number_rows, quoted, readable
from renderer.maths.arrays import Array

_MAGIC = re.compile(rb"(?:\s|(?:#|comment\b)[^\r\n]*+)*+ply\b", re.IGNORECASE)
_HEADER_END = re.compile(rb"[\r\n][ \t]*+end_header[ \t]*+(?:#[ -~]*+)?(?:\r\n?|\n|\Z)", re.IGNORECASE)
_DECLARING = re.compile(rb"(?:format|element|property)\b")
_TEXTURE_COMMENT = re.compile(rb"\s*(?:comment|obj_info)\s+TextureFile:?\s+(\S.*)", re.IGNORECASE)
_BODY_COMMENT = re.compile(rb"\b(?:comment|obj_info)\b[^\r\n]*|\{[^{}\r\n]*+\}", re.IGNORECASE)
_C_SPELLING = re.compile(rb"(?<=\bu)nsigned\s+|(?<=\d)_t\b")
_ByteOrder: TypeAlias = Literal["=", "<", ">"]
_BYTE_ORDERS: dict[bytes, _ByteOrder] = {b"ascii": "=", b"binary_little_endian": "<", b"binary_big_endian": ">"}
_TYPES = {
    **{b"char": "i1", b"uchar": "u1", b"short": "i2", b"ushort": "u2", b"int": "i4", b"uint": "u4"},
    **{b"long": "i8", b"ulong": "u8", b"half": "f2", b"float": "f4", b"double": "f8"},
    **{name.encode(): name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")},
    **{name.encode(): name for name in ("float16", "float32", "float64")},
}
_USUAL_HEADER, _LONGEST_HEADER = 2**13, 2**20
_NUMBER = np.dtype(np.float64)


class _Declaration(NamedTuple):
    name: str
    rows: int
    fields: list[Field]

    @property
    def label(self) -> str:
        return repr(self.name[:60])


class Table(NamedTuple):
    """One element's records. Columns from text are float64, whatever `types` were declared."""

    name: str
    rows: int
    columns: Columns
    types: dict[str, np.dtype[Any]]
    lines: Array | None = None

    def locate(self, row: int) -> str:
        return f"{self.name} {row}" if self.lines is None else f"line {self.lines[row]}"


def read_tables(stream: BinaryIO, files: ModelFiles) -> tuple[list[Table], list[str]]:
    """The elements that have records, and the textures that the comments name."""
    stream = as_utf8(stream)
    data = peek(stream, _USUAL_HEADER)
    if (end := _HEADER_END.search(data)) is None or end.end() == len(data):
        data = peek(stream, _LONGEST_HEADER)
    if not _MAGIC.match(data):
        raise FormatError("it does not begin with 'ply'")
    if (end := _HEADER_END.search(data)) is None:
        raise FormatError("the header has no 'end_header', so it is cut off or longer than 1 MiB")
    # After lines that end in a carriage return alone, a newline is the first byte of the data.
    header = data[: end.end() - (data.find(b"\n") == end.end() - 1 and end[0].endswith(b"\r\n"))]
    stream.seek(len(header), io.SEEK_CUR)
    lines = header.splitlines()
    byte_order, declared = _parse_header(lines)
    if byte_order == "=":
        tables = _text_tables(number_rows(map(_without_comments, whole_lines(stream)), header), declared, files)
    else:
        tables = _binary_tables(stream, declared)
    return tables, [file_name(match[1].strip()) for line in lines if (match := _TEXTURE_COMMENT.match(line))]


def _without_comments(text: bytes) -> bytes:
    """Those that do not begin with `#`. The format's own description puts remarks in braces."""
    return _BODY_COMMENT.sub(b"", text) if any(mark in text for mark in (b"o", b"O", b"{")) else text


def _parse_header(lines: list[bytes]) -> tuple[_ByteOrder, list[_Declaration]]:
    """Lines with other keywords are comments. Old versions of Blender write one with no keyword at all."""
    byte_order, declared = None, list[_Declaration]()
    for number, line in enumerate(lines, 1):
        match _C_SPELLING.sub(b"", line.lower()).split():
            case [b"format", name, *_] if name in _BYTE_ORDERS:
                byte_order = _BYTE_ORDERS[name]
            case [b"element", name, count, *_] if count.isdigit() and len(count) < 19:
                declared.append(_Declaration(readable(name), int(count), []))
            case [b"property", b"list", length, item, name, *_] if declared and {length, item} <= _TYPES.keys():
                declared[-1].fields.append(Field(readable(name), np.dtype(_TYPES[item]), np.dtype(_TYPES[length])))
            case [b"property", item, name, *_] if declared and item in _TYPES:
                declared[-1].fields.append(Field(readable(name), np.dtype(_TYPES[item])))
            case [word, *_] if _DECLARING.search(word):
                raise FormatError(f"line {number}: {quoted(line.strip())} is not a declaration that PLY allows here")
    if byte_order is None:
        raise FormatError("the header has no 'format' line")
    for element in declared:
        element.fields[:] = [
            Field(name, item.newbyteorder(byte_order), None if length is None else length.newbyteorder(byte_order))
            for name, item, length in element.fields
        ]
    return byte_order, [element for element in declared if element.rows and element.fields]


def _table(element: _Declaration, columns: Columns, lines: Array | None = None) -> Table:
    return Table(element.name, element.rows, columns, {field.name: field.dtype for field in element.fields}, lines)


def _as_numbers(fields: list[Field]) -> list[Field]:
    """Once parsed, text is like a binary file in which every type is float64."""
    return [Field(field.name, _NUMBER, None if field.length_dtype is None else _NUMBER) for field in fields]


def _binary_tables(stream: BinaryIO, declared: list[_Declaration]) -> list[Table]:
    tables = []
    for element in declared:
        if (columns := read_alike_records(stream, element.rows, element.fields)) is None:
            break
        tables.append(_table(element, columns))
    return tables + _packed_tables(np.frombuffer(stream.read(), np.uint8), declared[len(tables) :], as_text=False)


def _packed_tables(buffer: Array, declared: list[_Declaration], as_text: bool) -> list[Table]:
    tables, cursor = [], 0
    for element in declared:
        fields = _as_numbers(element.fields) if as_text else element.fields
        columns, cursor = read_records(buffer, cursor, element.rows, fields, element.label)
        tables.append(_table(element, columns))
    if buffer[cursor:].tobytes().strip(b"" if as_text else b"\0\x1a \r\n"):
        raise FormatError("there is more data than the header promises, so a count or a type in it is wrong")
    return tables


def _text_tables(rows: NumberRows, declared: list[_Declaration], files: ModelFiles) -> list[Table]:
    """A record has a line to itself where the number of lines allows. Otherwise line ends mean nothing."""
    buffer = rows.values.view(np.uint8)
    if len(rows.lines) != sum(element.rows for element in declared):
        return _packed_tables(buffer, declared, as_text=True)
    tables, first = [], 0
    for element in declared:
        fields, lines = _as_numbers(element.fields), rows.lines[first : first + element.rows]
        bounds = rows.bounds[first : first + element.rows + 1]
        columns = even_rows(rows.values, bounds, fields)
        if columns is None:
            bounds = bounds * np.int64(_NUMBER.itemsize)
            columns, ends = read_records_at(buffer, bounds[:-1], bounds[1:], fields)
            if (is_short := ends > bounds[1:]).any():
                raise FormatError(f"line {lines[is_short.argmax()]} has too few numbers for a {element.label}")
            if (is_long := ends < bounds[1:]).any():
                files.warn(
                    f"from line {lines[is_long.argmax()]}, numbers that the header does not declare are not read"
                )
        tables.append(_table(element, columns, lines))
        first += element.rows
    return tables
