"""Assembling GLSL from the files in shaders/, and tracing a compiler's line numbers back to them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

from renderer.resources import SHADERS
from renderer.scene.glsl_conditions import LEAST_VERSION
from renderer.scene.glsl_text import Origin, quoted

_INCLUDE = re.compile(r'\s*#include\s+"([^"]+)"')
_WARNING = re.compile(r"[\d:() ]*warning\b", re.IGNORECASE)
# Mesa and AMD write 0:12, and NVIDIA writes 0(12).
_LOG_LOCATION = re.compile(r"\b0(?::(\d+)(?:\(\d+\))?|\((\d+)\))")


@dataclass(frozen=True)
class Source:
    """Mesa refuses file names in #line, so each line keeps its own origin here."""

    lines: tuple[str, ...]
    origins: tuple[Origin | tuple[str, int], ...]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def followed_by(self, code: str, origins: Iterable[Origin] | None = None) -> "Source":
        lines = code.split("\n")
        known = [("generated", number) for number in range(1, len(lines) + 1)] if origins is None else origins
        return Source((*self.lines, *lines), (*self.origins, *known))

    def explain(self, log: str) -> str:
        """A compiler's log with its locations replaced by files and lines, and each such line quoted."""
        explained, last = [], None
        # An error sets off warnings in the renderer's own lines, which would come first and hide it.
        for entry in [entry for entry in log.splitlines() if not _WARNING.match(entry)] or log.splitlines():
            match = _LOG_LOCATION.search(entry)
            if match is None or not 0 < (number := int(match[1] or match[2])) <= len(self.lines):
                explained.append(entry)
                continue
            origin = Origin(*(*self.origins[number - 1], self.lines[number - 1])[:3])  # type: ignore[arg-type]
            explained += [entry.replace(match[0], str(origin), 1), *[quoted(origin)] * (origin != last)]
            last = origin
        return "\n".join(explained)


def assemble(
    names: Iterable[str], defines: Mapping[str, object], version: int = 0, extensions: Iterable[str] = ()
) -> Source:
    """A stage's source, from files in order. Each file is included once, wherever it is first named."""
    header = [f"#version {max(version, LEAST_VERSION)} core", *extensions]
    header += [f"#define {key} {value}" for key, value in defines.items()]
    included: set[str] = set()
    runs = [_run(header, "defines", 1), *(run for name in names for run in _expand(name, included))]
    return Source(tuple(chain(*(run.lines for run in runs))), tuple(chain(*(run.origins for run in runs))))


def _expand(name: str, included: set[str]) -> Iterator[Source]:
    if name in included:
        return
    included.add(name)
    for part in _parts_of(name):
        yield from _expand(part, included) if isinstance(part, str) else [part]


@cache
def _parts_of(name: str) -> list[Source | str]:
    """A file's runs of lines, and between them the names of the files that it includes."""
    lines, parts, start = lines_of(name), list[Source | str](), 0
    for at, line in enumerate(lines):
        if match := _INCLUDE.match(line):
            parts += _run(lines[start:at], name, start + 1), match[1]
            start = at + 1
    return [*parts, _run(lines[start:], name, start + 1)]


def _run(lines: list[str], name: str, first: int) -> Source:
    return Source(tuple(lines), tuple((name, number) for number in range(first, first + len(lines))))


@cache
def lines_of(name: str) -> list[str]:
    return (SHADERS / name).read_text(encoding="utf-8").splitlines()
