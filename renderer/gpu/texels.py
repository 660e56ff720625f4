"""A long list of 128-bit texels that a vertex shader indexes. OpenGL 4.1 promises too short a buffer texture."""

import moderngl

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.textures import DeviceTexture
from renderer.maths.arrays import Array

_ROW = 4096
"""As in shaders/lib/deformation.glsl."""


class TexelList(DeviceTexture):
    def __init__(self, context: Context, count: int) -> None:
        if count > _ROW * context.max_size:
            raise InputError(
                f"the joints and morph targets need {16 * count >> 20} MiB in one texture, "
                f"and this device's limit is {16 * _ROW * context.max_size >> 20}"
            )
        super().__init__(context.mgl.texture((min(count, _ROW), -(-count // _ROW)), 4, dtype="i4"))
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._context = context

    def write(self, texels: Array) -> None:
        """(count, 4) contiguous words."""
        rows, rest = divmod(len(texels), _ROW)
        if rows:
            self._texture.write(texels[: rows * _ROW], (0, 0, _ROW, rows))
        if rest:
            self._texture.write(texels[rows * _ROW :], (0, rows, rest, 1))
        self._context.counters.uploaded_bytes += texels.nbytes
