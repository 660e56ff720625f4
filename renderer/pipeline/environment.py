"""Turning an environment map into what the shader looks up: the map blurred for each roughness."""

from bisect import bisect_right
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.programs import Defines, Programs
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.targets import Target
from renderer.gpu.textures import FloatTexture
from renderer.maths.arrays import Array
from renderer.maths.resampling import resample_by_area
from renderer.pipeline.slots import SLOTS
from renderer.resources import ASSETS

_LAYERS = 11
"""One for each tenth of roughness."""
_FILTERED_SIZE = 1024, 512
_HALVING_LAYERS = (2, 3, 5)
"""Each has half the texels a side of the layer before it. As in shaders/lib/environment.glsl."""
_DIFFUSE_SIZE, _DIFFUSE_SAMPLES = 33, 4096
"""An odd size puts texels on the octahedron's edges, where the map bends."""


@cache
def asset(name: str) -> Array:
    """An array that tools/make_assets.py made."""
    return np.asarray(np.load(ASSETS / f"{name}.npy"))


class ResidentEnvironment:
    """A map on one context, or the built-in studio, which ships already filtered."""

    def __init__(self, context: Context, programs: Programs, state: StateTracker, radiance: Array | None) -> None:
        self._context, self.radiance = context, radiance
        if radiance is None:
            specular, diffuse = asset("studio_specular"), asset("studio_diffuse")
        else:
            specular, diffuse = filter_environment(context, programs, state, radiance, size=257, sample_count=256)
        self.specular, self.diffuse = FloatTexture(context, _in_slabs(specular)), FloatTexture(context, diffuse)

    @cached_property
    def panorama(self) -> FloatTexture:
        radiance, limit = asset("studio") if self.radiance is None else self.radiance, self._context.max_size
        fitting = resample_by_area(radiance, (min(radiance.shape[1], limit), min(radiance.shape[0], limit)))
        return FloatTexture(self._context, fitting, panorama=True)


def filter_environment(
    context: Context, programs: Programs, state: StateTracker, radiance: Array, size: int, sample_count: int
) -> tuple[Array, Array]:
    """Octahedral RGB maps: what a mirror sees, in layers from smooth to rough; and irradiance over pi."""
    # A device's mipmaps skip texels, and so can lose a sun, unless each side is a power of two.
    panorama = FloatTexture(context, resample_by_area(radiance, _FILTERED_SIZE), panorama=True)
    state.apply(PipelineState(depth_test=None))

    def blurred(side: int, roughness: float, samples: float, defines: Defines = ()) -> Array:
        program = programs.get("fullscreen.vert", "prefilter.frag", defines)
        target = Target(context, (side, side), {"radiance": "rgba32f"}, samples=1)
        target.use()
        panorama.bind(SLOTS["backdrop"])
        program.set("layer_size", np.array(side, np.float32))
        program.set("roughness", np.array(roughness, np.float32))
        program.set("sample_count", np.array(samples, np.int32))
        program.cover_target()
        layer = np.empty((side, side, 4), np.float32)
        target.read_into("radiance", layer)
        return layer[..., :3]

    def layer(index: int, roughness: float) -> Array:
        # A wide lobe needs more samples, and leaves so little detail that fewer texels hold it.
        halvings = _halvings(index, size)
        coarse = blurred(
            (size - 1) // 2**halvings + 1, roughness, max(4, sample_count * min(4, 6 * roughness, 16 * roughness**2))
        )
        return _doubled(coarse, halvings)

    layers = [layer(*each) for each in enumerate(np.linspace(0, 1, _LAYERS).tolist())]
    return np.array(layers), blurred(_DIFFUSE_SIZE, 1.0, _DIFFUSE_SAMPLES, (("DIFFUSE", 1),))


def _halvings(layer: int, size: int) -> int:
    return min(bisect_right(_HALVING_LAYERS, layer), int(np.log2((size - 1) / (_DIFFUSE_SIZE - 1))))


def _in_slabs(layers: Array) -> Array:
    """Each run of equally coarse layers shrunk into a corner, and followed by the next layer, to blend towards.

    A rough surface then reads few enough texels to keep them in a processor's cache.
    """
    slabs = np.zeros((_LAYERS + len(_HALVING_LAYERS), *layers.shape[1:3], 4), np.float32)
    for place, (first, last) in enumerate(pairwise((0, *_HALVING_LAYERS, _LAYERS - 1))):
        step = 2 ** _halvings(first, layers.shape[1])
        slab = layers[first : last + 1, ::step, ::step]
        slabs[first + place : last + place + 1, : slab.shape[1], : slab.shape[2], :3] = slab
    return slabs


def _doubled(layer: Array, times: int) -> Array:
    """With a texel put halfway between each two, in both directions."""
    for _ in range(2 * times):
        finer = np.empty((2 * len(layer) - 1, *layer.shape[1:]), layer.dtype)
        finer[::2], finer[1::2] = layer, (layer[:-1] + layer[1:]) / 2
        layer = finer.swapaxes(0, 1)
    return layer
