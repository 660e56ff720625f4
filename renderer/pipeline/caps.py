"""Closing the cuts that clip planes make through solid meshes."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array
from renderer.maths.colour import linear_from_srgb
from renderer.maths.transforms import upright_basis
from renderer.pipeline.layout import Layout
from renderer.pipeline.looks import Look
from renderer.pipeline.poses import Poses
from renderer.pipeline.queue import Cap, Draw
from renderer.pipeline.settings import Settings
from renderer.pipeline.view import View
from renderer.scene.draw_state import MOST_CLIP_PLANES, Planes

_KEEPS_ALL = (0.0, 0.0, 0.0, 1.0)
_ROUND_UNIT_CIRCLE = 1.01 * np.array([[2, 0], [-1, 3**0.5], [-1, -(3**0.5)]])


def planes_of(look: Look, settings: Settings) -> Planes:
    planes = settings.clip_planes + look.state.clip_planes if look.state else settings.clip_planes
    if len(planes) > MOST_CLIP_PLANES:
        raise InputError(f"a material's clip planes and the settings' are over the limit of {MOST_CLIP_PLANES} in all")
    return planes


def relative_planes(planes: Planes, view: View, cap: Cap | None) -> Array:
    """As a draw's shader takes them. Each step of a cap is cut by only some."""
    rows = np.array(planes)
    rows /= np.abs(rows[:, :3]).max(axis=1, keepdims=True)
    rows[:, 3] += rows[:, :3] @ view.eye
    if cap is not None:
        is_own = np.arange(len(rows)) == cap.plane
        rows[{"count": ~is_own, "fill": is_own, "wipe": slice(None)}[cap.step]] = _KEEPS_ALL
    return rows.astype(np.float32)


def cap_draws(
    layout: Layout, poses: Poses, view: View, settings: Settings, are_solid: Callable[[list[int]], list[bool]]
) -> list[Draw]:
    """They come before all other draws, and leave the stencil as they found it."""
    cuts = sorted(_cuts(layout, poses, view, settings))
    is_solid = dict(zip(indices := sorted({cut[1] for cut in cuts}), are_solid(indices), strict=True))
    draws: list[Draw] = []
    for (row, geometry_index, plane), group in groupby(cuts, lambda cut: cut[:3]):
        if not is_solid[geometry_index]:
            continue
        # A mesh with several materials is closed only as a whole.
        item = min(cut[3] for cut in group)
        look = layout.batches[layout.batch_of_item[item]].look
        index, parts = planes_of(look, settings).index(plane), np.flatnonzero(layout.rows == row).tolist()
        uniforms = _cap_uniforms(layout, poses, view, item, np.array(plane), _caps_of(look, settings))
        steps = [*((part, Cap("count", index, {}, look)) for part in parts)]
        steps += [(item, Cap(step, index, uniforms, look)) for step in ("fill", "wipe")]
        draws += [
            Draw(layout.batches[layout.batch_of_item[own]], np.array([own]), False, "both", cap=cap)
            for own, cap in steps
        ]
    return draws


def _caps_of(look: Look, settings: Settings) -> object:
    return settings.caps if look.state is None or look.state.caps is None else look.state.caps


def _cuts(
    layout: Layout, poses: Poses, view: View, settings: Settings
) -> Iterator[tuple[int, int, tuple[float, ...], int]]:
    """The row, the geometry, the plane and the item, wherever a plane crosses a box and is seen from its open side."""
    for batch in layout.batches:
        look = batch.look
        is_filled = look.state is None or (look.state.polygon == "fill" and look.state.blocks_light)
        if not _caps_of(look, settings) or look.corners < 3 or look.is_see_through or not is_filled:
            continue
        items = batch.items
        for plane in planes_of(look, settings):
            normal = np.array(plane[:3])
            if (normal @ view.eye + plane[3] if view.is_perspective else -normal @ view.forward) >= 0:
                continue
            is_cut = np.abs(normal @ poses.centres[:, items] + plane[3]) < np.abs(normal) @ poses.extents[:, items]
            for item in items[is_cut & poses.is_shown[items]].tolist():
                yield int(layout.rows[item]), int(layout.geometry_of_item[item]), plane, item


def _cap_uniforms(layout: Layout, poses: Poses, view: View, item: int, plane: Array, caps: object) -> dict[str, Array]:
    plane = plane / np.linalg.norm(plane[:3])
    centre, radius = poses.centres[:, item], np.linalg.norm(poses.extents[:, item])
    middle = centre - plane[:3] * (plane[:3] @ centre + plane[3])
    corners = middle - view.eye + radius * _ROUND_UNIT_CIRCLE @ upright_basis(plane[:3])[:, [0, 2]].T
    record = layout.material_records[item].copy()
    if isinstance(caps, tuple):
        record[:3] = (*linear_from_srgb(caps[:3]), 1), (0, 1, 1, 1), (0, 0, 0, 0)
    floats = {"cap_corners": corners, "cap_normal": -plane[:3], "material_record": record}
    return {name: np.asarray(value, np.float32) for name, value in floats.items()} | {
        "pose_record": poses.records[item]
    }
