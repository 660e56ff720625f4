"""Framebuffers, and reading them back."""

from collections.abc import Mapping
from typing import Any, Literal

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.maths.arrays import Array, Size

Format = Literal["rgba8", "srgba8", "rgba16f", "rgba32f", "r32f", "r32i"]
_STORAGE: dict[Format, tuple[int, str, int | None]] = {
    "rgba8": (4, "f1", None),
    # GL_FRAMEBUFFER_SRGB stays off: shaders write encoded bytes, and only reading them as a texture decodes.
    "srgba8": (4, "f1", functions.SRGB8_ALPHA8),
    "rgba16f": (4, "f2", None),
    "rgba32f": (4, "f4", None),
    "r32f": (1, "f4", None),
    "r32i": (1, "i4", None),
}
_FARTHEST = np.zeros(1, np.float32)


class Target:
    """Named colour attachments, numbered in the order given, and a float32 depth buffer if it is asked for."""

    def __init__(self, context: Context, size: Size, formats: Mapping[str, Format], samples: int, depth: bool) -> None:
        self._context, self._formats = context, formats
        self._slots = {name: slot for slot, name in enumerate(formats)}
        samples = 0 if samples == 1 else samples
        self._textures: dict[str, Any] = {}
        for name, format_name in formats.items():
            components, dtype, internal = _STORAGE[format_name]
            texture = context.mgl.texture(size, components, samples=samples, dtype=dtype, internal_format=internal)
            if not samples:
                texture.filter = moderngl.NEAREST, moderngl.NEAREST
            self._textures[name] = texture
        depth_buffer = None
        if depth:
            # moderngl offers only 24-bit depth, so it makes the object, and the storage is replaced.
            depth_buffer = context.mgl.depth_renderbuffer(size, samples=samples)
            context.gl.glBindRenderbuffer(functions.RENDERBUFFER, depth_buffer.glo)
            context.gl.glRenderbufferStorageMultisample(
                functions.RENDERBUFFER, samples, functions.DEPTH_COMPONENT32F, *size
            )
        self._framebuffer = context.mgl.framebuffer(list(self._textures.values()), depth_buffer)
        self._has_depth = depth

    def use(self) -> None:
        self._framebuffer.use()

    def clear(self, values: Mapping[str, Array]) -> None:
        """Bind the target, and fill each attachment with its value, or with zero if it has none."""
        self.use()
        gl = self._context.gl
        for name, slot in self._slots.items():
            is_integer = self._formats[name] == "r32i"
            value = np.array(values.get(name, (0, 0, 0, 0)), np.int32 if is_integer else np.float32)
            (gl.glClearBufferiv if is_integer else gl.glClearBufferfv)(functions.COLOR, slot, value.tobytes())
        if self._has_depth:
            gl.glClearBufferfv(functions.DEPTH, 0, _FARTHEST.tobytes())

    def bind_as_texture(self, name: str, unit: int) -> None:
        self._textures[name].use(unit)

    def read_into(self, name: str, array: Array) -> None:
        """Copy an attachment into a contiguous (H, W) or (H, W, C) array, GL's row 0 first."""
        components = array.shape[2] if array.ndim == 3 else 1
        dtype = _STORAGE[self._formats[name]][1]
        self._framebuffer.read_into(array, components=components, attachment=self._slots[name], dtype=dtype)


class SampleCounter:
    """Counts the samples that pass the depth test inside `with counter:`."""

    def __init__(self, context: Context) -> None:
        self._query = context.mgl.query(samples=True)

    def __enter__(self) -> None:
        self._query.__enter__()

    def __exit__(self, *exception: object) -> None:
        self._query.__exit__()

    @property
    def count(self) -> int:
        return int(self._query.samples)
