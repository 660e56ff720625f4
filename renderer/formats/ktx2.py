"""KTX2 images that hold Basis Universal's ETC1S or UASTC. The transcoder is the extra `ktx2`."""

import struct
from importlib.util import find_spec

from renderer.maths.arrays import Array, read_only

MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"
NEEDS_EXTRA = "needs the extra 'ktx2' (pip install 'gl-renderer[ktx2]')"
_SIZES = struct.Struct("<20xII68xQ")
"""The width, the height, and the largest level's length once any Zstandard is undone."""
_BYTES_IN_A_BLOCK = 16


def is_installed() -> bool:
    return find_spec("opengl_basisu") is not None


def checked_size(data: bytes | memoryview) -> tuple[int, int]:
    if len(data) < _SIZES.size:
        raise ValueError("its KTX2 header is cut off")
    width, height, length = _SIZES.unpack_from(data)
    if length > max(len(data), _BYTES_IN_A_BLOCK * -(-width // 4) * -(-height // 4)):
        raise ValueError(f"{length} bytes are too many for {width} x {height} pixels of Basis Universal")
    return width, height


def decode(data: bytes | memoryview) -> Array:
    """The largest level as read-only RGBA. The renderer makes its own mipmaps."""
    if not is_installed():
        raise ValueError(f"KTX2 {NEEDS_EXTRA}")
    import opengl_basisu

    return read_only(opengl_basisu.open(data).transcode(opengl_basisu.Target.RGBA8).data)
