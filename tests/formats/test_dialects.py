"""Files that bend their formats as scripts, editors and exporters do."""

import struct
import zipfile

import numpy as np
import pytest

import renderer as rd
from tests.formats.gltf_files import picture
from tests.formats.mesh_files import ELL, area, only, ply_header, rows

VERTICES, POINTS, FACE = rows("v {}", ELL), rows("{}", ELL), "6 0 1 2 3 4 5\n"
DECLARED = "element vertex 6", *(f"property float {axis}" for axis in "xyz"), "element face 1"
HEADER = ply_header("ascii", *DECLARED, "property list uchar int vertex_indices")
FACET = "facet normal 0 0 1\nouter loop\n" + rows("vertex {}", ELL) + "endloop\nendfacet\n"


def face(corner):
    return "f " + " ".join(corner.format(number) for number in range(1, 7)) + "\n"


ELLS = {
    "joined files.obj": "\ufeff# a\n\ufeff" + VERTICES + "\ufeff" + face("{}"),
    "no-break spaces.obj": (VERTICES + face("{}")).replace(" ", "\xa0"),
    "float indices.obj": VERTICES + face("{:.18e}"),
    "fixed columns.obj": VERTICES + "vt 0 0\nvn 0 0 1\n" + face("{:3}/  1/  1"),
    "trailing slashes.obj": VERTICES + face("{}/"),
    "minus one for none.obj": VERTICES + "vn 0 0 1\n" + face("{}/-1/1"),
    "padded names.obj": "# a\0\0\ng b\0\0\0\n" + VERTICES + face("{}"),
    "comments.ply": "comment a\n" + HEADER[:-1] + " # b\ncomment c 1\n" + POINTS + FACE[:-1] + " { 1 face }",
    "c types.ply": HEADER.replace("uchar int", "unsigned char int32_t") + POINTS + FACE,
    "plurals.ply": HEADER.replace("vertex 6", "vertices 6").replace("face 1", "faces 1") + POINTS + FACE,
    "carriage returns.ply": HEADER.replace("ascii", "binary_little_endian").replace("\n", "\r").encode()
    + b"\n"
    + struct.pack("<18fB6i", *np.ravel(ELL), 6, *range(6))[1:],
    "spaced ends.stl": f"solid\n{FACET}endsolid".replace("end", "end "),
    "no loop.stl": f"solid\n{FACET}endsolid".replace("outer loop", "").replace("endloop", ""),
    "wrapped face.off": "OFF\n6 1 0\n" + POINTS + "6\n0 1 2\n3 4 5\n",
    "one line.off": f"OFF 6 1 0 {POINTS} {FACE}".replace("\n", " "),
}


@pytest.mark.parametrize("name", ELLS)
def test_the_shape_is_whole(name):
    assert area(only(name, ELLS[name])) == pytest.approx(3, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.obj", VERTICES + "f 1.0 2.5 3.0\n", "'2.5' is not a corner"),
        ("m.obj", "# lost" + "\0" * 512 + "\n" + VERTICES + face("{}"), "NUL bytes"),
        ("m.stl", f"solid\n{FACET}endsolid".replace("vertex", "vertex 9"), "line 4: '0' is a fourth number"),
    ],
)
def test_near_misses_are_refused(name, content, cause):
    with pytest.raises(rd.LoadError, match=cause):
        only(name, content)


def test_zbrush_polypaint_is_read_from_its_comments():
    mesh = only("m.obj", VERTICES + f"#MRGB {'ff102030' * 4}\r\n#MRGB {'00A0B0C0' * 2}\r\n" + face("{}"))
    assert mesh.colors.tolist() == [[0x10, 0x20, 0x30]] * 4 + [[0xA0, 0xB0, 0xC0]] * 2


def material_of(library, beside=None, opening="mtllib m.mtl\nusemtl a"):
    model = f"{opening}\n{VERTICES}vt 0 0\n{face('{}/1')}"
    return only("m.obj", model, {"m.mtl": library, **(beside or {})}).material


