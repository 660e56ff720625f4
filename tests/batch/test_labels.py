"""Masks, boxes, points, camera samplers and normalising."""

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco_masks

import renderer as rd
from renderer.formats.masks import Region

SIZE = (61, 43)


def test_a_half_covered_square_is_half_visible():
    scene, square = rd.Scene(), rd.box((2, 2, 0.01))
    front = scene.add(square, rd.translation(1, 0, 1), id=7, name="front")
    scene.add(square, rd.translation(-1, 0, -1), parent=front, id=-3)
    scene.add(rd.box(0.5), rd.translation(1, 0, -2), id=9)
    scene.add(rd.box(), rd.translation(50, 0, 0), id=11)
    scene.add(square, visible=False)
    labels = rd.render_labels(scene, rd.Camera.orthographic((0, 0, 5), height=4), size=(60, 40))
    assert {id: label.visible_fraction for id, label in labels.items()} == {-3: 0.5, 7: 1, 9: 0}
    assert (labels[-3].visible_box, labels[-3].full_box) == ((20, 10, 10, 20), (20, 10, 20, 20))
    assert (labels[9].visible_box, labels[7].name) == (None, "front")


def test_full_masks_are_those_of_each_node_alone_in_fewer_frames():
    scene, places = rd.Scene(), np.random.default_rng(1).uniform(-3, 3, (30, 3))
    nodes = [scene.add(rd.box((1, 0.7, 0.5)), rd.translation(place)) for place in places]
    nodes.append(scene.add(rd.Points([(0, 0, 0)], size=15)))
    camera = rd.Camera.look_at((1, 2, 12))
    frame = rd.render(scene, camera, size=SIZE, outputs="instance")
    with rd.Renderer() as renderer:
        labels = rd.render_labels(scene, camera, size=SIZE, renderer=renderer)
        assert renderer.counters.draws < len(nodes)
    assert np.array_equal(sum(label.visible_mask for label in labels.values()), frame.instance != 0)
    for node in nodes:
        alone = rd.Scene()
        alone.add(node.mesh, node.matrix)
        assert np.array_equal(labels[node.id].full_mask, rd.render(alone, camera, size=SIZE, outputs="depth").depth > 0)
    for id, mask in frame.masks().items():
        assert np.array_equal(mask, frame.instance == id)
        assert frame.boxes()[id] == labels[id].visible_box == cv2.boundingRect(mask.astype(np.uint8))


@pytest.mark.parametrize("share", [0, 0.0005, 0.5, 0.9995, 1])
def test_run_lengths_are_those_of_pycocotools(share):
    mask = np.random.default_rng(2).random((170, 131)) < share
    region, theirs = Region.of(mask), coco_masks.encode(np.asfortranarray(mask, np.uint8))
    assert region.run_lengths() == {"size": [170, 131], "counts": theirs["counts"].decode()}
    assert np.array_equal(region.mask, mask)
    assert (region.box or (0, 0, 0, 0)) == cv2.boundingRect(mask.astype(np.uint8))


@pytest.mark.parametrize("place", [rd.Camera.look_at, rd.Camera.orthographic])
def test_depth_goes_back_to_points_on_the_surface(place):
    frame = rd.render(rd.box((1, 2, 3)), place((4, 3, 5), (0.2, 0, 0)), size=SIZE, outputs="depth")
    assert np.allclose((np.abs(frame.points()) / (0.5, 1, 1.5)).max(axis=1), 1, atol=5e-3)
    assert np.allclose(frame.points("opencv")[:, 2], frame.depth[frame.depth != 0])
    assert np.allclose(frame.points("view"), frame.points("opencv") * (1, -1, -1))


def directions(cameras, centre=(0, 0, 0)):
    eyes = np.array([camera.eye for camera in cameras]) - centre
    return eyes / np.linalg.norm(eyes, axis=1, keepdims=True)


@pytest.mark.parametrize("sampler", [rd.Camera.sphere, rd.Camera.random])
def test_samplers_cover_their_band_by_area_and_see_the_whole_scene(sampler):
    scene = rd.Scene()
    scene.add(rd.box((1, 2, 3)), rd.translation(5, 0, 1))
    scene.up = "z"
    cameras = sampler(scene, 1600, elevation=(0, 90))
    found = directions(cameras, (5, 0, 1))
    assert found[:, 2].min() >= 0
    assert np.allclose(found.mean(axis=0), (0, 0, 0.5), atol=0.06)
    pixels = np.vstack([camera.project(scene.outline().T, (100, 100)) for camera in cameras[::4]])
    assert 43 < np.abs(pixels - 49.5).max() <= 45.001


def test_sphere_cameras_keep_apart_and_random_ones_follow_their_seed():
    scene = rd.Scene()
    even = directions(rd.Camera.sphere(scene, 24))
    assert np.degrees(np.arccos((even @ even.T - 2 * np.eye(24)).max())) > 35
    first, more, other = (directions(rd.Camera.random(scene, n, seed=seed)) for n, seed in ((3, 1), (5, 1), (3, 2)))
    assert np.array_equal(first, more[:3])
    assert not np.allclose(first, other)
    with pytest.raises(rd.InputError, match="elevation"):
        rd.Camera.sphere(scene, elevation=(60, 0))


def test_normalising_is_one_root_transform_that_keeps_the_ids_and_the_picture():
    scene = rd.Scene()
    scene.environment = None
    glass = rd.Material(transmission=0.5, thickness=10, attenuation_distance=20, attenuation_color="teal")
    node = scene.add(rd.box((10, 20, 40), material=glass), rd.translation(100, 0, 0), id=5)
    scene.add(rd.box(15), rd.translation(0, 0, -5), parent=node)
    scene.add(rd.PointLight((140, 30, 50), intensity=9000, range=200))
    before = rd.render(scene, size=SIZE, outputs=("color", "instance"))
    world_from_file = rd.normalize(scene, size=2)
    assert np.allclose(world_from_file, rd.scaling(1 / 20) @ rd.translation(-100, 0, 0))
    assert np.allclose(scene.bounds, [(-0.375, -0.5, -1), (0.375, 0.5, 1)])
    assert np.array_equal(node.matrix, rd.translation(100, 0, 0))
    after = rd.render(scene, size=SIZE, outputs=("color", "instance"))
    assert np.array_equal(after.instance, before.instance)
    assert before.color[..., :3].max() > 100
    assert np.abs(after.color.astype(int) - before.color).max() <= 2
    assert glass.attenuation_distance == 20
