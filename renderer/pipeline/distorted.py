"""Pictures through a distorting lens.

A device draws only straight lines. So the view is drawn as one plain picture, or four for a wide lens, at twice
the lens's finest detail, and each pixel looks its own ray up there. For the data, that only names the few
triangles that the ray might meet: which it does, and where, is then worked out exactly.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size
from renderer.maths.colour import linear_from_srgb, srgb_from_linear
from renderer.maths.distortion import Distortion
from renderer.maths.triangles import cross, dot, normalised
from renderer.pipeline.backdrop import covering
from renderer.pipeline.labels import Elements, weights_along, within
from renderer.pipeline.settings import COLOR_OUTPUTS, MOST_CLIP_PLANES, Settings
from renderer.pipeline.view import View
from renderer.scene.camera import Camera

_OVERSAMPLING = 2
_WIDEST_SINGLE = math.tan(math.radians(65))
_LONGEST_SIDE = 8192
_SMALL_TRIANGLE = 2
"""In texels. A smaller one's neighbours may fall between the texels, so missing it proves nothing."""
_LINEAR_OF_BYTE = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
DrawPlain = Callable[[View, Settings], dict[str, Array]]


class _Piece(NamedTuple):
    """A plain picture, and the pixels that look things up in it."""

    pixels: Array
    rays: Array
    """(3, N), in the lens's own space, with z = 1."""
    piece_from_lens: Array
    intrinsics: Array
    size: Size
    places: Array
    """(2, N): where each ray is in the picture. Texel centres are whole numbers."""
    taps: Array
    """(4, N): the texels nearest to four points spread over each pixel."""


def draw_distorted(
    draw: DrawPlain, elements: Elements, camera: Camera, size: Size, settings: Settings
) -> dict[str, Array]:
    assert camera.distortion is not None
    intrinsics, lens_from_world = camera.to_opencv(size)
    colors = [name for name in COLOR_OUTPUTS if name in settings.outputs]
    data = [name for name in settings.drawn_outputs if name not in COLOR_OUTPUTS]
    behind = _backgrounds(settings, size, colors)
    flat = {name: values.copy() for name, values in behind.items()} | {name: _blank(name, size) for name in data}
    pieces = _pieces(camera.distortion, tuple(intrinsics.ravel()), size)
    # The plain pictures have four samples for each pixel already, and a photo is laid under the result.
    is_photo = isinstance(settings.background, np.ndarray)
    plain = replace(
        settings,
        outputs=(*colors, *({*data, "depth", "instance", "triangle"} if data else ())),
        samples=settings.samples if settings.is_best else 1,
        background=(0.0, 0.0, 0.0, 0.0) if is_photo else settings.background,
        clip_planes=settings.clip_planes
        + (_depth_planes(camera, lens_from_world, settings) if len(pieces) > 1 else ()),
    )
    near, far = (camera.near, camera.far) if len(pieces) == 1 else (None, None)
    for piece in pieces:
        pose = piece.piece_from_lens @ lens_from_world[:3]
        straight = Camera.from_opencv(piece.intrinsics, pose, piece.size, near=near, far=far)
        drawn = draw(View(straight, piece.size, _OVERSAMPLING), plain)
        texels = {name: values.reshape(-1, *values.shape[2:]) for name, values in drawn.items()}
        chosen = _texel_numbers(np.rint(piece.places), piece.size)
        if data:
            chosen, found = _exact_data(elements, piece, texels, np.linalg.inv(lens_from_world), chosen)
            for name in data:
                flat[name][piece.pixels] = found[name]
        for name in colors:
            samples = texels[name].take(piece.taps if settings.samples > 1 else chosen[None], axis=0)
            flat[name][piece.pixels] = _mean_over(samples, behind[name][piece.pixels] if is_photo else None)
    return {name: values.reshape(size[1], size[0], *values.shape[1:]) for name, values in flat.items()}


