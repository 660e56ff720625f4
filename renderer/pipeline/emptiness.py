"""Why a view shows nothing."""

import numpy as np

from renderer.pipeline.queue import reach_of
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.view import View


def explain_empty(scene: ResidentScene, view: View) -> str:
    layout, poses, volumes = scene.layout, scene.poses, scene.volumes
    if volumes.in_view(view, are_solid=True):
        return "no ray meets a volume's level, or the clip planes leave none of it"
    if volumes.in_view(view, are_solid=False):
        return 'a volume has no surface to give data outputs or channels, except in the mode "first"'
    if len(layout) == 0 and volumes.placed:
        return "every volume is outside the camera's field of view, or its near and far planes"
    if len(layout) == 0 and volumes.has_any:
        return "every volume is hidden, or scaled to nothing"
    if len(layout) == 0:
        return "the scene has no geometry"
    if not poses.is_shown.any():
        return "every node with geometry is hidden"
    in_frame, nearest, farthest = reach_of(layout, poses, view)
    if (farthest[poses.is_shown] <= min(0, view.near_limit)).all():
        return "the scene is behind the camera, which looks down its own -Z (+Z for a pose given to Camera.from_opencv)"
    if not in_frame.any():
        return "the scene is outside the camera's field of view"
    in_range = in_frame & (farthest > view.near_limit) & (nearest <= view.far_limit)
    if not in_range.any():
        return (
            f"the scene is clipped: it lies at depths {nearest[in_frame].min():.4g} to {farthest[in_frame].max():.4g}, "
            f"and the near and far planes are at {view.near_limit:.4g} and {view.far_limit:.4g}"
        )
    diameters = 2 * np.linalg.norm(poses.extents[:, in_range], axis=0)
    pixels = (diameters / view.pixel_height / [view.clip_w(depth) for depth in farthest[in_range]]).max()
    if pixels < 2 and not layout.largest_mark:
        return (
            f"the scene is smaller than a pixel (about {pixels:.2g} across): move the camera closer, or check the units"
        )
    return (
        "the scene's bounds are in view, but no surface covers a pixel: its faces may be just outside the view, "
        "clipped, edge-on, cut out, fully transparent, or one-sided and turned away"
    )
