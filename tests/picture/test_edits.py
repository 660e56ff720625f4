"""A scene that was drawn and then edited looks like one that was built that way."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as rd
from tests.picture.checks import assert_alike
from tests.picture.props import EVERYTHING, SIZE, pose, soup, still_life

CAMERA = rd.Camera.look_at((1.5, 1.2, 4.5), yfov=42)


def shot(scene):
    return rd.render(scene, CAMERA, size=SIZE, outputs=EVERYTHING, samples=1).outputs


def fresh(content):
    """An equal object that no renderer has seen."""
    if not isinstance(content, rd.Mesh | rd.Points | rd.Lines):
        return content and replace(content)
    shared = {"colors": content.colors, "material": replace(content.material)}
    if isinstance(content, rd.Mesh):
        return rd.Mesh(content.positions, content.faces, content.normals, content.uvs, **shared)
    return type(content)(content.positions, size=content.size, **shared)


def rebuilt(scene):
    twin = rd.Scene()
    twin.environment, twin.up = scene.environment, scene.up

    def copy(nodes, parent):
        for node in nodes:
            made = twin.add(fresh(node.content), node.matrix, parent, node.id, pivot=node.pivot, visible=node.visible)
            copy(node.children, made)

    copy([node for node in scene.nodes if node.parent is None], None)
    return twin


def pick(rng, scene, kind=rd.Mesh):
    nodes = [node for node in scene.nodes if isinstance(node.content, kind)]
    return nodes[rng.integers(len(nodes))]


def move(rng, scene):
    pick(rng, scene).matrix = pose(rng, mirrored=rng.random() < 0.5)


def move_many(rng, scene):
    scene.set_matrices(scene.nodes[::2], [pose(rng, 0.7) for _ in scene.nodes[::2]])


def move_pivot(rng, scene):
    pick(rng, scene).pivot = rng.uniform(-0.5, 0.5, 3)


def toggle(rng, scene):
    node = pick(rng, scene)
    node.visible = not node.visible


def renumber(rng, scene):
    pick(rng, scene).id = int(rng.integers(1000, 2**31))


def add(rng, scene):
    scene.add(soup(rng, 3), pose(rng))


def add_instance(rng, scene):
    scene.add(pick(rng, scene).mesh, pose(rng))


def replace_node(rng, scene):
    node = pick(rng, scene)
    for child in node.children:
        child.parent = None
    scene.remove(node)
    add(rng, scene)


def reparent(rng, scene):
    node = pick(rng, scene)
    node.parent = scene.add(None, pose(rng, 0.5), node.parent)


def swap_mesh(rng, scene):
    pick(rng, scene).mesh = rd.torus(0.6, 0.2, 9, 5)


def deform(rng, scene):
    mesh = pick(rng, scene).mesh
    mesh.update(positions=mesh.positions * rng.uniform(0.6, 1.5, 3) + rng.uniform(-0.4, 0.4, 3))


def paint(rng, scene):
    mesh = pick(rng, scene).mesh
    mesh.update(colors=rng.random((len(mesh.positions), 3)))


def tint(rng, scene):
    material = pick(rng, scene).mesh.material
    material.base_color, material.roughness = rng.random(3), rng.uniform(0.3, 1)


def change_coverage(rng, scene):
    material = pick(rng, scene).mesh.material
    material.opacity, material.double_sided = (0.3 if material.opacity == 1 else 1), not material.double_sided


def swap_material(rng, scene):
    pick(rng, scene).mesh.material = rd.Material(rng.random(3), metallic=1)


def swap_texture(rng, scene):
    mesh = pick(rng, scene).mesh
    mesh.update(uvs=rng.random((len(mesh.positions), 2)))
    mesh.material.base_color_texture = rng.integers(0, 256, (2, 2, 3), np.uint8)


def resize_marks(rng, scene):
    pick(rng, scene, rd.Points | rd.Lines).mesh.size = rng.uniform(4, 6)


def change_light(rng, scene):
    light = pick(rng, scene, rd.PointLight | rd.DirectionalLight).light
    light.intensity, light.color = rng.uniform(2, 9), rng.random(3)


def move_light(rng, scene):
    pick(rng, scene, rd.PointLight).matrix = pose(rng)


def change_environment(rng, scene):
    scene.environment = replace(scene.environment, intensity=rng.uniform(0.3, 2), rotation=rng.uniform(0, 360))


def change_up(rng, scene):
    scene.up = rng.normal(size=3)


EDITS = [
    *(move, move_many, move_pivot, toggle, renumber, add, add_instance, replace_node, reparent, swap_mesh),
    *(deform, paint, tint, change_coverage, swap_material, swap_texture, resize_marks),
    *(change_light, move_light, change_environment, change_up),
]


@pytest.mark.parametrize("edit", EDITS)
def test_one_edit(edit):
    scene = still_life(1)
    shot(scene)
    before = shot(scene)
    edit(np.random.default_rng(2), scene)
    after = shot(scene)
    assert any((after[name] != before[name]).any() for name in after), "the edit cannot be seen"
    assert_alike(after, shot(rebuilt(scene)))


@pytest.mark.parametrize("seed", range(2))
def test_a_random_run_of_edits(seed):
    rng, scene, done = np.random.default_rng(seed), still_life(seed), []
    for _ in range(20):
        for edit in rng.choice(EDITS, rng.integers(1, 4)):
            edit(rng, scene)
            done.append(edit.__name__)
        assert_alike(shot(scene), shot(rebuilt(scene)), f"after {done}")


def crowded(seed):
    """Large enough that nodes which come and go do not have it laid out anew."""
    rng, scene = np.random.default_rng(seed), still_life(seed)
    meshes = [soup(rng, 2, rd.Material(rng.random(3))) for _ in range(30)]
    for mesh in rng.choice(meshes, 150):
        scene.add(mesh, pose(rng, 1.6) @ rd.scaling(0.3), rng.choice([None, None, pick(rng, scene, type(None))]))
    return scene


def remove(rng, scene):
    leaves = [node for node in scene.nodes if isinstance(node.mesh, rd.Mesh) and not node.children]
    scene.remove(leaves[rng.choice([-1, rng.integers(len(leaves))])])


def add_below(rng, scene):
    scene.add(soup(rng, 2), pose(rng, 0.5), pick(rng, scene), pivot=rng.uniform(-0.3, 0.3, 3))


def add_scene(rng, scene):
    other = rd.Scene()
    other.add(rd.box(0.3), pose(rng, 0.5), other.add(soup(rng, 2), pose(rng, 0.5), visible=rng.random() < 0.7))
    scene.add(other, pose(rng))


def add_veil(rng, scene):
    scene.add(soup(rng, 1, rd.Material(rng.random(3), opacity=0.4)), pose(rng))


TURNOVER = [add, add_instance, add_below, add_scene, swap_mesh, remove, remove, remove]


@pytest.mark.parametrize("others", [[], [move, toggle, tint, deform, reparent, add_veil]], ids=["alone", "among edits"])
def test_nodes_come_and_go_in_a_crowd(others):
    rng, scene, done = np.random.default_rng(3), crowded(1), []
    for _ in range(30):
        for edit in rng.choice(3 * TURNOVER + others, rng.integers(1, 4)):
            edit(rng, scene)
            done.append(edit.__name__)
        assert_alike(shot(scene), shot(rebuilt(scene)), f"after {done}")


def test_copies_of_a_crowd_that_gain_different_nodes_stay_apart():
    first = crowded(1)
    shot(first)
    scenes = first, first.at(None)
    for seed, scene in enumerate(2 * scenes):
        add(np.random.default_rng(seed), scene)
        assert_alike(shot(scene), shot(rebuilt(scene)))


def test_a_morphed_mesh_keeps_its_pose_while_others_come_and_go():
    rng, scene, ball = np.random.default_rng(4), crowded(1), rd.sphere(0.4, 8)
    swelling = ball.with_targets([rd.MorphTarget(positions=ball.positions)], [0.8])
    for edit in (lambda *_: scene.add(swelling, pose(rng)), add, remove) * 4:
        edit(rng, scene)
        twin = rd.Scene()
        twin.add(scene)
        assert_alike({"depth": shot(scene)["depth"]}, {"depth": shot(twin)["depth"]})


def test_removing_a_group_removes_what_is_below_it():
    scene = still_life(1)
    before = shot(scene)
    group = pick(np.random.default_rng(0), scene, type(None))
    gone = [node.id for node in group.children]
    scene.remove(group)
    after = shot(scene)
    assert np.isin(before["instance"], gone).any()
    assert not np.isin(after["instance"], gone).any()
    assert_alike(after, shot(rebuilt(scene)))


def test_an_edit_reaches_every_scene_that_shares_the_mesh():
    mesh = rd.sphere(1, 96)
    scenes = [still_life(seed) for seed in (1, 2)]
    for scene in scenes:
        scene.add(mesh)
        shot(scene)
    mesh.update(positions=mesh.positions * (1.5, 0.4, 1))
    mesh.material.base_color = "red"
    for scene in scenes:
        assert_alike(shot(scene), shot(rebuilt(scene)))
