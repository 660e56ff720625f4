"""Choosing a reader for a model file, and giving every failure one form."""

import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from renderer.errors import InputError, LoadError
from renderer.formats.faults import FormatError, refuse_stand_in
from renderer.formats.model_files import ModelFiles
from renderer.formats.names import printable
from renderer.formats.streams import peek
from renderer.scene.graph import Scene

_READERS = {
    ".gltf": "gltf",
    ".glb": "gltf",
    ".obj": "obj",
    ".ply": "ply",
    ".stl": "stl",
    ".off": "off",
    ".3mf": "threemf",
    ".dae": "assimp",
    ".fbx": "assimp",
    **dict.fromkeys((".npy", ".nii", ".nii.gz", ".nrrd", ".nhdr"), "volumes"),
}
"""Each is a module of this package with `read(stream, files) -> Scene`, imported when needed."""
MODEL_EXTENSIONS = tuple(_READERS)


def load(
    path: str | os.PathLike[str],
    *,
    asset_root: str | os.PathLike[str] | None = None,
    strict: bool = False,
    on_file: Callable[[Path], object] | None = None,
    on_missing: Callable[[Path], object] | None = None,
) -> Scene:
    """Read a glTF, GLB, OBJ, PLY, STL, OFF, 3MF, DAE, FBX, NPY, NIfTI or NRRD file. It is never turned or rescaled.

    A model may read files in its own folder and below, in a `textures` or `materials` folder beside
    that, and below `asset_root`. `on_file` is given each such file before it is read, perhaps on another thread.
    `on_missing` is given each place where a file that was not found could have been.
    With `strict`, what would be a warning is a LoadError.
    """
    root = checked_asset_root(asset_root)
    with _opened(path) as (file, stream):
        files = ModelFiles(file, root, on_file, on_missing)
        scene = read_model(stream, files)
        files.report(strict)
        return scene


def checked_asset_root(asset_root: str | os.PathLike[str] | None) -> Path | None:
    root = None if asset_root is None else path_argument(asset_root, "asset_root")
    if root is not None and not os.path.isdir(root):  # noqa: PTH112  (`Path.is_dir` raises for some bad names.)
        raise InputError(f"asset_root must be a folder, and {str(root)!r} is not one")
    return root


def read_model(stream: BinaryIO, files: ModelFiles) -> Scene:
    extension = next((known for known in _READERS if files.model.name.lower().endswith(known)), None)
    if extension is None:
        raise FormatError(f"{files.model.suffix or 'no extension'} is not a known format; use {', '.join(_READERS)}")
    scene: Scene = importlib.import_module(f"renderer.formats.{_READERS[extension]}").read(stream, files)
    return scene


def path_argument(value: str | os.PathLike[str], name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not a {type(value).__name__}")
    if "\0" in str(value):
        raise InputError(f"{name} must be a path, not {value!r}")
    return Path(value)


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[tuple[Path, bytes]]:
    """A file's path and bytes. Whatever is wrong with them leaves the block as a LoadError that names the file."""
    with _opened(path) as (file, stream):
        yield file, stream.read()


def bytes_of(path: str | os.PathLike[str]) -> bytes:
    with reading(path) as (_, data):
        return data


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[tuple[Path, BinaryIO]]:
    file = path_argument(path, "path")
    try:
        if file.exists() and not file.is_file():
            raise FormatError("it is a folder, not a file" if file.is_dir() else "it is not an ordinary file")
        # With a buffer, reading the rest after a peek would copy the whole file once more.
        with file.open("rb", buffering=0) as stream:
            if not (start := peek(stream, 64)):
                raise FormatError("the file is empty")
            refuse_stand_in(start, "this")
            yield file, stream
    except MemoryError:
        raise LoadError(f"{file}: there is not enough memory to load it") from None
    except OSError as error:
        raise LoadError(f"{file}: {error.strerror or error}") from None
    except (FormatError, InputError) as error:
        raise LoadError(printable(f"{file}: {error}")) from None
