"""A window's own framebuffer, and the flat triangles that are drawn over it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.textures import DeviceTexture
from renderer.maths.arrays import Array, Size

_SCISSOR_TEST, _UNSIGNED_BYTE, _RGBA, _BGRA = 0x0C11, 0x1401, 0x1908, 0x80E1
_VERTEX_BYTES, _INDEX_BYTES = 20, 2
_ATTRIBUTES = ((2, functions.FLOAT, False, 0), (2, functions.FLOAT, False, 8), (4, _UNSIGNED_BYTE, True, 16))
"""Position, texture point and colour, as in shaders/viewer/overlay.vert: length, type, normalised, offset."""


class Patch(NamedTuple):
    """A run of triangles with one texture, cut to one box."""

    texture: DeviceTexture
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in pixels."""
    first_index: int
    index_count: int
    first_vertex: int


class Screen:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._size = (1, 1)
        self._vertices: Any = context.mgl.buffer(reserve=_VERTEX_BYTES, dynamic=True)
        self._indices: Any = context.mgl.buffer(reserve=_INDEX_BYTES, dynamic=True)
        self._vertex_array = np.zeros(1, np.uint32)  # It lasts as long as the context.
        gl = context.gl
        gl.glGenVertexArrays(1, self._vertex_array.ctypes.data)
        gl.glBindVertexArray(self._vertex_array.item())
        gl.glBindBuffer(functions.ARRAY_BUFFER, self._vertices.glo)
        for location, (length, kind, is_normalised, offset) in enumerate(_ATTRIBUTES):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, length, kind, is_normalised, _VERTEX_BYTES, offset)

    def use(self, size: Size) -> None:
        """The size is given because moderngl remembers only the one that the window began with."""
        self._size = size
        self._context.mgl.screen.use()

    def draw(self, vertices: bytes, indices: bytes, patches: Iterable[Patch], unit: int) -> None:
        """Draw with the program in use. Indices are 16-bit."""
        gl = self._context.gl
        for buffer, data in ((self._vertices, vertices), (self._indices, indices)):
            buffer.orphan(len(data))
            buffer.write(data)
        gl.glBindVertexArray(self._vertex_array.item())
        gl.glBindBuffer(functions.ELEMENT_ARRAY_BUFFER, self._indices.glo)
        self._context.mgl.enable_direct(_SCISSOR_TEST)
        for texture, (left, top, right, bottom), first_index, count, first_vertex in patches:
            if count and right > left and bottom > top:
                texture.bind(unit)
                gl.glScissor(left, self._size[1] - bottom, right - left, bottom - top)
                gl.glDrawElementsBaseVertex(
                    moderngl.TRIANGLES, count, functions.UNSIGNED_SHORT, first_index * _INDEX_BYTES, first_vertex
                )
        self._context.mgl.disable_direct(_SCISSOR_TEST)

    def read(self) -> Array:
        """What has been drawn and not yet swapped, as uint8 (H, W, 3) with row 0 at the top."""
        pixels = np.empty((self._size[1], self._size[0], 4), np.uint8)
        # moderngl would name a colour attachment, which a window does not have.
        self._context.gl.glReadPixels(0, 0, *self._size, _RGBA, _UNSIGNED_BYTE, pixels.ctypes.data)
        return pixels[::-1, :, :3]


class SmoothCanvas(DeviceTexture):
    """An RGBA8 image that is drawn into, and then read with linear filtering."""

    def __init__(self, context: Context, size: Size) -> None:
        super().__init__(context.mgl.texture(size, 4))
        # Stored as a window is, blue first, llvmpipe stretches it over one in half the time.
        self._texture.use(context.mgl.default_texture_unit)
        context.gl.glTexImage2D(functions.TEXTURE_2D, 0, _RGBA, *size, 0, _BGRA, _UNSIGNED_BYTE, None)
        self._texture.repeat_x = self._texture.repeat_y = False
        self._framebuffer = context.mgl.framebuffer([self._texture])
        self.size = size

    def use(self) -> None:
        self._framebuffer.use()


class IntegerTable(DeviceTexture):
    """int32 values in rows of `ROW`, which shaders fetch by number."""

    ROW = 1024

    def __init__(self, context: Context, values: Array) -> None:
        rows = np.resize(values.astype(np.int32), (-(-len(values) // self.ROW), self.ROW))
        super().__init__(context.mgl.texture(rows.shape[::-1], 1, rows, dtype="i4"))
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
