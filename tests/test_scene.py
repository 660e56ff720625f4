"""The scene graph, and what wrong arguments are told. No GL."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd

TRIANGLE = np.eye(3), [[0, 1, 2]]


def test_ids_count_from_one_skip_given_ones_and_are_never_reused():
    scene = rd.Scene()
    nodes = [scene.add(), scene.add(id=2), scene.add(), scene.add(id=-5)]
    scene.remove(nodes[2])
    assert scene.add().id == 4
    assert [node.id for node in scene.nodes] == [1, 2, -5, 4]
    assert scene.node(-5) == nodes[3]


def test_world_matrices_follow_parents_and_pivots():
    scene = rd.Scene()
    arm = scene.add(None, rd.rotation("z", 90), pivot=(1, 0, 0))
    hand = scene.add(None, rd.translation(3, 0, 0), arm)
    assert_allclose(hand.world_matrix[:3, 3], (1, 2, 0), atol=1e-12)
    scene.set_matrices([hand, arm], [rd.translation(2, 0, 0), rd.scaling(5)])
    assert_allclose(hand.world_matrix[:3, 3], (6, 0, 0))
    hand.parent = None
    assert_allclose(hand.world_matrix[:3, 3], (2, 0, 0))


def test_removing_takes_the_subtree_and_spoils_its_handles():
    scene = rd.Scene()
    top, other = scene.add(), scene.add()
    leaf = scene.add(parent=scene.add(parent=top))
    scene.set_matrices([leaf], [np.eye(4)])
    scene.remove(top)
    newcomers = [scene.add() for _ in range(3)]
    assert scene.nodes == (other, *newcomers)
    for use in (lambda: leaf.matrix, lambda: scene.set_matrices([leaf], [np.eye(4)]), lambda: scene.add(parent=top)):
        with pytest.raises(rd.InputError, match="removed"):
            use()


def test_bounds_are_of_visible_vertices_that_faces_use():
    scene = rd.Scene()
    mesh = rd.Mesh([*np.eye(3), (99, 99, 99)], [[0, 1, 2]])
    scene.add(mesh, rd.translation(1, 0, 0))
    group = scene.add(visible=False)
    scene.add(mesh, rd.scaling(-4), group)
    assert_allclose(scene.bounds, [(1, 0, 0), (2, 1, 1)])
    group.visible = True
    mesh.update(positions=2 * mesh.positions)
    assert_allclose(scene.bounds, [(-8, -8, -8), (3, 2, 2)])


def test_a_deep_chain_resolves_and_pickles():
    scene, count = rd.Scene(), 5000
    scene.add_many([None] * count, np.tile(rd.translation(1, 0, 0), (count, 1, 1)), np.arange(count) - 1)
    assert pickle.loads(pickle.dumps(scene)).nodes[-1].world_matrix[0, 3] == count


def test_a_scene_can_be_added_to_another():
    part, scene = rd.Scene(), rd.Scene()
    first = part.add(rd.box())
    assert scene.add(part, id=7).mesh is first.mesh
    part.add(rd.sphere(), rd.translation(0, 2, 0), first, name="head")
    root = scene.add(part, rd.translation(5, 0, 0))
    assert scene.node("head").parent.parent == root
    assert_allclose(scene.node("head").world_matrix[:3, 3], (5, 2, 0))


def test_arrays_are_copied_in_and_cannot_be_edited_behind_the_scenes_back():
    positions = np.eye(3)
    scene = rd.Scene()
    scene.add(rd.Mesh(positions, [[0, 1, 2]], colors=np.eye(3)))
    positions[0] = 7
    for node in (scene.nodes[0], pickle.loads(pickle.dumps(scene)).nodes[0]):
        assert node.mesh.positions.max() == 1
        for array in (node.matrix, node.mesh.positions, node.mesh.faces, node.mesh.colors):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0


def test_a_refused_update_changes_nothing():
    mesh = rd.Mesh(*TRIANGLE)
    with pytest.raises(rd.InputError):
        mesh.update(positions=2 * np.eye(3), colors=np.ones((2, 3)))
    assert (mesh.positions.max(), mesh.revision) == (1, 0)


def own_ancestor(scene):
    top = scene.add()
    top.parent = scene.add(parent=top)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: rd.Mesh(np.zeros((3, 2)), [[0, 1, 2]]), r"positions must have shape \(N, 3\)"),
        (lambda _: rd.Mesh([[0, 0, 0], [0, np.nan, 0]], []), "positions holds NaN.*row 1"),
        (lambda _: rd.Mesh(np.eye(3), [[0, 1, 3]]), "faces holds the index 3"),
        (lambda _: rd.Mesh(np.eye(3), [[0.0, 1, 2]]), "faces must hold integers"),
        (lambda _: rd.Mesh(*TRIANGLE, uvs=np.zeros((5, 2))), "uvs has 5 rows"),
        (lambda _: rd.Mesh(*TRIANGLE, colors=200.0 * np.eye(3)), "colors must be floats from 0 to 1"),
        (lambda _: rd.Mesh(*TRIANGLE, material="red"), "material must be a Material"),
        (lambda _: rd.Mesh(*TRIANGLE).update(positions=np.zeros((4, 3))), r"shape \(3, 3\)"),
        (lambda _: rd.Points(np.eye(3), size=0), "size"),
        (lambda _: rd.Material(roughness=2), "roughness"),
        (lambda _: rd.Material(shading="toon"), "shading"),
        (lambda _: rd.Material(base_color_texture="wood.png"), "texture"),
        (lambda _: rd.DirectionalLight((0, 0, 0)), "direction"),
        (lambda scene: scene.add(id=0), "id must not be 0"),
        (lambda scene: (scene.add(id=3), scene.add(id=3)), "already taken"),
        (lambda scene: scene.add("model.glb"), "renderer.load"),
        (lambda scene: scene.add(None, rd.translation(1, 2, 3).T), "Transpose"),
        (lambda scene: scene.add(parent=rd.Scene().add()), "parent must be a node of this scene"),
        (lambda scene: scene.set_matrices([scene.add()], np.eye(4)), r"matrices must have shape \(1, 4, 4\)"),
        (own_ancestor, "below it"),
        (lambda _: rd.Camera.look_at((1, 1, 1), (1, 1, 1)), "eye and target"),
        (lambda _: rd.Camera.look_at((1, 1, 1), near=0), "near"),
        (lambda _: rd.Camera.from_matrices(rd.scaling(1, 0, 1), np.diag([1, 1, -1, 1])), "singular"),
        (
            lambda _: rd.Camera.from_matrices(np.eye(4), rd.Camera.look_at((0, 0, 1)).clip_from_view(near=3).T),
            "Transpose",
        ),
        (lambda _: rd.Camera.from_opencv(np.eye(3) * 2, np.eye(4), (4, 4)), "K must be"),
        (lambda _: rd.Camera.from_opencv(np.eye(3), np.eye(4), (4, 4), [0.1, 0, 0]), "distortion"),
        (lambda _: rd.Mesh(*TRIANGLE, colors=[[1, 0, 0], [1], [0]]), "colors must be an array"),
        (lambda _: rd.Mesh(*TRIANGLE, normals=1e300 * np.eye(3)), "normals holds a number that is too large"),
        (lambda _: rd.Texture(np.eye(3), wrap=3), "wrap must be"),
        (lambda scene: rd.render(scene, sample=1), "Did you mean 'samples'"),
        (lambda scene: rd.render(scene, size=640), "size must be"),
        (lambda scene: rd.render(scene, rd.Camera.orbit(scene)), "render_views"),
        (lambda scene: rd.render_views(scene, []), "cameras"),
    ],
)
def test_a_wrong_argument_is_named(call, words):
    with pytest.raises(rd.InputError, match=words):
        call(rd.Scene())


def test_a_misspelt_field_is_not_swallowed():
    with pytest.raises(AttributeError, match="roughness"):
        rd.Material().roughnes = 0.2
