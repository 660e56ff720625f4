"""The syntax of MTL files: named lists of statements, and the options that go with a map's file name."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import as_utf8, continued_lines, whole_lines
from renderer.formats.text import file_name, quoted, split_statement
from renderer.maths.arrays import Array
from renderer.scene.texture import Texture

_NUMBER = rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?"
_VALUES_OF_OPTIONS = {
    b"s|o|t": rb"(?:\s++%b){1,3}" % _NUMBER,
    b"mm": rb"(?:\s++%b){1,2}" % _NUMBER,
    b"bm|boost|texres": rb"\s++%b" % _NUMBER,
    b"blendu|blendv|cc|clamp|imfchan|type|colorspace": rb"\s++\S++",
}
_OPTION = re.compile(
    rb"(?<!\S)-(?:%b)(?:\s++|\Z)" % b"|".join(b"(?:%b)%b" % pair for pair in _VALUES_OF_OPTIONS.items()), re.IGNORECASE
)
_LARGEST = 1e30


class Map(NamedTuple):
    file: str
    library: Path
    options: dict[bytes, bytes]

    def numbers(self, option: bytes, default: float) -> tuple[float, float]:
        written = [min(max(float(word), -_LARGEST), _LARGEST) for word in self.options.get(option, b"").split()]
        first, second, *_ = *written, default, default
        return first, second

    def texture(self, pixels: Array) -> Texture:
        (scale_u, scale_v), (offset_u, offset_v) = self.numbers(b"s", 1), self.numbers(b"o", 0)
        # The options act on a v that runs upwards, and the mesh's has been flipped.
        transform = np.array([[scale_u, 0, offset_u], [0, scale_v, 1 - scale_v - offset_v]])
        wrap = "clamp" if self.options.get(b"clamp") in (b"on", b"1") else "repeat"
        return Texture(pixels, wrap, transform=None if (transform == np.eye(2, 3)).all() else transform)  # type: ignore[arg-type]


@dataclass
class Definition:
    """What follows one `newmtl`, by keyword in lower case."""

    name: bytes
    library: Path
    is_from_blender: bool
    files: ModelFiles
    statements: dict[bytes, bytes] = field(default_factory=dict)

    def numbers(self, keyword: bytes) -> list[float]:
        """Empty if the statement is missing or, with a warning, if it cannot be read."""
        written = self.statements.get(keyword, b"")
        words = [word for word in written.partition(b"#")[0].lower().split() if word not in (b"-halo", b"xyz")]
        if all(re.fullmatch(_NUMBER, word) and abs(float(word)) < _LARGEST for word in words):
            return [float(word) for word in words]
        self.warn(f"has {quoted(keyword + b' ' + written)}, which is not made of numbers and is not read")
        return []

    def number(self, keyword: bytes) -> float | None:
        return next(iter(self.numbers(keyword)), None)

    def color(self, keyword: bytes) -> tuple[float, ...] | None:
        """One number stands for all three."""
        channels = [max(channel, 0.0) for channel in self.numbers(keyword)]
        return tuple([*channels, *channels[:1] * 2][:3]) or None

    def map(self, keyword: bytes) -> Map | None:
        """Options belong before the file's name, but some exporters write them after it."""
        rest = self.statements.get(keyword, b"")
        options = dict(option.lower()[1:].strip().split(None, 1) for option in _OPTION.findall(rest))
        name = _OPTION.sub(b"", rest).strip()
        return Map(file_name(name), self.library, options) if name else None

    def warn(self, message: str) -> None:
        self.files.warn(f"the material {quoted(self.name)} {message}")


def read_libraries(references: list[bytes], files: ModelFiles) -> tuple[dict[bytes, Definition], bool]:
    """Every material by name, and whether all the libraries could be read. The first library with a name wins."""
    definitions: dict[bytes, Definition] = {}
    is_complete, seen = True, set[Path]()
    names = list({name: None for written in dict.fromkeys(references) for name in _file_names(written, files)})
    # Renaming both files leaves the old name inside the model.
    if not any(files.has(name) for name in names) and files.has(namesake := f"{files.model.stem}.mtl"):
        if names:
            files.warn(f"the material library {names[0]!r} was not found, so {namesake!r} is read in its place")
        names = [namesake]
    for name in names:
        try:
            if (path := files.locate(name)) not in seen:  # However its name is spelt.
                seen.add(path)
                for found in reversed(list(_definitions(name, path, files))):
                    definitions.setdefault(found.name, found)
        except FormatError as error:
            files.warn(f"the material library {error}, so its materials are drawn plain")
            is_complete = False
    return definitions, is_complete


def _file_names(written: bytes, files: ModelFiles) -> list[str]:
    """A space is part of one name if there is such a file, and otherwise parts names that end in ".mtl"."""
    if files.has(file_name(written)):
        return [file_name(written)]
    names = re.split(rb'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s++(?!#)', written)
    return [file_name(name.strip()) for name in names if name]


def _definitions(name: str, path: Path, files: ModelFiles) -> Iterator[Definition]:
    data = files.read(name)
    try:
        text = b"".join(continued_lines(whole_lines(as_utf8(io.BytesIO(data)))))
    except FormatError as error:
        raise FormatError(f"{name!r} cannot be read ({error})") from None
    statements: dict[bytes, bytes] = {}
    for keyword, rest in map(split_statement, text.splitlines()):
        if keyword == b"newmtl":
            statements = {}
            yield Definition(rest, path, text.startswith(b"# Blender"), files, statements)
        elif rest:
            statements[keyword] = rest
