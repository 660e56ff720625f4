import copy
import io
import json
import struct
import tracemalloc
import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderer.errors import LoadError, RendererWarning
from renderer.formats import gltf
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from tests.formats.gltf_files import TRIANGLE, GltfFile, data_uri, glb


@pytest.fixture
def file(tmp_path):
    """One node with one indexed triangle: accessor and view 0 are the indices, and 1 the positions."""
    file = GltfFile(tmp_path)
    file.add("nodes", mesh=file.mesh(file.primitive(indices=[0, 1, 2])))
    return file


def put(tree, path, value):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        tree = tree[step]
    tree[last] = value


def paths_in(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield str(key)
        if isinstance(value, dict | list):
            yield from (f"{key}/{path}" for path in paths_in(value))


@pytest.mark.parametrize("uri", ["my%20data.bin", None])
def test_text_files(file, uri):
    (file.folder / "my data.bin").write_bytes(file.binary)
    file.json["accessors"][1]["count"] = 3.0
    text = json.dumps(file.document(uri=uri or data_uri(file.binary)))
    np.testing.assert_array_equal(file.load(text.encode("utf-8-sig"), "MODEL.GLTF").nodes[0].mesh.positions, TRIANGLE)


def test_a_glb_may_have_zero_padding_and_bytes_after_its_end(file):
    text = json.dumps(file.document()).encode()
    assert file.load(glb(text + bytes(4 + -len(text) % 4), file.binary) + b"\xff" * 9).bounds.any()


def test_extensions_that_change_the_look_give_one_warning(file):
    ignored = ["EXT_lights_image_based", "KHR_materials_subsurface"]
    file.json["extensionsUsed"] = [*ignored, "KHR_materials_unlit", "KHR_materials_variants", "KHR_xmp_json_ld"]
    with pytest.warns(RendererWarning, match="without '{}', '{}', which".format(*ignored)) as caught:
        file.load()
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("asset/version", "1.0", "glTF 1.0"),
        ("asset/minVersion", "2.1", "glTF 2.1"),
        ("asset", {}, "no asset.version"),
        ("extensionsRequired", ["KHR_texture_basisu", "ACME_fur"], "requires 'ACME_fur', which"),
        ("nodes/0/children", [0], "cycle"),
        ("nodes", [{"children": [1]}, {"children": [0]}], "cycle"),
        ("nodes", [{"children": [2]}, {"children": [2]}, {}], "node 2 is a child twice"),
        ("nodes/0/children", [7], "node 7 is used"),
        ("nodes/0/mesh", -1, r"nodes\[0\].mesh"),
        ("nodes/0/mesh", 1, "mesh 1 is used"),
        ("nodes/0/skin", 0, "skin 0 is used"),
        ("nodes/0/scale", [1, "nan", 1], r"nodes\[0\].scale"),
        ("nodes/0/matrix", [1] * 16, "not affine"),
        ("scenes", [{"nodes": [3]}], "node 3 is used"),
        ("meshes/0/primitives/0/mode", 7, "mode"),
        ("meshes/0/primitives/0/material", 0, "material 0 is used"),
        ("meshes/0/primitives/0/attributes/NORMAL", 0, "must be VEC3, not SCALAR"),
        ("accessors/0/componentType", 5122, "unsigned integers"),
        ("accessors/1/componentType", 5130, "component type 5130"),
        ("accessors/1/count", 2, "index 2, but there are 2"),
        ("accessors/1/count", 2**40, "accessor 1 ends at byte"),
        ("accessors/1/byteOffset", 4, "accessor 1 ends at byte 40"),
        ("accessors/1", {"componentType": 5126, "count": 2**31, "type": "VEC3"}, "past the limit"),
        ("bufferViews/1/byteStride", 4, "rows of 12 bytes"),
        ("bufferViews/1/byteLength", 2**40, "buffer view 1 ends at byte"),
        ("buffers", [{"byteLength": 2**40}], "buffer 0 is cut off"),
        ("buffers", [{"byteLength": 4, "uri": "gone.bin"}], "'gone.bin' was not found"),
        ("buffers", [{"byteLength": 4, "uri": "data:;base64,A"}], "not base64"),
        ("buffers", [{"byteLength": 4, "uri": "https://example.invalid/a.bin"}], "network"),
    ],
)
def test_bad_files_are_refused_by_cause_without_large_allocations(file, path, value, cause):
    put(file.json, path, value)
    tracemalloc.start()
    try:
        with pytest.raises(LoadError, match=rf"model\.glb: .*{cause}"):
            file.load()
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"asset": {"version": "1.0"}, "nodes": {"a": {}}}', "glTF 1.0"),
        (struct.pack("<4sII", b"glTF", 1, 12), "glTF 1.0"),
        (struct.pack("<4sII", b"glTF", 2, 12), "no JSON chunk"),
        (struct.pack("<4sIII4s", b"glTF", 2, 20, 99, b"JSON"), "cut off"),
        (b"<svg>", "not valid glTF"),
        (b"[]", "not valid glTF"),
        (b'{"asset": {"version": "\xff"}}', "not valid glTF"),
        pytest.param(b'{"extras": ' + b"[" * 1_000_000, "nested too deeply", id="deep"),
    ],
)
def test_files_that_are_not_gltf_2(file, data, cause):
    with pytest.raises(LoadError, match=cause):
        file.load(data)


