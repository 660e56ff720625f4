"""Skins and morph weights as the scene holds them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd

TRIANGLE = rd.Mesh([(0, 0, 0), (2, 0, 0), (0, 1, 0)], [(0, 1, 2)])
RAISE = rd.MorphTarget([(0, 0, 1)] * 3)


def rigged():
    scene = rd.Scene()
    node = scene.add(TRIANGLE.with_skinning([[0], [1], [1]], [[1]] * 3))
    root = scene.add()
    node.skin = rd.Skin([root, scene.add(None, rd.translation(1, 0, 0), root)])
    return scene, node


def test_a_joint_cannot_be_removed_from_under_a_skin():
    scene, node = rigged()
    root = node.skin.joints[0]
    with pytest.raises(rd.InputError, match="node 1's skin has a joint"):
        scene.remove(root)
    assert len(scene.nodes) == 3
    scene.remove(node)
    scene.remove(root)
    assert [scene.add(TRIANGLE).skin for _ in range(3)] == [None] * 3


def test_a_scene_can_be_added_to_itself_with_its_skin():
    scene, node = rigged()
    scene.add(scene, rd.translation(0, 0, 4))
    node.skin.joints[1].matrix = rd.translation(9, 0, 0)
    assert_allclose(scene.nodes[4].world_positions, TRIANGLE.positions + np.array((0, 0, 4)))
    assert_allclose(scene.bounds, [(0, 0, 0), (10, 1, 4)])


def test_weights_belong_to_the_node_and_start_again_with_other_targets():
    scene, mesh = rd.Scene(), TRIANGLE.with_targets([RAISE], [0.5])
    first, second = scene.add(mesh), scene.add(mesh)
    first.morph_weights = [3]
    first.mesh = mesh.with_material(rd.Material())
    assert (first.morph_weights, second.morph_weights, scene.bounds[1, 2]) == ([3], [0.5], 3)
    first.mesh = TRIANGLE.with_targets([RAISE] * 3, [1, 2, 4])
    assert (first.world_positions[0, 2], second.world_positions[0, 2]) == (7, 0.5)


def test_a_lone_morphed_node_keeps_its_weights_when_its_scene_is_added():
    source, stage = rd.Scene(), rd.Scene()
    node = source.add(TRIANGLE.with_targets([RAISE], [0.5]))
    assert_array_equal(stage.add(source).morph_weights, [0.5])
    node.morph_weights = [2]
    assert_array_equal(stage.add(source).children[0].morph_weights, [2])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: TRIANGLE.with_skinning([[0]] * 2, [[1]] * 2), r"weights must have shape \(3, N\)"),
        (lambda _: TRIANGLE.with_skinning([[0, 1]] * 3, [[1]] * 3), r"joints must have shape \(3, 1\)"),
        (lambda _: TRIANGLE.with_skinning([[0]] * 3, [[1], [0], [1]]), "not all 0, but row 1"),
        (lambda _: TRIANGLE.with_skinning([[0, 1]] * 3, [[2, -1]] * 3), "at least 0"),
        (lambda _: TRIANGLE.with_targets([np.zeros((3, 3))]), "list of at least one MorphTarget"),
        (lambda _: TRIANGLE.with_targets([rd.MorphTarget(np.zeros((4, 3)))]), "4 rows, but there are 3 positions"),
        (lambda _: TRIANGLE.with_targets([rd.MorphTarget([(1, 0, 0)], vertices=[3])]), "index 3, but there are 3"),
        (lambda _: TRIANGLE.with_targets([RAISE], [1, 2]), r"weights must have shape \(1,\)"),
        (lambda _: rd.MorphTarget(np.ones((2, 3)), vertices=[1, 1]), "must not repeat"),
        (lambda _: rd.MorphTarget(np.ones((2, 3)), np.ones((3, 3))), "must each have 3 rows"),
        (lambda node: setattr(node, "morph_weights", [1]), "no mesh with morph targets"),
        (lambda node: setattr(node, "skin", rd.Skin([node])), "follows joint 1, but the skin has 1"),
        (lambda node: setattr(node, "mesh", TRIANGLE.with_skinning([[2]] * 3, [[1]] * 3)), "the skin has 2"),
        (lambda node: setattr(node, "skin", rigged()[1].skin), "each joint must be a node of this scene"),
        (lambda node: setattr(node.skin.joints[0], "skin", node.skin), "see mesh.with_skinning"),
        (lambda _: rd.Skin([rd.Scene().add(None, rd.scaling(0))]), "joint 0 is scaled to nothing"),
    ],
)
def test_a_bad_rig_is_refused_by_cause(call, cause):
    with pytest.raises(rd.InputError, match=cause):
        call(rigged()[1])
