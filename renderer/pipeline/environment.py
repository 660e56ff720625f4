"""Turning an environment map into what the shader looks up: the map blurred for each roughness."""

from functools import cache, cached_property

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.programs import Programs
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.targets import Target
from renderer.gpu.textures import FloatTexture
from renderer.maths.arrays import Array
from renderer.pipeline.slots import SLOTS
from renderer.resources import ASSETS

_LAYERS = 11
"""One for each tenth of roughness."""
_DIFFUSE_SIZE, _DIFFUSE_SAMPLES = 49, 4096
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
            if max(radiance.shape[:2]) > context.max_size:
                raise InputError(f"the environment map is larger than the device's limit of {context.max_size} pixels")
            specular, diffuse = filter_environment(context, programs, state, self.panorama, size=257, sample_count=128)
        self.specular, self.diffuse = FloatTexture(context, specular), FloatTexture(context, diffuse)

    @cached_property
    def panorama(self) -> FloatTexture:
        return FloatTexture(self._context, asset("studio") if self.radiance is None else self.radiance, panorama=True)


def filter_environment(
    context: Context, programs: Programs, state: StateTracker, panorama: FloatTexture, size: int, sample_count: int
) -> tuple[Array, Array]:
    """Octahedral RGB maps: what a mirror sees, in layers from smooth to rough; and irradiance over pi."""
    program = programs.get("fullscreen.vert", "prefilter.frag")
    state.apply(PipelineState(depth_test=None))

    def blurred(side: int, roughness: float, samples: float) -> Array:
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

    layers = [blurred(size, r, max(8, sample_count * min(1, 2 * r))) for r in np.linspace(0, 1, _LAYERS).tolist()]
    # At roughness 1 the GGX lobe is the cosine itself.
    return np.array(layers), blurred(_DIFFUSE_SIZE, 1.0, _DIFFUSE_SAMPLES)
