"""The camera's own draw list, which has more in it than a light's."""

from dataclasses import replace

import numpy as np

from renderer.pipeline.caps import cap_draws
from renderer.pipeline.painter import painted
from renderer.pipeline.programmable.measuring import fit_boxes
from renderer.pipeline.queue import fit_clip_planes
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench


def sight_of(bench: Workbench, shot: Shot, view: View) -> Sight:
    scene, settings = shot.scene, shot.settings
    if scene.shortcuts:
        scene.shortcuts.count_view()
    if scene.layout.moved_batches:
        fit_boxes(bench, shot, view)
    sight = shot.seen_from(view)
    if shot.guides or scene.volumes.placed:
        sight = _with_room_for_others(sight)
    if settings.visibility == "painter":
        return painted(bench, sight)
    may_cap = settings.caps or scene.layout.stated_batches
    if may_cap and (caps := cap_draws(scene.layout, scene.poses, view, settings, scene.are_solid)):
        surfaces = caps + sight.draw_list.surfaces
        return sight._replace(draw_list=replace(sight.draw_list, surfaces=surfaces, has_states=True))
    return sight


def _with_room_for_others(sight: Sight) -> Sight:
    """With near and far planes that also hold the guides and the solid volumes."""
    shot, view, own = sight
    planes, depths = ([(own.near, own.far)], [own.depths]) if own.surfaces else ([], [])
    if shot.guides and (guides := shot.guides.seen_from(view).draw_list).surfaces:
        planes.append((guides.near, guides.far))
    if solids := shot.scene.volumes.in_view(view, are_solid=True):
        fronts, backs = np.transpose([each.reach(view) for each in solids])
        near, far = fit_clip_planes(view, fronts, backs)
        planes.append((near, far))
        depths.append((max(near, fronts.min()), min(far, backs.max())))
    near, far = _spanning(planes or [(own.near, own.far)])
    return sight._replace(draw_list=replace(own, near=near, far=far, depths=_spanning(depths or [own.depths])))


def _spanning(spans: list[tuple[float, float]]) -> tuple[float, float]:
    return min(first for first, _ in spans), max(last for _, last in spans)
