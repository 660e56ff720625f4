"""The files that a model may read besides itself: buffers, material libraries and textures."""

import os
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from renderer.errors import warn
from renderer.formats.faults import FormatError, refuse_stand_in
from renderer.formats.finding import Finder
from renderer.formats.image_decoding import MOST_PIXELS, BombError, Undecoded, decoding_errors, known_image
from renderer.formats.names import printable
from renderer.maths.arrays import Array

_FREE_PIXELS, _PIXELS_PER_BYTE = 2 * MOST_PIXELS, 256
_MOST_WARNINGS = 50


class ModelFiles:
    """What a reader has of the world outside its model: other files, their images, and a place for warnings."""

    def __init__(
        self,
        model: Path,
        asset_root: Path | None = None,
        on_file: Callable[[Path], object] | None = None,
        on_missing: Callable[[Path], object] | None = None,
    ) -> None:
        self.model = model
        self._finder = Finder(model, asset_root, on_file, on_missing)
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
        return self._finder.locate(reference, beside)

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
                with decoding_errors(image[0]):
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
                opened[keys[-1]] = repr(name), self._afforded(known_image(data, repr(name)), len(data))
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
