"""Taking runs of plain vertices and triangles out of the XML, since numpy reads them five times as fast as expat."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from renderer.formats.decimals import PADDING, Scanner
from renderer.maths.arrays import Array

_RUN = re.compile(
    rb'<vertex(?: x="%b" y="%b" z="%b" ?/>\s*+<vertex){16,}+' % ((rb"[-+.\deE]++",) * 3)
    + rb'|<triangle(?: v1="%b" v2="%b" v3="%b" ?/>\s*+<triangle){16,}+' % ((rb"\d{1,9}+",) * 3)
)
_OPENS_PLAIN_TEXT = re.compile(rb"<(?:!|\?(?!xml\s))")


class Runs:
    """Each run becomes one element, whose attribute `run` is the key to its numbers. So expat still sees its place."""

    def __init__(self) -> None:
        self.numbers: dict[str, Array] = {}
        self._keys = map(str, count())

    def taken_from(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        # What looks like a tag is one, unless a comment, CDATA or the like has begun.
        is_plain, last_byte = True, b""
        for piece in pieces:
            is_plain = is_plain and not _OPENS_PLAIN_TEXT.search(last_byte + piece)
            last_byte = piece[-1:]
            yield _RUN.sub(self._replacement, piece) if is_plain else piece

    def _replacement(self, run: re.Match[bytes]) -> bytes:
        """A match ends with the name of the element after the run."""
        text = run[0]
        scanner, opening = Scanner(np.frombuffer(text + PADDING, np.uint8)), text[: text.index(b" ")]
        quotes = np.flatnonzero(scanner.characters == ord('"'))
        values, ends, found = (scanner.reals if opening == b"<vertex" else scanner.integers)(quotes[::2] + 1)
        if not (found.all() and np.array_equal(ends, quotes[1::2])):
            return text
        self.numbers[key := next(self._keys)] = values
        return b'%b run="%b"/>%b%b' % (opening, key.encode(), b"\n" * text.count(b"\n"), opening)
