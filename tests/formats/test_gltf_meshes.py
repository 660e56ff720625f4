import numpy as np
import pytest

from renderer.errors import RendererWarning
from renderer.maths.transforms import translation
from renderer.scene.geometry import Lines, Mesh, Points
from tests.formats.gltf_files import TRIANGLE, GltfFile

FIVE = [(x, x * x, 0) for x in range(5)]
UP = [(0, 0, 1)] * 3
UVS = [(0, 0), (1, 0), (0, 0.5)]
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


@pytest.mark.parametrize(
    ("mode", "count", "expected"),
    [
        (1, 4, [[0, 1], [2, 3]]),
        (2, 3, [[0, 1], [1, 2], [2, 0]]),
        (3, 3, [[0, 1], [1, 2]]),
        (4, 3, [[0, 1, 2]]),
        (5, 5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (6, 5, [[1, 2, 0], [2, 3, 0], [3, 4, 0]]),
    ],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_primitive_modes(file, mode, count, expected, indexed):
    order = np.arange(count)[:: -1 if indexed else 1]
    mesh = file.load_mesh(file.primitive(FIVE[:count], order if indexed else None, mode=mode))
    np.testing.assert_array_equal(mesh.segments if mode < 4 else mesh.faces, order[expected])


def test_indexed_points_are_the_rows_that_they_name(file):
    points = file.load_mesh(file.primitive(FIVE, [4, 1], mode=0, COLOR_0=np.eye(5, 3)))
    assert (points.positions.tolist(), points.colors.tolist()) == ([[4, 16, 0], [1, 1, 0]], [[0, 0, 0], [0, 1, 0]])


@pytest.mark.parametrize(("mode", "count", "elements"), [(4, 5, 1), (5, 2, 0), (6, 1, 0), (1, 3, 1)])
def test_leftover_indices_warn(file, mode, count, elements):
    with pytest.warns(RendererWarning, match="part of a triangle or line"):
        assert file.load_mesh(file.primitive(FIVE[:count], mode=mode)).element_count == elements


def test_interleaved_accessors(file):
    view = file.view(np.hstack([UVS, TRIANGLE]).astype("f4").tobytes(), byteStride=20)
    uvs = file.add("accessors", bufferView=view, componentType=5126, count=3, type="VEC2")
    positions = file.add("accessors", bufferView=view, byteOffset=8, componentType=5126, count=3, type="VEC3")
    mesh = file.load_mesh(file.primitive(positions, TEXCOORD_0=uvs))
    np.testing.assert_array_equal(mesh.positions, TRIANGLE)
    np.testing.assert_array_equal(mesh.uvs, UVS)


@pytest.mark.parametrize("has_base", [False, True])
def test_sparse_accessors(file, has_base):
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\x09\x02"), "byteOffset": 1, "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([7, 8, 9]).tobytes())},
    }
    positions = file.accessor(TRIANGLE, sparse=sparse)
    if not has_base:
        del file.json["accessors"][positions]["bufferView"]
    assert file.load_mesh(file.primitive(positions)).positions.tolist() == [[0] * 3, [2 * has_base, 0, 0], [7, 8, 9]]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions(file, dtype, normalized):
    limits = np.iinfo(dtype)
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    positions = file.accessor([(limits.min, 51, limits.max)] * 3, dtype, normalized=normalized)
    expected = (np.sign(limits.min), 51 / limits.max, 1) if normalized else (limits.min, 51, limits.max)
    np.testing.assert_allclose(file.load_mesh(file.primitive(positions)).positions[0], expected, rtol=1e-6)


def test_primitives_are_one_mesh_with_neutral_values_where_they_differ(file):
    materials = [file.add("materials", name=name) for name in "ab"]
    mesh = file.load_mesh(
        file.primitive(material=materials[1], NORMAL=UP, COLOR_0=[(0.5, 0, 2)] * 3),
        file.primitive(FIVE, [4, 3, 2, 0, 1, 2], material=materials[0], COLOR_0=[(0, 0, 0, 0.25)] * 5),
        file.primitive(TEXCOORD_0=UVS),
    )
    assert mesh.faces.tolist() == [[0, 1, 2], [7, 6, 5], [3, 4, 5], [8, 9, 10]]
    assert [(start, stop, m.name) for start, stop, m in mesh.parts] == [(0, 1, "b"), (1, 3, "a"), (3, 4, "")]
    assert mesh.colors[[0, 3, 8]].tolist() == [[0.5, 0, 1, 1], [0, 0, 0, 0.25], [1, 1, 1, 1]]
    assert mesh.normals[[0, 3]].tolist() == [[0, 0, 1], [0, 0, 0]]
    assert mesh.uvs[[1, 9]].tolist() == [[0, 0], [1, 0]]
    assert (mesh.color_space, mesh.crease_angle) == ("linear", 0)


