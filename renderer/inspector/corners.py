"""What becomes of triangles between the vertex stage and the rasteriser, from the corners that the device gave."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.pipeline.batches import Batch
from renderer.pipeline.capturing import traced_vertices
from renderer.pipeline.draw_states import is_clockwise
from renderer.pipeline.programmable.feeding import ClassicCamera
from renderer.pipeline.shot import Sight
from renderer.pipeline.workbench import Workbench


def batch_of(sight: Sight, item: int) -> Batch:
    layout = sight.shot.scene.layout
    return layout.batches[int(layout.batch_of_item[item])]


def traced_corners(bench: Workbench, sight: Sight, item: int, places: Array) -> dict[str, Array]:
    """Each of `TRACED` for the corners of some elements of an item's buffer: (elements, corners, floats)."""
    batch = batch_of(sight, item)
    corners = sight.shot.scene.vertices(batch).vertices.elements.take(places, axis=0)
    span = range(int(corners.min()), int(corners.max()) + 1)
    traced = traced_vertices(bench, sight, batch, np.array([item]), span)
    return {name: values[0].take(corners - span.start, axis=0).astype(np.float64) for name, values in traced.items()}


def classic_clip(camera: ClassicCamera, device_clip: Array) -> Array:
    return np.asarray(device_clip @ (camera.classic_from_relative @ np.linalg.inv(camera.device_from_relative)).T)


def window_of(clip: Array, size: tuple[int, int]) -> Array:
    """Pixels right of and below the picture's top-left corner, and the classic depth from 0 to 1."""
    with np.errstate(all="ignore"):
        return np.asarray((clip[..., :3] / clip[..., 3:] * (1, -1, 1) + 1) / 2 * (*size, 1))


def face_fronts(sight: Sight, batch: Batch, is_mirrored: Array, device_clip: Array) -> Array:
    """For (triangles, 3, 4) corners. The determinant has the sign of the area on the screen, even behind the eye."""
    is_anticlockwise = np.linalg.det(device_clip[..., [0, 1, 3]]) > 0
    return np.asarray(is_anticlockwise != (is_clockwise(sight.view, batch.look, False) != is_mirrored))


def are_culled(batch: Batch, is_front: Array) -> Array:
    look = batch.look
    if look.state is not None and look.state.cull == "front":
        return is_front
    return ~is_front & (not look.is_two_sided)
