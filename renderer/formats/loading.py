"""Choosing a reader for a model file, and giving every failure one form."""

import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from renderer.errors import InputError, LoadError
from renderer.formats.model_files import FormatError, ModelFiles
from renderer.scene.graph import Scene

_READERS = {".gltf": "gltf", ".glb": "gltf", ".obj": "obj", ".ply": "ply", ".stl": "stl", ".off": "off"}
"""Each is a module of this package with `read(data: bytes, files: ModelFiles) -> Scene`, imported when needed."""
MODEL_EXTENSIONS = tuple(_READERS)


def load(
    path: str | os.PathLike[str],
    *,
    asset_root: str | os.PathLike[str] | None = None,
    on_file: Callable[[Path], object] | None = None,
) -> Scene:
    """Read a glTF, GLB, OBJ, PLY, STL or OFF file. The model is never turned or rescaled.

    A model may read files in its own folder and below, in a `textures` or `materials` folder beside
    that, and below `asset_root`. `on_file` is given each such file before it is read, perhaps on another thread.
    """
    root = None if asset_root is None else path_argument(asset_root, "asset_root")
    if root is not None and not os.path.isdir(root):  # noqa: PTH112  (`Path.is_dir` raises for some bad names.)
        raise InputError(f"asset_root must be a folder, and {str(root)!r} is not one")
    with reading(path) as (file, data):
        if file.suffix.lower() not in _READERS:
            raise FormatError(f"{file.suffix or 'no extension'} is not a known format; use {', '.join(_READERS)}")
        reader = importlib.import_module(f"renderer.formats.{_READERS[file.suffix.lower()]}")
        scene: Scene = reader.read(data, ModelFiles(file, root, on_file))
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
    file = path_argument(path, "path")
    try:
        if file.exists() and not file.is_file():
            raise FormatError("it is a folder, not a file" if file.is_dir() else "it is not an ordinary file")
        data = file.read_bytes()
        if not data:
            raise FormatError("the file is empty")
        if data.startswith(b"version https://git-lfs"):
            raise FormatError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
        yield file, data
    except OSError as error:
        raise LoadError(f"{file}: {error.strerror or error}") from None
    except (FormatError, InputError) as error:
        raise LoadError(f"{file}: {error}") from None
