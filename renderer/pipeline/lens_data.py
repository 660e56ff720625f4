"""What each ray of a distorting lens meets.

The texels about a ray name the few triangles that it might meet. Which it does, and where, is worked out exactly.
Where that leaves a doubt, the picture is drawn again, shifted so that a texel's centre falls beside the ray.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.maths.triangles import cross, dot, normalised
from renderer.pipeline.labels import Elements, weights_along, within
from renderer.pipeline.lens_pieces import Piece, texel_numbers

_SMALL_TRIANGLE = 2
"""In texels. A smaller one's neighbours may fall between the texels, so missing it proves nothing."""
_SHIFTS = 7
"""For each texel, across and down. No ray is then more than 0.05 pixels from a sample."""
_SAME_SURFACE = 8
"""In texels' widths of depth."""
_INTERPOLATED = {"normal", "uv", "depth"}
Texels = dict[str, Array]
Look = Callable[[tuple[float, float], Size], Texels]
"""Draws a part of the plain picture, from a top-left corner that need not be a whole texel."""


class _Meeting(NamedTuple):
    depths: Array
    """Of the element's nearest point to each ray. NaN where there is no element."""
    is_hit: Array
    is_doubtful: Array
    """Whether a miss proves nothing."""


class Rays:
    """Those of one piece, in the world. They meet nothing behind any of the (P, 4) planes."""

    def __init__(self, elements: Elements, piece: Piece, world_from_lens: Array, planes: Array) -> None:
        self.elements, self.piece, self.planes, self.focal = elements, piece, planes, piece.intrinsics[0, 0]
        self.eye, self.directions = world_from_lens[:3, 3:], world_from_lens[:3, :3] @ piece.rays

    def depths(self, pixels: Array, instances: Array, numbers: Array) -> tuple[Array, Array, Array]:
        """With the elements' corners from the eye, and each ray's weights."""
        rays = self.directions.take(pixels, axis=1)
        corners = self.elements.corners(instances, numbers) - self.eye[..., None]
        weights = weights_along(corners, np.zeros((3, 1)), rays)
        return dot(dot(corners.swapaxes(0, 1), within(weights)), rays) / dot(rays, rays), corners, weights

    def sampled_depths(self, pixels: Array, found: Texels) -> tuple[Array, Array]:
        """Which of these pixels show a volume, which has no triangles to meet, and their depths as drawn."""
        if "depth" not in found:
            return np.zeros(len(pixels), bool), np.zeros(0)
        is_volume = (found["instance"][pixels] != 0) & (found["triangle"][pixels] < 0)
        own = pixels[is_volume]
        return is_volume, found["depth"][own] / (self.piece.piece_from_lens[2] @ self.piece.rays[:, own])

    def meet(self, pixels: Array, instances: Array, numbers: Array) -> _Meeting:
        depths, corners, weights = self.depths(pixels, instances, numbers)
        lengths = np.sqrt(dot(rays := self.directions.take(pixels, axis=1), rays))
        sides = [cross(corners[:, k] - corners[:, k - 1], rays / lengths) for k in range(3)]
        area = np.sqrt(dot(normal := cross(*sides[:2]), normal))
        longest = np.sqrt(np.maximum.reduce([dot(side, side) for side in sides]))
        is_cut = np.zeros(len(instances), bool)
        for node, places in self.elements.by_node(instances):
            is_cut[places] = any(material.alpha_mode in ("mask", "blend") for material in node.materials)
        is_small = area <= _SMALL_TRIANGLE * longest * depths * lengths / self.focal
        is_kept = (self.planes[:, :3] @ (self.eye + rays * depths) + self.planes[:, 3:] >= 0).all(axis=0)
        return _Meeting(depths, (weights.min(axis=0) >= 0) & (area > 0) & is_kept & ~is_cut, is_small | is_cut)


