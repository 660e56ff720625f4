"""Environment maps, from Radiance .hdr and OpenEXR files."""

import io
import os
import re

import numpy as np

from renderer.errors import warn
from renderer.formats.loading import reading
from renderer.formats.model_files import FormatError
from renderer.maths.arrays import Array, all_finite, read_only
from renderer.scene.environment import Environment

_EXR_MAGIC = b"v/1\x01"
_MOST_PIXELS = 32768 * 16384
_RADIANCE_SIZE = re.compile(rb"\n\r?\n([-+][XY]) +(\d{1,9}) +([-+][XY]) +(\d{1,9}) *\r?\n")
_RUN_LENGTH_WIDTHS = range(8, 32768)


def load_environment(path: str | os.PathLike[str], intensity: float = 1.0, rotation: float = 0.0) -> Environment:
    """Read an equirectangular .hdr or .exr file. `rotation` turns it about the up axis, in degrees."""
    with reading(path) as (file, data):
        if data.startswith(b"#?"):
            radiance = _read_radiance(data)
        elif data.startswith(_EXR_MAGIC):
            radiance = _read_exr(data)
        else:
            raise FormatError("it is neither a Radiance .hdr nor an OpenEXR file")
    if not all_finite(radiance):
        # A sun that overflowed half floats is infinite.
        warn(f"{file}: NaN is read as 0, and infinity as the brightest finite value")
        radiance = np.nan_to_num(radiance, posinf=radiance.max(initial=0, where=np.isfinite(radiance)))
    # Resampling and lossy compression leave small negative values beside bright lights.
    return Environment(read_only(np.maximum(radiance, 0, order="C")), intensity, rotation)


def _read_radiance(data: bytes) -> Array:
    """The pixels as they are stored. Like most readers, this leaves any EXPOSURE in the header applied."""
    size = _RADIANCE_SIZE.search(data)
    if size is None or size[1][1] == size[3][1]:
        raise FormatError("its header is cut off, or gives no size")
    if b"FORMAT=32-bit_rle_xyze" in data[: size.start()]:
        raise FormatError("its colours are XYZ, and only RGB is read")
    rows, columns = int(size[2]), int(size[4])
    _check_size(columns, rows)
    planes, at = bytearray(), size.end()
    for _ in range(rows):
        at = _unpack_scanline(data, at, columns, planes)
    rgbe = np.frombuffer(planes, np.uint8).reshape(rows, 4, columns).transpose(0, 2, 1)
    # Y runs up the picture, so the usual order is -Y, +X.
    rgbe = rgbe[:: 1 if size[1] in (b"-Y", b"+X") else -1, :: 1 if size[3] in (b"-Y", b"+X") else -1]
    if size[1].endswith(b"X"):
        rgbe = rgbe.swapaxes(0, 1)
    scale_of_exponent = np.ldexp(np.arange(256) > 0, np.arange(256) - 136, dtype=np.float64).astype(np.float32)
    return np.asarray(rgbe[..., :3] * scale_of_exponent[rgbe[..., 3:]])


def _unpack_scanline(data: bytes, at: int, width: int, planes: bytearray) -> int:
    """Append the scanline at `at` to `planes`, one channel after another, and return where the next starts."""
    if width not in _RUN_LENGTH_WIDTHS or data[at : at + 4] != bytes((2, 2, *divmod(width, 256))):
        flat = data[at : at + 4 * width]
        if len(flat) < 4 * width:
            raise FormatError("its pixels are cut off, or use the old run-length form, which is not read")
        planes += flat[0::4] + flat[1::4] + flat[2::4] + flat[3::4]
        return at + 4 * width
    at, left = at + 4, 4 * width
    while left > 0 and at < len(data):
        count = data[at]
        if count > 128:
            count -= 128
            planes += data[at + 1 : at + 2] * count
            at += 2
        elif count:
            planes += data[at + 1 : at + 1 + count]
            at += 1 + count
        else:
            break
        left -= count
    if left or at > len(data):
        raise FormatError("its pixels are cut off" if at >= len(data) else "its run lengths are damaged")
    return at


def _read_exr(data: bytes) -> Array:
    import OpenEXR

    try:
        lowest, highest = OpenEXR.File(io.BytesIO(data), header_only=True).header()["dataWindow"]
        _check_size(*(highest.astype(np.int64) - lowest + 1).tolist())
        channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    except (RuntimeError, ValueError):
        raise FormatError("the OpenEXR data is cut off or damaged") from None
    names = "YYY" if channels.keys() - {"A"} == {"Y"} else "RGB"
    if not channels.keys() >= set(names):
        raise FormatError(f"it needs the channels R, G and B, or Y alone, but has {sorted(channels)}")
    planes = [channels[name].pixels for name in names]
    if any(plane.shape != planes[0].shape or plane.dtype.kind not in "fu" for plane in planes):
        raise FormatError("it is a deep or subsampled image")
    return np.stack(planes, axis=-1, dtype=np.float32)


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= _MOST_PIXELS:
        raise FormatError(f"it has {width} x {height} pixels; a map needs at least one, and at most 32768 x 16384")
