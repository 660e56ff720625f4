"""Reading a target back while the device goes on with other work."""

import ctypes

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.names import Name
from renderer.gpu.targets import Target
from renderer.maths.arrays import Array


class Download:
    """Attachments on their way into arrays. It can be started again once it has been finished.

    A GPU copies them into a buffer in the host's memory as soon as it has drawn them, which stalls neither side.
    Otherwise they are read when they are asked for, and must not be drawn over before that.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._buffer, self._capacity = Name(context, "Buffers"), 0
        self._wanted: list[tuple[Target, str, Array]] = []
        self._is_buffered = False

    def start(self, wanted: list[tuple[Target, str, Array]], is_last: bool) -> None:
        """With nothing to draw after it, a plain read is quicker: the driver overlaps its own two copies."""
        self._wanted, self._is_buffered = wanted, not (is_last or self._context.is_software)
        if not self._is_buffered:
            return
        gl, offset = self._context.gl, 0
        try:
            gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, self._buffer.value)
            if self._capacity < (needed := sum([array.nbytes for _, _, array in wanted])):
                gl.glBufferData(functions.PIXEL_PACK_BUFFER, needed, None, functions.STREAM_READ)
                self._capacity = needed
            for target, name, array in wanted:
                target.read_to(name, array, offset)
                offset += array.nbytes
        finally:
            gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, 0)  # Even after Ctrl-C, or later reads would go astray.
        gl.glFlush()

    def finish(self) -> None:
        """Wait until the arrays are filled. Other threads run meanwhile."""
        wanted, self._wanted, gl = self._wanted, [], self._context.gl
        if not self._is_buffered:
            for target, name, array in wanted:
                target.read_into(name, array)
            return
        gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, self._buffer.value)
        try:
            # It fails only with a GL error, which the context raises.
            address = gl.glMapBufferRange(functions.PIXEL_PACK_BUFFER, 0, self._capacity, functions.MAP_READ_BIT)
            for *_, array in wanted if address else ():
                ctypes.memmove(array.ctypes.data, address, array.nbytes)
                address += array.nbytes
        finally:
            gl.glUnmapBuffer(functions.PIXEL_PACK_BUFFER)
            gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, 0)
