import numpy as np
import pytest

from renderer.errors import LoadError
from renderer.scene.geometry import Lines, Mesh
from renderer.scene.lights import PointLight
from tests.formats.gltf_files import GltfFile


@pytest.fixture
def file(tmp_path):
    file = GltfFile(tmp_path)
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = ["EXT_mesh_gpu_instancing"]
    return file


def instancing(file, **arrays):
    return {"EXT_mesh_gpu_instancing": {"attributes": {name: file.accessor(rows) for name, rows in arrays.items()}}}


def test_an_instance_is_scaled_turned_and_moved_and_then_follows_its_node(file):
    extensions = instancing(file, TRANSLATION=[(0, 0, 5)], ROTATION=[(0, 0, 3, 3)], SCALE=[(2, 3, 1)])
    file.add("nodes", mesh=file.mesh(), translation=[100, 0, 0], scale=[1, 1, 2], extensions=extensions)
    np.testing.assert_allclose(file.load().bounds, [(97, 0, 10), (100, 4, 10)], atol=1e-5)


def test_instances_are_children_that_share_the_geometry(file):
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    extensions = instancing(file, TRANSLATION=np.eye(3)) | {"KHR_lights_punctual": {"light": 0}}
    mesh = file.mesh(file.primitive(), file.primitive(mode=3))
    file.add("nodes", mesh=mesh, name="tree", children=[1], extensions=extensions)
    file.add("nodes", mesh=mesh)
    parent, child, *added = file.load().nodes
    instances = [node for node in added if node.parent == parent]
    assert isinstance(parent.content, PointLight)
    assert [type(node.content) for node in instances] == [Mesh] * 3 + [Lines] * 3
    assert all(node.mesh is child.mesh and node.name == "tree" for node in instances[:3])
    np.testing.assert_array_equal([node.matrix[:3, 3] for node in instances], [*np.eye(3)] * 2)
    assert [type(node.content) for node in added if node.parent == child] == [Lines]


def test_hiding_the_node_hides_its_instances(file):
    hidden = instancing(file, TRANSLATION=[(9, 9, 9)]) | {"KHR_node_visibility": {"visible": False}}
    file.add("nodes", mesh=file.mesh(), extensions=hidden)
    file.add("nodes", mesh=0)
    assert file.load().bounds.tolist() == [[0, 0, 0], [2, 1, 0]]


@pytest.mark.parametrize(("arrays", "count"), [({"_ID": [4, 5]}, 2), ({}, 1)])
def test_instances_without_transforms(file, arrays, count):
    file.add("nodes", mesh=file.mesh(), extensions=instancing(file, **arrays))
    assert [node.matrix.tolist() for node in file.load().nodes if node.mesh] == [np.eye(4).tolist()] * count


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"TRANSLATION": np.eye(3), "SCALE": np.ones((2, 3))}, "node 0's instance attributes differ in length"),
        ({"TRANSLATION": [(0, np.nan, 0)]}, "node 0's instances hold NaN"),
        ({"ROTATION": np.eye(3)}, "must be VEC4"),
    ],
)
def test_bad_instances_are_named(file, arrays, cause):
    file.add("nodes", mesh=file.mesh(), extensions=instancing(file, **arrays))
    with pytest.raises(LoadError, match=cause):
        file.load()


def test_a_small_file_cannot_ask_for_a_billion_instances(file):
    file.add("nodes", mesh=file.mesh(), extensions=instancing(file, _ID=[1]))
    file.json["accessors"][-1]["count"] = 10**9
    with pytest.raises(LoadError, match="past the limit"):
        file.load()
