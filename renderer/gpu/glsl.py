"""Assembling GLSL from the files in shaders/, and tracing a compiler's line numbers back to them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from renderer.resources import SHADERS

_INCLUDE = re.compile(r'\s*#include\s+"([^"]+)"')
# Mesa and AMD write 0:12, and NVIDIA writes 0(12).
_LOG_LOCATION = re.compile(r"\b0(?::(\d+)(?:\(\d+\))?|\((\d+)\))")


@dataclass(frozen=True)
class Source:
    text: str
    origins: tuple[str, ...]
    """For each line, "file:line". Mesa refuses file names in #line, so the map is kept here."""

    def explain(self, log: str) -> str:
        """A compiler's log with its locations replaced by files and lines."""

        def origin(match: re.Match[str]) -> str:
            line = int(match[1] or match[2])
            return self.origins[line - 1] if 0 < line <= len(self.origins) else match[0]

        return _LOG_LOCATION.sub(origin, log)


def assemble(name: str, defines: Mapping[str, object]) -> Source:
    """A stage's whole source. Each file is included once, wherever it is first named."""
    header = ["#version 410 core", *(f"#define {key} {value}" for key, value in defines.items())]
    lines = [*((line, "defines") for line in header), *_expand(name, set())]
    return Source("\n".join(line for line, _ in lines), tuple(origin for _, origin in lines))


def _expand(name: str, included: set[str]) -> Iterator[tuple[str, str]]:
    included.add(name)
    for number, line in enumerate(_lines(name), 1):
        if not (match := _INCLUDE.match(line)):
            yield line, f"{name}:{number}"
        elif match[1] not in included:
            yield from _expand(match[1], included)


@cache
def _lines(name: str) -> list[str]:
    return (SHADERS / name).read_text(encoding="utf-8").splitlines()