def test_joined_indices_outgrow_their_type(file):
    many = np.zeros((40_000, 3))
    assert file.load_mesh(*(file.primitive(many, [0, 1, 39_999]) for _ in range(2))).faces[1, 2] == 79_999


def test_primitives_share_vertices_and_keep_their_order(file):
    pool = file.accessor(FIVE)
    mesh = file.load_mesh(file.primitive(pool, [0, 1, 2]), file.primitive(), file.primitive(pool, [4, 3, 2]))
    assert (len(mesh.positions), mesh.faces.tolist()) == (8, [[0, 1, 2], [5, 6, 7], [4, 3, 2]])


def test_meshes_take_only_their_own_rows_from_a_shared_pool(file):
    pool = file.accessor(FIVE)
    file.mesh(file.primitive(pool, [0, 1, 2]))
    file.mesh(file.primitive(pool, [4, 0, 3]))
    mesh = file.load().nodes[1].mesh
    assert len(mesh.positions) == 3
    np.testing.assert_array_equal(mesh.positions[mesh.faces[0]], [FIVE[4], FIVE[0], FIVE[3]])


def test_one_shape_in_two_materials_is_held_once(file):
    primitive = file.primitive()
    for name in "ab":
        file.mesh(primitive | {"material": file.add("materials", name=name)}, name=name.upper())
    first, second = (node.mesh for node in file.load().nodes)
    assert (first.name, first.material.name, second.name, second.material.name) == ("A", "a", "B", "b")
    assert np.shares_memory(first.positions, second.positions)


@pytest.mark.parametrize(("mapped", "has_normals"), [(False, True), (True, True), (True, False)])
def test_tangents_and_further_uv_sets_are_read_for_the_maps_that_use_them(file, mapped, has_normals):
    material = file.add("materials", **{"normalTexture": {"index": file.texture(), "texCoord": 2}} if mapped else {})
    arrays = {"TANGENT": [(1, 0, 0, -1)] * 3, "TEXCOORD_2": UVS} | ({"NORMAL": UP} if has_normals else {})
    mesh = file.load_mesh(file.primitive(material=material, **arrays))
    assert (mesh.tangents is not None) == (mapped and has_normals)
    np.testing.assert_array_equal(mesh.attribute("uv2"), UVS if mapped else None)


def test_points_and_lines_beside_triangles_go_on_children(file):
    file.add("nodes", mesh=file.mesh(file.primitive(mode=0), file.primitive(), file.primitive(mode=3)))
    file.add("nodes")
    nodes = file.load().nodes
    assert [type(node.mesh) for node in nodes] == [Mesh, type(None), Points, Lines]
    assert nodes[0].children == nodes[2:]


def test_faults_that_can_be_drawn_round_warn(file):
    with pytest.warns(RendererWarning) as caught:
        mesh = file.load_mesh({"attributes": {}}, {"attributes": {}}, file.primitive(NORMAL=[(np.nan, 1, 0), *UP[1:]]))
    assert len(caught) == 2
    assert mesh.normals[:2].tolist() == [[0, 0, 0], [0, 0, 1]]


def test_default_morph_weights_shape_the_mesh_and_a_node_overrides_them(file):
    targets = [{"POSITION": file.accessor([offset] * 3)} for offset in ((4, 0, 0), (0, 0, 8))]
    mesh = file.mesh(file.primitive(targets=targets), weights=[0.5, 0.25])
    file.add("nodes", mesh=mesh)
    file.add("nodes", mesh=mesh, weights=[0, -1])
    assert [node.world_positions[1].tolist() for node in file.load().nodes] == [[4, 0, 2], [2, 0, -8]]


@pytest.mark.parametrize("own_scale", [3, 0])
def test_a_skinned_mesh_follows_its_joints_and_not_its_node(file, own_scale):
    joints = file.accessor([(0, 99, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0)], "uint8")
    weights = [(1, 0, 0, 0), (1, 0, 0, 0), (0.5, 0.5, 0, 0)]
    mesh = file.mesh(file.primitive(JOINTS_0=joints, WEIGHTS_0=weights, NORMAL=[(1, 0, 0)] * 3))
    file.add("nodes", mesh=mesh, skin=0, translation=[50, 0, 0], scale=[own_scale] * 3)
    file.add("nodes", translation=[0, 0, 5], children=[2])
    file.add("nodes", translation=[1, 0, 0], rotation=QUARTER_TURN)
    file.add("skins", joints=[1, 2], inverseBindMatrices=file.accessor([np.eye(4), translation(-1, 0, 0).T]))
    (node,) = (node for node in file.load().nodes if node.mesh)
    np.testing.assert_allclose(node.world_positions, [(0, 0, 5), (1, 1, 5), (0, 0, 5)], atol=1e-12)
