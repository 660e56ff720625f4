import io

import DracoPy
import numpy as np
import pytest

from renderer.errors import LoadError
from renderer.formats import gltf
from renderer.formats.faults import FormatError
from renderer.formats.gltf.draco_header import declared_counts
from renderer.formats.model_files import ModelFiles
from renderer.scene.geometry import Points
from tests.formats.gltf_files import GltfFile

POSITIONS = np.float32([(0, 0, 0), (4, 0, 0), (4, 2, 1), (0, 2, 0), (-1, 1, 3)])
FACES = np.uint32([(0, 1, 2), (0, 2, 3), (0, 3, 4)])
DRACO = "KHR_draco_mesh_compression"
POSITION_TYPE = 0


@pytest.fixture
def file(tmp_path):
    file = GltfFile(tmp_path)
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = [DRACO]
    return file


def encoded(positions=POSITIONS, faces=FACES, arrays=(), **options):
    generic = dict(enumerate(arrays, 20))
    return DracoPy.encode(positions, faces, quantization_bits=20, generic_attributes=generic or None, **options)


def primitive_of(file, data, position_id=0, corners=FACES.size, attributes=None, **extra):
    """The accessors have no buffer views. Attributes have the ids from 20 up, and integer ones are normalised."""

    def stub(rows, **fields):
        index = file.accessor(rows, str(rows.dtype), **fields)
        del file.json["accessors"][index]["bufferView"]
        return index

    attributes = attributes or {}
    stubs = {
        name: stub(rows, normalized=rows.dtype.kind == "u" and name != "JOINTS_0") for name, rows in attributes.items()
    }
    ids = {"POSITION": position_id} | {name: 20 + place for place, name in enumerate(attributes)}
    extensions = {DRACO: {"bufferView": file.view(data), "attributes": ids}}
    primitive = file.primitive(stub(POSITIONS), extensions=extensions, **stubs, **extra)
    return primitive | ({"indices": stub(np.zeros(corners, np.uint16))} if corners else {})


def packed(file, faces=FACES, attributes=None, options=None, **extra):
    data = encoded(POSITIONS, faces, (attributes or {}).values(), **(options or {}))
    position_id = DracoPy.decode(data).get_attribute_by_type(POSITION_TYPE)["unique_id"]
    return primitive_of(file, data, position_id, attributes=attributes, **extra)


def triangles(positions, faces):
    """As a set that does not depend on the order of the faces, or on which corner comes first."""
    corners = [list(map(tuple, face)) for face in np.round(positions[faces], 3).tolist()]
    return {min(tuple(face[turn:] + face[:turn]) for turn in range(3)) for face in corners}


@pytest.mark.parametrize("options", [{"compression_level": 10}, {"preserve_order": True}, {"create_metadata": True}])
@pytest.mark.parametrize("primitive", [{}, {"mode": 5}, {"corners": None}], ids=["list", "strip", "no indices"])
def test_triangles(file, options, primitive):
    mesh = file.load_mesh(packed(file, options=options, **primitive))
    assert triangles(mesh.positions, mesh.faces) == triangles(POSITIONS, FACES)
    assert declared_counts(memoryview(encoded(**options))) == (5, 3)


def test_attributes_follow_their_vertices_and_take_the_accessors_types(file):
    attributes = {
        "NORMAL": np.float32(np.eye(3)[[0, 1, 2, 1, 0]]),
        "TEXCOORD_0": np.uint16(POSITIONS[:, 1:] * 13107),
        "COLOR_0": np.uint8(np.abs(POSITIONS) * 51),
    }
    mesh = file.load_mesh(packed(file, attributes=attributes, options={"compression_level": 10}))
    order = [np.abs(POSITIONS - position).sum(axis=1).argmin() for position in mesh.positions]
    np.testing.assert_array_equal(mesh.normals, attributes["NORMAL"][order])
    np.testing.assert_allclose(mesh.uvs, mesh.positions[:, 1:] / 5, atol=1e-5)
    np.testing.assert_allclose(mesh.attribute("colors")[:, :3], np.abs(mesh.positions) / 5, atol=1e-5)


