import json
import subprocess
import sys

import meshopt
import numpy as np
import pytest

from renderer.errors import LoadError
from tests.formats.gltf_files import GltfFile

RANDOM = np.random.default_rng(0)
POSITIONS = RANDOM.normal(size=(300, 3)).astype(np.float32)
UNITS = POSITIONS / np.linalg.norm(POSITIONS, axis=1, keepdims=True)
COLORS = RANDOM.random((300, 4), np.float32)
FACES = np.arange(298, dtype=np.uint32)[:, None] + np.uint32([0, 1, 2])
BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT, FLOAT = 5120, 5121, 5122, 5123, 5125, 5126


class PackedFile(GltfFile):
    """As gltfpack writes them: the views' own buffer is a fallback that has no bytes."""

    def __init__(self, folder, extension):
        super().__init__(folder)
        self.extension, self.fallback = extension, {"extensions": {extension: {"fallback": True}}}
        self.json["extensionsUsed"] = self.json["extensionsRequired"] = [extension, "KHR_mesh_quantization"]

    def packed(self, rows, component=FLOAT, kind="VEC3", mode="ATTRIBUTES", normalized=False, **packing):
        # Only the newer extension allows version 1 of the attribute codec.
        data = meshopt.encode_gltf_buffer(rows, mode, version=int(self.extension.startswith("KHR")))
        index = self.view(data)
        view = self.json["bufferViews"][index]
        stride = rows.nbytes // len(rows)
        view["extensions"] = {self.extension: view | {"count": len(rows), "byteStride": stride, "mode": mode} | packing}
        view |= {"buffer": 1, "byteOffset": 0, "byteLength": rows.nbytes}
        view |= {"byteStride": stride} if mode == "ATTRIBUTES" else {}
        fields = {"componentType": component, "count": len(rows), "type": kind, "normalized": normalized}
        return self.add("accessors", bufferView=index, **fields)

    def document(self, **buffer):
        document = super().document(**buffer)
        return document | {"buffers": [*document["buffers"], {"byteLength": 2**16, **self.fallback}]}


@pytest.fixture(params=["EXT_meshopt_compression", "KHR_meshopt_compression"])
def file(tmp_path, request):
    return PackedFile(tmp_path, request.param)


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
@pytest.mark.parametrize(("dtype", "component"), [(np.uint16, UNSIGNED_SHORT), (np.uint32, UNSIGNED_INT)])
def test_the_three_modes(file, mode, dtype, component):
    indices = file.packed(FACES.ravel().astype(dtype), component, "SCALAR", mode)
    mesh = file.load_mesh(file.primitive(file.packed(POSITIONS)) | {"indices": indices})
    np.testing.assert_array_equal(mesh.positions, POSITIONS)
    # The triangle codec may start a face at another corner.
    np.testing.assert_array_equal([np.roll(face, -face.argmin()) for face in mesh.faces], FACES)


@pytest.mark.parametrize(("stride", "signed", "unsigned"), [(4, BYTE, UNSIGNED_BYTE), (8, SHORT, UNSIGNED_SHORT)])
def test_the_vertex_filters(file, stride, signed, unsigned):
    bits = 2 * stride
    octahedral = meshopt.encode_filter_oct(np.pad(UNITS, [(0, 0), (0, 1)]), stride, bits)
    colors = meshopt.encode_filter_color(COLORS, stride, bits)
    primitive = file.primitive(
        file.packed(meshopt.encode_filter_exp(POSITIONS, 16), filter="EXPONENTIAL"),
        NORMAL=file.packed(octahedral, signed, normalized=True, filter="OCTAHEDRAL"),
        COLOR_0=file.packed(colors, unsigned, "VEC4", normalized=True, filter="COLOR"),
    )
    mesh = file.load_mesh(primitive)
    np.testing.assert_allclose(mesh.positions, POSITIONS, atol=2e-4)
    np.testing.assert_allclose(mesh.normals, UNITS, atol=6 / 2**bits)
    np.testing.assert_allclose(mesh.attribute("colors"), COLORS, atol=3 / 2**bits)


def test_the_quaternion_filter_turns_instances(file):
    quarter_turn = meshopt.encode_filter_quat(np.float32([(0, 0, 0.5**0.5, 0.5**0.5)]), 8, 16)
    attributes = {"ROTATION": file.packed(quarter_turn, SHORT, "VEC4", normalized=True, filter="QUATERNION")}
    file.add("nodes", mesh=file.mesh(), extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    np.testing.assert_allclose(file.load().bounds, [(-1, 0, 0), (0, 2, 0)], atol=1e-3)


def test_a_fallback_file_is_not_needed(file):
    file.fallback["uri"] = "not shipped.bin"
    np.testing.assert_array_equal(file.load_mesh(file.primitive(file.packed(POSITIONS))).positions, POSITIONS)


@pytest.mark.parametrize(
    ("packing", "cause"),
    [
        ({"byteLength": 100}, "meshopt data of buffer view 0 is damaged"),
        ({"byteOffset": 4, "byteLength": 1000}, "is damaged"),
        ({"byteOffset": 2**20}, "buffer view 0 ends at byte"),
        ({"count": 2**40}, "has 3600 bytes, but its meshopt data is 1099511627776 elements of 12"),
        ({"count": 1200, "byteStride": 3}, "is damaged"),
        ({"filter": "QUATERNION"}, "is damaged"),
        ({"filter": "BLUR"}, "filter"),
        ({"buffer": 1}, "buffer 1 has no uri"),
    ],
)
def test_damage_is_named(file, packing, cause):
    with pytest.raises(LoadError, match=cause):
        file.load_mesh(file.primitive(file.packed(POSITIONS, **packing)))


def test_a_small_file_cannot_ask_for_gigabytes(file):
    primitive = file.primitive(file.packed(POSITIONS, count=2**30))
    file.json["bufferViews"][0]["byteLength"] = 12 * 2**30
    with pytest.raises(LoadError, match="past the limit"):
        file.load_mesh(primitive)


def test_a_plain_file_imports_no_decoder(tmp_path):
    file = GltfFile(tmp_path)
    file.load_mesh(file.primitive(material=file.add("materials", normalTexture={"index": file.texture()})))
    script = "import json, sys, renderer; renderer.load(sys.argv[1]); print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.glb"]))
    assert {"renderer.formats.gltf", "meshopt", "DracoPy", "opengl_basisu"} & set(modules) == {"renderer.formats.gltf"}
