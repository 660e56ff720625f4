"""NumPy, NIfTI and NRRD files, each as a scene of one volume whose node's matrix holds its orientation."""

import importlib
import io
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import numpy as np

from renderer.errors import RendererError
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import peek
from renderer.maths.arrays import Array
from renderer.scene.contours import NEEDS_EXTRA
from renderer.scene.graph import Scene
from renderer.scene.volume import Volume

MOST_VOXELS = 2**31
_PIECE_BYTES = 2**24
_MOST_HEADER_BYTES = 2**26
_PACKERS = {"gzip": "gzip", "gz": "gzip", "bzip2": "bz2", "bz2": "bz2"}
_ANATOMICAL_SPACES = (
    "ras",
    "las",
    "lps",
    "right-anterior-superior",
    "left-anterior-superior",
    "left-posterior-superior",
)


def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    kind, reader = {".npy": ("NumPy", _read_npy), ".nrrd": ("NRRD", _read_nrrd), ".nhdr": ("NRRD", _read_nrrd)}.get(
        files.model.suffix.lower(), ("NIfTI", _read_nifti)
    )
    with _library_errors(kind):
        array, world_from_index, is_upright = reader(stream, files)
    spacing = np.linalg.norm(world_from_index[:3, :3], axis=0)
    if not np.isfinite(world_from_index).all() or np.linalg.matrix_rank(world_from_index[:3, :3]) < 3:
        raise FormatError("its spacing and orientation are not finite, or flatten it")
    scene = Scene()
    name = files.model.with_suffix("").stem if files.model.suffix.lower() == ".gz" else files.model.stem
    scene.add(Volume(array, spacing, name=name), world_from_index / (*spacing, 1))
    if is_upright:
        scene.up = "z"
    return scene


def _read_npy(stream: BinaryIO, files: ModelFiles) -> tuple[Array, Array, bool]:
    array = np.lib.format.open_memmap(files.model, "r")  # It checks the length first, and never unpickles.
    shape = list(array.shape)
    while len(shape) > 3 and 1 in shape:
        shape.remove(1)
    if len(shape) != 3:
        raise FormatError(f"a volume has three axes, and this array has shape {array.shape}")
    _check_size(shape)
    return np.asarray(array).reshape(shape), np.eye(4), False


def _read_nifti(stream: BinaryIO, files: ModelFiles) -> tuple[Array, Array, bool]:
    nibabel = _library("nibabel")
    if peek(stream, 2) == b"\x1f\x8b":
        stream = _library("gzip").open(stream)
    start = stream.read(4)
    form = {348: nibabel.Nifti1Header, 540: nibabel.Nifti2Header}
    length = next((length for length in form if start in (length.to_bytes(4, "little"), length.to_bytes(4, "big"))), 0)
    if not length:
        raise FormatError("it is not a NIfTI file")
    header = form[length](start + stream.read(length - 4), check=False)
    shape, kind, offset = header.get_data_shape(), header.get_data_dtype(), max(header.get_data_offset(), length + 4)
    if not header["magic"].item().startswith(b"n+") or offset > _MOST_HEADER_BYTES:
        raise FormatError("its header is damaged, or is one whose data is in another file")
    if kind.kind not in "fiu":
        raise FormatError(f"it holds {header.get_value_label('datatype')} values, and a volume has one number a voxel")
    sides, count = (*shape, 1, 1)[:3], math.prod(shape[3:])
    _check_size(sides)
    if count > 1:
        files.warn(f"it holds {count} volumes, and only the first is loaded")
    stream.read(offset - length)
    data = _at_most(stream, size := math.prod(sides) * kind.itemsize)
    if data.tell() < size:
        raise FormatError(f"it is cut short: it has {data.tell():,} of the {size:,} bytes that its header promises")
    if count == 1:
        stream.read(1)  # At the end of the stream, gzip checks its sum.
    array = _scaled(np.frombuffer(data.getbuffer(), kind).reshape(sides, order="F"), *header.get_slope_inter())
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.where(header["pixdim"][1:4], np.abs(header["pixdim"][1:4]), 1)
    if header["sform_code"] > 0 or header["qform_code"] > 0:
        return array, header.get_best_affine(), True
    return array, np.diag([*header["pixdim"][1:4].tolist(), 1]), False


