"""The files that a model may read besides itself: buffers, material libraries and textures."""

import io
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from renderer.errors import warn
from renderer.formats import ktx2
from renderer.maths.arrays import Array
from renderer.scene.texture import rgba_pixels

if TYPE_CHECKING:
    from PIL.Image import Image

_SIDE_FOLDERS = ("textures", "materials")
# Pillow can also hand a file to Ghostscript, which a model must never be able to start.
_RARER_IMAGE_FORMATS = ("BMP", "GIF", "PPM", "WEBP", "TIFF", "DDS", "PSD", "SGI", "PCX", "QOI", "TGA")
_MOST_PIXELS = 16384**2


class FormatError(Exception):
    """Why a file cannot be read. `load` adds the file's name and raises it as a LoadError."""


class ModelFiles:
    """Finds what one model names, within its own folder, the side folders, and `asset_root`."""

    def __init__(
        self, model: Path, asset_root: Path | None = None, on_file: Callable[[Path], object] | None = None
    ) -> None:
        self._on_file = on_file or (lambda _: None)
        self.model = model
        self.folder = model.absolute().parent.resolve()
        self._asset_root = asset_root
        self._listings: dict[Path, dict[str, str]] = {}

    def warn(self, message: str) -> None:
        warn(f"{self.model}: {message}")

    def locate(self, reference: str, beside: Path | None = None) -> Path:
        """The file that `reference` names, relative to the model or to the file `beside`.

        Paths come from other machines, so either slash and any letter case will do, and a path that
        leads nowhere is tried again as a bare file name.
        """
        if "://" in reference and not reference.lower().startswith("file:"):
            raise FormatError(f"{reference!r} is on the network, which is never read")
        if "\0" in reference or not PureWindowsPath(reference).name:
            raise FormatError(f"{reference!r} is not a file name")
        cause = "was not found"
        for folder, parts in self._candidates(reference, self.folder if beside is None else beside.parent):
            found = self._find(folder, parts)
            # Unlike `Path.is_file`, this is false for a path that may not be looked at.
            if found is not None and os.path.isfile(found):  # noqa: PTH113
                found = found.resolve()
                if found.is_relative_to(self.folder) or any(map(found.is_relative_to, self._other_roots)):
                    self._on_file(found)
                    return found
                cause = "is outside the model's folder (asset_root allows another)"
        raise FormatError(f"{reference!r} {cause}")

    def read(self, reference: str, beside: Path | None = None) -> bytes:
        try:
            return self.locate(reference, beside).read_bytes()
        except OSError as error:
            raise FormatError(f"{reference!r} cannot be read: {error.strerror}") from None

    def images(
        self, sources: Iterable[tuple[str, bytes | memoryview | None]], beside: Path | None = None
    ) -> list[Array | None]:
        """Decode `(name, data)` pairs in parallel; where `data` is None, `name` is the file to read.

        Each gives read-only RGBA pixels or, with a warning that says why, None.
        """

        def attempt(source: tuple[str, bytes | memoryview | None]) -> Array | FormatError:
            name, data = source
            try:
                return decode_image(self.read(name, beside) if data is None else data, repr(name))
            except FormatError as error:
                return error

        sources = list(sources)
        if len(sources) < 2:
            results = list(map(attempt, sources))
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
                results = list(pool.map(attempt, sources))
        for result in results:
            if isinstance(result, FormatError):
                self.warn(f"the texture {result}, so the surface is drawn without it")
        return [None if isinstance(result, FormatError) else result for result in results]

    @cached_property
    def _other_roots(self) -> list[Path]:
        """Found only when needed: it takes listing two folders, and a data set's may hold a million models."""
        found = [self._find(parent, [name]) for parent in (self.folder, self.folder.parent) for name in _SIDE_FOLDERS]
        # Side folders are left unresolved, so one that is a link to somewhere else opens nothing there.
        return [root for root in (*found, self._asset_root and self._asset_root.resolve()) if root is not None]

    def _candidates(self, reference: str, start: Path) -> Iterator[tuple[Path, Sequence[str]]]:
        written = PureWindowsPath(reference)
        starts = dict.fromkeys((start, self.folder))
        if not written.anchor and not reference.lower().startswith("file:"):
            yield from ((folder, written.parts) for folder in starts)
        yield from ((folder, [written.name]) for folder in starts)
        yield from ((folder, [written.name]) for folder in self._other_roots)

    def _find(self, folder: Path, parts: Iterable[str]) -> Path | None:
        """`folder / parts`, taking for each part the entry that differs only in case or accent form if it must."""
        try:
            for part in parts:
                folder /= part if (folder / part).exists() else self._listing(folder)[_folded(part)]
        except (OSError, KeyError):
            return None
        return folder

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted((entry.name for entry in folder.iterdir()), reverse=True)
            self._listings[folder] = {_folded(name): name for name in names}
        return self._listings[folder]


def decode_image(data: bytes | memoryview, name: str) -> Array:
    from PIL import UnidentifiedImageError

    try:
        if data[: len(ktx2.MAGIC)] == ktx2.MAGIC:
            _check_size(*ktx2.checked_size(data))
            return ktx2.decode(data)
        with _open_image(data) as image:
            _check_size(*image.size)
            return rgba_pixels(image, name)
    except UnidentifiedImageError:
        raise FormatError(f"{name} is not an image in a known format") from None
    except Exception as error:  # On damaged data, Pillow's many decoders raise nearly every kind.
        raise FormatError(f"{name} cannot be decoded ({error})") from None


def _check_size(width: int, height: int) -> None:
    if width * height > _MOST_PIXELS:
        raise ValueError(f"{width} x {height} pixels is past the limit of 16384 x 16384")


def _open_image(data: bytes | memoryview) -> "Image":
    """`Image.open` refuses 16k textures unless a process-wide limit is raised, so PNG and JPEG go round it."""
    from PIL import Image, JpegImagePlugin, PngImagePlugin

    stream = io.BytesIO(data)
    if data[:4] == b"\x89PNG":
        return PngImagePlugin.PngImageFile(stream)
    if data[:3] == b"\xff\xd8\xff":
        return JpegImagePlugin.JpegImageFile(stream)
    return Image.open(stream, formats=_RARER_IMAGE_FORMATS)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
