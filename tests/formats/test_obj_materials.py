import numpy as np
import pytest
from hypothesis import given, settings

import renderer as rd
from tests.formats.mesh_files import SEEDED, damaged, loads_or_is_refused, only

GEOMETRY = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
FACE = "f 1/1 2/1 3/1\n"
MODEL = f"mtllib m.mtl\n{GEOMETRY}usemtl skin\n{FACE}"
IMAGES = {
    "old wood.png": np.full((2, 4, 3), (200, 100, 50)),
    "grey.png": np.full((1, 1), 64),
    "normals.png": np.full((1, 1, 3), (128, 128, 255)),
}


def material(statements, header=""):
    images = {name: pixels for name, pixels in IMAGES.items() if name in statements.lower()}
    return only("m.obj", MODEL, {"m.mtl": f"{header}newmtl skin\n{statements}\n", **images}).material


@pytest.mark.parametrize(
    ("statements", "field", "expected"),
    [
        ("Kd 0.5", "base_color", (0.5, 0.5, 0.5, 1)),
        ("KD\t255 51 0 # bytes", "base_color", (1, 0.2, 0, 1)),
        ("Kd 0 0 0\nmap_Kd grey.png", "base_color", (1, 1, 1, 1)),
        ("Kd 0.8 0.7 0.6\nmap_Kd grey.png", "base_color", (1, 1, 1, 1)),
        ("Kd 1 0.5 0\nmap_Kd grey.png", "base_color", (1, 0.5, 0, 1)),
        ("d -halo 0.25", "opacity", 0.25),
        ("d 1\nTr 1", "opacity", 1),
        ("Tr 0.25", "opacity", 0.75),
        ("Tr 1", "opacity", 1),
        ("Ns 30", "roughness", 0.5),
        ("Ns 30\nKs 0 0 0", "roughness", 1),
        ("Ns 30\nPr 0.125", "roughness", 0.125),
        ("Pm 0.75", "metallic", 0.75),
        ("Ke 4 2 0", "emissive", (1, 0.5, 0, 1)),
        ("Ke 4 2 0", "emissive_strength", 4),
        ("Ke 0 0 0\nmap_Ke grey.png", "emissive", (1, 1, 1, 1)),
        ("map_Bump -bm 0.5 normals.png", "normal_scale", 0.5),
    ],
)
def test_statements(statements, field, expected):
    assert getattr(material(statements), field) == pytest.approx(expected)


def test_blender_s_own_roughness_is_recovered():
    assert material("Ns 250", header="# Blender 4.2 MTL File\n").roughness == 0.5


@pytest.mark.parametrize(
    "written",
    ["old wood.png", '"old wood.png"', r"C:\Users\me\Old Wood.PNG", "-mm 0 1 -blendu off old wood.png # a comment"],
)
def test_texture_names(written):
    assert material(f"map_Kd {written}").base_color_texture.size == (4, 2)


def test_map_options_act_on_the_file_s_own_v():
    texture = material("map_Kd -s 2 3 1 -o 0.5 0.25 -clamp on grey.png").base_color_texture
    u, v = 0.125, 0.0625
    assert (texture.transform @ (u, 1 - v, 1)).tolist() == [2 * u + 0.5, 1 - (3 * v + 0.25)]
    assert texture.wrap == ("clamp", "clamp")


@pytest.mark.parametrize(
    ("statements", "slot", "pixel"),
    [
        ("map_Kd old wood.png\nmap_d grey.png", "base_color", [200, 100, 50, 64]),
        ("map_Kd old wood.png\nmap_d old wood.png\nmap_Ka old wood.png", "base_color", [200, 100, 50, 255]),
        ("map_d grey.png", "base_color", [255, 255, 255, 64]),
        ("map_Pr grey.png\nmap_Pm -imfchan r old wood.png", "metallic_roughness", [255, 64, 200, 255]),
        ("norm normals.png", "normal", [128, 128, 255, 255]),
    ],
)
def test_maps_are_packed_as_gltf_s(statements, slot, pixel):
    assert material(statements).textures[slot].pixels[-1, -1].tolist() == pixel


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("bump grey.png", "height map 'grey.png'"),
        ("map_Ks grey.png", "'map_ks', which is not drawn"),
        ("map_Kd gone.png", "'gone.png' was not found"),
        ("Ns 1,5", "'ns 1,5'"),
        ("d 0", "drawn opaque"),
    ],
)
def test_what_is_not_drawn_is_named_and_kd_remains(statements, message):
    with pytest.warns(rd.RendererWarning, match=message):
        found = material(f"Kd 0.5 0 0\n{statements}")
    assert (found.base_color, found.opacity, found.textures) == ((0.5, 0, 0, 1), 1, {})


@pytest.mark.parametrize(
    ("library", "use", "files"),
    [
        ("my lib.mtl", "usemtl Material #25", {"my lib.mtl": "newmtl Material #25\nKd 0 1 0\nnewmtl Material #26\n"}),
        ("a.mtl b.mtl", "usemtl SKIN", {"a.mtl": "newmtl other\n", "b.mtl": "\ufeffnewmtl skin\r\nKd 0 1 0\r\n"}),
        ("a.mtl b.mtl", "usemtl x", {"a.mtl": "newmtl x\nKd 0 1 0", "b.mtl": "newmtl x\nKd 1 0 0"}),
        (r"sub\a.mtl", "", {"sub/a.mtl": b"# caf\xe9\nnewmtl only\nKd 0 1 0\n"}),
    ],
)
def test_finding_a_material(library, use, files):
    assert only("m.obj", f"mtllib {library}\n{GEOMETRY}{use}\n{FACE}", files).material.base_color == (0, 1, 0, 1)


def test_a_texture_needs_texture_points():
    with pytest.warns(rd.RendererWarning, match="no texture coordinates"):
        mesh = only("m.obj", MODEL.replace("/1", ""), {"m.mtl": "newmtl skin\nKd 0.5\nmap_Kd grey.png\n", **IMAGES})
    assert (mesh.material.base_color[0], mesh.material.textures) == (0.5, {})


@settings(SEEDED, max_examples=120)
@given(damaged(b"newmtl skin\nKd 1 0 0\nNs 5\nd 1\nKe 1 2 3\nmap_Kd -s 1 2 -o 3 grey.png\nnorm -bm 2 grey.png\n"))
def test_damage_gives_a_scene_or_a_load_error(library):
    assert loads_or_is_refused("m.obj", MODEL, {"m.mtl": library, "grey.png": IMAGES["grey.png"]})
