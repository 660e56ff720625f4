"""Skinned and morphed meshes look like the same meshes deformed here, in float64."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_everywhere, assert_identical, assert_matches_reference, assert_shows
from tests.picture.props import (
    CARD_UVS,
    DATA,
    MIDDLE,
    QUAD,
    TOWARDS,
    card,
    head_on,
    looking,
    nearest_texture,
    pose,
    scene_of,
    soup,
    unlit,
)
from tests.picture.reference import Surface, rasterise


def skinned(mesh, joints, weights, matrices, scene=None, parent=None):
    """The mesh, bound at the origin to joints that then stand at these matrices."""
    scene = scene_of() if scene is None else scene
    node = scene.add(mesh.with_skinning(joints, weights))
    nodes = [scene.add(None, matrix, parent) for matrix in matrices]
    node.skin = rd.Skin(nodes, np.tile(np.eye(4), (len(nodes), 1, 1)))
    return scene


def rigid(mesh, matrix):
    return skinned(mesh, [[0]] * len(mesh.positions), [[1]] * len(mesh.positions), [matrix])


def blended(matrices, joints, weights):
    return np.einsum("nk,nkij->nij", weights / weights.sum(axis=1, keepdims=True), np.asarray(matrices)[joints])


def through(matrices, positions):
    return np.einsum("nij,nj->ni", matrices[:, :3, :3], positions) + matrices[:, :3, 3]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def assert_draws(scene, surfaces, centre=(0, 0, 0), normal_error=2e-3):
    camera, eye = looking(np.add(centre, (0.5, 0.8, 4)), centre)
    frame = rd.render(scene, camera, size=eye.size, samples=1, outputs=("color", *DATA))
    assert_shows(frame, rasterise(surfaces, eye), normal_error)


def surface(positions, faces, normals=None, node_id=1):
    return Surface(node_id, positions, faces, normals, np.eye(4), True)


def near_rest(rng):
    turn = rd.rotation(rng.normal(size=3), rng.uniform(0, 50))
    return rd.translation(rng.uniform(-0.4, 0.4, 3)) @ turn @ rd.scaling(rng.uniform(0.8, 1.5, 3))


def test_two_bones_bend_a_strip_into_an_elbow():
    positions = [(x, y, 0) for x in (-16, -2, 2, 10) for y in (-2, 2)]
    strip = rd.Mesh(positions, [(0, 2, 3), (0, 3, 1), (4, 6, 7), (4, 7, 5)])
    scene = scene_of(strip.with_skinning([[0]] * 4 + [[1]] * 4, [[1]] * 8))
    shoulder = scene.add(None, rd.translation(-16, 0, 0))
    elbow = scene.add(None, rd.translation(16, 0, 0), shoulder)
    scene.nodes[0].skin = rd.Skin([shoulder, elbow])
    head_on(scene)
    elbow.matrix = rd.translation(16, 0, 3) @ rd.rotation("z", 90)
    expected = np.zeros((24, 40))
    expected[10:14, 4:18], expected[2:10, 18:22] = 10, 7
    assert_allclose(head_on(scene, size=(40, 24)).depth, expected, rtol=1e-6)
    assert_allclose(scene.bounds, [(-16, -2, 0), (2, 10, 3)], atol=1e-12)


@pytest.mark.parametrize(("joint_count", "influences"), [(3, 1), (5, 4), (40, 8), (40, 11)])
@pytest.mark.parametrize("centre", [(0, 0, 0), (4e6, -3e7, 5e5)], ids=["near", "far"])
def test_skinning_after_morphing_matches_float64(joint_count, influences, centre):
    rng = np.random.default_rng(influences)
    mesh = soup(rng, 7, normals=unit(rng.normal(size=(21, 3)) * 0.1 + TOWARDS))
    offsets, turns, shares = rng.normal(size=(3, 21, 3)) / 4, rng.normal(size=(3, 21, 3)) / 20, np.array([0.7, 0, -1.2])
    joints, weights = rng.integers(0, joint_count, (21, influences)), rng.random((21, influences)) ** 2
    matrices = [rd.translation(centre) @ near_rest(rng) for _ in range(joint_count)]
    targets = [rd.MorphTarget(*pair) for pair in zip(offsets, turns, strict=True)]
    scene = skinned(mesh.with_targets(targets, shares), joints, weights, matrices)
    scene.nodes[0].matrix = rd.scaling(0)

    each = blended(matrices, joints, weights)
    positions = through(each, mesh.positions + np.tensordot(shares, offsets, 1))
    normals = np.einsum("nji,nj->ni", np.linalg.inv(each[:, :3, :3]), mesh.normals + np.tensordot(shares, turns, 1))
    assert_allclose(scene.nodes[0].world_positions, positions, rtol=0, atol=1e-6)
    assert_allclose(scene.bounds, [positions.min(axis=0), positions.max(axis=0)], rtol=0, atol=1e-6)
    baked = scene_of(rd.Mesh(positions, mesh.faces, unit(normals)))
    camera = rd.Camera.look_at(np.add(centre, (0.5, 0.8, 4)), centre)
    actual, expected = (rd.render(each, camera, size=(61, 47), outputs=DATA) for each in (scene, baked))
    assert expected.instance.sum() > 100
    assert_array_equal(actual.instance, expected.instance)
    assert_allclose(actual.depth, expected.depth, rtol=2e-5)
    assert_allclose(actual.normal, expected.normal, atol=2e-3)


def test_a_mesh_that_was_bound_far_from_the_origin_keeps_its_shape():
    centre, mesh = np.array([3e7, 1e6, -2e7]), soup(np.random.default_rng(2))
    scene = scene_of(rd.Mesh(mesh.positions + centre, mesh.faces).with_skinning([[0]] * 15, [[1]] * 15))
    joint = scene.add(None, rd.translation(centre))
    scene.nodes[0].skin = rd.Skin([joint])
    joint.matrix = rd.translation(centre) @ rd.rotation("z", 70)
    assert_draws(scene, [surface(mesh.positions @ rd.rotation("z", 70)[:3, :3].T + centre, mesh.faces)], centre)


def test_each_of_two_thousand_joints_in_a_chain_moves_its_own_pixel():
    count, width = 2000, 50
    centres = np.column_stack([np.arange(count) % width - 24.5, 19.5 - np.arange(count) // width, np.zeros(count)])
    positions = (centres[:, None] + card(size=(1, 1)).positions).reshape(-1, 3)
    mesh = rd.Mesh(positions, (QUAD + 4 * np.arange(count)[:, None, None]).reshape(-1, 3))
    scene = scene_of(mesh.with_skinning(np.arange(count).repeat(4)[:, None], np.ones((4 * count, 1))))
    joints = scene.add_many([None] * count, np.tile(np.eye(4), (count, 1, 1)), np.arange(count) - 1)
    scene.nodes[0].skin = rd.Skin(joints)
    scene.set_matrices(joints, np.tile(rd.translation(0, 0, -0.01), (count, 1, 1)))
    assert_allclose(head_on(scene, size=(width, 40)).depth.ravel(), 10.01 + 0.01 * np.arange(count), rtol=1e-5)


@pytest.mark.parametrize("double_sided", [False, True])
def test_joints_that_mirror_keep_the_front_in_front(double_sided):
    box = rd.box((1.5, 1, 2), material=rd.Material(double_sided=double_sided))
    matrix = pose(np.random.default_rng(3), reach=0, mirrored=True)
    assert_draws(rigid(box, matrix), [Surface(1, box.positions, box.faces, box.normals, matrix, double_sided)])


def test_a_two_sided_mesh_of_which_a_part_is_mirrored_is_lit_from_the_side_that_is_seen():
    mesh = soup(np.random.default_rng(4), 6)
    joints, matrices = np.arange(18)[:, None] // 12, [np.eye(4), rd.scaling(-1, 1, 1)]
    positions = through(np.array(matrices)[joints[:, 0]], mesh.positions)
    assert_draws(skinned(mesh, joints, np.ones((18, 1)), matrices), [surface(positions, mesh.faces)])


def test_flat_normals_are_those_of_the_posed_faces():
    rng, box = np.random.default_rng(5), rd.box(1.5)
    corners, places = np.unique(box.positions, axis=0, return_inverse=True)
    faces, offsets = places.ravel()[box.faces], rng.normal(size=(8, 3)) / 3
    mesh = rd.Mesh(corners, faces, crease_angle=0).with_targets([rd.MorphTarget(offsets)], [0.6])
    joints, weights, matrices = rng.integers(0, 4, (8, 2)), rng.random((8, 2)), [near_rest(rng) for _ in range(4)]
    positions = through(blended(matrices, joints, weights), corners + 0.6 * offsets)
    assert_draws(skinned(mesh, joints, weights, matrices), [surface(positions, faces)])


def test_smooth_normals_are_made_again_for_a_target():
    sphere = rd.sphere(1, 24)
    stretch = (1.6, 0.7, 1)
    mesh = rd.Mesh(sphere.positions, sphere.faces, crease_angle=180)
    morphed = mesh.with_targets([rd.MorphTarget(sphere.positions * stretch - sphere.positions)], [1])
    baked = rd.Mesh(sphere.positions * stretch, sphere.faces, crease_angle=180)
    actual, expected = (
        rd.render(each, looking((1, 1, 4))[0], size=(45, 29), outputs="normal") for each in (morphed, baked)
    )
    assert_allclose(actual.normal, expected.normal, atol=2e-3)


def test_nodes_that_share_a_mesh_each_have_their_own_joints_and_weights():
    rng, scene, surfaces = np.random.default_rng(6), scene_of(), []
    offsets, joints, weights = rng.normal(size=(70, 9, 3)) / 9, rng.integers(0, 3, (9, 2)), rng.random((9, 2))
    loose = soup(rng, 3, crease_angle=0)
    mesh = loose.with_targets([rd.MorphTarget(each) for each in offsets]).with_skinning(joints, weights)
    mesh = mesh.with_material([rd.Part(0, 1, rd.Material("red")), rd.Part(1, 3, unlit())])
    for has_skin in (True, False, True):
        node, matrices = scene.add(mesh, pose(rng)), [near_rest(rng) for _ in range(3)]
        node.morph_weights = rng.random(70) * (rng.random(70) < 0.2)
        if has_skin:
            node.skin = rd.Skin([scene.add(None, matrix) for matrix in matrices], [np.eye(4)] * 3)
        each = blended(matrices if has_skin else [node.matrix] * 3, joints, weights)
        positions = through(each, loose.positions + np.tensordot(node.morph_weights, offsets, 1))
        surfaces.append(surface(positions, loose.faces, node_id=node.id))
    assert_draws(scene, surfaces)
    assert_draws(pickle.loads(pickle.dumps(scene)), surfaces)


def test_targets_that_each_move_a_few_vertices_take_little_memory():
    rng, ball = np.random.default_rng(9), rd.sphere(1, 96)
    patches = [start + np.arange(40) for start in rng.integers(0, len(ball.positions) - 40, 300)]
    weights, positions = rng.uniform(-0.3, 0.3, 300) * (rng.random(300) < 0.3), ball.positions.astype(float)
    for patch, weight in zip(patches, weights, strict=True):
        positions[patch] += weight * ball.positions[patch]
    mesh = rd.Mesh(ball.positions, ball.faces, ball.normals)
    scene = scene_of(mesh.with_targets([rd.MorphTarget(ball.positions[p], vertices=p) for p in patches], weights))
    camera, settings = looking((1, 1, 4))[0], {"size": (45, 29), "outputs": "depth"}
    expected = rd.render(rd.Mesh(positions, ball.faces), camera, **settings).depth
    with rd.Renderer() as gpu:
        assert_allclose(gpu.render(scene, camera, **settings).depth, expected, rtol=2e-5)
        assert gpu.counters.uploaded_bytes < 2 * 300 * len(positions)


def test_a_target_fades_vertex_colours():
    mesh = card(unlit(), colors=[(1.0, 0.0, 0.0)] * 4)
    scene = scene_of(mesh.with_targets([rd.MorphTarget(colors=[(0, 0, 0, -1)] * 4)], [0.4]))
    assert_everywhere(head_on(scene).color, (255, 0, 0, 153))


def test_targets_move_uvs_and_colours():
    material = unlit(base_color_texture=nearest_texture(np.array([[(255, 255, 0), (0, 255, 255)]], np.uint8), uv_set=1))
    mesh = card(material, uvs=CARD_UVS, extra_uvs=[[(0.25, 0.5)] * 4], colors=[(1.0, 0.0, 1.0)] * 4)
    target = rd.MorphTarget(uvs=[(9, 9)] * 4, extra_uvs=[[(1, 0)] * 4], colors=[(0, 0.5, -4)] * 4)
    scene = scene_of(mesh.with_targets([target]))
    assert_everywhere(head_on(scene).hdr, (1, 0, 0, 1))
    scene.nodes[0].morph_weights = [0.5]
    assert_everywhere(head_on(scene).hdr, (0, 0.25, 0, 1))


@pytest.mark.parametrize("way", ["joint", "tangents", "made"])
def test_a_normal_map_turns_with_the_surface(way):
    bumps = rd.Material(normal_texture=nearest_texture(np.array([[(220, 90, 200)]], np.uint8)))
    matrix = rd.rotation("y", 50) @ rd.rotation("z", 0 if way == "made" else 70)
    frame = {} if way == "made" else {"normals": [TOWARDS] * 4, "tangents": [(1, 0, 0, 1)] * 4}
    mesh, change = card(bumps, uvs=CARD_UVS, **frame), (matrix[:3, :3] - np.eye(3)).T
    target = rd.MorphTarget(mesh.positions @ change, [change[2]] * 4, [change[0]] * 4)
    deformed = rigid(mesh, matrix) if way == "joint" else scene_of(mesh.with_targets([target], [1]))
    placed = scene_of()
    placed.add(mesh, matrix)
    assert_allclose(head_on(deformed).normal[MIDDLE], head_on(placed).normal[MIDDLE], atol=2e-3)


@pytest.mark.parametrize("kind", [rd.Points, rd.Lines])
def test_points_and_lines_deform(kind):
    start, offsets = np.array([(-9.2, -5.1, 0), (3.3, 1.2, 0), (8.1, -7.3, 0)]), [(0, 9, 0), (0, 0, 0), (2, 0, 1)]
    mesh = kind(start, size=3).with_targets([rd.MorphTarget(offsets)], [1])
    scene = skinned(mesh, [[0], [1], [0]], [[1]] * 3, [np.eye(4), rd.translation(-4, 8, 0)])
    expected = head_on(scene_of(kind(start + offsets + [(0, 0, 0), (-4, 8, 0), (0, 0, 0)], size=3)))
    assert expected.instance.sum() > 15
    assert_array_equal(head_on(scene).instance, expected.instance)


@pytest.mark.parametrize("way", ["joint", "target"])
def test_culling_and_clip_planes_follow_the_pose(way):
    """The mesh is large enough to have its runs of faces culled, were it rigid."""
    sphere = rd.sphere(6, 160)
    away = rd.Mesh(sphere.positions * (-1, 1, -1) + (500, 0, 900), sphere.faces)
    matrix = rd.scaling(-1, 1, -1) @ rd.translation(-500, 0, -900)
    target = rd.MorphTarget(away.positions - sphere.positions)
    scene = rigid(away, matrix) if way == "joint" else scene_of(away.with_targets([target], [-1]))
    expected = head_on(scene_of(sphere)).depth
    for _ in range(3):
        assert_allclose(head_on(scene).depth, expected, atol=2e-3)


def test_a_closed_mesh_that_a_target_turns_inside_out_shows_its_back_faces():
    box = rd.box(8)
    scene = scene_of(box.with_targets([rd.MorphTarget(-2 * box.positions)], [1]))
    assert [head_on(scene).depth[MIDDLE] for _ in range(3)] == pytest.approx([6] * 3)


@pytest.mark.parametrize("way", ["joint", "target"])
def test_shadows_follow_the_pose(way):
    blocker = card(z=4, size=(6, 6), centre=(-14, 0))
    scene = (
        rigid(blocker, np.eye(4))
        if way == "joint"
        else scene_of(blocker.with_targets([rd.MorphTarget([(20, 0, 0)] * 4)]))
    )
    scene.add(card())
    scene.add(rd.DirectionalLight((2, 0, -1), shadows=True, softness=0))
    row, left, right = MIDDLE[0], MIDDLE[1] - 6, MIDDLE[1] + 14
    before = head_on(scene).hdr[row, :, 0]
    if way == "joint":
        scene.nodes[1].matrix = rd.translation(20, 0, 0)
    else:
        scene.nodes[0].morph_weights = [1]
    after = head_on(scene).hdr[row, :, 0]
    assert before[left] == after[right] == 0
    assert min(before[right], after[left]) > 0.01


def test_updating_a_skinned_mesh_is_like_building_it_again():
    mesh, matrix = soup(np.random.default_rng(7), crease_angle=0, normals=[TOWARDS] * 15), rd.scaling(9)
    scene = rigid(mesh, matrix)
    for step in (2, 1.2):
        head_on(scene)
        normals = [TOWARDS] * 15 if step == 2 else None
        scene.nodes[0].mesh.update(positions=mesh.positions * step, normals=normals)
        rebuilt = rd.Mesh(mesh.positions * step, mesh.faces, normals, crease_angle=0)
        assert_identical(head_on(scene), head_on(rigid(rebuilt, matrix)))


def test_a_mesh_with_weights_and_no_skin_is_placed_by_its_node():
    scene, rng = scene_of(), np.random.default_rng(8)
    scene.add(soup(rng).with_skinning([[3]] * 15, [[1]] * 15), pose(rng, 0.2, mirrored=True))
    assert_matches_reference(scene, *looking((0.5, 0.8, 3)))