@pytest.mark.parametrize(
    ("written", "file"),
    [
        (b"'t.png'", "t.png"),
        (b"t.png#wood", "t.png"),
        (b"t.png #wood, not v1.png", "t.png"),
        (b"Map #x 1.png", "Map #x 1.png"),
        (b"t.png\nmap_Kd", "t.png"),
        (b"\x9akoda.png", "Škoda.png"),
        (rb"C:\art\t.png", "Images/t.png"),
        (rb"C:\art\t.png", "m.fbm/t.png"),
    ],
)
def test_the_texture_is_found(written, file):
    texture = material_of(b"newmtl a\nmap_Kd " + written, {file: picture("blue")}).base_color_texture
    assert texture.pixels[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    ("used", "defined"), [("a\tb", b"a b"), ('"a"', b"a"), ("é", b"\xc9"), ("m #y", b"m #y"), ("a #old", b"a")]
)
def test_the_material_is_found(used, defined):
    library = b"newmtl %b\nKd 0 1 0\nnewmtl m #x\nKd 1 0 0" % defined
    assert material_of(library, opening=f"mtllib m.mtl\nusemtl {used}").base_color == (0, 1, 0, 1)


def test_a_library_that_is_named_after_the_model_stands_in():
    assert material_of("newmtl a\nKd 0 1 0", opening="usemtl a").base_color == (0, 1, 0, 1)
    with pytest.warns(rd.RendererWarning, match=r"'old\.mtl' was not found, so 'm\.mtl' is read"):
        assert material_of("newmtl a\nKd 0 1 0", opening="mtllib old.mtl\nusemtl a").base_color == (0, 1, 0, 1)


@pytest.mark.parametrize(("red", "alpha"), [(200, 255), (0, 0)], ids=["unset", "blank"])
def test_alpha_that_is_zero_throughout_hides_only_a_blank_image(red, alpha):
    material = material_of("newmtl a\nmap_Kd t.tga", {"t.tga": np.array([[[0, 0, 0, 0], [red, 0, 0, 0]]])})
    assert material.base_color_texture.pixels[0, 1].tolist() == [red, 0, 0, alpha]


@pytest.mark.parametrize("between", ["", "<!--{0}-->", "<?old {0}?>", "<![CDATA[{0}]]>"])
def test_long_runs_in_3mf_keep_their_order_and_none_is_read_from_a_comment(between, tmp_path):
    vertices = [f'<vertex x="{n}" y="-{n}.5" z="{n}e-1" />\n' for n in range(60)]
    vertices[30] = "<vertex z='3' y='-30.5' x='30'/>"
    triangles = [f'<triangle v1="{n}" v2="{n + 1}" v3="{n + 2}"/>' for n in range(58)]
    triangles[25] = triangles[25].replace("/>", ' pid="2" p1="0"/>')
    with zipfile.ZipFile(tmp_path / "m.3mf", "w") as package:
        package.writestr(
            "3D/3dmodel.model",
            '<model><resources><colorgroup id="2"><color color="#ff0000"/></colorgroup><object id="1"><mesh>'
            f"<vertices>{between.format(''.join(vertices))}{''.join(vertices)}</vertices>"
            f"<triangles>{''.join(triangles)}</triangles>"
            '</mesh></object></resources><build><item objectid="1"/></build></model>',
        )
    mesh = rd.load(tmp_path / "m.3mf").nodes[0].mesh
    assert mesh.positions.tolist() == [[n, -n - 0.5, n / 10] for n in range(60)]
    assert mesh.faces.tolist() == [[n, n + 1, n + 2] for n in range(58)]
    assert np.flatnonzero(mesh.colors.values[mesh.colors.indices][:, 0, 1] == 0).tolist() == [25]


def test_a_long_binary_ply_may_change_from_triangles_to_quads_at_its_end():
    count = 30_000
    header = HEADER.replace("ascii", "binary_big_endian").replace("face 1", f"face {count + 1}").encode()
    triangles = struct.pack(">18f", *np.ravel(ELL)) + struct.pack(">B3i", 3, 4, 5, 0) * count
    assert only("m.ply", header + triangles + struct.pack(">B3i", 3, 1, 2, 3)).faces[-2:].tolist() == [
        [4, 5, 0],
        [1, 2, 3],
    ]
    assert area(only("m.ply", header + triangles + struct.pack(">B4i", 4, 4, 1, 2, 3))) == count + 1.5
