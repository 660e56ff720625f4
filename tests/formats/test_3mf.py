import io
import zipfile

import numpy as np
import pytest
from hypothesis import given

import renderer as rd
from tests.formats.gltf_files import picture
from tests.formats.mesh_files import SEEDED, at_corners, damaged, load, loads_or_is_refused, only

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
CORNERS = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (2, 1, 0.5)]
VERTICES = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
COLORS = (
    '<basematerials id="7"><base name="a" displaycolor="#FF0000"/><base name="b" displaycolor="#00ff0080"/>'
    '</basematerials><m:colorgroup id="8"><m:color color="#0000FF"/><m:color color="#010203"/></m:colorgroup>'
)
TEXTURE = (
    '<m:texture2d id="5" path="/3D/My%20Wood.PNG" tilestyleu="mirror"/><m:texture2dgroup id="6" texid="5">'
    '<m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0.25"/></m:texture2dgroup>'
)


def quad(own="", second=""):
    triangles = f'<triangle v1="0" v2="1" v3="2"/><triangle v3="2" v1="1" v2="3" {second}/>'
    return (
        f'<object id="1" {own}><mesh><vertices>{VERTICES}</vertices><triangles>{triangles}</triangles></mesh></object>'
    )


def assembly(number, *targets):
    components = "".join(f'<component objectid="{target}"/>' for target in targets)
    return f'<object id="{number}"><components>{components}</components></object>'


def model(resources, build='<item objectid="1"/>'):
    return (
        f'<model xmlns="{SCHEMAS}/core/2015/02" xmlns:m="{SCHEMAS}/material/2015/02" '
        f'xmlns:p="{SCHEMAS}/production/2015/06"><resources>{resources}</resources><build>{build}</build></model>'
    )


def package(text, parts=None, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in ({"3D/3dmodel.model": text} | (parts or {})).items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_mesh_keeps_its_numbers_and_its_name(encoding):
    scene = load("m.3MF", package(model(quad('name="bök"')).encode(encoding)))
    (node,) = scene.nodes
    assert np.array_equal(node.mesh.positions, CORNERS)
    assert node.mesh.faces.tolist() == [[0, 1, 2], [1, 3, 2]]
    assert (node.name, scene.up.tolist()) == ("bök", [0, 0, 1])


def test_components_in_other_parts_are_placed_and_share_their_mesh():
    turned = '<component p:path="/3D/Objects/A.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>'
    items = '<item objectid="1"/><item objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 10"/>'
    root = f'<Relationship Target="/top.model" Type="{SCHEMAS}/2013/01/3dmodel"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "top.model": model(f'<object id="1"><components>{turned}</components></object>', items),
        "3D/objects/a.model": model(quad(), ""),
    }
    scene = load("m.3mf", package("", parts))
    assert scene.nodes[2].mesh is scene.nodes[3].mesh
    assert scene.bounds.tolist() == [[4, 0, 0], [5, 2, 10.5]]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("", [(255, 0, 0, 255)] * 3),
        ('p1="1"', [(0, 255, 0, 128)] * 3),
        ('pid="8" p1="0" p2="1" p3="0"', [(0, 0, 255, 255), (1, 2, 3, 255), (0, 0, 255, 255)]),
    ],
)
def test_a_triangles_colours_replace_its_objects(second, expected):
    mesh = only("m.3mf", package(model(COLORS + quad('pid="7" pindex="0"', second))))
    assert np.array_equal(at_corners(mesh, "colors"), [[(255, 0, 0, 255)] * 3, expected])


def test_textures_come_from_the_archive():
    text = model(COLORS + TEXTURE + quad('pid="7" pindex="0"', 'pid="6" p1="0" p2="1" p3="1"'))
    mesh = only("m.3mf", package(text, {"3D/my wood.png": picture("blue")}))
    plain, textured = (part.material.base_color_texture for part in mesh.parts)
    assert plain is None
    assert (textured.pixels[0, 0].tolist(), textured.wrap) == ([0, 0, 255, 255], ("mirror", "repeat"))
    assert at_corners(mesh, "uvs")[1].tolist() == [[0, 1], [1, 0.75], [1, 0.75]]
    assert (at_corners(mesh, "colors")[1] == 255).all()
    with pytest.warns(rd.RendererWarning, match="wood.png' is not in the archive"):
        load("m.3mf", package(text), {"3D/my wood.png": picture("blue")})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (model(quad().replace("</mesh>", "<m:beamlattice/></mesh>")), "beam lattices"),
        (model(quad(second='paint_color="4"')), "painted colours"),
        (model(quad('pid="9" pindex="0"')), "property group 9"),
        (model(quad(), ""), "no build items"),
    ],
)
def test_what_is_not_drawn_is_named(text, cause):
    with pytest.warns(rd.RendererWarning, match=cause):
        assert only("m.3mf", package(text)).element_count == 2


BAD_FILES = {
    "cut off or damaged": package(model(quad()))[:-30],
    "XML is cut off": package(model(quad())[:-20]),
    "no vertex 4": package(model(quad().replace('v2="3"', 'v2="4"'))),
    "vertex 3: a position is NaN": package(model(quad().replace("0.5", "NaN"))),
    "wrong number.*0,5": package(model(quad().replace("0.5", "0,5"))),
    "lacks the attribute 'z'": package(model(quad().replace('z="0.5"', ""))),
    "group 7 lacks": package(model(COLORS + quad('pid="7" pindex="2"'))),
    "object 2 is used": package(model(assembly(1, 2))),
    "cycle": package(model(assembly(1, 2) + assembly(2, 1))),
    "nodes, which is past": package(model("".join(assembly(n, n + 1, n + 1) for n in range(1, 60)) + assembly(60))),
    "would unpack": package(b" " * 8_000_000),
    "does not allow": package(model(quad()), method=zipfile.ZIP_BZIP2),
    "entities": package('<!DOCTYPE model [<!ENTITY a "b">]>' + model(quad())),
    "no geometry": package(model(assembly(1))),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files_are_refused_by_cause(cause):
    with pytest.raises(rd.LoadError, match=cause):
        load("m.3mf", BAD_FILES[cause])


def test_a_tree_may_be_ten_thousand_deep():
    chain = "".join(assembly(number, number - 1) for number in range(2, 10_001))
    scene = load("m.3mf", package(model(quad() + chain, '<item objectid="10000"/>')))
    assert len(scene.nodes) == 10_000
    assert scene.bounds[1].tolist() == [2, 1, 0.5]


RICH = model(COLORS + TEXTURE + quad('pid="7" pindex="0"', 'pid="6" p1="0"')).encode()


@SEEDED
@given(damaged(package(RICH)) | damaged(RICH).map(package))
def test_damage_loads_or_is_refused(data):
    assert loads_or_is_refused("m.3mf", data)
