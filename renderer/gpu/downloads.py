"""Reading a target back while the device goes on with other work."""

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.names import Name
from renderer.gpu.targets import Target
from renderer.maths.arrays import Array


class Download:
    """Attachments on their way into arrays. It can be started again once it has been finished.

    A GPU copies them into a buffer in the host's memory as soon as it has drawn them, which stalls neither side.
    A software device's attachments are there already, so they must not be drawn over before `finish`.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._buffer, self._capacity = Name(context, "Buffers"), 0
        self._wanted: list[tuple[Target, str, Array]] = []

    def start(self, wanted: list[tuple[Target, str, Array]]) -> None:
        """Each array is contiguous, and its items are four bytes long or come in fours."""
        self._wanted, gl, offset = wanted, self._context.gl, 0
        if self._context.is_software:
            return
        gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, self._buffer.value)
        if self._capacity < (needed := sum(array.nbytes for *_, array in wanted)):
            gl.glBufferData(functions.PIXEL_PACK_BUFFER, needed, None, functions.STREAM_READ)
            self._capacity = needed
        for target, name, array in wanted:
            target.read_to(name, array, offset)
            offset += array.nbytes
        gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, 0)
        gl.glFlush()

    def finish(self) -> None:
        """Wait until the arrays are filled. Other threads run meanwhile."""
        wanted, self._wanted, gl, offset = self._wanted, [], self._context.gl, 0
        if self._context.is_software:
            for target, name, array in wanted:
                target.read_to(name, array, array.ctypes.data)
            return
        gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, self._buffer.value)
        for *_, array in wanted:
            gl.glGetBufferSubData(functions.PIXEL_PACK_BUFFER, offset, array.nbytes, array.ctypes.data)
            offset += array.nbytes
        gl.glBindBuffer(functions.PIXEL_PACK_BUFFER, 0)
