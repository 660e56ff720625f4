"""Framebuffers, and reading them back."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.maths.arrays import Array, Size

Format = Literal["rgba8", "srgba8", "rgba16f", "rgba32f", "r32f", "rg32f", "r32i"]
Fill = Sequence[float]
"""Four channels."""
_STORAGE: dict[Format, tuple[int, str, int | None]] = {
    "rgba8": (4, "f1", None),
    # GL_FRAMEBUFFER_SRGB stays off: shaders write encoded bytes, and only reading them as a texture decodes.
    "srgba8": (4, "f1", functions.SRGB8_ALPHA8),
    "rgba16f": (4, "f2", None),
    "rgba32f": (4, "f4", None),
    "r32f": (1, "f4", None),
    "rg32f": (2, "f4", None),
    "r32i": (1, "i4", None),
}
_LAYOUTS = {1: functions.RED, 2: functions.RG, 3: functions.RGB, 4: functions.RGBA}
_ITEM_TYPES = {"f1": functions.UNSIGNED_BYTE, "f2": functions.HALF_FLOAT, "f4": functions.FLOAT, "i4": functions.INT}
_DEPTH_ALONE = functions.DEPTH_COMPONENT32F, functions.DEPTH_COMPONENT, functions.FLOAT
_DEPTH_AND_STENCIL = functions.DEPTH32F_STENCIL8, functions.DEPTH_STENCIL, functions.FLOAT_32_UNSIGNED_INT_24_8_REV


class DepthBuffer:
    """float32 depths, which several targets may share and a shader may read; and perhaps a stencil byte with each."""

    def __init__(self, context: Context, size: Size, samples: int, has_stencil: bool = False) -> None:
        self.has_stencil = has_stencil
        # moderngl offers only 24-bit depth, so it makes the object, and the storage is replaced.
        self.texture: Any = context.mgl.depth_texture(size, samples=0 if samples == 1 else samples)
        if samples == 1:
            self.texture.compare_func, self.texture.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self.bind(context.mgl.default_texture_unit)
        gl, (storage, *layout) = context.gl, _DEPTH_AND_STENCIL if has_stencil else _DEPTH_ALONE
        if samples == 1:
            gl.glTexImage2D(functions.TEXTURE_2D, 0, storage, *size, 0, *layout, None)
        else:
            gl.glTexImage2DMultisample(functions.TEXTURE_2D_MULTISAMPLE, samples, storage, *size, True)

    def bind(self, unit: int) -> None:
        self.texture.use(unit)


class Target:
    """Named colour attachments, numbered in the order given, and perhaps a depth buffer.

    Given another target as `sharing`, it draws into that one's attachments.
    """

    def __init__(
        self,
        context: Context,
        size: Size,
        formats: Mapping[str, Format],
        samples: int = 1,
        depth: DepthBuffer | None = None,
        sharing: "Target | None" = None,
    ) -> None:
        self._context, self._formats, self.size, self.depth = context, formats, size, depth
        self._slots = {name: slot for slot, name in enumerate(formats)}
        self._textures: dict[str, Any] = sharing._textures if sharing else {}
        for name, format_name in formats.items():
            if name not in self._textures:
                components, dtype, internal = _STORAGE[format_name]
                texture = self._textures[name] = context.mgl.texture(
                    size, components, samples=0 if samples == 1 else samples, dtype=dtype, internal_format=internal
                )
                if samples == 1:
                    texture.filter = moderngl.NEAREST, moderngl.NEAREST
                    texture.repeat_x = texture.repeat_y = False
        self._framebuffer = context.mgl.framebuffer(list(self._textures.values()), depth and depth.texture)
        if depth is not None and depth.has_stencil:
            self.use()
            context.gl.glFramebufferTexture(functions.FRAMEBUFFER, functions.STENCIL_ATTACHMENT, depth.texture.glo, 0)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._slots)

    def use(self) -> None:
        self._framebuffer.use()

    def clear(self, values: Mapping[str, Fill], depth: float | None = 0.0) -> None:
        """Bind the target, and fill each attachment with its value, or with zero if it has none. Depth 0 is far."""
        self.use()
        gl = self._context.gl
        for name, slot in self._slots.items():
            is_integer = self._formats[name] == "r32i"
            value = struct.pack("4i" if is_integer else "4f", *values.get(name, (0, 0, 0, 0)))
            (gl.glClearBufferiv if is_integer else gl.glClearBufferfv)(functions.COLOR, slot, value)
        if self.depth is not None and depth is not None:
            gl.glClearBufferfv(functions.DEPTH, 0, struct.pack("f", depth))
            if self.depth.has_stencil:
                gl.glStencilMaskSeparate(functions.FRONT_AND_BACK, 255)
                gl.glClearBufferiv(functions.STENCIL, 0, bytes(4))

    def write(self, name: str, array: Array) -> None:
        """Fill an attachment from an array of its own size and format."""
        self._textures[name].write(np.ascontiguousarray(array))

    def sample_places(self, samples: int) -> Array:
        """(samples, 2): where in a pixel each is taken."""
        self.use()
        places = np.full((samples, 2), 0.5, np.float32)
        for index in range(samples if samples > 1 else 0):
            self._context.gl.glGetMultisamplefv(functions.SAMPLE_POSITION, index, places[index].ctypes.data)
        return places

    def bind_as_texture(self, name: str, unit: int) -> None:
        self._textures[name].use(unit)

    def smooth(self, mipmaps: bool) -> None:
        """Have shaders read what has been drawn through a linear filter."""
        for texture in self._textures.values():
            if mipmaps:
                texture.build_mipmaps()
            else:
                texture.filter = moderngl.LINEAR, moderngl.LINEAR

    def read_into(self, name: str, array: Array) -> None:
        """Copy an attachment into a contiguous (H, W) or (H, W, C) array, GL's row 0 first."""
        self.read_to(name, array, array.ctypes.data)

    def read_to(self, name: str, like: Array, address: int) -> None:
        """As `read_into` an array like this one. While a pack buffer is bound, the address is a place in that."""
        gl, dtype = self._context.gl, _STORAGE[self._formats[name]][1]
        channels = like.shape[2] if like.ndim == 3 else 1
        # GL would write past the end of any other.
        assert like.flags.c_contiguous
        assert like.nbytes == self.size[0] * self.size[1] * channels * int(dtype[1])
        gl.glBindFramebuffer(functions.READ_FRAMEBUFFER, self._framebuffer.glo)
        gl.glReadBuffer(functions.COLOR_ATTACHMENT0 + self._slots[name])
        layout = functions.RED_INTEGER if dtype == "i4" else _LAYOUTS[channels]
        gl.glReadPixels(0, 0, *self.size, layout, _ITEM_TYPES[dtype], address)


class LayeredTarget(Target):
    """A stack of pictures that share one depth buffer. They are drawn one at a time, and read as array textures."""

    def __init__(self, context: Context, side: int, layers: int, formats: Mapping[str, Format]) -> None:
        # moderngl cannot attach a layer, so the framebuffer starts with plain textures, which `select` replaces.
        super().__init__(context, (side, side), formats, depth=DepthBuffer(context, (side, side), 1))
        self.layout = side, layers, formats
        self._textures = {}
        for name, format_name in formats.items():
            components, dtype, _ = _STORAGE[format_name]
            array = self._textures[name] = context.mgl.texture_array((side, side, layers), components, dtype=dtype)
            array.repeat_x = array.repeat_y = False

    def select(self, layer: int) -> None:
        self.use()
        for slot, array in enumerate(self._textures.values()):
            attachment = functions.COLOR_ATTACHMENT0 + slot
            self._context.gl.glFramebufferTextureLayer(functions.FRAMEBUFFER, attachment, array.glo, 0, layer)


@contextmanager
def keeping_bound(context: Context) -> Iterator[None]:
    """Afterwards, the target that is bound now is bound again."""
    bound = context.mgl.fbo
    yield
    bound.use()
