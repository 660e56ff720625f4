"""From a path as a model wrote it to a file that the model is allowed to read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from renderer.formats.faults import FormatError
from renderer.formats.names import folded

_SIDE_FOLDERS = ("textures", "materials")
_USUAL_FOLDERS = ("images", "maps", "tex", "texture", "{}", "{}.fbm")
"""Below the model's folder, where {} is its name. Any other may hold another model's file of the same name."""
_LONGEST_PATH, _DEEPEST_TAIL = 4096, 4


class Finder:
    """Finds what one model names, within its own folder, the side folders, and `asset_root`."""

    def __init__(
        self,
        model: Path,
        asset_root: Path | None,
        on_file: Callable[[Path], object] | None,
        on_missing: Callable[[Path], object] | None,
    ) -> None:
        self._on_missing = on_missing or (lambda _: None)
        self._on_file = on_file or (lambda _: None)
        self._model = model
        self._folder = model.absolute().parent.resolve()
        self._asset_root = asset_root
        self._listings: dict[Path, dict[str, str]] = {}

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
        start = self._folder if beside is None else beside.parent
        for folder, parts in self._candidates(reference, start):
            found = self._find(folder, parts)
            # Unlike `Path.is_file`, this is false for a path that may not be looked at.
            if found is not None and os.path.isfile(found):  # noqa: PTH113
                found = found.resolve()
                if found.is_relative_to(self._folder) or any(map(found.is_relative_to, self._other_roots)):
                    self._on_file(found)
                    return found
                cause = "is outside the model's folder (asset_root allows another)"
        for folder, parts in self._candidates(reference, start):
            self._on_missing(folder.joinpath(*parts))
        raise FormatError(f"{reference!r} {cause}")

    @cached_property
    def _other_roots(self) -> list[Path]:
        """Found only when needed: it takes listing two folders, and a data set's may hold a million models."""
        found = [self._find(parent, [name]) for parent in (self._folder, self._folder.parent) for name in _SIDE_FOLDERS]
        # Side folders are left unresolved, so one that is a link to somewhere else opens nothing there.
        return [root for root in (*found, self._asset_root and self._asset_root.resolve()) if root is not None]

    def _candidates(self, reference: str, start: Path) -> Iterator[tuple[Path, Sequence[str]]]:
        starts = dict.fromkeys((start, self._folder))
        is_url = reference.lower().startswith("file:")
        for written in map(PureWindowsPath, dict.fromkeys((reference, unquote(reference).replace("\0", "")))):
            if not (written.anchor or is_url):
                yield from ((folder, written.parts) for folder in starts)
            yield from ((folder, [written.name]) for folder in starts)
            yield from ((folder, [written.name]) for folder in self._other_roots)
            # The folders at the end of another machine's path often came along with the model.
            names = [part for part in written.parts if part not in (written.anchor, "..")]
            yield from ((self._folder, names[-depth:]) for depth in range(2, min(len(names), _DEEPEST_TAIL) + 1))
            yield from ((self._folder, [name.format(self._model.stem), written.name]) for name in _USUAL_FOLDERS)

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
