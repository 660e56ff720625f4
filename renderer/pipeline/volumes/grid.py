"""A volume's values on the device, and maps of where a ray need not look."""

import math
from functools import cached_property

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.textures import GridTexture
from renderer.maths.arrays import Array
from renderer.maths.grids import dilated, distances_to, over_blocks
from renderer.pipeline.volumes.tables import Table
from renderer.scene.volume import Volume

_MOST_BLOCKS = 100**3
_LEAST_BLOCK_SIDE = 4
_LONGEST_LEAP = 24
"""Blocks."""
_MOST_SOFTWARE_BYTES = 2**31 - 1
"""llvmpipe addresses a texture with 32 bits."""


class Grid:
    """Its axes are in the order that the array has in memory, slowest first, so that nothing is transposed."""

    def __init__(self, context: Context, volume: Volume) -> None:
        self._context, self._name = context, repr(volume)
        is_reversed = np.isfortran(volume.array)
        self.values = volume.array.T if is_reversed else volume.array
        self.voxel_from_index = np.eye(4)[[0, 1, 2, 3] if is_reversed else [2, 1, 0, 3]]
        """Voxel space has the texture's axes, and its samples at whole numbers."""
        self.block_side = max(_LEAST_BLOCK_SIDE, math.ceil((self.values.size / _MOST_BLOCKS) ** (1 / 3)))
        self.has_holes = self.values.dtype.kind == "f" and bool(np.isnan(self.values.min()))
        low, high = volume.range
        self._kind: type = np.float32
        self.offset, self.scale = min(max(low, volume.survey.window[0]), high), float(np.ptp(volume.survey.window))
        """A texel t stands for the value `offset + scale * t`."""
        if self.values.dtype.kind != "f" and high - low < 2**16:
            # llvmpipe filters bytes with a byte's precision, which shows as bands, and more slowly too.
            self._kind = np.uint8 if high - low < 2**8 and not context.is_software else np.uint16
            self.offset, self.scale = low, np.iinfo(self._kind).max
        self._check_size()

    @cached_property
    def texture(self) -> GridTexture:
        """With holes, a second channel is 1 where there is a value, and the first is 0 where there is none."""
        texels: Array = np.empty((*self.values.shape, 1 + self.has_holes), self._kind)
        for layer, values in zip(texels, self.values, strict=True):
            if self._kind is not np.float32:
                layer[..., 0] = values - values.dtype.type(self.offset)  # What wraps round here wraps back.
                if values.dtype == np.int8:
                    layer &= 255
                continue
            layer[..., 0] = ((values - np.float64(self.offset)) / self.scale).clip(-1e18, 1e18)
            if self.has_holes:
                layer[..., 1] = ~np.isnan(values)
                layer[np.isnan(values)] = 0
        return GridTexture(self._context, texels)

    @cached_property
    def _block_ranges(self) -> tuple[Array, Array]:
        return over_blocks(np.fmin, self.values, self.block_side), over_blocks(np.fmax, self.values, self.block_side)

    def leaps_to_visible(self, table: Table) -> Array:
        """How many blocks each is from one that the transfer function shows."""
        return distances_to(table.is_visible(*self._block_ranges), _LONGEST_LEAP)

    def leaps_to_level(self, level: float) -> Array:
        least, most = (values.astype(np.float64) for values in self._block_ranges)
        is_crossed = (least <= level) & (level <= most)
        if self.has_holes:
            is_crossed |= over_blocks(np.logical_or, np.isnan(self.values), self.block_side) & ~np.isnan(most)
        return distances_to(is_crossed, _LONGEST_LEAP)

    def peaks(self, table: Table) -> Array:
        """The bin of the greatest value in each block and its neighbours."""
        return dilated(table.bins(self._block_ranges[1]).astype(np.uint16))

    def _check_size(self) -> None:
        context, texel_bytes = self._context, np.dtype(self._kind).itemsize * (1 + self.has_holes)
        most_side, size = context.mgl.info["GL_MAX_3D_TEXTURE_SIZE"], self.values.size * texel_bytes
        stride = -(-max(self.values.shape) // most_side)
        limit = f"{most_side} voxels a side"
        if context.is_software and size > _MOST_SOFTWARE_BYTES:
            stride, limit = max(stride, math.ceil((size / _MOST_SOFTWARE_BYTES) ** (1 / 3))), f"{limit} and 2 GiB"
        if stride > 1:
            raise InputError(
                f"{self._name} is over this device's limit of {limit}. Crop it, or keep fewer samples: "
                f"Volume(array[::{stride}, ::{stride}, ::{stride}], spacing * {stride})"
            )
