"""Saving a frame's outputs in the format that a path's extension names."""

import io
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np

from renderer.errors import InputError, SaveError
from renderer.formats.atomic import atomic_file, write_atomically
from renderer.formats.image_files import encode_jpeg, encode_png, encode_webp
from renderer.formats.loading import path_argument
from renderer.formats.previews import preview
from renderer.maths.arrays import Array, whole_number
from renderer.maths.colour import linear_from_srgb

Outputs: TypeAlias = Mapping[str, Array]


class PictureFormat(NamedTuple):
    encode: Callable[[Array, int | None], bytes]
    longest_side: int


def _write_npz(stream: BinaryIO, outputs: Outputs) -> None:
    arrays: dict[str, Any] = dict(outputs)
    np.savez(stream, **arrays)


def encode_exr(outputs: Outputs) -> bytes:
    import OpenEXR

    # The library crashes on strided arrays, or writes wrong pixels from them.
    channels = {name: np.ascontiguousarray(values) for name, values in _exr_channels(outputs).items()}
    # It also writes its last bytes in a destructor, where a full disk would go unreported.
    encoded = io.BytesIO()
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}, channels).write(encoded)
    return encoded.getvalue()


def _exr_channels(outputs: Outputs) -> dict[str, Array]:
    channels: dict[str, Array] = {}
    for name, values in outputs.items():
        if name in ("color", "hdr"):
            layer = "color." if name == "color" and "hdr" in outputs else ""
            channels |= {layer + letter: plane for letter, plane in zip("RGBA", _premultiplied(values), strict=True)}
        elif values.ndim == 3:
            planes = np.moveaxis(values.astype(np.float32, copy=False), -1, 0)  # EXR has no doubles.
            channels |= {f"{name}.{axis}": plane for axis, plane in zip("XYZW", planes, strict=False)}
        else:
            # EXR's only integer type is unsigned, so a negative id keeps its bits and reads back through int32.
            channels["Z" if name == "depth" else name] = values.view(np.uint32) if values.dtype.kind == "i" else values
    return channels


def _premultiplied(pixels: Array) -> list[Array]:
    """Linear R, G, B and A planes, from either `hdr` or `color`."""
    *colors, alpha = np.moveaxis(pixels, -1, 0)
    if pixels.dtype == np.uint8:
        linear_of_byte = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
        colors, alpha = [linear_of_byte[plane] for plane in colors], alpha / np.float32(255)
    return [*(plane * alpha for plane in colors), alpha]


PICTURE_FORMATS = {
    ".png": PictureFormat(lambda pixels, _: encode_png(pixels), 2**31 - 1),
    ".jpg": PictureFormat(encode_jpeg, 65500),
    ".jpeg": PictureFormat(encode_jpeg, 65500),
    ".webp": PictureFormat(encode_webp, 16383),
}
_DATA_FORMATS: dict[str, Callable[[BinaryIO, Outputs], object]] = {
    ".exr": lambda stream, outputs: stream.write(encode_exr(outputs)),
    ".npz": _write_npz,
}

EXTENSIONS = (*PICTURE_FORMATS, *_DATA_FORMATS)


def checked_path(path: str | os.PathLike[str]) -> Path:
    """`path`, if its extension is one of `EXTENSIONS`. Call it before a long render, to fail early."""
    file = path_argument(path, "path")
    if file.suffix.lower() not in EXTENSIONS:
        raise InputError(f"{os.fspath(path)!r} must end in one of {', '.join(EXTENSIONS)}")
    return file


def holds_all_outputs(path: str | os.PathLike[str]) -> bool:
    """Whether the format keeps every output's values, and not one 8-bit picture."""
    return checked_path(path).suffix.lower() in _DATA_FORMATS


def save_outputs(outputs: Outputs, path: Path, output: str | None, quality: int | None) -> Path:
    """Write all the outputs, or only `output`, to a path that has been through `checked_path`."""
    if quality is not None:
        quality = whole_number(quality, "quality", 1, 100)
    if output is not None:
        if output not in tuple(outputs):
            raise InputError(not_rendered(output, outputs))
        outputs = {output: outputs[output]}
    if holds_all_outputs(path):
        with atomic_file(path) as stream:
            _DATA_FORMATS[path.suffix.lower()](stream, outputs)
        return path
    if "color" not in outputs and len(outputs) > 1:
        raise InputError(f"{path} holds one picture: choose among {', '.join(outputs)} with output=, or save as .exr")
    name = shown_output(outputs)
    encode, longest_side = PICTURE_FORMATS[path.suffix.lower()]
    if max(outputs[name].shape[:2]) > longest_side:
        raise SaveError(f"{path} cannot be written: the format's longest side is {longest_side} pixels; use .png")
    write_atomically(path, encode(preview(name, outputs[name]), quality))
    return path


def shown_output(outputs: Outputs) -> str:
    """The output that stands for a frame as a picture."""
    return "color" if "color" in outputs else next(iter(outputs))


def not_rendered(name: str, outputs: Outputs) -> str:
    return f"{name!r} was not rendered: pass outputs={(*outputs, name)!r} when rendering"
