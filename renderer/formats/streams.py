"""Reading a file a piece at a time. A large text file is several times the size of the arrays that it holds."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from renderer.formats.faults import FormatError
from renderer.maths.arrays import Array

PIECE_BYTES = 1 << 18

_COMMENT_OR_NAME = re.compile(rb"(?:#|(?<![^\r\n])(?:[go]|usemtl|newmtl) )[^\r\n]*")
_MOST_PADDING = 255
"""C programs write names with the NULs after them. A lost sector leaves more than this."""
# Files that were joined keep their byte-order marks, and text from a web page has no-break spaces before its numbers.
_UNSEEN_SPACE = re.compile(rb"\xef\xbb\xbf|\xc2\xa0(?=[-+.\d]++(?:[eE/][-+/\d]*+)?(?:\s|\xc2\xa0|\Z))")
_CONTINUATION = re.compile(rb"\\[ \t]*+(?:\r\n?|\n)")
# A comment does not continue: one that ends in a Windows folder would swallow the next statement.
_CONTINUED_STATEMENT = re.compile(rb"(?<![^\r\n])(?:[^\r\n#]*%b)+[^\r\n]*" % _CONTINUATION.pattern)


def peek(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(size)
    stream.seek(-len(data), io.SEEK_CUR)
    return data


def as_utf8(stream: BinaryIO) -> BinaryIO:
    """Text in any of Unicode's encodings as UTF-8, from after its byte-order mark."""
    encoding = json.detect_encoding(peek(stream, 4))
    if encoding.startswith("utf-8"):
        stream.read(len(codecs.BOM_UTF8) if encoding == "utf-8-sig" else 0)
        return stream
    return io.BytesIO(stream.read().decode(encoding, errors="replace").encode())


def whole_lines(stream: BinaryIO, allow_nul: bool = False) -> Iterator[bytes]:
    """The rest of the text, in pieces that end where lines do, without the NULs and end-of-file marks after it."""

    def checked(*parts: bytes) -> bytes:
        text = b"".join(parts)
        if not allow_nul and b"\0" in text:
            text = _COMMENT_OR_NAME.sub(lambda line: line[0].replace(b"\0", b"", _MOST_PADDING), text)
            if b"\0" in text:  # They would pass for spaces, and so split numbers in silence.
                raise FormatError("it holds NUL bytes where text should be, so it is damaged or in another format")
        return text if text.isascii() else _UNSEEN_SPACE.sub(b" ", text)

    unfinished: list[bytes] = []
    while piece := stream.read(PIECE_BYTES):
        # A carriage return at the very end may be half of a line end.
        if end := piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1:
            yield checked(*unfinished, piece[:end])
            unfinished = []
        unfinished.append(piece[end:])
    if last := b"".join(unfinished).rstrip(b"\0\x1a"):
        yield checked(last)


def continued_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """With each line that ends in a backslash joined to the next. Empty lines follow, so line numbers stay true."""

    def on_one_line(statement: re.Match[bytes]) -> bytes:
        line, count = _CONTINUATION.subn(b" ", statement[0])
        return line + b"\n" * count

    def joined(text: bytes) -> bytes:
        return _CONTINUED_STATEMENT.sub(on_one_line, text) if b"\\" in text and _CONTINUATION.search(text) else text

    unfinished: list[bytes] = []
    for piece in pieces:
        unfinished.append(piece)
        if not piece.rstrip().endswith(b"\\"):
            yield joined(b"".join(unfinished))
            unfinished = []
    if unfinished:
        yield joined(b"".join(unfinished))


class Growing:
    """An array whose length is not known yet. It grows in place, where joining pieces would hold it twice."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._bytes = np.dtype(dtype), bytearray()

    def __len__(self) -> int:
        return len(self._bytes) // self._dtype.itemsize

    def extend(self, values: Array) -> None:
        self._bytes += values.astype(self._dtype, copy=False).ravel().data

    def finished(self) -> Array:
        return np.frombuffer(self._bytes, self._dtype)
