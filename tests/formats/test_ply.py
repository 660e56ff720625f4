import struct

import numpy as np
import pytest
from hypothesis import given, settings

import renderer as rd
from tests.formats.mesh_files import (
    ELL,
    SEEDED,
    area,
    at_corners,
    damaged,
    load,
    loads_or_is_refused,
    only,
    ply,
    ply_header,
    rows,
)

CORNERS = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0]]
VERTEX = ["element vertex 4", "property float x", "property float y", "property float z"]
INDICES = "property list uchar int vertex_indices"
IMAGES = {"a b.png": np.full((2, 2, 3), 10), "c.png": np.full((2, 2, 3), 20)}
MIXED = [(4, 5, 0), (4, 0, 1), (4, 1, 2, 3)]


def properties(kind, names):
    return [f"property {kind} {name}" for name in names.split()]


def text(declarations, body, on_vertices=""):
    return ply_header("ascii", *VERTEX, *declarations) + rows("{} " + on_vertices, CORNERS) + body


TEXTURED = text(
    [
        *("comment TextureFile a b.png", "comment TextureFile c.png", "element face 2", INDICES),
        *("property list uchar float texcoord", "property int texnumber", *properties("uchar", "red green blue")),
    ],
    "3 0 1 2 6 0 0 1 0 1 0.25 1 9 9 9\n3 0 2 3 6 0 0 1 1 0 1 0 9 9 9\n",
)


@pytest.mark.parametrize("order", "<>")
def test_binary_properties_of_any_type_in_any_order(order):
    header = ply_header(
        "binary_little_endian" if order == "<" else "binary_big_endian",
        *("element vertex 4", "property char gap", "property float32 z", "property float x", "property float y"),
        *("property list uchar short extra", *properties("ushort", "red green blue")),
        *("element face 2", "property uint8 before", "property list int ushort vertex_index", "property double after"),
    )
    body = b"".join(struct.pack(f"{order}b3fB{x}h3H", 1, z, x, y, x, *[7] * x, 65535, 0, 0) for x, y, z in CORNERS)
    body += struct.pack(f"{order}Bi3HdBi4Hd", 9, 3, 0, 1, 2, 0.5, 9, 4, 0, 1, 2, 3, 0.5)
    mesh = only("m.ply", header.replace("\n", "\r\n").encode() + body + b"\n")
    assert (mesh.positions.dtype, mesh.positions.tolist()) == (np.float32, CORNERS)
    assert mesh.source_faces.tolist() == [0, 1, 1]
    assert mesh.colors.tolist() == [[1, 0, 0]] * 4


def test_binary_data_may_start_with_a_line_end():
    x = struct.unpack("<f", b"\n\0\x80\x3f")[0]
    header = ply_header("binary_little_endian", "element vertex 1", *VERTEX[1:])
    assert only("m.ply", header.encode() + struct.pack("<3f", x, 2, 3)).positions.tolist() == [[x, 2, 3]]


def test_text_records_need_not_keep_to_lines():
    header, end, body = ply(ELL, MIXED, "ascii").partition(b"end_header\n")
    assert area(only("m.ply", header + end + body.replace(b"\n", b" "))) == 3


def test_text_keeps_the_precision_of_a_survey():
    points = only("m.ply", ply_header("ascii", "element vertex 1", *VERTEX[1:]) + "500000.03 4000000.07 1\n")
    assert points.positions.tolist() == [[500000.03, 4000000.07, 1]]


@pytest.mark.parametrize(
    ("kind", "names", "written", "expected"),
    [
        ("uchar", "red green blue", "1 0 1", [1, 0, 1]),
        ("uchar", "red green blue alpha", "9 8 7 0", [9, 8, 7]),
        ("uchar", "r g b a", "9 8 7 128", [9, 8, 7, 128]),
        ("uchar", "diffuse_red diffuse_green diffuse_blue", "9 8 7", [9, 8, 7]),
        ("float", "red green blue", "1 0.5 0", [1, 0.5, 0]),
        ("float", "red green blue", "255 0 0", [1, 0, 0]),
        ("float", "f_dc_0 f_dc_1 f_dc_2", "9 0 -9", [1, 0.5, 0]),
    ],
)
def test_point_colours(kind, names, written, expected):
    points = only("m.ply", text([*properties(kind, names), "element face 0", INDICES], "", written))
    assert isinstance(points, rd.Points)
    assert points.colors.tolist() == [expected] * 4


@pytest.mark.parametrize("names", ["s t", "u v", "texture_u texture_v"])
def test_vertex_normals_and_texture_points(names):
    declarations = [*properties("float", f"{names} nx ny nz"), "comment TextureFile c.png", "element face 1", INDICES]
    mesh = only("m.ply", text(declarations, "4 0 1 2 3\n", "0.5 0.25 0 0 1"), IMAGES)
    assert (mesh.uvs[0].tolist(), mesh.normals[0].tolist()) == ([0.5, 0.75], [0, 0, 1])
    assert mesh.material.base_color_texture.pixels[0, 0, 0] == 20


