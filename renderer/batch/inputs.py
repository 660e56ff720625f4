"""From files, folders and lists to models with names of their own."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from renderer.batch.recipe import digest_of
from renderer.errors import InputError, LoadError
from renderer.formats.loading import MODEL_EXTENSIONS, bytes_of, path_argument

_LISTS = (".txt", ".lst", ".list")
_UP = "_up"
MARKER, SHEETS = ".batch.json", "contact_sheets"


class Found(NamedTuple):
    models: list[Path]
    root: Path
    """The deepest folder that holds all that was named."""


def find_models(inputs: Any) -> Found:
    """A file that is named but missing is still a model, so that it fails by itself and is in the report."""
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    if not isinstance(inputs, Iterable):
        raise InputError(f"inputs must be a path or a list of paths, not a {type(inputs).__name__}")
    models: set[Path] = set()
    homes: set[Path] = set()
    for path in (absolute(path) for entry in inputs for path in _listed(path_argument(entry, "each input"))):
        is_folder = os.path.isdir(path)  # noqa: PTH112  (`Path.is_dir` raises for some bad names.)
        models.update(files_below(path, MODEL_EXTENSIONS) if is_folder else [path])
        homes.add(path if is_folder else path.parent)
    if not models:
        raise InputError(f"the inputs hold no models, whose names end in {', '.join(MODEL_EXTENSIONS)}")
    try:
        return Found(sorted(models), Path(os.path.commonpath(list(homes))))
    except ValueError:
        raise InputError("the inputs are on different drives: run a batch for each") from None


def absolute(path: Path) -> Path:
    """Links are not followed: in a download cache their names are the models', and their targets' are hashes."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def names_of(models: list[Path], root: Path) -> list[str]:
    """Each model's path below the root. Names that some file system would take for one get a tag each."""
    names = [
        "/".join(_UP if part == ".." else part for part in Path(os.path.relpath(model, root)).parts) for model in models
    ]
    folded = [unicodedata.normalize("NFC", name).casefold() for name in names]
    counts = Counter(folded)
    return [
        name if counts[key] == 1 else f"{name}-{digest_of(os.path.relpath(model, root))[:8]}"
        for model, name, key in zip(models, names, folded, strict=True)
    ]


def model_named(name: str, root: Path) -> Path:
    """The inverse of `names_of`, for a name without a tag."""
    return absolute(root.joinpath(*(".." if part == _UP else part for part in name.split("/"))))


def files_below(folder: Path, extensions: tuple[str, ...], with_results: bool = False) -> Iterator[Path]:
    """Hidden files are left out, and by default so are batches' results. Links are followed, to each folder once."""

    def refuse(error: OSError) -> NoReturn:
        raise LoadError(f"{error.filename}: {error.strerror}")

    visited: set[str] = set()
    for home, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        is_new = (real := os.path.realpath(home)) not in visited and (
            with_results or MARKER not in files or not visited
        )
        visited.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith(".") and name != "__MACOSX")
        if is_new:
            yield from (Path(home, name) for name in files if name.lower().endswith(extensions) and name[0] != ".")


def _listed(path: Path) -> list[Path]:
    """The path itself, or the lines of a list. They are relative to the working folder, or else to the list's."""
    if str(path) == "-":
        data = sys.stdin.buffer.read()
    elif path.suffix.lower() in _LISTS and not os.path.isdir(path):  # noqa: PTH112
        data = bytes_of(path)
    else:
        return [path]
    if b"\0" in data:
        raise InputError(f"{path} must be UTF-8 text with a path on each line")
    # Split as bytes, because text would also be split at characters that a file name may hold.
    lines = [os.fsdecode(line.strip()) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]
    entries = [Path(line) for line in lines if line and not line.startswith("#")]
    # One choice for the whole list, so that a missing file cannot move the root.
    is_beside = sum(os.path.lexists(path.parent / each) for each in entries) > sum(map(os.path.lexists, entries))
    return [path.parent / each for each in entries] if is_beside else entries
