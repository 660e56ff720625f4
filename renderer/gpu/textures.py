"""Images, lookup tables and rows of records, on the device."""

from collections.abc import Iterable
from typing import Any

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.maths.arrays import Array
from renderer.maths.mipmaps import smaller_levels
from renderer.scene.texture import Texture

_MIN_FILTERS = {
    ("nearest", None): moderngl.NEAREST,
    ("linear", None): moderngl.LINEAR,
    ("nearest", "nearest"): moderngl.NEAREST_MIPMAP_NEAREST,
    ("linear", "nearest"): moderngl.LINEAR_MIPMAP_NEAREST,
    ("nearest", "linear"): moderngl.NEAREST_MIPMAP_LINEAR,
    ("linear", "linear"): moderngl.LINEAR_MIPMAP_LINEAR,
}
_WRAPS = {"repeat": 0x2901, "clamp": 0x812F, "mirror": 0x8370}
_WRAP_S, _WRAP_T, _LOD_BIAS = 0x2802, 0x2803, 0x8501
_TEXELS_PER_RECORD = 4
_RECORDS_PER_ROW = 256
"""As in shaders/lib/items.glsl."""


class DeviceTexture:
    def __init__(self, texture: Any) -> None:
        self._texture = texture

    def bind(self, unit: int) -> None:
        self._texture.use(unit)


class ImageTexture(DeviceTexture):
    """RGBA bytes. If they are sRGB, the device decodes them before it filters."""

    def __init__(self, context: Context, pixels: Array, srgb: bool, mipmaps: bool) -> None:
        storage = functions.SRGB8_ALPHA8 if srgb else None
        super().__init__(context.mgl.texture(pixels.shape[1::-1], 4, pixels, internal_format=storage))
        context.counters.uploaded_bytes += pixels.nbytes
        if mipmaps and context.is_software:
            self._write_levels(context, pixels, srgb)
        elif mipmaps:
            self._texture.build_mipmaps()

    def _write_levels(self, context: Context, pixels: Array, srgb: bool) -> None:
        """llvmpipe filters no faster than numpy, and first spends 60 ms or more on a shader that it never caches."""
        self._texture.filter = moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR
        self.bind(context.mgl.default_texture_unit)
        storage, layout = functions.SRGB8_ALPHA8 if srgb else functions.RGBA8, (functions.RGBA, functions.UNSIGNED_BYTE)
        for level, texels in enumerate(smaller_levels(pixels, srgb), 1):
            size = texels.shape[1::-1]
            context.gl.glTexImage2D(functions.TEXTURE_2D, level, storage, *size, 0, *layout, texels.ctypes.data)


class ImageStack(DeviceTexture):
    """(N, H, W, 4) bytes of data, as one array texture that repeats and has mipmaps."""

    def __init__(self, context: Context, layers: Array) -> None:
        super().__init__(context.mgl.texture_array(layers.shape[2::-1], 4, layers))
        context.counters.uploaded_bytes += layers.nbytes
        self._texture.build_mipmaps()


class FloatTexture(DeviceTexture):
    """(H, W, C) or (D, H, W, C) floats, filtered linearly. Only a panorama wraps, and it alone has mipmaps."""

    def __init__(self, context: Context, values: Array, panorama: bool = False) -> None:
        *size, channels = values.shape
        # Three-channel float formats are the slowest to sample, and need not be renderable as mipmapping requires.
        data = np.zeros((*size, 4 if channels == 3 else channels), np.float32)
        data[..., :channels] = values
        make = context.mgl.texture if len(size) == 2 else context.mgl.texture3d
        super().__init__(make(size[::-1], data.shape[-1], data, dtype="f4"))
        context.counters.uploaded_bytes += data.nbytes
        self._texture.repeat_x, self._texture.repeat_y = panorama, False
        if len(size) == 3:
            self._texture.repeat_z = False
        if panorama:
            self._texture.build_mipmaps()


class GridTexture(DeviceTexture):
    """(D, H, W, C) samples. Integers are read as fractions and filtered linearly, unless they are `whole` numbers."""

    def __init__(self, context: Context, texels: Array, is_whole: bool = False) -> None:
        dtype = f"u{texels.itemsize}" if is_whole else {1: "f1", 2: "nu2", 4: "f4"}[texels.itemsize]
        super().__init__(context.mgl.texture3d(texels.shape[2::-1], texels.shape[3], texels, dtype=dtype))
        context.counters.uploaded_bytes += texels.nbytes
        self._texture.filter = (moderngl.NEAREST if is_whole else moderngl.LINEAR,) * 2
        self._texture.repeat_x = self._texture.repeat_y = self._texture.repeat_z = False


class WordTable(DeviceTexture):
    """(H, W, 4) 32-bit words."""

    def __init__(self, context: Context, words: Array) -> None:
        super().__init__(context.mgl.texture(words.shape[1::-1], 4, words, dtype="i4"))
        context.counters.uploaded_bytes += words.nbytes
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST


class RecordTexture(DeviceTexture):
    """A table that shaders index: (N, 4, 4) records of 32-bit words."""

    def __init__(self, context: Context, count: int) -> None:
        self._context = context
        self._words = np.zeros((-(-count // _RECORDS_PER_ROW) * _RECORDS_PER_ROW, _TEXELS_PER_RECORD, 4), np.int32)
        size = _RECORDS_PER_ROW * _TEXELS_PER_RECORD, len(self._words) // _RECORDS_PER_ROW
        # Integer texels, because a float texture may flush or rewrite the bit patterns of ids.
        super().__init__(context.mgl.texture(size, 4, dtype="i4"))
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._records: Array | None = None

    def hold(self, records: Array) -> None:
        """Upload `records`, unless they are the very array that it holds."""
        if records is not self._records:
            self._records = records
            self._words[: len(records)] = records.view(np.int32)
            self._texture.write(self._words)
            self._context.counters.uploaded_bytes += records.nbytes


def drop_samplers(context: Context, units: Iterable[int]) -> None:
    """Let these units' textures be read with their own filters again."""
    # moderngl's clear_samplers silently skips units past one stage's limit.
    for unit in units:
        context.gl.glBindSampler(unit, 0)


class Samplers:
    """One sampler object for each way of wrapping and filtering."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._samplers: dict[object, Any] = {}

    def bind(self, texture: Texture, unit: int, sharpness: float) -> None:
        """`sharpness` is how many mip levels finer than usual to read."""
        key = sharpness, texture.wrap, texture.mag_filter, texture.min_filter, texture.mip_filter
        if key not in self._samplers:
            filters = _MIN_FILTERS[texture.min_filter, texture.mip_filter], _MIN_FILTERS[texture.mag_filter, None]
            sampler: Any = self._context.mgl.sampler(filter=filters)
            self._samplers[key] = sampler
            self._context.gl.glSamplerParameterf(sampler._glo, _LOD_BIAS, -sharpness)
            # It doubles the time that a software device takes, and costs a GPU next to nothing.
            if texture.mip_filter == texture.min_filter == "linear" and not self._context.is_software:
                sampler.anisotropy = self._context.mgl.max_anisotropy
            # moderngl has no mirrored repeat.
            for axis, wrap in zip((_WRAP_S, _WRAP_T), texture.wrap, strict=True):
                self._context.gl.glSamplerParameteri(sampler._glo, axis, _WRAPS[wrap])
        self._samplers[key].use(unit)