def test_bad_vertices_name_their_mesh(file):
    file.json["meshes"] = []
    file.mesh(file.primitive([*TRIANGLE[:2], (0, np.nan, 0)]), name="lid\n")
    with pytest.raises(LoadError, match=r"mesh 0 \('lid\\n'\): positions holds NaN"):
        file.load()
    file.json["meshes"][0]["primitives"] = [file.primitive(NORMAL=TRIANGLE[:2])]
    with pytest.raises(LoadError, match="NORMAL has 2 rows"):
        file.load()


def test_an_index_may_not_reach_into_the_next_primitive(file):
    with pytest.raises(LoadError, match="index 3"):
        file.load_mesh(file.primitive(indices=[0, 1, 3]), file.primitive())


def test_every_cut_is_refused(file):
    data = file.glb()
    for length in range(len(data)):
        with pytest.raises(FormatError):
            gltf.read(io.BytesIO(data[:length]), ModelFiles(file.folder / "model.glb"))


def test_any_wrong_value_loads_or_is_refused(file):
    use = {"index": file.texture(sampler=file.add("samplers", wrapS=33071)), "texCoord": 1, "scale": 1}
    use["extensions"] = {"KHR_texture_transform": {"rotation": 1, "scale": [1, 2]}}
    material = file.add("materials", normalTexture=use, emissiveFactor=[1, 0, 0], alphaCutoff=0.5)
    sparse = {"count": 1, "indices": {"bufferView": 0, "componentType": 5123}, "values": {"bufferView": 1}}
    arrays = {"NORMAL": 1, "TANGENT": np.ones((3, 4)), "TEXCOORD_1": np.ones((3, 2)), "COLOR_0": np.ones((3, 4))}
    arrays |= {"JOINTS_0": file.accessor(np.zeros((3, 4)), "uint8"), "WEIGHTS_0": np.ones((3, 4))}
    rich = file.primitive(
        file.accessor(TRIANGLE, sparse=sparse), material=material, targets=[{"POSITION": 1}], **arrays
    )
    mesh = file.mesh(rich, file.primitive(1, [2, 1, 0], mode=5), file.primitive(1, [0, 2], mode=0), weights=[0.5])
    file.add("skins", joints=[0], inverseBindMatrices=file.accessor([np.eye(4)]))
    file.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 1, "znear": -1, "zfar": 2})
    file.add("cameras", type="perspective", perspective={"yfov": 1, "aspectRatio": 1, "znear": 1, "zfar": 2})
    file.add("nodes", mesh=mesh, skin=0, camera=0, children=[0], scale=[1, 2, 3], rotation=[0, 0, 0, 1])
    file.add("nodes", mesh=mesh, camera=1, extensions={"KHR_lights_punctual": {"light": 0}})
    light = {"type": "spot", "color": [1, 1, 1], "intensity": 1, "range": 1, "spot": {"outerConeAngle": 1}}
    file.json |= {"extensions": {"KHR_lights_punctual": {"lights": [light]}}, "scenes": [{"nodes": [1, 2]}], "scene": 0}
    assert len(file.load().cameras) == 2
    paths = list(paths_in(file.document()))
    values = [0, 1, 2, 3, 7, -1, 1e-320, 1e39, 2**53, 2**70, 5121, 5126, "inf", "VEC4", "MAT4", None, True, [], {}]

    @settings(derandomize=True, deadline=None, database=None, max_examples=500)
    @given(st.sets(st.sampled_from(paths), min_size=1, max_size=2), st.data())
    def check(changed, data):
        document = copy.deepcopy(file.document())
        for path in sorted(changed, reverse=True):
            put(document, path, data.draw(st.sampled_from(values)))
        with warnings.catch_warnings(), suppress(FormatError):
            warnings.simplefilter("ignore", RendererWarning)
            gltf.read(
                io.BytesIO(glb(json.dumps(document).encode(), file.binary)), ModelFiles(file.folder / "model.glb")
            )

    check()


def test_text_from_the_file_cannot_drive_a_terminal(tmp_path):
    file = GltfFile(tmp_path)
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/\x1b[2J"}}}
    file.add("animations", samplers=[{"input": 0, "output": 0}], channels=[{"sampler": 0, "target": target}])
    with pytest.warns(RendererWarning, match=r"/\\x1b\[2J"):
        file.load_mesh()