def exact_data(rays: Rays, texels: Texels, look: Look) -> tuple[Array, Texels]:
    """Returns a texel that shows what each ray meets, and the data for the ray itself, its depth included."""
    piece = rays.piece
    corner, shown = np.floor(piece.places), texel_numbers(np.rint(piece.places), piece.size)
    around = texel_numbers(corner, piece.size) + np.array([0, 1, piece.size[0], piece.size[0] + 1])[:, None]
    instances, numbers = texels["instance"].take(around), texels["triangle"].take(around)
    is_inside = ((instances == instances[0]) & (numbers == numbers[0])).all(axis=0)
    found = {name: values.take(shown, axis=0) for name, values in texels.items()}

    edges = np.flatnonzero(~is_inside)
    meetings = [rays.meet(edges, *each) for each in zip(instances[:, edges], numbers[:, edges], strict=True)]
    # Nothing is interpolated across an edge, so there a normal or a UV is only as good as its sample.
    is_doubtful = np.any([each.is_doubtful for each in meetings], axis=0) | bool(_INTERPOLATED & texels.keys())
    _look_closer(look, piece.places, edges[is_doubtful], found)
    own = rays.meet(edges, found["instance"][edges], found["triangle"][edges])
    is_volume, sampled = rays.sampled_depths(edges, found)
    own.depths[is_volume], own.is_doubtful[is_volume] = sampled, True
    # The nearest sample stands unless the ray is inside a neighbour on the same surface, or is proved to miss.
    own_ranks = np.where(own.is_doubtful, own.depths * (1 + _SAME_SURFACE / rays.focal), np.finfo(float).max)
    ranks = [np.where(own.is_hit, own.depths, own_ranks), *(np.where(m.is_hit, m.depths, np.inf) for m in meetings)]
    # Outside what the nearest sample shows, and inside nothing else, a ray goes on to a neighbour's background.
    best = np.where(np.isnan([each.depths for each in (own, *meetings)]), 1e300, ranks).argmin(axis=0) - 1
    moved = edges[best >= 0]
    shown[moved] = around[best[best >= 0], moved]
    for name, values in found.items():
        values[moved] = texels[name].take(shown[moved], axis=0)
    strays = edges[texels["instance"].take(shown[edges]) != found["instance"][edges]]
    for candidates in around[:, strays]:
        is_alike = texels["instance"].take(candidates) == found["instance"][strays]
        shown[strays[is_alike]] = candidates[is_alike]

    (x, y), inner = (piece.places - corner)[:, is_inside, None], around[:, is_inside]
    for name in _INTERPOLATED.intersection(found):
        a, b, c, d = np.atleast_3d(texels[name].take(inner, axis=0))
        between = ((a + (b - a) * x) * (1 - y) + (c + (d - c) * x) * y).reshape(-1, *texels[name].shape[1:])
        found[name][is_inside] = normalised(between.T).T if name == "normal" else between
    covered = np.flatnonzero(found["instance"])
    is_volume, sampled = rays.sampled_depths(covered, found)
    found["depth"] = np.zeros(len(shown), np.float32)
    found["depth"][covered] = rays.depths(covered, found["instance"][covered], found["triangle"][covered])[0]
    found["depth"][covered[is_volume]] = sampled
    return shown, found


def _look_closer(look: Look, places: Array, pixels: Array, found: Texels) -> None:
    """Give these pixels the data of samples beside their rays. Only the shifts that some ray needs are drawn."""
    if not len(pixels):
        return
    whole, shifts = np.divmod(np.rint(places[:, pixels] * _SHIFTS).astype(int), _SHIFTS)
    lowest = whole.min(axis=1)
    (columns, rows), (width, height) = whole - lowest[:, None], (np.ptp(whole, axis=1) + 1).tolist()
    for right, down in np.ndindex(_SHIFTS, _SHIFTS):
        if len(own := np.flatnonzero((shifts[0] == right) & (shifts[1] == down))):
            drawn = look((lowest[0] + right / _SHIFTS, lowest[1] + down / _SHIFTS), (width, height))
            for name, values in found.items():
                values[pixels[own]] = drawn[name][rows[own], columns[own]]
