import math
import pickle

import numpy as np
import pytest

from renderer.errors import RendererWarning
from renderer.maths.transforms import rotation, scaling, translation
from renderer.scene.camera import Camera
from renderer.scene.lights import DirectionalLight, PointLight, SpotLight
from tests.formats.gltf_files import GltfFile


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def test_nodes_keep_their_order_names_and_transforms(file):
    mesh, matrix = file.mesh(), translation(1, 2, 3) @ rotation("x", 30)
    file.add("nodes", name="child", mesh=mesh, matrix=matrix.T.ravel().tolist())
    file.add(
        "nodes", name="parent", mesh=mesh, children=[0], translation=[4, 5, 6], rotation=[0, 0, 2, 2], scale=[-1, 2, 3]
    )
    child, parent = pickle.loads(pickle.dumps(file.load())).nodes
    assert (child.id, child.name, child.parent, parent.id, parent.name) == (1, "child", parent, 2, "parent")
    assert child.mesh is parent.mesh
    expected = translation(4, 5, 6) @ rotation("z", 90) @ scaling(-1, 2, 3) @ matrix
    np.testing.assert_allclose(child.world_matrix, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("fields", "drawn"),
    [
        ({}, [True, True, True]),
        ({"scenes": [{"nodes": [0]}, {"nodes": [1]}]}, [True, False, False]),
        ({"scenes": [{"nodes": [0]}, {"nodes": [1, 2]}], "scene": 1}, [False, True, True]),
        ({"scenes": [{}]}, [False, False, False]),
    ],
)
def test_which_scene_is_shown(file, fields, drawn):
    file.json |= fields | {"nodes": [{"mesh": file.mesh()}, {"mesh": 0, "children": [2]}, {"mesh": 0}]}
    assert [node.mesh is not None for node in file.load().nodes] == drawn


def test_a_file_with_no_nodes_shows_its_meshes(file):
    assert file.load().nodes == ()
    file.mesh(name="alone")
    assert file.load().node("alone").mesh.element_count == 1


def test_a_deep_tree(file):
    file.json["nodes"] = [{"children": [index + 1], "translation": [1, 0, 0]} for index in range(10_000)]
    file.add("nodes", mesh=file.mesh())
    file.add("scenes", nodes=[0])
    assert file.load().bounds[0, 0] == 10_000


def test_a_hidden_node_hides_its_children(file):
    file.add("nodes", children=[1], extensions={"KHR_node_visibility": {"visible": False}})
    file.add("nodes", mesh=file.mesh())
    scene = file.load()
    assert [node.visible for node in scene.nodes] == [False, True]
    assert not scene.bounds.any()


def test_cameras(file):
    lens = {"yfov": math.pi / 2, "znear": 0.5, "aspectRatio": 2}
    file.add(
        "nodes", camera=file.add("cameras", type="perspective", perspective=lens, name="wide"), translation=[1, 2, 3]
    )
    lens = {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 10}
    file.add("nodes", camera=file.add("cameras", type="orthographic", orthographic=lens), name="plan")
    file.add("nodes", camera=file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0, "zfar": 0}))
    wide, plan, loose = file.load().cameras
    assert (wide.name, wide.size, wide.near, wide.far) == ("wide", (1024, 512), 0.5, None)
    np.testing.assert_allclose(wide.eye, (1, 2, 3))
    np.testing.assert_allclose(wide.clip_from_view().diagonal()[:2], (0.5, 1))
    assert (plan.name, plan.size, plan.near, plan.far) == ("plan", (1024, 2048), 0, 10)
    np.testing.assert_allclose(plan.clip_from_view().diagonal()[:2], (1, 0.5))
    assert (loose.size, loose.near, loose.far) == (None, None, None)


def test_a_camera_that_sees_nothing_is_left_out(file):
    file.add("nodes", camera=file.add("cameras", type="perspective", perspective={"yfov": 45}))
    with pytest.warns(RendererWarning, match="camera 0"):
        assert file.load().cameras == []


def test_lights(file):
    lights = [
        {"type": "directional", "color": [0.21586, 0, 1], "intensity": 3},
        {"type": "point", "range": 4},
        {"type": "spot", "spot": {"innerConeAngle": math.pi / 6, "outerConeAngle": float(np.float32(math.pi / 2))}},
    ]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    for index in range(3):
        file.add("nodes", extensions={"KHR_lights_punctual": {"light": index}})
    sun, bulb, spot = (node.light for node in file.load().nodes)
    assert (type(sun), type(bulb), type(spot)) == (DirectionalLight, PointLight, SpotLight)
    assert (sun.direction, sun.intensity, bulb.range, spot.range) == ((0, 0, -1), 3, 4, None)
    assert sun.color == pytest.approx((128 / 255, 0, 1, 1), abs=1e-5)
    assert (spot.inner_angle, spot.outer_angle) == pytest.approx((30, 90))


def test_a_second_content_goes_on_a_child(file):
    file.add("nodes", mesh=file.mesh(), camera=file.add("cameras", type="perspective", perspective={"yfov": 1}))
    own, added = file.load().nodes
    assert (own.mesh.element_count, type(added.content), added.parent) == (1, Camera, own)
