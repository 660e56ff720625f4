"""Showing and matching text that came from a file."""

import unicodedata

_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}
"""From the marks that stand for bytes that are not UTF-8."""


def folded(name: str) -> str:
    """The same for names that differ only in letter case, or in how their accents are encoded."""
    return unicodedata.normalize("NFC", name.translate(_WINDOWS_1252)).casefold()


def printable(value: object) -> str:
    """One line, with control characters and undecodable bytes spelt out."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
