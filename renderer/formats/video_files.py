"""Encoders that put each picture in the file as it comes. Pillow's own animations keep every frame until the end."""

import io
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, BinaryIO, Protocol

import numpy as np

from renderer.errors import SaveError
from renderer.formats.image_files import encode_webp, over_white
from renderer.maths.arrays import Array, Size

_VIDEO_QUALITY, _WEBP_QUALITY = 80, 90
_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1
"""The code points of ITU-T H.273, and FFmpeg's for the range."""


class Encoder(Protocol):
    def add(self, pixels: Array) -> None: ...

    def finish(self) -> None: ...

    def abandon(self) -> None: ...


def _delays(fps: float, ticks_per_second: int) -> Iterator[int]:
    """Whole ticks for each frame, whose sum never drifts from the true time."""
    shown, count = 0, 0
    while True:
        count += 1
        yield (delay := round(count * ticks_per_second / fps) - shown)
        shown += delay


class Gif:
    """Each frame has a palette of its own. GIF's one bit of alpha would fray edges, so pictures lie over white."""

    def __init__(self, stream: BinaryIO, size: Size, fps: float, quality: int | None) -> None:
        self._stream, self._delays = stream, _delays(fps, 100)
        stream.write(b"GIF89a" + struct.pack("<HHBBB", *size, 0x70, 0, 0) + b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0")

    def add(self, pixels: Array) -> None:
        from PIL import GifImagePlugin, Image

        flat = over_white(pixels)
        picture = Image.fromarray(flat).quantize(255, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        # The background keeps an entry to itself, or it would flicker as the palettes change.
        numbers = np.where((flat == flat[0, 0]).all(axis=-1), np.uint8(255), np.asarray(picture))
        palette = bytes(picture.getpalette() or ()).ljust(3 * 255, b"\0") + flat[0, 0].tobytes()
        picture = Image.fromarray(numbers)
        picture.putpalette(palette)
        pieces = GifImagePlugin.getdata(picture, duration=10 * next(self._delays), include_color_table=True)
        self._stream.writelines(pieces)
        pieces.clear()

    def finish(self) -> None:
        self._stream.write(b";")

    def abandon(self) -> None:
        pass


class Webp:
    """A quality of 100 is lossless."""

    def __init__(self, stream: BinaryIO, size: Size, fps: float, quality: int | None) -> None:
        self._stream, self._delays = stream, _delays(fps, 1000)
        self._quality = None if quality == 100 else quality or _WEBP_QUALITY
        self._size = _three_bytes(size[0] - 1) + _three_bytes(size[1] - 1)
        has_alpha_and_moves = b"\x12\0\0\0"
        stream.write(
            b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", has_alpha_and_moves + self._size) + _chunk(b"ANIM", bytes(6))
        )

    def add(self, pixels: Array) -> None:
        still, kept = io.BytesIO(encode_webp(pixels, self._quality)[12:]), []
        while head := still.read(8):
            kind, length = struct.unpack("<4sI", head)
            body = still.read(length + length % 2)
            if kind in (b"ALPH", b"VP8 ", b"VP8L"):
                kept.append(head + body)
        replaces_the_last = b"\2"
        place = bytes(6) + self._size + _three_bytes(next(self._delays)) + replaces_the_last
        self._stream.write(_chunk(b"ANMF", place + b"".join(kept)))
        if self._stream.tell() >= 2**32:
            raise SaveError("a WebP file cannot pass 4 GiB; use .mp4")

    def finish(self) -> None:
        length = self._stream.tell() - 8
        self._stream.seek(4)
        self._stream.write(struct.pack("<I", length))

    def abandon(self) -> None:
        pass


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("<I", len(body)) + body


def _three_bytes(value: int) -> bytes:
    return value.to_bytes(3, "little")


def import_av() -> Any:
    try:
        import av
    except ImportError:
        raise SaveError("MP4 needs PyAV: pip install 'gl-renderer[video]', or use .webp or .gif") from None
    return av


class Mp4:
    """H.264 in the form that every player takes: 4:2:0 and so of an even size, with no alpha and so over white."""

    def __init__(self, stream: BinaryIO, size: Size, fps: float, quality: int | None) -> None:
        self._av = import_av()
        self._container = self._av.open(stream, "w", format="mp4")
        options = {"crf": str(round(51 - 0.42 * (quality or _VIDEO_QUALITY))), "preset": "veryfast"}
        self._track = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options=options)
        codec = self._track.codec_context
        codec.width, codec.height, codec.pix_fmt = size[0] + size[0] % 2, size[1] + size[1] % 2, "yuv420p"
        codec.colorspace, codec.color_primaries = _BT709, _BT709
        codec.color_trc, codec.color_range = _SRGB_CURVE, _LIMITED_RANGE

    def add(self, pixels: Array) -> None:
        height, width = pixels.shape[:2]
        even = np.pad(over_white(pixels), ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        frame = self._av.VideoFrame.from_ndarray(even, format="rgb24")
        self._encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"))

    def finish(self) -> None:
        self._encode(None)
        self._container.close()

    def abandon(self) -> None:
        self._container.close()

    def _encode(self, frame: Any) -> None:
        try:
            self._container.mux(self._track.encode(frame))
        except self._av.FFmpegError as error:
            raise OSError(error.strerror) from None
