"""Turning an environment map into what the shader looks up: blurred layers, and a polynomial for diffuse light."""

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


@cache
def asset(name: str) -> Array:
    """An array that tools/make_assets.py made."""
    return np.asarray(np.load(ASSETS / f"{name}.npy"))


class ResidentEnvironment:
    """A map on one context, or the built-in studio, which ships already filtered."""

    def __init__(self, context: Context, programs: Programs, state: StateTracker, radiance: Array | None) -> None:
        self._context, self.radiance = context, radiance
        if radiance is None:
            layers, self.irradiance_terms = asset("studio_specular"), asset("studio_irradiance")
        else:
            if max(radiance.shape[:2]) > context.max_size:
                raise InputError(f"the environment map is larger than the device's limit of {context.max_size} pixels")
            layers = specular_layers(context, programs, state, self.panorama, size=256, sample_count=128)
            self.irradiance_terms = irradiance_terms(radiance)
        self.specular = FloatTexture(context, layers)

    @cached_property
    def panorama(self) -> FloatTexture:
        return FloatTexture(self._context, asset("studio") if self.radiance is None else self.radiance, panorama=True)


def specular_layers(
    context: Context, programs: Programs, state: StateTracker, panorama: FloatTexture, size: int, sample_count: int
) -> Array:
    """(layers, size, size, 4) octahedral maps of the radiance that a mirror sees, from smooth to rough."""
    program = programs.get("fullscreen.vert", "prefilter.frag")
    target = Target(context, (size, size), {"radiance": "rgba32f"}, samples=1, depth=False)
    target.use()
    state.apply(PipelineState(depth_test=False))
    panorama.bind(SLOTS["backdrop"])
    program.set("layer_size", np.array(size, np.float32))
    layers = np.empty((_LAYERS, size, size, 4), np.float32)
    for layer, roughness in zip(layers, np.linspace(0, 1, _LAYERS), strict=True):
        program.set("roughness", np.array(roughness, np.float32))
        program.set("sample_count", np.array(max(8, sample_count * min(1.0, 2 * roughness)), np.int32))
        program.cover_target()
        target.read_into("radiance", layer)
    return layers


def irradiance_terms(radiance: Array) -> Array:
    """(9, 3) factors of 1, x, y, z, xy, yz, zx, xx - yy and 3zz - 1 that sum to irradiance over pi.

    They are the first three bands of spherical harmonics, convolved with the cosine.
    """
    # Each texel counts as a point, which holds only if the texels are small.
    for axis, least in enumerate((64, 128)):
        radiance = (
            radiance if radiance.shape[axis] >= least else radiance.repeat(-(-least // radiance.shape[axis]), axis)
        )
    height, width, _ = radiance.shape
    polar, turn = np.pi * (np.arange(height) + 0.5) / height, 2 * np.pi * ((np.arange(width) + 0.5) / width - 0.5)
    c, s = np.cos(turn), np.sin(turn)
    # x and z are the row's radius times c and s, so one product gives each row's sums for all nine terms.
    one, by_c, by_s, by_cs, by_cc, by_ss = (
        np.array([c**0, c, s, c * s, c * c, s * s], np.float32) @ radiance
    ).swapaxes(0, 1)
    y, r = np.cos(polar)[:, None], np.sin(polar)[:, None]
    rows = [one, r * by_c, y * one, r * by_s, r * y * by_c, r * y * by_s, r * r * by_cs, r * r * by_cc - y * y * one]
    means = (np.array([*rows, 3 * r * r * by_ss - one]) * r).sum(axis=1) / (r.sum() * width)
    return np.asarray(means * np.array([1, 2, 2, 2, 15 / 4, 15 / 4, 15 / 4, 15 / 16, 5 / 16])[:, None])
