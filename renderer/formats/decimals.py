"""Reading many decimal numbers at once, eight digits at a time.

Every number has a cursor, and each step moves all the cursors together. Digits are turned into a value
inside one 64-bit word, by joining neighbours into pairs, fours and eights.
"""

from typing import Any, NamedTuple

import numpy as np

from renderer.maths.arrays import Array

SPACE = 32
"""Bytes up to this one separate words."""
PADDING = b"\n" + bytes(8)
"""What must follow the text, so that a word can be loaded wherever a cursor stops."""

_EACH_BYTE = 0x0101010101010101
_MOST_WORDS = 5
_EXACT_DIGITS, _EXACT_POWER, _LARGEST_POWER = 15, 22, 250
_POWERS = np.cumprod(np.array([1] + [10] * _LARGEST_POWER, np.longdouble))


class Scan(NamedTuple):
    values: Array
    ends: Array
    """Where each cursor stopped."""
    found: Array
    """Whether it passed a number that could be read."""


class Scanner:
    """Text that ends in `PADDING`, and what stands at many places in it."""

    def __init__(self, characters: Array) -> None:
        self.characters = characters
        self._words: Array = np.ndarray(len(characters) - 7, "<u8", characters, strides=(1,))

    def keys(self, starts: Array) -> Array:
        """The words' first eight letters, in lower case, as integers to compare with `key_of`."""
        words = self._words[starts]
        spaces = ~(((words & 0x7F * _EACH_BYTE) + (0x7F - SPACE) * _EACH_BYTE) | words) & 0x80 * _EACH_BYTE
        return np.asarray((words | 0x20 * _EACH_BYTE) & (((spaces & -spaces) >> 7) - 1))

    def integers(self, starts: Array) -> Scan:
        """Whole numbers with an optional sign, as float64, in which no run of digits can overflow."""
        negative, first = self._sign(starts)
        values, ends = self._digits(first, None, np.float64)
        if negative.any():
            values *= 1 - 2 * negative.view(np.int8)
        return Scan(values, ends, ends > first)

    def reals(self, starts: Array, precision: type[np.floating[Any]] = np.float64) -> Scan:
        """Numbers with an optional sign, point and exponent."""
        negative, first = self._sign(starts)
        values, ends = self._digits(first, None, precision)
        digits, exponents = ends - first, np.zeros(len(starts), np.int64)
        following = self.characters.take(ends)
        if (has_point := following == ord(".")).any():
            fraction = ends + has_point
            values, ends = self._digits(fraction, values, precision)
            exponents = fraction - ends
            digits -= exponents
            following = self.characters.take(ends)
        found = (digits > 0) & (digits < 8 * _MOST_WORDS)
        # The mask folds case, and also Fortran's D, into E.
        if len(scientific := np.flatnonzero(following | 0x21 == ord("e"))):
            written = self.integers(ends[scientific] + 1)
            exponents[scientific] += written.values.clip(-999, 999).astype(np.int64)
            ends[scientific] = written.ends
            found[scientific] &= written.found
        magnitudes = np.abs(exponents)
        if magnitudes.any():
            found &= magnitudes <= _LARGEST_POWER
            scales = _POWERS.astype(precision).take(magnitudes, mode="clip")
            values = np.where(exponents > 0, values * scales, values / scales) if len(scientific) else values / scales
        if negative.any():
            values *= 1 - 2 * negative.view(np.int8)
        if precision is np.float64:
            # Within these limits both operands are exact, so the result is rightly rounded (Clinger, 1990).
            long = np.flatnonzero((digits > _EXACT_DIGITS) | (magnitudes > _EXACT_POWER))
            if len(long):
                values[long] = self.reals(starts[long], np.longdouble).values
        return Scan(values, ends, found)

    def _sign(self, starts: Array) -> tuple[Array, Array]:
        first = self.characters.take(starts)
        negative = first == ord("-")
        signed = negative | (first == ord("+"))
        return negative, starts + signed if signed.any() else starts

    def _digits(self, cursors: Array, values: Array | None, precision: type[np.floating[Any]]) -> tuple[Array, Array]:
        """`values` with the digits at the cursors appended, and the cursors after them."""
        for _ in range(_MOST_WORDS):
            word = self._words[cursors]
            word ^= ord("0") * _EACH_BYTE
            others = word + (0x80 - 10) * _EACH_BYTE
            others |= word
            others &= 0x80 * _EACH_BYTE
            counts = np.bitwise_count((others - 1) & ~others) >> 3
            word <<= 64 - counts * 8
            for width, lanes in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0xFFFFFFFF)):
                word *= (10**width << 8 * width) + 1
                word >>= 8 * width
                word &= lanes
            run = word.view("<i8").astype(precision)
            values = run if values is None else values * _POWERS[:9].astype(precision).take(counts) + run
            cursors = cursors + counts
            if counts.max(initial=0) < 8 or not (self.characters.take(cursors) - ord("0") < 10).any():
                break
        assert values is not None
        return values, cursors


def key_of(word: bytes) -> int:
    return int.from_bytes(word[:8], "little") | (0x20 * _EACH_BYTE >> 8 * max(8 - len(word), 0))
