"""A seeded GLB like a typical game asset: about 4 MB, 15,000 triangles, and five JPEG maps of 2048 x 2048."""

from pathlib import Path

import numpy as np
from PIL import Image

from tools.benchmark.scene_files import write_model
from tools.benchmark.scenes import Model, Piece
from tools.benchmark.shapes import Array, boulder, fractal_noise

_SIDE, _COARSE_SIDE = 2048, 512
_GRAIN = 3.1
"""It sets how well the maps compress, and so the file's size."""
_RANGES = {
    "base": ((70, 110, 95), (225, 205, 160)),
    "metallicRoughnessTexture": ((0, 60, 0), (0, 200, 255)),
    "normalTexture": ((100, 150, 250), (156, 106, 250)),
    "occlusionTexture": ((170, 170, 170), (255, 255, 255)),
    "emissiveTexture": ((0, 0, 0), (0, 20, 30)),
}


def write_asset(path: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    maps = {slot: _pattern(rng, *ends) for slot, ends in _RANGES.items()}
    piece = Piece(boulder(rng, cells=36, octaves=4, with_uvs=True), texture=maps.pop("base"), more_maps=maps)
    write_model(Model([piece], np.zeros(1, int), np.eye(4)[None]), path)


def _pattern(rng: np.random.Generator, low: tuple[int, ...], high: tuple[int, ...]) -> Array:
    points = np.indices((_COARSE_SIDE, _COARSE_SIDE, 1)).reshape(3, -1).T * (6 / _COARSE_SIDE)
    veins = 0.5 + 0.5 * np.sin(7 * fractal_noise(rng, points, octaves=6)).reshape(_COARSE_SIDE, _COARSE_SIDE, 1)
    coarse = Image.fromarray((low + veins * np.subtract(high, low)).astype(np.uint8))
    smooth = np.asarray(coarse.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    grain: Array = (smooth + rng.normal(0, _GRAIN, (_SIDE, _SIDE, 1))).clip(0, 255).astype(np.uint8)
    return grain
