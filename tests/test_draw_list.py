"""Batching, culling and sorting, which need no context."""

import numpy as np
import pytest

import renderer as rd
from renderer.maths.bounds import box_corners
from renderer.pipeline.layout import Layout
from renderer.pipeline.poses import Poses
from renderer.pipeline.queue import build_draw_list, reach_of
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


@pytest.mark.parametrize("middle", [(0, 0, -60), (14, 0, -30), (0, 0, 0)], ids=["inside", "across a side", "all round"])
def test_a_crowd_is_culled_by_its_corners_and_sorted_by_its_centres(middle):
    scene, box, view = rd.Scene(), rd.box(0.5), View(CAMERA, (64, 48))
    matrices = np.tile(np.eye(4), (9000, 1, 1))
    matrices[:, :3, 3] = places = np.random.default_rng(0).uniform(-9, 9, (9000, 3)) + middle
    scene.add_many([box] * 9000, matrices)
    layout, planes = Layout(scene.table), view.planes(margin=1)
    poses = Poses(scene.table, layout)
    heights = (places[:, None] + box_corners(box.bounds)) @ planes[:, :3].T + planes[:, 3]
    is_seen = (heights.max(axis=1) > 0).all(axis=1)
    np.testing.assert_allclose(reach_of(layout, poses, view).nearest, heights[..., 4].min(axis=1), atol=1e-12)
    rows = layout.rows[build_draw_list(layout, poses, view).surfaces[0].items]
    assert sorted(rows) == np.flatnonzero(is_seen).tolist()
    assert (np.diff(places[rows, 2].clip(None, -1)) <= 1e-6).all()


def test_nodes_that_come_one_at_a_time_make_few_sections_and_leave_the_first_alone():
    scene, box = rd.Scene(), rd.box()
    scene.add_many([box] * 3000, np.tile(np.eye(4), (3000, 1, 1)))
    layout = Layout(scene.table)
    [first] = layout.sections
    for _ in range(500):
        scene.add(box)
        assert layout.refreshed(scene.table)[0] is layout
        assert layout.sections[0] is first
        assert len(layout.sections) <= 5
    assert sorted(layout.rows) == list(range(3500))


def test_a_batch_is_made_again_before_most_of_it_is_removed():
    scene = boxes_at(*[(0, 0, -5)] * 9)
    for _ in range(3):
        scene.add(scene)
    layout = Layout(scene.table)
    for node in [node for node in scene.nodes if node.mesh][:-1]:
        scene.remove(node)
        layout, _ = layout.refreshed(scene.table)
        left = scene.table.rows_holding(rd.Mesh)
        assert sorted(layout.rows[layout.rows >= 0]) == sorted(left)
        assert len(layout) < 2 * len(left)


@pytest.mark.parametrize(
    "guest", [rd.sphere(1, 200), rd.box(material=rd.Material(opacity=0.5))], ids=["large", "clear"]
)
def test_a_node_that_is_replaced_in_every_frame_leaves_the_crowd_alone_after_the_first(guest):
    scene, firsts = rd.Scene(), set()
    scene.add_many([rd.box()] * 200 + [rd.box(material=rd.Material(opacity=0.3))], np.tile(np.eye(4), (201, 1, 1)))
    node = scene.add(guest)
    layout = Layout(scene.table)
    for _ in range(5):
        scene.remove(node)
        node = scene.add(guest)
        layout, _ = layout.refreshed(scene.table)
        firsts.add(layout.sections[0])
        assert len({layout.section_of(batch) for batch in layout.batches if batch.look.is_see_through}) == 1
    assert len(firsts) == 1
