"""8-bit pictures to and from files. Pixels are uint8 (H, W, 4): sRGB, with straight alpha."""

import io
import os
import struct

import numpy as np

from renderer.formats.image_decoding import decode_image
from renderer.formats.loading import reading
from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb, srgb_from_linear

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_COLOR_TYPES = {1: 0, 3: 2, 4: 6}
"""By the number of channels."""
_PNG_UP_FILTER = 2
_PNG_CHUNK_BYTES = 2**30
_JPEG_QUALITY = 92


def read_image(path: str | os.PathLike[str]) -> Array:
    """A picture file's pixels, read-only."""
    with reading(path) as (_, data):
        return decode_image(data, "it")


def encode_png(pixels: Array) -> bytes:
    """Every row takes the Up filter. Pillow tries each filter on each row, and is twenty times as slow.

    RGB will do too, and so will data: (H, W) of uint8 or uint16.
    """
    from isal import isal_zlib

    def chunk(kind: bytes, body: bytes) -> bytes:
        checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
        return b"".join([struct.pack(">I", len(body)), kind, body, struct.pack(">I", checksum)])

    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(height, -1).view(np.uint8)
    color_type = _PNG_COLOR_TYPES[pixels.size // (width * height)]
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _PNG_UP_FILTER, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    packed = isal_zlib.compress(filtered.data, 1)
    return b"".join(
        [
            _PNG_SIGNATURE,
            chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, color_type, 0, 0, 0)),
            chunk(b"sRGB", b"\0") if pixels.ndim == 3 else b"",
            *(chunk(b"IDAT", packed[at : at + _PNG_CHUNK_BYTES]) for at in range(0, len(packed), _PNG_CHUNK_BYTES)),
            chunk(b"IEND", b""),
        ]
    )


def encode_jpeg(pixels: Array, quality: int | None) -> bytes:
    """Colour is kept at full resolution, because subsampling smears the hard edges that renders are full of."""
    return _encode_with_pillow(over_white(pixels), "JPEG", quality=quality or _JPEG_QUALITY, subsampling=0)


def encode_webp(pixels: Array, quality: int | None) -> bytes:
    """Lossless unless a quality is given."""
    if quality is not None:
        return _encode_with_pillow(pixels, "WEBP", quality=quality)
    # In lossless mode `quality` is the effort, and `exact` keeps the colour of transparent pixels.
    return _encode_with_pillow(pixels, "WEBP", lossless=True, exact=True, quality=20, method=1)


def over_white(pixels: Array) -> Array:
    """RGB, mixed in linear light as a white background would have been."""
    alpha = pixels[..., 3]
    flat = np.where(alpha[..., None] == 0, np.uint8(255), pixels[..., :3])
    partial = (alpha > 0) & (alpha < 255)
    colors, coverage = np.hsplit(pixels[partial] / np.float32(255), [3])
    flat[partial] = np.rint(255 * srgb_from_linear(linear_from_srgb(colors) * coverage + 1 - coverage))
    return flat


def _encode_with_pillow(pixels: Array, format_name: str, **options: int) -> bytes:
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, format_name, **options)
    return stream.getvalue()
