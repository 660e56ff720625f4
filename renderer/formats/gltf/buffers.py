"""The bytes behind buffer views and URIs. Each buffer is read when it is first needed."""

import binascii
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from renderer.formats.gltf.document import Document, entry
from renderer.formats.model_files import FormatError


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

    def view(self, index: int) -> tuple[memoryview, int]:
        """A buffer view's bytes, and its stride, which is 0 where elements are packed."""
        view = entry(self._document.gltf.buffer_views, index, "buffer view")
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._read(view.buffer)
        buffer, end = self._buffers[view.buffer], view.byte_offset + view.byte_length
        if end > len(buffer):
            raise FormatError(f"buffer view {index} ends at byte {end}, but buffer {view.buffer} has {len(buffer)}")
        return buffer[view.byte_offset : end], view.byte_stride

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