@lru_cache(2)
def _pieces(distortion: Distortion, intrinsics: tuple[float, ...], size: Size) -> list[_Piece]:
    rows, columns = np.indices(size[::-1]).reshape(2, -1)
    inverse = np.linalg.inv(np.reshape(intrinsics, (3, 3)))
    flat = distortion.undistorted(inverse[:2] @ np.array([columns, rows, np.ones(len(rows))]))
    pixels = np.flatnonzero(np.isfinite(flat[0]))
    flat = flat[:, pixels]
    # How each ray moves for a step right and a step down, from how the lens moves it.
    nudge, bent = 1e-6 * np.hypot(1, np.hypot(*flat)), distortion.distorted(flat)
    (a, c), (b, d) = ((distortion.distorted(flat + axis[:, None] * nudge) - bent) / nudge for axis in np.eye(2))
    steps = np.array([[d * x - b * y, a * y - c * x, 0 * a] for x, y in inverse[:2, :2].T]) / (a * d - b * c)
    rays = np.array([*flat, np.ones(len(pixels))])
    if np.hypot(*flat).max(initial=0) <= _WIDEST_SINGLE:
        return [_piece(pixels, rays, steps, np.eye(3))] if len(pixels) else []
    pieces = []
    for right, down in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        if (inside := ((flat[0] >= 0) == (right > 0)) & ((flat[1] >= 0) == (down > 0))).any():
            ahead, across = normalised(np.array([right, down, 1.0])), normalised(np.array([1.0, 0, -right]))
            turn = np.array([across, cross(ahead, across), ahead])
            pieces.append(_piece(pixels[inside], rays[:, inside], steps[..., inside], turn))
    return pieces


def _piece(pixels: Array, rays: Array, steps: Array, piece_from_lens: Array) -> _Piece:
    own, own_steps = piece_from_lens @ rays, piece_from_lens @ steps
    flat = own[:2] / own[2]
    right, down = (own_steps[:, :2] - flat * own_steps[:, 2:]) / own[2]
    lowest, span = flat.min(axis=1), np.ptp(flat, axis=1)
    finest = min(np.hypot(*right).min(), np.hypot(*down).min())
    focal = min(_OVERSAMPLING / finest, (_LONGEST_SIDE - 6) / max(span.max(), 1e-300))
    centre = 2 - lowest * focal
    width, height = (span * focal + 6).astype(int).tolist()
    places = flat * focal + centre[:, None]
    grid = (-0.125, -0.375), (0.375, -0.125), (-0.375, 0.125), (0.125, 0.375)
    taps = [_texel_numbers(np.rint(places + focal * (x * right + y * down)), (width, height)) for x, y in grid]
    intrinsics = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
    return _Piece(pixels, rays, piece_from_lens, intrinsics, (width, height), places, np.array(taps))


def _texel_numbers(places: Array, size: Size) -> Array:
    return np.asarray(places[1].clip(0, size[1] - 1) * size[0] + places[0].clip(0, size[0] - 1), np.int32)


def _depth_planes(camera: Camera, lens_from_world: Array, settings: Settings) -> tuple[tuple[float, ...], ...]:
    """The near and far planes, which a turned picture's own would not match."""
    limits = [(sign, depth) for sign, depth in ((1, camera.near), (-1, camera.far)) if depth is not None]
    if len(settings.clip_planes) + len(limits) > MOST_CLIP_PLANES:
        raise InputError(f"with so wide a lens, near and far count among the {MOST_CLIP_PLANES} clip planes")
    return tuple(tuple((sign * (lens_from_world[2] - (0, 0, 0, depth))).tolist()) for sign, depth in limits)


