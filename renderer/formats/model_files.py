"""The files that a model may read besides itself: buffers, material libraries and textures."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from renderer.errors import warn
from renderer.formats.image_decoding import MOST_PIXELS, BombError, Undecoded, open_image
from renderer.formats.names import folded, printable
from renderer.maths.arrays import Array

_SIDE_FOLDERS = ("textures", "materials")
_USUAL_FOLDERS = ("images", "maps", "tex", "texture", "{}", "{}.fbm")
"""Below the model's folder, where {} is its name. Any other may hold another model's file of the same name."""
_FREE_PIXELS, _PIXELS_PER_BYTE = 2 * MOST_PIXELS, 256
_MOST_WARNINGS = 50
_LONGEST_PATH, _DEEPEST_TAIL = 4096, 4


class FormatError(Exception):
    """Why a file cannot be read. `load` adds the file's name and raises it as a LoadError."""


class ModelFiles:
    """Finds what one model names, within its own folder, the side folders, and `asset_root`."""

    def __init__(
        self,
        model: Path,
        asset_root: Path | None = None,
        on_file: Callable[[Path], object] | None = None,
        on_missing: Callable[[Path], object] | None = None,
    ) -> None:
        self._on_missing = on_missing or (lambda _: None)
        self._on_file = on_file or (lambda _: None)
        self.model = model
        self.folder = model.absolute().parent.resolve()
        self._asset_root = asset_root
        self._listings: dict[Path, dict[str, str]] = {}
        self._warnings: dict[str, None] = {}
        self._embedded: dict[str, bytes] = {}
        self._derived: dict[Hashable, Array] = {}
        self._pixels = 0
        self._image_sizes: set[int] = set()

    def warn(self, message: str) -> None:
        """Kept for `report`, once: a fault of the exporter is in every mesh."""
        self._warnings[message] = None

    def report(self, strict: bool = False) -> None:
        """Give the warnings, or with `strict` raise them."""
        messages, self._warnings = list(self._warnings), {}
        if len(messages) > _MOST_WARNINGS:
            messages[_MOST_WARNINGS:] = [f"there are {len(messages) - _MOST_WARNINGS} more warnings"]
        if strict and messages:
            raise FormatError("; ".join(messages))
        for message in messages:
            warn(printable(f"{self.model}: {message}"))

    def embed(self, name: str, content: bytes) -> None:
        """Take an image that the model carries in place of the file that it names."""
        self._embedded[name] = content

    def locate(self, reference: str, beside: Path | None = None) -> Path:
        """The file that `reference` names, relative to the model or to the file `beside`.

        Paths come from other machines, so either slash and any letter case will do, and a path that
        leads nowhere is tried again as a bare file name.
        """
        if "://" in reference and not reference.lower().startswith("file:"):
            raise FormatError(f"{reference!r} is on the network, which is never read")
        if "\0" in reference or not PureWindowsPath(reference).name:
            raise FormatError(f"{reference!r} is not a file name")
        if len(reference) > _LONGEST_PATH:
            raise FormatError(f"{reference[:60]!r}... was not found: it is too long for a path")
        cause = "was not found"
        start = self.folder if beside is None else beside.parent
        for folder, parts in self._candidates(reference, start):
            found = self._find(folder, parts)
            # Unlike `Path.is_file`, this is false for a path that may not be looked at.
            if found is not None and os.path.isfile(found):  # noqa: PTH113
                found = found.resolve()
                if found.is_relative_to(self.folder) or any(map(found.is_relative_to, self._other_roots)):
                    self._on_file(found)
                    return found
                cause = "is outside the model's folder (asset_root allows another)"
        for folder, parts in self._candidates(reference, start):
            self._on_missing(folder.joinpath(*parts))
        raise FormatError(f"{reference!r} {cause}")

    def has(self, reference: str) -> bool:
        try:
            self.locate(reference)
        except FormatError:
            return False
        return True

    def read(self, reference: str, beside: Path | None = None) -> bytes:
        return self._read_file(self.locate(reference, beside), reference)

    def _read_file(self, path: Path, reference: str) -> bytes:
        try:
            data = path.read_bytes()
        except OSError as error:
            raise FormatError(f"{reference!r} cannot be read: {error.strerror}") from None
        refuse_stand_in(data, repr(reference))
        return data

    def images(
        self, sources: Iterable[tuple[str, bytes | memoryview | None]], beside: Path | None = None
    ) -> list[Array | None]:
        """Decode `(name, data)` pairs in parallel; where `data` is None, `name` is the file to read.

        Each gives read-only RGBA pixels or, with a warning that says why, None.
        """

        def decode(image: tuple[str, Undecoded]) -> Array | FormatError:
            try:
                with _decoding(image[0]):
                    return image[1].decode()
            except FormatError as error:
                return error

        # A file is decoded once, however its name is spelt, and none is until all their sizes are known.
        keys: list[Path | int] = []
        opened: dict[Path | int, tuple[str, Undecoded]] = {}
        results: dict[Path | int, Array | FormatError] = {}
        for place, (name, given) in enumerate(sources):
            keys.append(place)
            try:
                if (data := self._embedded.get(name) if given is None else given) is None:
                    keys[-1] = path = self.locate(name, beside)
                    if path in opened or path in results:
                        continue
                    data = self._read_file(path, name)
                opened[keys[-1]] = repr(name), self._afforded(_opened_image(data, repr(name)), len(data))
            except BombError as error:
                raise FormatError(f"the texture {name!r} {error}") from None
            except FormatError as error:
                results[keys[-1]] = error
        if len(opened) < 2:
            results.update(zip(opened, map(decode, opened.values()), strict=True))
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
                results.update(zip(opened, pool.map(decode, opened.values()), strict=True))
        for key in keys:
            if isinstance(results[key], FormatError):
                self.warn(f"the texture {results[key]}, so the surface is drawn without it")
        return [None if isinstance(result := results[key], FormatError) else result for key in keys]

    def derived_image(self, key: Hashable, pixels: int, make: Callable[[], Array]) -> Array:
        """An image that is made from decoded ones. Materials share it, and it counts against the same limit."""
        if key not in self._derived:
            self._pixels += pixels
            if self._pixels > _FREE_PIXELS:
                raise FormatError("its materials combine their maps into more pixels than the limit for their size")
            self._derived[key] = make()
        return self._derived[key]

    def _afforded(self, image: Undecoded, size: int) -> Undecoded:
        """Images of one size in bytes earn their allowance once, since they may be the same bytes."""
        self._pixels += image.width * image.height - (0 if size in self._image_sizes else _PIXELS_PER_BYTE * size)
        self._image_sizes.add(size)
        if self._pixels > _FREE_PIXELS:
            raise BombError("takes the pixels of the model's images past the limit for their size in bytes")
        return image

    @cached_property
    def _other_roots(self) -> list[Path]:
        """Found only when needed: it takes listing two folders, and a data set's may hold a million models."""
        found = [self._find(parent, [name]) for parent in (self.folder, self.folder.parent) for name in _SIDE_FOLDERS]
        # Side folders are left unresolved, so one that is a link to somewhere else opens nothing there.
        return [root for root in (*found, self._asset_root and self._asset_root.resolve()) if root is not None]

    def _candidates(self, reference: str, start: Path) -> Iterator[tuple[Path, Sequence[str]]]:
        starts = dict.fromkeys((start, self.folder))
        is_url = reference.lower().startswith("file:")
        for written in map(PureWindowsPath, dict.fromkeys((reference, unquote(reference).replace("\0", "")))):
            if not (written.anchor or is_url):
                yield from ((folder, written.parts) for folder in starts)
            yield from ((folder, [written.name]) for folder in starts)
            yield from ((folder, [written.name]) for folder in self._other_roots)
            # The folders at the end of another machine's path often came along with the model.
            names = [part for part in written.parts if part not in (written.anchor, "..")]
            yield from ((self.folder, names[-depth:]) for depth in range(2, min(len(names), _DEEPEST_TAIL) + 1))
            yield from ((self.folder, [name.format(self.model.stem), written.name]) for name in _USUAL_FOLDERS)

    def _find(self, folder: Path, parts: Iterable[str]) -> Path | None:
        """`folder / parts`, taking for each part the entry that differs only in case or accent form if it must."""
        try:
            for part in parts:
                folder /= part if (folder / part).exists() else self._listing(folder)[folded(part)]
        except (OSError, KeyError):
            return None
        return folder

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted((entry.name for entry in folder.iterdir()), reverse=True)
            self._listings[folder] = {folded(name): name for name in names}
        return self._listings[folder]


def refuse_stand_in(start: bytes, name: str) -> None:
    """What a download or a checkout leaves where the file should be."""
    if start.startswith(b"version https://git-lfs"):
        raise FormatError(f"{name} is a Git LFS pointer, not the file itself; run `git lfs pull`")
    if start[:64].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise FormatError(f"{name} is a web page, not the file itself; download it again")


def decode_image(data: bytes | memoryview, name: str) -> Array:
    try:
        image = _opened_image(data, name)
    except BombError as error:
        raise FormatError(f"{name} {error}") from None
    with _decoding(name):
        return image.decode()


def _opened_image(data: bytes | memoryview, name: str) -> Undecoded:
    with _decoding(name):
        image = open_image(data)
    if image is None:
        raise FormatError(f"{name} is not an image in a known format")
    return image


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, BombError):
        raise
    except Exception as error:  # On damaged data, Pillow's many decoders raise nearly every kind.
        raise FormatError(f"{name} cannot be decoded ({error})") from None