def test_joints_and_weights(file):
    attributes = {"JOINTS_0": np.uint8([(1, 0, 0, 0)] * 5), "WEIGHTS_0": np.uint8([(51, 204, 0, 0)] * 5)}
    joints = [file.add("nodes"), file.add("nodes", translation=[0, 50, 0])]
    file.add("nodes", mesh=file.mesh(packed(file, attributes=attributes)), skin=file.add("skins", joints=joints))
    np.testing.assert_allclose(file.load().bounds, [(-1, 10, 0), (4, 12, 3)], atol=1e-4)


def test_plain_attributes_and_morph_targets_go_beside_compressed_ones(file):
    targets = [{"POSITION": file.accessor(POSITIONS)}]
    primitive = packed(file, options={"preserve_order": True}, TEXCOORD_0=POSITIONS[:, :2], targets=targets)
    file.add("nodes", mesh=file.mesh(primitive, weights=[1]))
    scene = file.load()
    np.testing.assert_array_equal(scene.nodes[0].mesh.uvs, POSITIONS[:, :2])
    np.testing.assert_allclose(scene.bounds, [(-2, 0, 0), (8, 4, 6)], atol=1e-4)


@pytest.mark.parametrize("options", [{"compression_level": 10}, {"preserve_order": True}])
def test_point_clouds(file, options):
    colors = np.uint8(np.abs(POSITIONS) * 51)
    file.add("nodes", mesh=file.mesh(packed(file, None, {"COLOR_0": colors}, options, corners=None, mode=0)))
    points = file.load().nodes[0].content
    assert isinstance(points, Points)
    assert sorted(points.positions.round(3).tolist()) == sorted(POSITIONS.tolist())
    np.testing.assert_allclose(points.attribute("colors")[:, :3], np.abs(points.positions) / 5, atol=1e-5)


def test_streams_that_share_accessors_keep_their_own_vertices(file):
    first = primitive_of(file, encoded())
    second = first | {
        "extensions": {DRACO: {"bufferView": file.view(encoded(-POSITIONS)), "attributes": {"POSITION": 0}}}
    }
    mesh = file.load_mesh(first, second)
    assert triangles(mesh.positions, mesh.faces) == triangles(POSITIONS, FACES) | triangles(-POSITIONS, FACES)


def test_the_decoded_count_wins_over_the_accessors(file):
    primitive = packed(file)
    file.json["accessors"][0]["count"] = 4
    assert len(file.load_mesh(primitive).positions) == 5


def with_points(count):
    cloud = encoded(faces=None)
    return cloud[:11] + count.to_bytes(4, "little") + cloud[15:]


@pytest.mark.parametrize(
    ("data", "fields", "cause"),
    [
        (b"PK" * 20, {}, "no Draco header"),
        (b"DRACO\1\1" + encoded()[7:], {}, "version is 1.1"),
        (encoded()[:12], {}, "cut off in its header"),
        (encoded()[:-9], {}, "cut off or damaged"),
        (encoded()[:12] + b"\xff" * 40, {}, "never ends"),
        (encoded(), {"position_id": 3}, "has no attribute 3"),
        (encoded(faces=None), {}, "has no faces"),
        (with_points(2**30), {"mode": 0}, "claims 1073741824 points"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(file, data, fields, cause):
    with pytest.raises(LoadError, match=f"mesh 0: the Draco data in buffer view .*{cause}"):
        file.load_mesh(primitive_of(file, data, **fields))


def test_a_small_file_cannot_ask_for_gigabytes(file):
    primitive = primitive_of(file, with_points(2**30), mode=0)
    file.json["accessors"][0]["count"] = 2**30
    with pytest.raises(LoadError, match="past the limit"):
        file.load_mesh(primitive)


@pytest.mark.parametrize(("faces", "mode"), [(FACES, 4), (None, 0)])
def test_any_damaged_byte_loads_or_is_refused(file, faces, mode):
    stream = encoded(faces=faces, compression_level=7)
    file.add("nodes", mesh=file.mesh(primitive_of(file, stream, mode=mode)))
    whole, refused = file.glb(), 0
    for at in range(whole.index(stream), whole.index(stream) + len(stream)):
        try:
            gltf.read(io.BytesIO(whole[:at] + b"\x7f" + whole[at + 1 :]), ModelFiles(file.folder / "model.glb"))
        except FormatError:
            refused += 1
    assert refused > 20
