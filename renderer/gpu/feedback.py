"""Transform feedback: keeping what the last stage before the rasteriser writes."""

from collections.abc import Callable

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.queries import Counter
from renderer.gpu.targets import Target
from renderer.maths.arrays import Array

_MODES = {1: moderngl.POINTS, 2: moderngl.LINES, 3: moderngl.TRIANGLES}
_LEAST_BYTES, _MOST_BYTES = 2**16, 2**26


class Feedback:
    def __init__(self, context: Context) -> None:
        self._context, self._primitives = context, Counter(context, "primitives")
        self._buffer = context.mgl.buffer(reserve=_LEAST_BYTES, dynamic=True)
        self.nowhere = Target(context, (1, 1), {"color": "rgba8"})
        """GL wants a whole framebuffer bound, even for a draw that rasterises nothing."""

    def captured(self, draw: Callable[[], None], corners: int, floats: int, may_refuse: bool) -> Array | None:
        """(primitives, corners, floats) of a draw with the program in use. If it may, it refuses too many."""
        mgl, gl = self._context.mgl, self._context.gl
        while True:
            gl.glBindBufferBase(functions.TRANSFORM_FEEDBACK_BUFFER, 0, self._buffer.glo)
            mgl.enable_direct(functions.RASTERIZER_DISCARD)
            gl.glBeginTransformFeedback(_MODES[corners])
            try:
                with self._primitives:
                    draw()
            finally:
                gl.glEndTransformFeedback()
                mgl.disable_direct(functions.RASTERIZER_DISCARD)
            count = self._primitives.count
            if (needed := 4 * count * corners * floats) <= self._buffer.size:
                break
            if needed > _MOST_BYTES and may_refuse:
                return None
            self._buffer.orphan(needed)
        values = np.empty((count, corners, floats), np.float32)
        if count:
            self._buffer.read_into(values, needed)
        return values
