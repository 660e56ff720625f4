"""The bytes behind buffer views and URIs. Each buffer is read when it is first needed."""

import binascii
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from renderer.formats.faults import FormatError
from renderer.formats.gltf import meshopt_views, schema
from renderer.formats.gltf.document import Document, entry

_FREE_UNPACKED_BYTES = 2**28
_BEST_COMPRESSION = 256


def embedded_bytes(uri: str) -> bytes | None:
    """What a data URI holds, or None if the URI names a file."""
    if uri[:5].lower() != "data:":
        return None
    media_type, _, payload = uri.partition(",")
    content = unquote_to_bytes(payload)
    try:
        # Surplus padding is ignored, and some exporters write none.
        return binascii.a2b_base64(content + b"==") if media_type.lower().endswith(";base64") else content
    except binascii.Error:
        raise FormatError("a data URI is cut off, or is not base64") from None


class Buffers:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._buffers: dict[int, memoryview] = {}
        self._files: dict[Path, bytes] = {}
        self.bytes_read = len(document.binary_chunk or b"")
        self._unpacked: dict[int, memoryview] = {}
        self.bytes_unpacked = 0

    def view(self, index: int) -> tuple[memoryview, int]:
        """A buffer view's bytes, and its stride, which is 0 where elements are packed."""
        view = entry(self._document.gltf.buffer_views, index, "buffer view")
        packing = view.extensions.meshopt or view.extensions.older_meshopt
        if packing is None:
            return self._span(index, view), view.byte_stride
        # The view's own buffer is a fallback for other readers, and often has no bytes.
        if index not in self._unpacked:
            packed = self._span(index, packing)
            self.allow_unpacking(meshopt_views.unpacked_size(index, view, packing))
            self._unpacked[index] = meshopt_views.unpack(index, packed, packing)
        return self._unpacked[index], view.byte_stride

    def allow_unpacking(self, size: int) -> None:
        """Account for bytes that a decoder is about to make."""
        self.bytes_unpacked += size
        if self.bytes_unpacked > _FREE_UNPACKED_BYTES + _BEST_COMPRESSION * self.bytes_read:
            raise FormatError(
                f"{self.bytes_read} bytes of buffers would unpack to {self.bytes_unpacked}, which is past the limit"
            )

    def _span(self, index: int, span: schema.BufferView | schema.Meshopt) -> memoryview:
        if span.buffer not in self._buffers:
            self._buffers[span.buffer] = self._read(span.buffer)
        buffer, end = self._buffers[span.buffer], span.byte_offset + span.byte_length
        if end > len(buffer):
            raise FormatError(f"buffer view {index} ends at byte {end}, but buffer {span.buffer} has {len(buffer)}")
        return buffer[span.byte_offset : end]

    def _read(self, index: int) -> memoryview:
        document = self._document
        buffer = entry(document.gltf.buffers, index, "buffer")
        content: bytes | memoryview | None
        if buffer.uri is None:
            content = document.binary_chunk
            if index != 0 or content is None:
                raise FormatError(f"buffer {index} has no uri, and is not the binary chunk of a GLB file")
        elif (content := embedded_bytes(buffer.uri)) is not None:
            self.bytes_read += len(content)
        else:
            content = self._read_file(unquote(buffer.uri))
        if len(content) < buffer.byte_length:
            raise FormatError(f"buffer {index} is cut off: it has {len(content)} of its {buffer.byte_length} bytes")
        return memoryview(content)

    def _read_file(self, reference: str) -> bytes:
        """Any number of buffers may name one file, which is held once."""
        path = self._document.files.locate(reference)
        if path not in self._files:
            self._files[path] = self._document.files.read(reference)
            self.bytes_read += len(self._files[path])
        return self._files[path]