def _exact_data(
    elements: Elements, piece: _Piece, texels: dict[str, Array], world_from_lens: Array, nearest: Array
) -> tuple[Array, dict[str, Array]]:
    """Returns the texel that shows what each ray meets, and the data for the ray itself."""
    corner = np.floor(piece.places)
    around = _texel_numbers(corner, piece.size) + np.array([0, 1, piece.size[0], piece.size[0] + 1])[:, None]
    instances, numbers = texels["instance"].take(around), texels["triangle"].take(around)
    is_inside = ((instances == instances[0]) & (numbers == numbers[0])).all(axis=0)
    edges, eye, rays = np.flatnonzero(~is_inside), world_from_lens[:3, 3:], world_from_lens[:3, :3] @ piece.rays

    def meet(chosen: Array, pixels: Array) -> tuple[Array, Array, Array]:
        """The depth of each ray on a texel's element, whether it is inside, and whether that can be trusted."""
        ids, own_rays = texels["instance"].take(chosen), rays[:, pixels]
        corners = elements.corners(ids, texels["triangle"].take(chosen)) - eye[..., None]
        weights = weights_along(corners, np.zeros((3, 1)), own_rays)
        depths = dot((corners * within(weights)).sum(axis=1), own_rays) / dot(own_rays, own_rays)
        sides = [cross(corners[:, k] - corners[:, k - 1], normalised(own_rays)) for k in range(3)]
        area, longest = np.linalg.norm(cross(*sides[:2]), axis=0), np.linalg.norm(sides, axis=1).max(axis=0)
        texel = depths * np.linalg.norm(own_rays, axis=0) / piece.intrinsics[0, 0]
        is_cut = np.zeros(len(ids), bool)
        for node, places in elements.by_node(ids):
            is_cut[places] = any(material.alpha_mode in ("mask", "blend") for material in node.materials)
        is_hit = (weights.min(axis=0) >= 0) & (area > 0) & ~is_cut
        return depths, is_hit, (area > _SMALL_TRIANGLE * texel * longest) & ~is_cut

    ranks = []
    for candidates in around[:, edges]:
        depths, is_hit, is_sure = meet(candidates, edges)
        is_nearest = candidates == nearest[edges]
        # The nearest texel stands where it is in doubt, unless the ray is inside a neighbour on the same surface.
        doubtful = np.where(is_nearest & ~is_sure, depths * (1 + 8 / piece.intrinsics[0, 0]), np.inf)
        rank = np.where(is_hit, depths, doubtful)
        ranks.append(np.where(np.isnan(depths), 1e299, np.minimum(rank, np.where(is_nearest, 1e300, np.inf))))
    chosen = nearest.copy()
    chosen[edges] = around[np.argmin(ranks, axis=0), edges]

    found = {name: values.take(chosen, axis=0) for name, values in texels.items() if name not in COLOR_OUTPUTS}
    covered = np.flatnonzero(found["instance"])
    found["depth"][covered] = meet(chosen[covered], covered)[0]
    (x, y), inner = (piece.places - corner)[:, is_inside, None], around[:, is_inside]
    for name in {"normal", "uv"}.intersection(found):
        a, b, c, d = texels[name].take(inner, axis=0)
        between = (a + (b - a) * x) * (1 - y) + (c + (d - c) * x) * y
        found[name][is_inside] = normalised(between.T).T if name == "normal" else between
    return chosen, found


def _blank(name: str, size: Size) -> Array:
    shape = size[0] * size[1], *{"normal": (3,), "uv": (2,)}.get(name, ())
    return np.full(shape, -(name == "triangle"), np.int32 if name in ("instance", "triangle") else np.float32)


def _backgrounds(settings: Settings, size: Size, colors: list[str]) -> dict[str, Array]:
    """Each pixel before anything is drawn. Where no ray arrives, the environment is not seen either."""
    given = settings.background
    if isinstance(given, np.ndarray):
        srgb = covering(given, size).reshape(-1, 4) / 255
    else:
        srgb = np.array([(0, 0, 0, 0) if isinstance(given, str) else given], float)
    forms = {"color": np.rint(255 * srgb).astype(np.uint8)}
    if "hdr" in colors:
        forms["hdr"] = np.column_stack([linear_from_srgb(srgb[:, :3]), srgb[:, 3]]).astype(np.float32)
    return {name: np.broadcast_to(forms[name], (size[0] * size[1], 4)) for name in colors}


def _mean_over(samples: Array, behind: Array | None) -> Array:
    """The mean of (S, N, 4) straight colours, as bytes or as light. A pixel that needs no mixing keeps its bits."""
    result: Array = samples[0].copy()
    is_mixed = (samples != samples[0]).any(axis=(0, 2))
    if behind is not None:
        is_clear = ~samples[..., 3].any(axis=0)
        result[is_clear] = behind[is_clear]
        is_mixed = ~is_clear & (is_mixed | (result[:, 3] < (255 if result.dtype == np.uint8 else 1)))
    mean = _premultiplied(samples[:, is_mixed]).mean(axis=0)
    if behind is not None:
        mean += _premultiplied(behind[is_mixed]) * (1 - mean[:, 3:])
    mean[:, :3] /= np.maximum(mean[:, 3:], 1e-30)
    if result.dtype == np.uint8:
        mean = np.rint(255 * np.column_stack([srgb_from_linear(mean[:, :3].clip(0, 1)), mean[:, 3]]))
    result[is_mixed] = mean
    return result


def _premultiplied(colors: Array) -> Array:
    light = colors.astype(np.float32)
    if colors.dtype == np.uint8:
        light[..., :3], light[..., 3] = _LINEAR_OF_BYTE.take(colors[..., :3]), colors[..., 3] / 255
    light[..., :3] *= light[..., 3:]
    return light
