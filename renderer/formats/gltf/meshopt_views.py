"""EXT_meshopt_compression and KHR_meshopt_compression, which pack one buffer view each."""

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema


def unpacked_size(index: int, view: schema.BufferView, packing: schema.Meshopt) -> int:
    """The file gives the size twice, so a damaged count is caught before it is allocated."""
    size = packing.count * packing.byte_stride
    # Some writers pad the view to a multiple of four bytes.
    if not 0 <= view.byte_length - size < 4:
        raise FormatError(
            f"buffer view {index} has {view.byte_length} bytes, "
            f"but its meshopt data is {packing.count} elements of {packing.byte_stride}"
        )
    return size


def unpack(index: int, packed: memoryview, packing: schema.Meshopt) -> memoryview:
    import meshopt

    if packing.count == 0:
        return memoryview(b"")
    try:
        rows = meshopt.decode_gltf_buffer(packed, packing.count, packing.byte_stride, packing.mode, packing.filter)
    except (ValueError, RuntimeError) as error:
        raise FormatError(f"the meshopt data of buffer view {index} is damaged ({error})") from None
    return rows.reshape(-1).view(np.uint8).data.toreadonly()  # type: ignore[no-any-return]