def test_each_texture_is_a_part_and_replaces_colours():
    mesh = only("m.ply", TEXTURED, IMAGES)
    assert [part.material.base_color_texture.pixels[0, 0, 0] for part in mesh.parts] == [10, 20]
    assert mesh.source_faces.tolist() == [1, 0]
    assert at_corners(mesh, "uvs")[1].tolist() == [[0, 1], [1, 1], [1, 0.75]]
    assert mesh.colors is None


def test_a_missing_texture_warns_and_leaves_the_colours():
    with pytest.warns(rd.RendererWarning, match="was not found"):
        assert at_corners(only("m.ply", TEXTURED), "colors")[0, 0].tolist() == [9, 9, 9]


def test_faces_take_colours_from_a_material_element():
    declarations = ["element face 1", INDICES, "property int material_index", "element material 2"]
    data = text([*declarations, *properties("uchar", "red green blue")], "4 0 1 2 3 1\n0 0 0\n0 255 0\n")
    assert at_corners(only("m.ply", data), "colors")[:, 0].tolist() == [[0, 1, 0]] * 2


def test_strips_and_edges():
    declarations = ["element tristrips 1", "property list int int vertex_indices", "element edge 1"]
    data = text([*declarations, *properties("int", "vertex1 vertex2")], "5 0 1 3 2 -1\n0 2\n")
    mesh, lines = (node.mesh for node in load("m.ply", data).nodes)
    assert (mesh.faces.tolist(), lines.segments.tolist()) == ([[0, 1, 3], [3, 1, 2]], [[0, 2]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            text(["element grid 1", "property list uchar int cells", "element face 1", INDICES], "0\n3 0 1 2\n"),
            "'grid'",
        ),
        (text(["element face 1", INDICES], "3 0 1 2 7 7\n"), "from line 14, numbers"),
        (text(["comment TextureFile c.png", "element face 1", INDICES], "3 0 1 2\n"), "no texture coordinates"),
    ],
)
def test_what_is_not_drawn_is_named(data, message):
    with pytest.warns(rd.RendererWarning, match=message):
        assert only("m.ply", data).faces.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("solid\n", "does not begin with 'ply'"),
        ("ply\nformat ascii 1.0\n", "no 'end_header'"),
        (ply_header("ascii"), "no geometry"),
        (text(["property quad w"], ""), "line 7: 'property quad w'"),
        (text(["element face 1", INDICES], "3 0 1 4\n"), "line 14: there is no vertex 4"),
        (text(["element face 1", INDICES], "3 0 1 1.5\n"), "no vertex 1.5"),
        (text(["element face 1", INDICES], "3 0 1\n"), "line 14 has too few numbers"),
        (text(["element face 1", INDICES], "3 0 1 2\n3 0 2 3\n"), "more data than the header promises"),
        (text(["element face 99999999999999", INDICES], "3 0 1 2\n"), "cut off or a count is wrong"),
        (ply(ELL, [(0, 1, -1)], "binary_big_endian"), "face 0: there is no vertex -1"),
        (ply(ELL, MIXED, "binary_little_endian").replace(b"face 3", b"face 2"), "more data"),
    ],
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(rd.LoadError, match=message):
        only("m.ply", data)


def test_every_cut_of_a_binary_file_is_refused():
    data = ply(ELL, MIXED, "binary_little_endian")
    for length in range(0, len(data), 3):
        with pytest.raises(rd.LoadError):
            only("m.ply", data[:length])


@settings(SEEDED, max_examples=250)
@given(damaged(TEXTURED.encode()) | damaged(ply(ELL, MIXED, "binary_big_endian")) | damaged(ply(ELL, MIXED, "ascii")))
def test_damage_gives_a_scene_or_a_load_error(data):
    assert loads_or_is_refused("m.ply", data)


def test_a_declaration_with_a_strange_space_is_not_taken_for_a_comment():
    data = ply(ELL, [range(6)], "ascii").replace(b"property double y", "property\N{NO-BREAK SPACE}double y".encode())
    with pytest.raises(rd.LoadError, match=r"line 5: .*xa0.* is not a declaration"):
        only("m.ply", data)


@pytest.mark.parametrize("length", [2**13 - 1, 2**13, 2**13 + 1, 2**17])
def test_a_header_may_be_long(length):
    header, end, body = ply(ELL, [range(6)], "binary_little_endian").partition(b"\nend_header")
    padded = (header + b"\ncomment ").ljust(length - len(end) - 2, b"x") + end + b"\r" + body
    assert np.array_equal(only("m.ply", padded).positions, ELL)
