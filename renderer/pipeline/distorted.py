"""Pictures through a distorting lens.

A device draws only straight lines. So the view is drawn as one plain picture, or four for a wide lens, at twice
the lens's finest detail, and each pixel looks its own ray up there.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, Size
from renderer.maths.colour import linear_from_srgb, srgb_from_linear
from renderer.pipeline.backdrop import covering
from renderer.pipeline.labels import Elements
from renderer.pipeline.lens_data import Rays, exact_data
from renderer.pipeline.lens_pieces import OVERSAMPLING, pieces_of, texel_numbers
from renderer.pipeline.output_formats import form_of
from renderer.pipeline.settings import COLOR_OUTPUTS, Settings
from renderer.pipeline.view import View
from renderer.scene.camera import Camera
from renderer.scene.draw_state import MOST_CLIP_PLANES

_LINEAR_OF_BYTE = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
DrawPlain = Callable[[View, Settings], dict[str, Array]]


def draw_distorted(
    draw: DrawPlain, elements: Elements, camera: Camera, size: Size, settings: Settings
) -> dict[str, Array]:
    assert camera.distortion is not None
    intrinsics, lens_from_world = camera.to_opencv(size)
    colors = [name for name in COLOR_OUTPUTS if name in settings.outputs]
    data = [name for name in settings.drawn_outputs if name not in COLOR_OUTPUTS]
    behind = _backgrounds(settings, size, colors)
    flat = {name: values.copy() for name, values in behind.items()} | {name: _blank(name, size) for name in data}
    pieces = pieces_of(camera.distortion, tuple(intrinsics.ravel()), size)
    # The plain pictures have four samples for each pixel already, and a photo is laid under the result.
    is_photo = isinstance(settings.background, np.ndarray)
    planes = settings.clip_planes + _depth_planes(camera, lens_from_world)
    if len(pieces) > 1 and len(planes) > MOST_CLIP_PLANES:
        raise InputError(f"with so wide a lens, near and far count among the {MOST_CLIP_PLANES} clip planes")
    guides = tuple(sorted({*data, "instance", "triangle"} - {"depth"})) if data else ()
    guides += ("depth",) if data and elements.scene.table.shown_volumes() else ()
    plain = replace(
        settings,
        outputs=(*colors, *guides),
        samples=settings.samples if settings.is_best else 1,
        background=(0.0, 0.0, 0.0, 0.0) if is_photo else settings.background,
        clip_planes=planes if len(pieces) > 1 else settings.clip_planes,
    )
    near, far = (camera.near, camera.far) if len(pieces) == 1 else (None, None)
    for piece in pieces:
        pose = piece.piece_from_lens @ lens_from_world[:3]
        straight = Camera.from_opencv(piece.intrinsics, pose, piece.size, near=near, far=far)
        drawn = draw(View(straight, piece.size, OVERSAMPLING), plain)
        texels = {name: values.reshape(-1, *values.shape[2:]) for name, values in drawn.items()}
        chosen = texel_numbers(np.rint(piece.places), piece.size)
        if data:
            look = partial(_draw_part, draw, straight, piece.size, replace(plain, outputs=guides))
            rays = Rays(elements, piece, np.linalg.inv(lens_from_world), np.reshape(planes, (-1, 4)))
            chosen, found = exact_data(rays, {name: texels[name] for name in guides}, look)
            for name in data:
                flat[name][piece.pixels] = found[name]
        for name in colors:
            samples = texels[name].take(piece.taps if settings.samples > 1 else chosen[None], axis=0)
            flat[name][piece.pixels] = _mean_over(samples, behind[name][piece.pixels] if is_photo else None)
    return {name: values.reshape(size[1], size[0], *values.shape[1:]) for name, values in flat.items()}


def _draw_part(
    draw: DrawPlain, camera: Camera, size: Size, settings: Settings, corner: tuple[float, float], part: Size
) -> dict[str, Array]:
    return draw(View(camera.cropped(size, corner, part), part, OVERSAMPLING), settings)


def _depth_planes(camera: Camera, lens_from_world: Array) -> tuple[tuple[float, ...], ...]:
    """The near and far planes, which a turned picture's own would not match."""
    limits = [(sign, depth) for sign, depth in ((1, camera.near), (-1, camera.far)) if depth is not None]
    return tuple(tuple((sign * (lens_from_world[2] - (0, 0, 0, depth))).tolist()) for sign, depth in limits)


def _blank(name: str, size: Size) -> Array:
    return np.full((size[0] * size[1], *form_of(name).channels), -(name == "triangle"), form_of(name).dtype)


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
