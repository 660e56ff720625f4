"""Boxes round what shaders have moved, so that culling, clip planes and shadows still fit it."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of, transform_boxes
from renderer.pipeline.batches import Batch
from renderer.pipeline.capturing import placed_primitives, placed_vertices
from renderer.pipeline.poses import Poses
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Shot
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench

_CAMERA_WORDS = frozenset(
    ("view_from_object", "clip_from_object", "view_from_world", "clip_from_view", "clip_from_world"),
) | {"eye_position", "resolution", "gl_Position", "clip_position"}
_SLACK = 1e-4
"""Of a point's distance from the eye, for the rounding of what was captured."""


def fit_boxes(bench: Workbench, shot: Shot, view: View) -> None:
    """Give the scene poses whose boxes hold what its shaders draw, unless nothing has changed since it got them."""
    scene = shot.scene
    movers = scene.layout.moved_batches
    is_seen = any(batch.look.shader and batch.look.shader.code.words & _CAMERA_WORDS for batch in movers)
    stamp = shot.shader_stamp, (view.map_from(np.zeros(3)).tobytes(), view.size) if is_seen else None
    if scene.poses.fitted_to == stamp:
        return
    scene.poses = resting = scene.poses.resting or scene.poses
    fitted = resting.to_be_fitted(stamp)
    for batch in movers:
        shader = batch.look.shader if batch.look.shader and batch.look.shader.code.moves_vertices else None
        if batch.look.is_computed:
            _take_computed_box(shot, batch, fitted)
        if shader and shader.reach is not None:
            fitted.extents[:, batch.items] += shader.reach * np.linalg.norm(resting.axes[batch.items], axis=2).T
        elif shader and len(items := batch.items[resting.is_shown[batch.items]]):
            _measure(bench, shot, view, batch, items, fitted)
    scene.poses = fitted


def _take_computed_box(shot: Shot, batch: Batch, poses: Poses) -> None:
    lowest, highest = shot.scene.computed[batch.pieces[0].geometry].bounds
    matrices = np.tile(np.eye(4), (batch.item_count, 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = poses.axes[batch.items], poses.places[batch.items]
    own = (np.tile(each / 2, (batch.item_count, 1)) for each in (lowest + highest, highest - lowest))
    poses.centres[:, batch.items], poses.extents[:, batch.items] = (each.T for each in transform_boxes(matrices, *own))


def _measure(bench: Workbench, shot: Shot, view: View, batch: Batch, items: Array, poses: Poses) -> None:
    sight = shot.seen_from(view)
    if batch.look.shader and batch.look.shader.code.makes_primitives:
        # Nothing tells whose primitives are whose, so the items share a box.
        parts = placed_primitives(bench, sight, Draw(batch, items, False, "both"))
        boxes = _finite_bounds(np.concatenate([_finite_bounds(part.reshape(-1, 3)) for part in parts]))[None]
    else:
        boxes = np.array([_finite_bounds(points) for points in placed_vertices(bench, sight, batch, items)])
    boxes = np.nan_to_num(boxes)
    centres, extents = boxes.mean(axis=1), np.ptp(boxes, axis=1) / 2
    extents += _SLACK * np.abs(boxes).max(axis=(1, 2))[:, None]
    poses.centres[:, items], poses.extents[:, items] = (centres + view.eye).T, extents.T


def _finite_bounds(points: Array) -> Array:
    """(2, 3), and NaN if no point is finite."""
    if len(points) and np.isfinite(bounds := bounds_of(points)).all():
        return bounds.astype(np.float64)
    points = points[np.isfinite(points).all(axis=1)]
    return bounds_of(points).astype(np.float64) if len(points) else np.full((2, 3), np.nan)
