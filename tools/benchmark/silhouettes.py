"""Checks that the engines drew the same thing. Their shading differs, so only the outline is compared."""

from collections.abc import Mapping

import numpy as np

from tools.benchmark.motion import BACKGROUND
from tools.benchmark.shapes import Array

LEAST_OVERLAP = 0.95
# About half the way to a surface's colour, so that an anti-aliased edge counts where it is half covered.
_LEAST_DIFFERENCE = 100
_BRIGHTEST_SHADOW = 24


def silhouette(color: Array) -> Array:
    """The pixels that are neither transparent nor the background's colour."""
    covered: Array = np.abs(color[..., :3] - np.multiply(BACKGROUND, 255)).max(axis=-1) >= _LEAST_DIFFERENCE
    return covered & (color[..., 3] > 0) if color.shape[-1] == 4 else covered


def lit_silhouette(color: Array) -> Array:
    """With one light and nothing ambient, a shadow is black, so a missing or misplaced one changes this outline."""
    lit: Array = silhouette(color) & (color[..., :3].max(axis=-1) > _BRIGHTEST_SHADOW)
    return lit


def opaque_silhouette(color: Array) -> Array:
    """Engines blend a cloud with the background in different colour spaces, but must agree on its opacity."""
    return color[..., 3] >= 128


def overlaps(colors: Mapping[str, Array], shadows: bool = False, clouds: bool = False) -> dict[str, float]:
    """Each silhouette's intersection over union with the pixels that at least half of the engines covered."""
    if len(colors) < 2:
        return {}
    outline = lit_silhouette if shadows else opaque_silhouette if clouds else silhouette
    masks = {name: outline(color) for name, color in colors.items()}
    agreed = np.mean(list(masks.values()), axis=0) >= 0.5
    return {name: float((mask & agreed).sum() / max((mask | agreed).sum(), 1)) for name, mask in masks.items()}
