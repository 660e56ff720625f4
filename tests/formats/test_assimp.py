"""COLLADA and FBX."""

import base64

import numpy as np
import pytest

import renderer as rd
from renderer.formats.assimp import process
from tests.formats.gltf_files import picture
from tests.formats.mesh_files import ELL, area, at_corners, load
from tools.benchmark.mesh_files import binary_fbx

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


def text_fbx(*records):
    def spelt(value):
        if isinstance(value, np.ndarray):
            return f"*{value.size} {{\n a: {','.join(map(str, value.ravel()))}\n}}"
        if isinstance(value, bytes):
            return f',\n "{base64.b64encode(value).decode()}"'
        return '"{}"'.format("::".join(value.split("\0\1")[::-1])) if isinstance(value, str) else str(value)

    def lines(records):
        for name, properties, *children in records:
            yield f"{name}: {', '.join(map(spelt, properties))}" + " {" * bool(children)
            yield from [*lines(children), "}"] if children else []

    return "\n".join(lines([("FBXHeaderExtension", [], ("FBXVersion", [7400])), *records]))


UV_LAYER = ("LayerElement", [], ("Type", ["LayerElementUV"]), ("TypedIndex", [np.int32(0)]))
OBJECTS, CONNECTIONS = (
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
FBX = binary_fbx(OBJECTS, CONNECTIONS)
both_encodings = pytest.mark.parametrize("fbx", [binary_fbx, text_fbx])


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
    with pytest.warns(rd.RendererWarning, match="without its lines"):
        scene = load("m.dae", collada(LINE + POLYGON + "<lines/>" + TEXTURED + LINE), {"my wood.png": picture("blue")})
    mesh = scene.node("part").mesh
    assert [(part.start, part.stop) for part in mesh.parts] == [(0, 4), (4, 5)]
    assert mesh.parts[1].material.base_color_texture.pixels[0, 0].tolist() == [0, 0, 255, 255]
    assert at_corners(mesh, "uvs")[4].tolist() == [[0, 1], [1, 0.75], [1, 0.75]]


def test_textures_are_confined_as_any_others_are():
    with pytest.warns(rd.RendererWarning, match="outside the model's folder"):
        scene = load("a/m.dae", collada(TEXTURED, image="../private.png"), {"private.png": picture("blue")})
    assert scene.nodes[-1].mesh.material.base_color_texture is None


@both_encodings
def test_fbx_gives_up_its_embedded_texture(fbx):
    mesh = load("m.FBX", fbx(OBJECTS, CONNECTIONS)).node("part").mesh
    assert area(mesh) == 3
    assert mesh.material.base_color_texture.pixels[0, 0].tolist() == [0, 0, 255, 255]
    assert (mesh.uvs == (0.25, 0.75)).all()


def with_map_on(slot):
    return *CONNECTIONS[:-1], ("C", ["OP", 4, 3, slot])


@both_encodings
@pytest.mark.parametrize(
    ("slot", "texture"),
    [("Maya|TEX_color_map", "base_color"), ("3dsMax|Parameters|roughness_map", "metallic_roughness")],
)
def test_pbr_maps_are_read(fbx, slot, texture):
    assert list(load("m.fbx", fbx(OBJECTS, with_map_on(slot))).node("part").mesh.material.textures) == [texture]


def test_a_map_that_assimp_passes_over_is_named():
    with pytest.warns(rd.RendererWarning, match="'wood' has the map 'Maya.TEX_ao_map'"):
        load("m.fbx", binary_fbx(OBJECTS, with_map_on("Maya|TEX_ao_map")))


@pytest.mark.parametrize(
    ("creator", "numbers"),
    [
        ("Blender (stable FBX IO)", {"ShininessExponent": 49.0, "ReflectionFactor": 0.75}),
        ("FBX SDK", {"Maya|specularRoughness": 0.3, "Maya|metalness": 0.75}),
    ],
)
def test_pbr_numbers_come_back_as_they_were_set(creator, numbers):
    properties = "Properties70", [], *(("P", [name, "Number", "", "A", value]) for name, value in numbers.items())
    objects = [(*each, properties) if each[:1] == ("Material",) else each for each in OBJECTS]
    material = load("m.fbx", binary_fbx(("Creator", [creator]), objects, CONNECTIONS)).node("part").mesh.material
    assert (material.roughness, material.metallic) == pytest.approx((0.3, 0.75))


@both_encodings
def test_fbx_names_all_that_is_not_drawn_and_lines_do_not_stop_it(fbx):
    line = ("Points", [np.zeros(6)]), ("PointsIndex", [np.array([0, ~1], np.intc)])
    version = "Version", [np.int32(232)]
    objects = (
        *OBJECTS,
        ("Geometry", [6, "l\0\1Geometry", "Line"], *line),
        *(
            ("Model", [key, f"{kind}\0\1Model", kind], version)
            for key, kind in enumerate(["Line", "Camera", "Light"], 7)
        ),
        ("Deformer", [10, "s\0\1Deformer", "Skin"], version),
    )
    links = *CONNECTIONS, ("C", ["OO", 6, 7]), ("C", ["OO", 7, 0])
    with pytest.warns(rd.RendererWarning, match="without its cameras, lights, lines, skins,"):
        assert area(load("m.fbx", fbx(objects, links)).node("part").mesh) == 3


def with_camera(lens, node='id="eye" name="front"'):
    camera = f'<camera id="c"><optics><technique_common>{lens}</technique_common></optics></camera>'
    nodes = f'<node>{SHOWN}</node><node {node}><translate>1 1 5</translate><instance_camera url="#c"/></node>'
    return collada(nodes=nodes).replace("</asset>", f"</asset><library_cameras>{camera}</library_cameras>")


@pytest.mark.parametrize(
    "lens",
    [
        "<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio><znear>0.1</znear><zfar>9</zfar></perspective>",
        "<perspective><xfov>90</xfov><yfov>53.1301</yfov></perspective>",
        "<orthographic><ymag>2.5</ymag><aspect_ratio>2</aspect_ratio></orthographic>",
    ],
)
def test_collada_cameras_see_what_their_lenses_say(lens):
    scene = load("m.dae", with_camera(lens))
    (camera,) = scene.cameras
    assert (camera.name, camera.size[0] / camera.size[1]) == ("front", 2)
    assert np.count_nonzero(rd.render(scene, camera, size=(100, 50), outputs=("depth",)).depth) == 3 * 10**2


def test_collada_names_all_that_is_not_drawn():
    text = with_camera("<perspective/>").replace("<translate>", '<instance_light url="#l"/><translate>')
    text = text.replace("</lambert>", '<shininess><texture texture="image" texcoord="uv"/></shininess></lambert>')
    with pytest.warns(rd.RendererWarning, match="without its 'shininess' maps, cameras .*, lights,"):
        load("m.dae", text)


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
    "fbx cycle": ("m.fbx", binary_fbx(OBJECTS, (*CONNECTIONS, ("C", ["OO", 2, 2]))), "'part' is in a cycle"),
    "nan transform": ("m.dae", collada(nodes=f'<node id="a"><scale>nan 1 1</scale>{SHOWN}</node>'), "'a' holds NaN"),
    "cut fbx": ("m.fbx", FBX[:400], "cut off"),
    "cut text fbx": ("m.fbx", text_fbx(OBJECTS, CONNECTIONS)[:-20], "cut off"),
    "old fbx": ("m.fbx", "FBXHeaderExtension: {\n FBXVersion: 6100\n}", r"FBX 6\.1"),
    "another importer's": ("m.fbx", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" * 20, "not FBX"),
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
