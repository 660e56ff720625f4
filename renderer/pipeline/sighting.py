"""The camera's own draw list, which has more in it than a light's."""

from dataclasses import replace

from renderer.pipeline.caps import cap_draws
from renderer.pipeline.painter import painted
from renderer.pipeline.programmable.measuring import fit_boxes
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.view import View
from renderer.pipeline.volumes.hits import with_room_for_hits
from renderer.pipeline.workbench import Workbench


def sight_of(bench: Workbench, shot: Shot, view: View) -> Sight:
    scene, settings = shot.scene, shot.settings
    if scene.shortcuts:
        scene.shortcuts.count_view()
    if scene.layout.moved_batches:
        fit_boxes(bench, shot, view)
    sight = with_room_for_hits(_with_room_for_guides(shot.seen_from(view)))
    if settings.visibility == "painter":
        return painted(bench, sight)
    may_cap = settings.caps or scene.layout.stated_batches
    if may_cap and (caps := cap_draws(scene.layout, scene.poses, view, settings, scene.are_solid)):
        surfaces = caps + sight.draw_list.surfaces
        return sight._replace(draw_list=replace(sight.draw_list, surfaces=surfaces, has_states=True))
    return sight


def _with_room_for_guides(sight: Sight) -> Sight:
    if not sight.shot.guides or not (guides := sight.shot.guides.seen_from(sight.view).draw_list).surfaces:
        return sight
    own = sight.draw_list if sight.draw_list.surfaces else guides
    near, far = min(own.near, guides.near), max(own.far, guides.far)
    return sight._replace(draw_list=replace(sight.draw_list, near=near, far=far))
