"""Encoded images as RGBA pixels. The header is read first, so that a size can be refused before it is allocated."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from renderer.formats import ktx2
from renderer.formats.faults import FormatError
from renderer.formats.levels import full_scale
from renderer.maths.arrays import Array
from renderer.scene.texture import rgba_pixels

if TYPE_CHECKING:
    from PIL.Image import Image

# Not all that Pillow knows: it can hand a file to Ghostscript, which a model must never be able to start.
_RARER_FORMATS = "BMP DIB GIF PPM WEBP AVIF TIFF DDS JPEG2000 PSD SGI PCX QOI SUN TGA"
_MOST_SIDE = 16384
MOST_PIXELS = _MOST_SIDE**2
_raising_the_limit = threading.Lock()


class BombError(Exception):
    """An image that would take too much memory. Unlike a damaged one, it fails the whole model."""


class Undecoded(NamedTuple):
    width: int
    height: int
    decode: Callable[[], Array]


def decode_image(data: bytes | memoryview, name: str) -> Array:
    try:
        image = known_image(data, name)
    except BombError as error:
        raise FormatError(f"{name} {error}") from None
    with decoding_errors(name):
        return image.decode()


def known_image(data: bytes | memoryview, name: str) -> Undecoded:
    with decoding_errors(name):
        image = _open_image(data)
    if image is None:
        raise FormatError(f"{name} is not an image in a known format")
    return image


@contextmanager
def decoding_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, BombError):
        raise
    except Exception as error:  # On damaged data, Pillow's many decoders raise nearly every kind.
        raise FormatError(f"{name} cannot be decoded ({error})") from None


def _open_image(data: bytes | memoryview) -> Undecoded | None:
    """None if the format is not known."""
    if data[: len(ktx2.MAGIC)] == ktx2.MAGIC:
        found = Undecoded(*ktx2.checked_size(data), partial(ktx2.decode, data))
    elif (image := _pillow_image(data)) is not None:
        found = Undecoded(*image.size, partial(_pixels, image))
    else:
        return None
    if found.width * found.height > MOST_PIXELS:
        raise _too_large()
    return found


def _too_large() -> BombError:
    return BombError(f"is past the limit of {_MOST_SIDE} x {_MOST_SIDE} pixels")


def _pillow_image(data: bytes | memoryview) -> "Image | None":
    """Pillow refuses 16k textures by a process-wide limit, which is raised while the header is read."""
    from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

    stream = io.BytesIO(data)
    with _raising_the_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS
        try:
            # The usual two are spared the import of every other plug-in.
            if data[:4] == b"\x89PNG":
                return PngImagePlugin.PngImageFile(stream)
            if data[:3] == b"\xff\xd8\xff":
                return JpegImagePlugin.JpegImageFile(stream)
            Image.init()
            return Image.open(stream, formats=[name for name in _RARER_FORMATS.split() if name in Image.OPEN])
        except UnidentifiedImageError:
            return None
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise _too_large() from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _pixels(image: "Image") -> Array:
    try:
        # Only PPM says what range its 32-bit integers have.
        if image.mode == "F" or (image.mode == "I" and image.format != "PPM"):
            levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
            return rgba_pixels((levels / full_scale(levels.max())).clip(0, 1), "it")
        if image.mode.startswith("I") and "transparency" in image.info:
            levels = np.asarray(image).astype(np.uint16)
            return rgba_pixels(np.dstack([levels, (levels != image.info["transparency"]) * np.uint16(65535)]), "it")
        return rgba_pixels(image, "it")
    finally:
        image.close()
