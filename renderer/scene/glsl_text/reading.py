"""Gathering a text and its includes into one, and keeping where each line came from."""

import re
from pathlib import Path
from typing import NamedTuple

from renderer.errors import LoadError, ShaderError, did_you_mean
from renderer.resources import SHADERS
from renderer.scene.glsl_conditions import Conditions

MOST_BYTES = 2**22
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_HEADER = re.compile(
    r'\s*#\s*(?:include\s*["<](?P<path>[^">]+)[">]|version\s+(?P<version>\d+)|(?P<extension>extension)\b|line\b)'
)
_RESTATED = re.compile(
    r"\b(?:in|out)\s+gl_PerVertex\s*\{[^}]*\}[^;]*;|\binvariant\s+gl_Position\s*;"
    r"|(?:\blayout\s*\([^)]*\)\s*)?\bout\s+float\s+gl_FragDepth\s*;"
)
"""Such declarations must come before any use, and the renderer's part of the stage comes first."""


class Origin(NamedTuple):
    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def quoted(origin: Origin) -> str:
    return f"{origin.line:>6} | {origin.text}"


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blank, text)


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


class Reader:
    """Each file is included once, wherever it is first named."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self.origins: list[Origin] = []
        self.version = 0
        self.extensions: list[str] = []
        self.libraries: list[str] = []
        self.files: list[Path] = []
        self._conditions = Conditions()

    @property
    def code(self) -> str:
        return _RESTATED.sub(_blank, "\n".join(self._lines))

    def take_file(self, path: Path) -> None:
        if (whole := path.resolve()) in self.files:
            return
        self.files.append(whole)
        try:
            # Only comments may hold anything but ASCII, so their encoding does not matter.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise LoadError(f"{path}: {error.strerror}") from None
        if len(text) > MOST_BYTES:
            raise LoadError(f"{path} is over a shader's limit of {MOST_BYTES >> 20} MiB")
        if "\0" in text:
            raise LoadError(f"{path} is not UTF-8 text: it is binary, or was saved as UTF-16")
        self.take(text, str(path), path.parent)

    def take(self, text: str, label: str, folder: Path) -> None:
        depth = self._conditions.depth
        shown = re.split(r"\r\n?|\n", text)
        for number, line in enumerate(map(self._conditions.kept, without_comments("\n".join(shown)).split("\n")), 1):
            origin, header = Origin(label, number, shown[number - 1].rstrip()), _HEADER.match(line)
            self._lines.append("" if header else line)
            self.origins.append(origin)
            if header and header["path"]:
                self._include(header["path"], folder, origin)
            elif header and header["version"]:
                self.version = max(self.version, int(header["version"]))
            elif header and header["extension"]:
                self.extensions.append(line)
        if self._conditions.depth > depth:
            raise ShaderError(f"{label} has an #if with no #endif")

    def _include(self, name: str, folder: Path, origin: Origin) -> None:
        libraries = [f"lib/{path.name}" for path in (SHADERS / "lib").iterdir()]
        if (folder / name).is_file():
            self.take_file(folder / name)
        elif name in libraries:
            self.libraries.append(name)
        else:
            raise ShaderError(
                f"{origin}: {name!r} is neither in {folder.resolve()} nor one of the renderer's libraries."
                f"{did_you_mean(name, libraries)}\n{quoted(origin)}"
            )
