"""The counts at the start of a Draco stream. Its decoder allocates whatever they say, so they are checked first."""

import struct
from typing import NamedTuple

from renderer.formats.faults import FormatError

_HEADER = struct.Struct("<5sBBBBH")
_GLTF_VERSION = (2, 2)
_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x8000
_DEEPEST_METADATA = 32


class Counts(NamedTuple):
    points: int
    """Edgebreaker gives them before they are split along seams, so the decoded mesh may have more."""
    faces: int


def declared_counts(data: memoryview) -> Counts:
    stream = _Stream(data)
    magic, major, minor, geometry, method, flags = _HEADER.unpack(stream.take(_HEADER.size))
    if magic != b"DRACO":
        raise FormatError("it has no Draco header")
    if (major, minor) < _GLTF_VERSION:
        raise FormatError(f"its version is {major}.{minor}, and glTF needs 2.2")
    if flags & _HAS_METADATA:
        for _ in range(stream.number()):
            stream.number()
            _skip_metadata(stream)
        _skip_metadata(stream)
    if geometry == _POINT_CLOUD:
        return Counts(int.from_bytes(stream.take(4), "little"), 0)
    if method == _SEQUENTIAL:
        return Counts(faces=stream.number(), points=stream.number())
    stream.take(1)  # Which traversal Edgebreaker used.
    return Counts(stream.number(), stream.number())


class _Stream:
    def __init__(self, data: memoryview) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> memoryview:
        self._at += size
        if self._at > len(self._data):
            raise FormatError("it is cut off in its header")
        return self._data[self._at - size : self._at]

    def number(self) -> int:
        """Seven bits to a byte, lowest first. The top bit says that more follow."""
        value = 0
        for shift in range(0, 35, 7):
            (byte,) = self.take(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise FormatError("a count in its header never ends")

    def skip_name(self) -> None:
        self.take(self.take(1)[0])


def _skip_metadata(stream: _Stream, depth: int = 0) -> None:
    if depth > _DEEPEST_METADATA:
        raise FormatError("its metadata is nested too deeply")
    for _ in range(stream.number()):
        stream.skip_name()
        stream.take(stream.number())
    for _ in range(stream.number()):
        stream.skip_name()
        _skip_metadata(stream, depth + 1)
