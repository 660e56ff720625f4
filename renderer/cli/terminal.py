"""Printing text that may hold names from files."""

import sys
from typing import TextIO

from renderer.formats.names import printable
from renderer.viewer.messages import in_lines


def say(line: object, stream: TextIO | None = None, flush: bool = False) -> None:
    """Print one line. Control characters are spelt out, so that a name cannot drive the terminal."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=flush)


def report(kind: str, message: object) -> None:
    report_lines(kind, in_lines(message))


def report_lines(kind: str, text: str) -> None:
    for line in f"renderer: {kind}: {text}".split("\n"):
        say(line, sys.stderr)
