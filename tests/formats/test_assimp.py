"""COLLADA and FBX."""

import struct

import numpy as np
import pytest

import renderer as rd
from renderer.formats.assimp import process
from tests.formats.gltf_files import picture
from tests.formats.mesh_files import ELL, area, at_corners, load

SHOWN = (
    '<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="a" target="#red"/>'
    '<instance_material symbol="b" target="#wood"/></technique_common></bind_material></instance_geometry>'
)
VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'
POLYGON = f'<polylist count="1" material="a">{VERTEX}<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>'
TEXTURED = (
    f'<triangles count="1" material="b">{VERTEX}<input semantic="TEXCOORD" source="#uv" offset="1"/>'
    "<p>4 0 5 1 3 1</p></triangles>"
)
LINE = f'<lines count="1" material="a">{VERTEX}<p>0 3</p></lines>'


def source(name, rows, axes):
    numbers, parameters = " ".join(map(str, np.ravel(rows))), "".join(f'<param name="{a}" type="float"/>' for a in axes)
    return (
        f'<source id="{name}"><float_array id="{name}-a" count="{np.size(rows)}">{numbers}</float_array>'
        f'<technique_common><accessor source="#{name}-a" count="{len(rows)}" stride="{len(axes)}">{parameters}'
        "</accessor></technique_common></source>"
    )


