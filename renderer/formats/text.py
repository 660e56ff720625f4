"""Cutting text into lines, words and numbers with numpy, in blocks that are small enough to stay in the cache."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from renderer.formats.decimals import PADDING, SPACE, Scanner
from renderer.formats.faults import FormatError
from renderer.formats.streams import Growing
from renderer.maths.arrays import Array, concatenated_ranges

LINE_END = re.compile(rb"\r\n?|\n")

_NEWLINE = ord("\n")
_WORD = re.compile(rb"[^\0- #]*")
_WINDOWS_NAN = re.compile(rb"1\.#(?:IND|INF|QNAN|SNAN)\w*(?:[+-]\d+)?")
_SURE_COMMENT = re.compile(rb"\s#+(?:\s|\Z)")
# 3ds Max names its materials like "Material #25", and other tools put hex colours in names.
_LIKELY_COMMENT = re.compile(rb"\s#(?![0-9a-fA-F]+\b)")
_COMMENT_AFTER_EXTENSION = re.compile(rb"""(\.[a-z]\w{1,3}["']?)(?:\s++#|#(?=[^.]*+\Z))""", re.IGNORECASE)


def readable(text: bytes) -> str:
    return text.decode(errors="replace")


def quoted(text: bytes) -> str:
    """A short, harmless form for a message."""
    return repr(readable(text[:60]))


def file_name(text: bytes) -> str:
    """Bytes that are not UTF-8 are kept, as the file system keeps them."""
    if comment := _COMMENT_AFTER_EXTENSION.search(text):
        text = text[: comment.end(1)]
    return _unquoted(text).decode(errors="surrogateescape")


def plain_name(text: bytes) -> bytes:
    """An object's or a material's name, without quotes or what is probably a comment."""
    return _unquoted(_LIKELY_COMMENT.split(text, 1)[0].strip())


def _unquoted(text: bytes) -> bytes:
    return text[1:-1] if text[:1] == text[-1:] == b"'" else text.strip(b'"')


def split_statement(line: bytes) -> tuple[bytes, bytes]:
    """A line's keyword in lower case, and the rest. That may be a name, so only `# ` begins a comment."""
    keyword, rest, *_ = (*line.split(None, 1), b"", b"")
    return keyword.lower(), _SURE_COMMENT.split(rest, 1)[0].strip()


class Block(Scanner):
    """Some whole lines. Its rows are the lines that hold words once `#` comments are gone."""

    def __init__(self, text: bytes, first_line: int) -> None:
        if b"\r" in text:
            text = _with_newlines(text)
        self.has_comments = b"#" in text
        if self.has_comments:
            text = _WINDOWS_NAN.sub(b"nan", text)
        self.text = b"".join((b"\n", text, PADDING))
        characters = np.frombuffer(self.text, np.uint8)
        super().__init__(_without_comments(characters) if self.has_comments else characters)
        in_word = self.characters > SPACE
        is_mark = self.characters == _NEWLINE
        is_mark[1:] |= in_word[1:] > in_word[:-1]
        self.marks = np.flatnonzero(is_mark)
        """Where each word and each line end starts."""
        line_ends = np.flatnonzero(self.characters.take(self.marks) == _NEWLINE)
        counts = np.diff(line_ends) - 1
        rows = np.flatnonzero(counts > 0)
        self.firsts = line_ends.take(rows) + 1
        """Each row's first word, as a place in `marks`."""
        self.counts = counts.take(rows)
        self.lines = (rows + first_line).astype(np.int32)
        self.first_line, self.next_line = first_line, first_line + len(counts) - 1

    def keywords(self) -> Array:
        return self.keys(self.marks.take(self.firsts))

    def statement(self, row: int) -> tuple[bytes, bytes]:
        start = self.marks[self.firsts[row]]
        return split_statement(self.text[start : self.text.index(b"\n", start)])

    def arguments(self, rows: Array) -> tuple[Array, Array]:
        """Where the words after these rows' keywords start, and how many each row has."""
        counts = self.counts.take(rows) - 1
        return self.marks.take(concatenated_ranges(self.firsts.take(rows) + 1, counts)), counts

    def numbers(self, starts: Array) -> Array:
        """The words that start at these places, as float64."""
        values, ends, found = self.reals(starts)
        for place in np.flatnonzero(~found | (self.characters.take(ends) > SPACE)).tolist():
            word = self.word(starts[place])
            try:
                values[place] = float(word.partition(b"(")[0].replace(b"_", b"?"))  # C may print "-nan(ind)".
            except ValueError:
                hint = "; write decimals with a point, and part numbers with spaces" if b"," in word else ""
                raise self.error(starts[place], f"is not a number{hint}") from None
        return values

    def word(self, start: int) -> bytes:
        match = _WORD.match(self.text, start)
        return match[0] if match else b""

    def error(self, start: int, cause: str) -> FormatError:
        """What is wrong with the word at `start`."""
        line = self.first_line + self.text.count(b"\n", 1, start)
        word = self.word(start)
        return FormatError(f"line {line}: {quoted(word)} {cause}" if word else f"line {line} ends too soon")


def blocks(pieces: Iterable[bytes], line: int = 1) -> Iterator[Block]:
    for piece in pieces:
        block = Block(piece, line)
        yield block
        line = block.next_line


class NumberRows(NamedTuple):
    """Text that holds nothing but numbers. Row `r` is `values[bounds[r] : bounds[r + 1]]`, from line `lines[r]`."""

    values: Array
    bounds: Array
    lines: Array


def number_rows(pieces: Iterable[bytes], header: bytes) -> NumberRows:
    """Pieces of whole lines, with lines numbered from the top of the `header` that came before."""
    values, bounds, lines = Growing(np.float64), Growing(np.int32), Growing(np.int32)
    bounds.extend(np.zeros(1))
    for block in blocks(pieces, len(LINE_END.findall(header)) + 1):
        bounds.extend(block.counts.cumsum() + len(values))
        values.extend(block.numbers(block.marks[block.characters.take(block.marks) != _NEWLINE]))
        lines.extend(block.lines)
        if len(values) >= 2**31:
            raise FormatError("it holds more than 2^31 numbers, which is the limit for text; save it as binary PLY")
    return NumberRows(values.finished(), bounds.finished(), lines.finished())


def padded_rows(values: Array, starts: Array, counts: Array, width: int, fill: float) -> Array:
    """(N, width): the first `counts` values from each of `starts`, then `fill`."""
    table = np.full((len(starts), width), fill)
    for column in range(min(width, counts.max(initial=0))):
        np.copyto(table[:, column], values.take(starts + column, mode="clip"), where=counts > column)
    return table


def _with_newlines(text: bytes) -> bytes:
    """A carriage return before a newline is only a space. One that stands alone ends a line."""
    characters = np.frombuffer(text + b" ", np.uint8).copy()
    characters[:-1][(characters[:-1] == ord("\r")) & (characters[1:] != _NEWLINE)] = _NEWLINE
    return characters[:-1].tobytes()


def _without_comments(characters: Array) -> Array:
    hashes, newlines = np.flatnonzero(characters == ord("#")), np.flatnonzero(characters == _NEWLINE)
    ends, first = np.unique(newlines[np.searchsorted(newlines, hashes)], return_index=True)
    blanked = characters.copy()
    blanked[concatenated_ranges(hashes[first], ends - hashes[first])] = SPACE
    return blanked
