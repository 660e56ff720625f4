"""Different routes to the same picture."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import renderer as rd
from renderer.pipeline.renderer import default_renderer
from tests.picture.checks import assert_alike, assert_identical
from tests.picture.props import DATA, EVERYTHING, SIZE, card, head_on, pose, scene_of, still_life, unlit

CAMERA = rd.Camera.look_at((1.5, 1.2, 4), yfov=42)


def shot(scene, camera=CAMERA, **settings):
    return rd.render(scene, camera, **{"size": SIZE, "outputs": EVERYTHING} | settings)


def test_many_views_are_the_single_views(samples):
    scene = still_life(1)
    cameras = [*rd.Camera.orbit(scene, count=3), rd.Camera.orthographic((1, 3, 2)), rd.Camera.look_at((0.2, 0.1, 0.5))]
    frames = rd.render_views(scene, cameras, size=SIZE, outputs=EVERYTHING, samples=samples, background="environment")
    assert frames.color.shape == (5, SIZE[1], SIZE[0], 4)
    for frame, camera in zip(frames, cameras, strict=True):
        assert_identical(frame, shot(scene, camera, samples=samples, background="environment"))


@pytest.mark.parametrize("count", [1, 4, 11])
def test_views_that_are_read_as_a_gpu_reads_them_are_the_same(count, monkeypatch):
    scene, away = still_life(1), rd.Camera.look_at((0, 0, 50), (0, 0, 60))
    cameras = [*rd.Camera.orbit(scene, count), away, CAMERA]
    with pytest.warns(rd.RendererWarning, match=f"1 of {count + 2} views are empty. In view {count}"):
        expected = rd.render_views(scene, cameras, size=SIZE, outputs=EVERYTHING)
    monkeypatch.setattr(default_renderer()._context, "is_software", False)
    for outputs in ("depth", EVERYTHING):
        with pytest.warns(rd.RendererWarning, match=f"In view {count}"):
            frames = rd.render_views(scene, cameras, size=SIZE, outputs=outputs)
        assert_alike(frames.outputs, {name: expected.outputs[name] for name in frames.outputs})


@pytest.mark.parametrize(
    "between",
    [
        {},
        {"size": (19, 33)},
        {"samples": 1, "background": "red"},
        {"tone_mapping": "aces", "exposure": 4},
        {"shading": "unlit"},
    ],
    ids=str,
)
def test_a_b_a_gives_a(between):
    scene = still_life(1)
    first = shot(scene)
    kept = pickle.loads(pickle.dumps(first))
    assert not np.array_equal(shot(still_life(2), **between).color, first.color)
    shot(scene, rd.Camera.look_at((-3, 1, -2)), **between)
    assert_identical(shot(scene), kept)
    assert_identical(first, kept)


def test_a_pickled_scene_draws_the_same():
    scene = still_life(3)
    before = pickle.dumps(scene)
    expected = shot(scene)
    for stored in (before, pickle.dumps(scene)):
        assert_identical(shot(pickle.loads(stored)), expected)


def test_editing_a_pickled_copy_leaves_the_original_alone():
    scene = still_life(3)
    expected, twin = shot(scene), pickle.loads(pickle.dumps(scene))
    for node in twin.nodes:
        if node.mesh is not None:
            node.mesh.update(positions=node.mesh.positions * 0.7)
    assert not np.array_equal(shot(twin).depth, expected.depth)
    assert_identical(shot(scene), expected)


@pytest.mark.parametrize("samples", [4, 8])
def test_data_does_not_depend_on_samples(samples):
    scene = still_life(4)
    expected, frame = shot(scene, samples=1), shot(scene, samples=samples)
    for name in DATA:
        assert_array_equal(frame.outputs[name], expected.outputs[name])


@pytest.mark.parametrize(
    "outputs", [*combinations(EVERYTHING, 1), ("instance", "color"), ("hdr", "depth")], ids="+".join
)
def test_an_output_does_not_depend_on_which_others_are_asked_for(outputs, samples):
    scene = still_life(4)
    frame = shot(scene, outputs=outputs, samples=samples)
    assert set(frame.outputs) == set(outputs)
    assert_alike(shot(scene, samples=samples).outputs, frame.outputs)


def test_ids_of_any_size_and_sign_come_back_exactly(samples):
    ids = [1, -1, 255, 256, 2**24 + 1, 2**31 - 1, -(2**31), 0x7FC00001, -8388607]
    scene = scene_of()
    for index, node_id in enumerate(ids):
        scene.add(card(size=(5, 29), centre=(5 * index - 20, 0)), id=node_id)
    assert head_on(scene, samples=samples).instance[3].tolist() == np.repeat(ids, 5).tolist()
    for node_id in ids:
        alone = scene_of()
        alone.add(card(), id=node_id)
        assert head_on(alone, samples=samples).instance[3, 3] == node_id


def test_nodes_out_of_view_change_nothing():
    scene = still_life(5)
    expected = shot(scene)
    meshes = [node.mesh for node in scene.nodes if node.mesh is not None]
    for index, place in enumerate([(40, 0, 0), (-40, 0, 0), (0, 40, 0), (0, -40, 0), (3, 3, 9), (1e6, 0, 1e6)] * 2):
        scene.add(meshes[index % len(meshes)], rd.translation(place))
    assert_alike(shot(scene).outputs, expected.outputs)


def test_a_narrow_view_is_a_crop_of_a_wide_one():
    rng = np.random.default_rng(6)
    scene, box = scene_of(), rd.box((0.5, 0.1, 0.2), material=unlit())
    for _ in range(300):
        scene.add(box, pose(rng, reach=3))
    camera_from_world = rd.translation(0, 0, 5)
    wide, narrow = (
        rd.render(
            scene, rd.Camera.from_opencv([[60, 0, cx], [0, 60, cy], [0, 0, 1]], camera_from_world, size), outputs=DATA
        )
        for cx, cy, size in [(48, 32, (97, 65)), (8, 12, (23, 17))]
    )
    assert_alike(narrow.outputs, {name: array[20:37, 40:63] for name, array in wide.outputs.items()})


@pytest.mark.filterwarnings("ignore:The frame is empty")
def test_a_batched_crowd_is_its_nodes_drawn_alone():
    rng = np.random.default_rng(7)
    small, big = [rd.box(0.3), rd.sphere(0.2, 8), rd.cylinder(0.1, 0.4, 6)], rd.sphere(0.35, 96)
    meshes = [
        small[index % 3].with_material(rd.Material(rng.uniform(0.2, 1, 3), *rng.uniform(0.2, 1, 2)))
        for index in range(200)
    ]
    meshes += [big] * 5 + [small[0]] * 20
    scene = scene_of(rd.PointLight((1, 3, 3), 30), environment=rd.Environment())
    nodes = [scene.add(mesh, pose(rng, 1.5, mirrored=rng.random() < 0.3)) for mesh in meshes]
    together = shot(scene, samples=1)

    expected = {name: np.zeros_like(array) for name, array in together.outputs.items()}
    for node in nodes:
        alone = scene_of(scene.nodes[0].light, environment=scene.environment)
        alone.add(node.mesh, node.matrix, id=node.id)
        frame = shot(alone, samples=1)
        wins = (frame.instance > 0) & ((expected["instance"] == 0) | (frame.depth < expected["depth"]))
        for name, array in expected.items():
            array[wins] = frame.outputs[name][wins]
    assert len(np.unique(together.instance)) > 60
    assert_alike(together.outputs, expected)
