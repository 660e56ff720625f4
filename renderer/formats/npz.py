"""Compressed NPZ files. `np.savez_compressed` takes longer than drawing the frame did."""

import io
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from renderer.maths.arrays import Array

_LARGEST_PLAIN_ZIP = 2**31
_VERSION, _DEFLATE, _FIRST_DAY_OF_1980 = 20, 8, 33
_RAW_STREAM = -15


def encode_npz(arrays: Mapping[str, Array]) -> bytes:
    """The same arrays always give the same bytes."""
    from isal import isal_zlib

    if sum(array.nbytes for array in arrays.values()) > _LARGEST_PLAIN_ZIP:
        stream, named = io.BytesIO(), dict[str, Any](arrays)
        np.savez_compressed(stream, **named)
        return stream.getvalue()
    members, directory = bytearray(), bytearray()
    for name, array in arrays.items():
        array, stream, file_name = np.ascontiguousarray(array), io.BytesIO(), f"{name}.npy".encode()
        np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
        header, body = stream.getvalue(), array.data.cast("B")
        deflater = isal_zlib.compressobj(1, wbits=_RAW_STREAM)
        packed = deflater.compress(header) + deflater.compress(body) + deflater.flush()
        sums = isal_zlib.crc32(body, isal_zlib.crc32(header)), len(packed), len(header) + len(body)
        common = struct.pack("<5H3I2H", _VERSION, 0, _DEFLATE, 0, _FIRST_DAY_OF_1980, *sums, len(file_name), 0)
        directory += b"PK\1\2" + struct.pack("<H", _VERSION) + common
        directory += struct.pack("<3H2I", 0, 0, 0, 0, len(members)) + file_name
        members += b"PK\3\4" + common + file_name + packed
    end = struct.pack("<4H2IH", 0, 0, len(arrays), len(arrays), len(directory), len(members), 0)
    return b"".join([members, directory, b"PK\5\6", end])
