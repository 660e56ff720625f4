"""Batching, culling and sorting, which need no context."""

import renderer as rd
from renderer.pipeline.layout import Layout
from renderer.pipeline.poses import Poses
from renderer.pipeline.queue import build_draw_list
from renderer.pipeline.view import View

CAMERA = rd.Camera.look_at((0, 0, 0), (0, 0, -1), yfov=60)


def queued(scene):
    """Each draw as its faces and its nodes' ids: the surfaces, the blended ones, and the clip planes."""
    layout = Layout(scene.table)
    draw_list = build_draw_list(layout, Poses(scene.table, layout), View(CAMERA, (64, 48)))
    surfaces, blended = (
        [(draw.faces, scene.table.ids[layout.rows[draw.items]].tolist()) for draw in draws]
        for draws in (draw_list.solid, draw_list.see_through)
    )
    return surfaces, blended, (draw_list.near, draw_list.far)


def boxes_at(*places, **material):
    scene = rd.Scene()
    for step, place in enumerate(places):
        scene.add(rd.box(material=rd.Material((step / 9, 0.0, 0.0), **material)), rd.translation(place))
    return scene


def test_different_materials_share_one_draw_nearest_first():
    surfaces, blended, (near, far) = queued(boxes_at((0, 0, -9), (1, 0, -3), (0, 1, -6), double_sided=False))
    assert (surfaces, blended) == ([("front", [2, 3, 1])], [])
    assert 0 < near < 2.5 < 9.5 < far


def test_what_is_aside_behind_or_hidden_is_culled():
    scene = boxes_at((0, 0, -5), (20, 0, -5), (0, -20, -5), (0, 0, 5), (0, 0, -6), (4.2, 0, -5))
    scene.node(5).visible = False
    assert queued(scene)[0] == [("front", [1, 6]), ("back", [1, 6])]


def test_mirrored_nodes_get_a_draw_of_their_own():
    scene = boxes_at((0, 0, -5), (0, 0, -6), (0, 0, -7), double_sided=False)
    scene.node(2).matrix = scene.node(2).matrix @ rd.scaling(-1, 1, 1)
    assert queued(scene)[0] == [("front", [1, 3]), ("front", [2])]


def test_blended_nodes_are_kept_apart_and_go_nearest_first():
    solid, blended, _ = queued(boxes_at((0, 0, -6), (0, 0, -9), (0, 0, -3), opacity=0.5))
    assert (solid, blended) == ([], [("front", [3, 1, 2]), ("back", [3, 1, 2])])


def test_a_large_shared_mesh_is_instanced_and_not_copied():
    scene, ball = boxes_at((0, 0, -5), (0, 0, -6)), rd.sphere()
    for step in range(20):
        scene.add(ball, rd.translation(0, 0, -step))
    assert [(batch.is_merged, batch.item_count) for batch in Layout(scene.table).batches] == [(False, 20), (True, 2)]


def test_an_edited_mesh_leaves_its_merged_batch_once():
    scene = boxes_at((0, 0, -5), (0, 0, -6), (0, 0, -7))
    first, mesh = Layout(scene.table), scene.node(2).mesh
    scene.node(1).mesh.material.roughness = 0.9
    assert first.refreshed(scene.table)[0] is first
    mesh.update(positions=2 * mesh.positions)
    second, _ = first.refreshed(scene.table)
    assert sorted(batch.item_count for batch in second.batches) == [1, 2]
    mesh.update(positions=2 * mesh.positions)
    assert second.refreshed(scene.table) == (second, [1])