def _scaled(array: Array, slope: float | None, intercept: float | None) -> Array:
    """A CT scan is often stored with an offset, and stays 16-bit if it can."""
    if slope is None or intercept is None or (slope, intercept) == (1, 0):
        return array
    is_whole = array.dtype.kind != "f" and slope == 1 and float(intercept).is_integer() and abs(intercept) < 2**15
    if is_whole and max(abs(int(array.min()) + intercept), abs(int(array.max()) + intercept)) < 2**15:
        return np.asarray(array.astype(np.int16) + np.int16(intercept))
    return np.asarray(array.astype(np.promote_types(array.dtype, np.float32)) * float(slope) + float(intercept))


def _read_nrrd(stream: BinaryIO, files: ModelFiles) -> tuple[Array, Array, bool]:
    nrrd = _library("nrrd")
    header = nrrd.read_header(stream)
    sizes = header["sizes"].tolist()
    axes, world_from_index = _nrrd_placement(header, sizes)
    _check_size(sizes)
    with ExitStack() as stack:
        # The library would open any path that the header names, and unpack without limit.
        if name := [header.pop(key) for key in ("datafile", "data file") if key in header]:
            stream = stack.enter_context(files.locate(name[0]).open("rb"))
        if header["encoding"] in _PACKERS:
            for _ in zip(range(header.pop("lineskip", 0) + header.pop("line skip", 0)), stream, strict=False):
                pass
            unpacked = stack.enter_context(_library(_PACKERS[header["encoding"]]).open(stream))
            stream, header["encoding"] = _at_most(unpacked, 8 * math.prod(sizes) + _MOST_HEADER_BYTES), "raw"
            stream.seek(0)
        array = nrrd.read_data(header, stream)
    if (count := math.prod(sizes) // math.prod(sizes[axis] for axis in axes)) > 1:
        files.warn(f"it holds {count} values for each voxel, and only the first is loaded")
    array = array[tuple(slice(None) if axis in axes else 0 for axis in range(len(sizes)))]
    return array, world_from_index, header.get("space", "").lower() in _ANATOMICAL_SPACES


def _nrrd_placement(header: dict[str, Any], sizes: list[int]) -> tuple[list[int], Array]:
    """Which of the file's axes are in space, and `world_from_index`."""
    world_from_index = np.eye(4)
    if "space directions" in header:
        directions = {i: each for i, each in enumerate(header["space directions"]) if each is not None}
        directions = {axis: each for axis, each in directions.items() if not np.isnan(each).all()}
    else:
        kinds = header.get("kinds", ["domain"] * len(sizes))
        axes = [axis for axis, kind in enumerate(kinds) if len(sizes) == 3 or kind in ("domain", "space")]
        lengths = np.nan_to_num(header.get("spacings", np.ones(len(sizes))), nan=1.0)
        directions = {axis: np.eye(len(axes))[place] * lengths[axis] for place, axis in enumerate(axes)}
        world_from_index[:3, 3] = np.resize(np.nan_to_num(header.get("axis mins", np.zeros(len(sizes))))[axes], 3)
    if [len(each) for each in directions.values()] != [3, 3, 3]:
        raise FormatError(f"a volume has three axes in space, and its sizes are {sizes}")
    world_from_index[:3, :3] = np.transpose(list(directions.values()))
    world_from_index[:3, 3] += header.get("space origin", 0)
    return list(directions), world_from_index


def _check_size(sides: Any) -> None:
    if min(sides) < 1 or math.prod(sides) > MOST_VOXELS:
        raise FormatError(f"its size is {'x'.join(map(str, sides))}, and a volume has from 1 to {MOST_VOXELS:,} voxels")


def _at_most(stream: BinaryIO, size: int) -> io.BytesIO:
    """Memory is taken as the bytes arrive, whatever a header promises."""
    data = io.BytesIO()
    while data.write(stream.read(min(_PIECE_BYTES, size - data.tell()))):
        pass
    return data


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise FormatError(f"this format needs {NEEDS_EXTRA}") from None


@contextmanager
def _library_errors(kind: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, FormatError, RendererError):
        raise
    except Exception as error:  # On damaged data, these libraries raise nearly every kind.
        raise FormatError(f"it cannot be read as {kind} ({type(error).__name__}: {error})") from None
