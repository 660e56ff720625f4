"""FBX's container, as text or binary: a tree of named records with values. Arrays of numbers are left to Assimp."""

import re
import struct
from collections.abc import Container, Iterator
from typing import NamedTuple

from renderer.formats.faults import FormatError

_BINARY = b"Kaydara FBX Binary"
_VERSION_AT, _FIRST_RECORD = 23, 27
_OLDEST_VERSION, _FIRST_WITH_LONG_OFFSETS = 7100, 7500
_NUMBERS = {ord(kind): struct.Struct(f"<{code}") for kind, code in zip("CYILFD", "bhiqfd", strict=True)}
_LENGTH = struct.Struct("<I")
_TEXT_VERSION = re.compile(rb"FBXVersion:\s*(\d{1,9})")
_TOKEN = re.compile(
    rb""";[^\r\n]*+ | \*\d*+\s*+\{[^}]*+(?P<array>\}?) | "(?P<text>[^"]*+)"? | (?P<brace>[{}])
    | (?P<word>[^\s,{}";:]++)(?P<colon>:?)""",
    re.VERBOSE,
)
_CUT_OFF = "it ends within a record, so it is cut off or damaged"


class Record(NamedTuple):
    depth: int
    name: bytes
    values: list[bytes]
    """Numbers are spelt out, as they are in text."""


def is_binary(data: bytes) -> bool:
    return data.startswith(_BINARY)


def records(data: bytes, opened: Container[bytes]) -> Iterator[Record]:
    """In the file's order. Only records whose names are in `opened` are sure to be followed by their children."""
    if is_binary(data):
        version = int.from_bytes(data[_VERSION_AT:_FIRST_RECORD], "little")
    elif written := _TEXT_VERSION.search(data):
        version = int(written[1])
    else:
        raise FormatError("it is not FBX: it has neither the binary header nor an FBXVersion")
    if version < _OLDEST_VERSION:
        raise FormatError(f"it is FBX {version / 1000:g}, and Assimp reads only 7.1 (2011) and later")
    return _binary_records(data, version, opened) if is_binary(data) else _text_records(data)


def _binary_records(data: bytes, version: int, opened: Container[bytes]) -> Iterator[Record]:
    header = struct.Struct("<QQQB" if version >= _FIRST_WITH_LONG_OFFSETS else "<IIIB")
    cursor, open_ends = _FIRST_RECORD, list[int]()
    try:
        while True:
            end, _, value_bytes, name_bytes = header.unpack_from(data, cursor)
            if not end and not open_ends:
                return
            start = cursor + header.size + name_bytes
            name, cursor = data[start - name_bytes : start], start + value_bytes
            if end:  # An empty record closes a list of children.
                if not cursor <= end <= len(data):
                    raise FormatError(_CUT_OFF)
                yield Record(len(open_ends), name, list(_values(data, start, cursor)))
                open_ends.append(end)
                cursor = cursor if name in opened else end
            while open_ends and cursor >= open_ends[-1]:
                open_ends.pop()
    except (struct.error, OverflowError):
        raise FormatError(_CUT_OFF) from None


def _values(data: bytes, cursor: int, end: int) -> Iterator[bytes]:
    """Those before the first array."""
    while cursor < end:
        if number := _NUMBERS.get(data[cursor]):
            yield b"%r" % number.unpack_from(data, cursor + 1)
            cursor += 1 + number.size
        elif data[cursor] in b"SR":
            start = cursor + 1 + _LENGTH.size
            cursor = start + _LENGTH.unpack_from(data, cursor + 1)[0]
            yield data[start : min(cursor, end)]
        else:
            return


def _text_records(data: bytes) -> Iterator[Record]:
    depth, record = 0, Record(0, b"", [])
    for token in _TOKEN.finditer(data):
        if token["colon"]:
            yield record
            record = Record(depth, token["word"], [])
        elif token["brace"]:
            depth += 1 if token["brace"] == b"{" else -1
        elif token["word"] or token["text"] is not None:
            record.values.append(token["word"] or token["text"])
        elif token["array"] == b"":
            raise FormatError(_CUT_OFF)
    if depth:
        raise FormatError(_CUT_OFF)
    yield record