def collada(primitives=POLYGON, nodes=f'<node id="n" name="part">{SHOWN}</node>', library="", image="my%20wood.png"):
    diffuse = {"red": "<color>1 0 0 1</color>", "wood": '<texture texture="image" texcoord="uv"/>'}
    effects = "".join(
        f'<effect id="{name}-e"><profile_COMMON><technique sid="t"><lambert><diffuse>{value}</diffuse></lambert>'
        "</technique></profile_COMMON></effect>"
        for name, value in diffuse.items()
    )
    materials = "".join(f'<material id="{name}"><instance_effect url="#{name}-e"/></material>' for name in diffuse)
    return f"""<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
        <asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
        <library_images><image id="image"><init_from>{image}</init_from></image></library_images>
        <library_effects>{effects}</library_effects><library_materials>{materials}</library_materials>
        <library_geometries><geometry id="g"><mesh>{source("p", ELL, "XYZ")}{source("uv", [(0, 0), (1, 0.25)], "ST")}
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{primitives}</mesh></geometry>
        </library_geometries><library_nodes>{library}</library_nodes>
        <library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def fbx(*records):
    """Version 7.4, binary, from (name, properties, children)."""

    def packed(value):
        if isinstance(value, np.ndarray):
            return value.dtype.char.encode() + struct.pack("<III", value.size, 0, value.nbytes) + value.tobytes()
        if isinstance(value, str | bytes):
            kind, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
            return kind + struct.pack("<I", len(data)) + data
        return b"I" + struct.pack("<i", value) if isinstance(value, np.int32) else b"L" + struct.pack("<q", value)

    def listed(records, start):
        data = b""
        for name, properties, *children in records:
            values = b"".join(map(packed, properties))
            body = bytes([len(name)]) + name.encode() + values
            body += listed(children, start + len(data) + 12 + len(body)) if children else b""
            data += struct.pack("<III", start + len(data) + 12 + len(body), len(properties), len(values)) + body
        return data + bytes(13)

    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400) + listed(records, 27) + bytes(160)


UV_LAYER = ("LayerElement", [], ("Type", ["LayerElementUV"]), ("TypedIndex", [np.int32(0)]))
FBX = fbx(
    ("FBXHeaderExtension", [], ("FBXVersion", [np.int32(7400)])),
    (
        "Objects",
        [],
        (
            "Geometry",
            [1, "g\0\1Geometry", "Mesh"],
            ("Vertices", [np.array(ELL, float)]),
            ("PolygonVertexIndex", [np.array([0, 1, 2, 3, 4, ~5], np.intc)]),
            (
                "LayerElementUV",
                [np.int32(0)],
                ("MappingInformationType", ["ByPolygonVertex"]),
                ("ReferenceInformationType", ["Direct"]),
                ("UV", [np.full((6, 2), 0.25)]),
            ),
            (
                "LayerElementMaterial",
                [np.int32(0)],
                ("MappingInformationType", ["AllSame"]),
                ("ReferenceInformationType", ["IndexToDirect"]),
                ("Materials", [np.zeros(1, np.intc)]),
            ),
            (
                "Layer",
                [np.int32(0)],
                UV_LAYER,
                ("LayerElement", [], ("Type", ["LayerElementMaterial"]), ("TypedIndex", [np.int32(0)])),
            ),
        ),
        ("Model", [2, "part\0\1Model", "Mesh"], ("Version", [np.int32(232)])),
        ("Material", [3, "wood\0\1Material", ""], ("ShadingModel", ["phong"])),
        ("Texture", [4, "t\0\1Texture", ""], ("RelativeFilename", ["art\\wood.png"])),
        ("Video", [5, "v\0\1Video", "Clip"], ("RelativeFilename", ["art\\wood.png"]), ("Content", [picture("blue")])),
    ),
    (
        "Connections",
        [],
        *(("C", ["OO", child, parent]) for child, parent in ((2, 0), (1, 2), (3, 2), (5, 4))),
        ("C", ["OP", 4, 3, "DiffuseColor"]),
    ),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_collada_is_neither_turned_nor_scaled(encoding):
    nodes = f'<!-- café --><node name="a">{SHOWN}</node><node name="b"><translate>0 0 5</translate>{SHOWN}</node>'
    text = (
        collada(nodes=nodes)
        .replace('"1.0"?>', f'"1.0" encoding="{encoding}"?>')
        .replace('id="red"', 'id="red" name="röd"')
    )
    scene = load("m.dae", f"\n{text}\0".encode(encoding))
    first, second = (node.mesh for node in scene.nodes if node.mesh)
    assert first is second
    assert area(first) == 3
    assert first.material.base_color == (1, 0, 0, 1)
    assert scene.bounds.tolist() == [[0, 0, 0], [2, 2, 5]]
    assert scene.up.tolist() == [0, 0, 1]


def test_a_node_has_one_mesh_with_a_part_for_each_material_and_lines_do_not_stop_it():
    with pytest.warns(rd.RendererWarning, match="lines are not drawn"):
        scene = load("m.dae", collada(LINE + POLYGON + "<lines/>" + TEXTURED + LINE), {"my wood.png": picture("blue")})
    mesh = scene.node("part").mesh
    assert [(part.start, part.stop) for part in mesh.parts] == [(0, 4), (4, 5)]
    assert mesh.parts[1].material.base_color_texture.pixels[0, 0].tolist() == [0, 0, 255, 255]
    assert at_corners(mesh, "uvs")[4].tolist() == [[0, 1], [1, 0.75], [1, 0.75]]


def test_textures_are_confined_as_any_others_are():
    with pytest.warns(rd.RendererWarning, match="outside the model's folder"):
        scene = load("a/m.dae", collada(TEXTURED, image="../private.png"), {"private.png": picture("blue")})
    assert scene.nodes[-1].mesh.material.base_color_texture is None


def test_binary_fbx_gives_up_its_embedded_texture():
    mesh = load("m.FBX", FBX).node("part").mesh
    assert area(mesh) == 3
    assert mesh.material.base_color_texture.pixels[0, 0].tolist() == [0, 0, 255, 255]
    assert (mesh.uvs == (0.25, 0.75)).all()


def test_a_tree_may_be_ten_thousand_deep():
    scene = load("m.dae", collada(nodes="<node>" * 10_000 + SHOWN + "</node>" * 10_000))
    assert len(scene.nodes) == 10_001
    assert scene.bounds[1].tolist() == [2, 2, 0]


def doubling(number):
    copy = f'<instance_node url="#n{number + 1}"/>'
    return f'<node id="n{number}">{copy}{copy}</node>'


BAD_FILES = {
    "cut collada": ("m.dae", collada()[:-40], "cut off"),
    "cycle": ("m.dae", collada(nodes='<node id="a"><node><instance_node url="#a"/></node></node>'), "cycle"),
    "copies": ("m.dae", collada(library="".join(map(doubling, range(50)))), "nodes, which is past the limit"),
    "index": ("m.dae", collada().replace("4 5</p>", "4 9</p>"), "Assimp"),
    "count": ("m.dae", collada().replace('count="18"', 'count="2000000000"'), "past the limit"),
    "nan": ("m.dae", collada().replace(">2 1 0", ">2 nan 0"), "NaN"),
    "nothing shown": ("m.dae", collada(nodes="<node/>"), "no geometry"),
    "entity": ("m.dae", '<!DOCTYPE a [<!ENTITY b SYSTEM "other.txt">]><COLLADA/>', "entities"),
    "other xml": ("m.dae", "<irr_scene/>", "COLLADA element"),
    "cut fbx": ("m.fbx", FBX[:400], "Assimp"),
    "another importer's": ("m.fbx", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" * 20, "Assimp.*FBX"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_files_are_refused_by_cause(case):
    name, content, cause = BAD_FILES[case]
    with pytest.raises(rd.LoadError, match=cause):
        load(name, content)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(process, "find_spec", lambda _: None)
    with pytest.raises(rd.LoadError, match=r"gl-renderer\[formats\]"):
        load("m.fbx", FBX)
