"""The light from far away, as a few hundred patches. None of this needs a context."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.golden import GOLDEN_STEP, GOLDEN_TURN
from renderer.maths.resampling import resample_by_area
from renderer.maths.triangles import normalised
from renderer.pipeline.environment import asset
from renderer.pipeline.lighting import Lighting
from renderer.scene.environment import Environment

_ROWS = 96
_EVEN_SHARE = 0.5
"""Of the patches. Bounced light comes from every side, however dark the sky is there."""
_SETTLING_STEPS = 2
_MOST_PIECES = 16


class Patches(NamedTuple):
    directions: Array
    """(N, 3), in world space, towards the light."""
    solid_angles: Array
    radiances: Array


def patches_of(lighting: Lighting, count: int, above: bool = False) -> Patches:
    """At most `count`, smaller where the light is brighter, that cover the sphere or its upper half."""
    directions, solid_angles, radiances = _patches(lighting.environment, tuple(lighting.ambient), count, above)
    return Patches(directions @ lighting.world_from_environment.T, solid_angles, radiances)


def split_brightest(patches: Patches, count: int) -> Patches:
    """With each that holds several shares of the light cut into as many, so that no one map's texels show."""
    directions, solid_angles, radiances = patches
    powers = solid_angles * radiances.sum(axis=1)
    pieces = np.clip((1 - _EVEN_SHARE) * count * powers / (powers.sum() or 1), 1, _MOST_PIECES).astype(np.intp)
    directions, radiances = directions.repeat(pieces, axis=0), radiances.repeat(pieces, axis=0)
    # Such a patch is a sun and the little sky about it, so its pieces stray by no more than a texel.
    turns = np.arange(len(directions)) * GOLDEN_TURN
    strays = np.column_stack([np.cos(turns), np.sin(turns), np.cos(0.7 * turns)]) * (0.3 * np.pi / _ROWS)
    directions = directions + strays * (pieces > 1).repeat(pieces)[:, None]
    return Patches(normalised(directions.T).T, (solid_angles / pieces).repeat(pieces), radiances)


@lru_cache(4)
def _patches(environment: Environment | None, ambient: tuple[float, ...], count: int, above: bool) -> Patches:
    """Each texel joins the nearest of some samples, so that no light is lost or counted twice.

    Agarwal et al. 2003, "Structured Importance Sampling of Environment Maps".
    """
    polar = np.pi * (np.arange(_ROWS // 2 if above else _ROWS)[:, None] + 0.5) / _ROWS
    turn = np.pi * ((np.arange(2 * _ROWS) + 0.5) / _ROWS - 1)
    x, y, z = np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn))
    areas = np.broadcast_to(np.sin(polar) * (np.pi / _ROWS) ** 2, x.shape)
    power = (_coarse_radiance(environment)[: len(polar)] + ambient) * areas[..., None]
    # On a floor, light counts by its cosine, and nothing bounces.
    brightness, even_share = (power.sum(axis=-1) * y, 1e-3) if above else (power.sum(axis=-1), _EVEN_SHARE)
    weights = even_share * areas / areas.sum() + (1 - even_share) * brightness / (brightness.sum() or 1)

    rows = np.searchsorted(np.cumsum(weights.sum(axis=1)), (np.arange(count) + 0.5) / count * weights.sum())
    along = np.cumsum(weights[rows], axis=1)
    columns = (along < along[:, -1:] * (np.arange(count) * GOLDEN_STEP % 1)[:, None]).sum(axis=1)
    texels = np.stack([x, y, z], axis=-1).astype(np.float32)
    directions, texels = texels[rows, columns], texels.reshape(-1, 3)
    for _ in range(_SETTLING_STEPS):
        _, owners = np.unique((texels @ directions.T).argmax(axis=1), return_inverse=True)
        sums = _sums(owners, texels * weights.reshape(-1, 1))
        directions = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)
    solid_angles = np.bincount(owners, areas.ravel())
    return Patches(directions.astype(float), solid_angles, _sums(owners, power.reshape(-1, 3)) / solid_angles[:, None])


def _sums(owners: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(owners, column) for column in values.T])


def _coarse_radiance(environment: Environment | None) -> Array:
    if environment is None:
        return np.zeros((_ROWS, 2 * _ROWS, 3))
    radiance = asset("studio") if environment.radiance is None else environment.radiance
    return np.asarray(resample_by_area(radiance, (2 * _ROWS, _ROWS)).astype(float) * environment.intensity)
