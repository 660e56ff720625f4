"""The ZIP archive that holds a 3MF file's parts."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO
from urllib.parse import unquote

from renderer.formats.faults import FormatError
from renderer.formats.markup import parse_xml

_RELATIONSHIPS, _USUAL_MODEL = "_rels/.rels", "3d/3dmodel.model"
_FREE_BYTES, _BEST_COMPRESSION = 2**22, 100
_PIECE_BYTES = 2**17


def part_name(reference: str) -> str:
    """Letter case and escapes do not tell parts apart."""
    return posixpath.normpath(unquote(reference).replace("\\", "/")).lstrip("/").lower()


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise FormatError(f"its ZIP archive is cut off or damaged ({str(error)[:200]})") from None


class Package:
    def __init__(self, stream: BinaryIO) -> None:
        self._allowance = _FREE_BYTES + _BEST_COMPRESSION * stream.seek(0, 2)
        with _unzipping():
            self._archive = zipfile.ZipFile(stream)
        self._entries = {part_name(entry.filename): entry for entry in self._archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def root_model(self) -> str:
        found = []

        def on_start(_: str, attributes: dict[str, str]) -> None:
            if attributes.get("Type", "").endswith("/3dmodel"):
                found.append(part_name(attributes["Target"]))

        if _RELATIONSHIPS in self:
            parse_xml(self.pieces(_RELATIONSHIPS), on_start)
        return found[0] if found else _USUAL_MODEL

    def pieces(self, name: str) -> Iterator[bytes]:
        """A part's bytes. `zipfile` gives no more than the entry declares, so that size can be checked first."""
        if (entry := self._entries.get(name)) is None:
            raise FormatError(f"its archive has no part {name!r}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FormatError(f"its part {name!r} is compressed in a way that 3MF does not allow")
        self._allowance -= entry.file_size
        if self._allowance < 0:
            raise FormatError(f"its part {name!r} would unpack to {entry.file_size} bytes, which is past the limit")
        with _unzipping(), self._archive.open(entry) as part:
            yield from iter(lambda: part.read(_PIECE_BYTES), b"")
