"""Printing text that may hold names from files."""

import sys
from typing import TextIO


def say(line: object, stream: TextIO | None = None) -> None:
    """Print one line. Control characters are spelt out, so that a name cannot drive the terminal."""
    stream = stream or sys.stdout
    text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(line))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def report(kind: str, message: object) -> None:
    say(f"renderer: {kind}: {message}", sys.stderr)
