"""The files that a model may read besides itself: buffers, material libraries and textures."""

import io
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath

from renderer.errors import warn
from renderer.maths.arrays import Array
from renderer.scene.texture import rgba_pixels

_SIDE_FOLDERS = ("textures", "materials")
# Pillow can also hand a file to Ghostscript, which a model must never be able to start.
_IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "PSD", "SGI", "PCX", "QOI", "TGA")


class FormatError(Exception):
    """Why a file cannot be read. `load` adds the file's name and raises it as a LoadError."""


class ModelFiles:
    """Finds what one model names, within its own folder, the side folders, and `asset_root`."""

    def __init__(self, model: Path, asset_root: Path | None = None) -> None:
        self.model = model
        self.folder = model.absolute().parent.resolve()
        self._side_folders = [
            found
            for parent in (self.folder, self.folder.parent)
            for name in _SIDE_FOLDERS
            if (found := _find(parent, [name])) is not None
        ]
        # Side folders are left unresolved, so one that is a link to somewhere else opens nothing there.
        self._roots = [self.folder, *self._side_folders, *([asset_root.resolve()] if asset_root else [])]

    def warn(self, message: str) -> None:
        warn(f"{self.model}: {message}")

    def locate(self, reference: str, beside: Path | None = None) -> Path:
        """The file that `reference` names, relative to the model or to the file `beside`.

        Paths come from other machines, so either slash and any letter case will do, and a path that
        leads nowhere is tried again as a bare file name.
        """
        written = PurePosixPath(reference.replace("\\", "/"))
        if "://" in reference and not reference.startswith("file:"):
            raise FormatError(f"{reference!r} is on the network, which is never read")
        if "\0" in reference or not written.name:
            raise FormatError(f"{reference!r} is not a file name")
        start = self.folder if beside is None else beside.parent
        is_absolute = written.is_absolute() or PureWindowsPath(reference).drive or reference.startswith("file:")
        candidates = [] if is_absolute else [(start, written.parts)]
        candidates += [(folder, (written.name,)) for folder in (start, *self._roots)]
        cause = "was not found"
        for folder, parts in candidates:
            found = _find(folder, parts)
            if found is not None and found.is_file():
                if any(found.resolve().is_relative_to(root) for root in self._roots):
                    return found.resolve()
                cause = "is outside the model's folder (asset_root allows another)"
        raise FormatError(f"{reference!r} {cause}")

    def read(self, reference: str, beside: Path | None = None) -> bytes:
        try:
            return self.locate(reference, beside).read_bytes()
        except OSError as error:
            raise FormatError(f"{reference!r} cannot be read: {error.strerror}") from None

    def images(self, sources: Iterable[tuple[str, bytes | memoryview | None]], beside: Path | None = None) -> list[Array | None]:
        """Decode `(name, data)` pairs in parallel; where `data` is None, `name` is the file to read.

        Each gives read-only RGBA pixels or, with a warning that says why, None.
        """
        from concurrent.futures import ThreadPoolExecutor

        def attempt(source: tuple[str, bytes | memoryview | None]) -> Array | FormatError:
            name, data = source
            try:
                return decode_image(self.read(name, beside) if data is None else data, repr(name))
            except FormatError as error:
                return error

        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            results = list(pool.map(attempt, sources))
        for result in results:
            if isinstance(result, FormatError):
                self.warn(f"the texture {result}, so the surface is drawn without it")
        return [None if isinstance(result, FormatError) else result for result in results]


def decode_image(data: bytes | memoryview, name: str) -> Array:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS) as image:
            return rgba_pixels(image, name)
    except UnidentifiedImageError:
        raise FormatError(f"{name} is not an image in a known format") from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise FormatError(f"{name} cannot be decoded ({error})") from None


def _find(folder: Path, parts: Iterable[str]) -> Path | None:
    """`folder / parts`, taking for each part the entry that differs only in case or accent form if it must."""
    try:
        for part in parts:
            if not (folder / part).exists():
                part = min(entry.name for entry in folder.iterdir() if _folded(entry.name) == _folded(part))
            folder /= part
    except (OSError, ValueError):
        return None
    return folder


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
