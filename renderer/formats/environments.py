"""Environment maps, from Radiance .hdr and OpenEXR files."""

import io
import os
import re
from collections.abc import Collection

import numpy as np

from renderer.errors import warn
from renderer.formats.faults import FormatError
from renderer.formats.loading import reading
from renderer.formats.primaries import XYZ, Chromaticities, in_srgb_primaries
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
            radiance, chromaticities = _read_radiance(data)
        elif data.startswith(_EXR_MAGIC):
            radiance, chromaticities = _read_exr(data)
        else:
            raise FormatError("it is neither a Radiance .hdr nor an OpenEXR file")
        if not all_finite(radiance):
            # A sun that overflowed half floats is infinite.
            warn(f"{file}: NaN is read as 0, and infinity as the brightest finite value")
            radiance = np.nan_to_num(radiance, posinf=radiance.max(initial=0, where=np.isfinite(radiance)), neginf=0)
        if chromaticities is not None:
            radiance = in_srgb_primaries(radiance, chromaticities)
    # Resampling and lossy compression leave small negative values beside bright lights, and so do wider primaries.
    return Environment(read_only(np.maximum(radiance, 0, order="C")), intensity, rotation)


def _read_radiance(data: bytes) -> tuple[Array, Chromaticities | None]:
    """The pixels as they are stored. Like most readers, this leaves any EXPOSURE in the header applied."""
    size = _RADIANCE_SIZE.search(data)
    if size is None or size[1][1] == size[3][1]:
        raise FormatError("its header is cut off, or gives no size")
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
    # Any PRIMARIES line is skipped, since Photoshop fills it with zeros.
    is_xyz = b"FORMAT=32-bit_rle_xyze" in data[: size.start()]
    return rgbe[..., :3] * scale_of_exponent[rgbe[..., 3:]], XYZ if is_xyz else None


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


def _read_exr(data: bytes) -> tuple[Array, Chromaticities | None]:
    import OpenEXR

    try:
        header = dict(OpenEXR.File(io.BytesIO(data), header_only=True).header())
        stored, shown = (np.array(header[window], np.int64) for window in ("dataWindow", "displayWindow"))
        for lowest, highest in (stored, shown):
            _check_size(*(highest - lowest + 1).tolist())
        channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    except (RuntimeError, ValueError):
        raise FormatError("the OpenEXR data is cut off or damaged") from None
    if header.get("envmap") == OpenEXR.ENVMAP_CUBE:
        raise FormatError("it is a cube map, and only equirectangular (latitude-longitude) maps are read")
    planes = [channels[name].pixels for name in _color_channels(channels)]
    if any(plane.shape != planes[0].shape or plane.dtype.kind not in "fu" for plane in planes):
        raise FormatError("it is a deep or subsampled image")
    return _displayed(np.stack(planes, axis=-1, dtype=np.float32), stored, shown), header.get("chromaticities")


def _color_channels(names: Collection[str]) -> list[str]:
    """Three names. Failing plain ones, they are of a layer: a render's finished picture, or else the first."""
    layers: dict[str, dict[str, str]] = {}
    for name in names:
        layer, _, channel = name.rpartition(".")
        layers.setdefault(layer, {})[channel.upper()] = name
    for layer in sorted(layers, key=lambda layer: (layer != "", not layer.endswith("Combined"), layer)):
        if layers[layer].keys() >= set("RGB"):
            return [layers[layer][channel] for channel in "RGB"]
        # Blender has called a grey image's channel V.
        if (grey := layers[layer].keys() - {"A"}) in ({"Y"}, {"V"}):
            return [layers[layer][grey.pop()]] * 3
    raise FormatError(f"it needs the channels R, G and B, or Y alone, but has {sorted(names)}")


def _displayed(pixels: Array, stored: Array, shown: Array) -> Array:
    """The display window is the whole sphere. Overscan is cut off, and what was cropped away is black."""
    if np.array_equal(stored, shown):
        return pixels
    lowest, end = np.maximum(stored[0], shown[0]), np.minimum(stored[1], shown[1]) + 1
    if (lowest >= end).any():
        raise FormatError("none of its pixels are inside its display window")

    def overlap_in(window: Array) -> tuple[slice, ...]:
        return tuple(map(slice, (lowest - window[0])[::-1], (end - window[0])[::-1]))

    displayed = np.zeros((*(shown[1] - shown[0] + 1)[::-1], 3), np.float32)
    displayed[overlap_in(shown)] = pixels[overlap_in(stored)]
    return displayed


def _check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > _MOST_PIXELS:
        raise FormatError(f"it has {width} x {height} pixels; a map needs at least one, and at most 32768 x 16384")
