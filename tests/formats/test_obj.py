import numpy as np
import pytest
from hypothesis import given, settings

import renderer as rd
from renderer.formats import streams
from tests.formats.mesh_files import SEEDED, at_corners, damaged, load, loads_or_is_refused, only

SQUARE = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n"
EXTRAS = "vt 0.5 0.25\nvt 1\nvn 0 0 1\n"
LIBRARY = {"m.mtl": "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n"}
EVERYTHING = (
    f"mtllib m.mtl\no a\n{SQUARE}v 1 1 1 1 0 0\n{EXTRAS}usemtl red\nf 1/1/1 2/2/1 3/1/1 -1/-1/-1\n"
    "o b\nusemtl blue\nf 1//1 \\\n 2 3/1 # c\nl 1 2 3\np 4\n"
)


def test_every_corner_form_may_be_mixed():
    mesh = only("m.obj", SQUARE + EXTRAS + "f 1/1/1 2//1 3/2\nf 1 +3/ 4//\n")
    assert mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert at_corners(mesh, "uvs")[0].tolist() == [[0.5, 0.75], [0, 0], [1, 1]]
    assert at_corners(mesh, "normals")[..., 2].tolist() == [[1, 1, 0], [0, 0, 0]]


def test_attributes_are_plain_where_their_numbers_agree():
    mesh = only("m.obj", SQUARE + "vt 0 0\n" * 4 + "vn 0 0 1\n" + "f 1/1/1 2/2/1 3/3/1 4/4/1\n")
    assert isinstance(mesh.uvs, np.ndarray)
    assert isinstance(mesh.normals, rd.Indexed)


@pytest.mark.parametrize("block_bytes", [5, 1000])
def test_relative_indices_count_back_from_their_own_line(block_bytes, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", block_bytes)
    mesh = only("m.obj", SQUARE + "vn 1 0 0\nf -4//-1 -3//-1 5//-1\n" + SQUARE + "vn 0 1 0\nf -1//-1 -2//-2 1//-1\n")
    assert mesh.faces.tolist() == [[0, 1, 4], [7, 6, 0]]
    assert mesh.normals.indices.tolist() == [[0, 0, 0], [1, 0, 1]]


def test_statements_continue_but_comments_do_not():
    assert len(only("m.obj", "# from C:\\models\\\n" + SQUARE + "f 1 2 \\\r\n3\\\n4\n").faces) == 2


@pytest.mark.parametrize(
    ("extra", "color"), [("0.5", None), ("1 0.5 0", [1, 0.5, 0, 1]), ("255 0 0 51", [1, 0, 0, 0.2])]
)
def test_numbers_after_a_position(extra, color):
    mesh = only("m.obj", SQUARE.replace("\n", f" {extra}\n") + "f 1 2 3\n")
    assert mesh.positions[1].tolist() == [2, 0, 0]
    assert mesh.colors is None if color is None else mesh.colors[0] == pytest.approx(color)


def test_nan_normals_are_left_to_be_made():
    mesh = only("m.obj", SQUARE + "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1\n")
    assert not at_corners(mesh, "normals").any()


def test_each_material_is_one_part_and_faces_keep_their_numbers():
    faces = "f 1 2 3\nusemtl red\nf 1 2 3 4\ng other\nusemtl blue\nf 2 3 4\nusemtl red\nf 4 3 2\n"
    mesh = only("m.obj", "mtllib m.mtl\n" + SQUARE + faces, LIBRARY)
    assert [(start, stop, material.name) for start, stop, material in mesh.parts] == [
        (0, 1, ""),
        (1, 4, "red"),
        (4, 5, "blue"),
    ]
    assert mesh.source_faces.tolist() == [0, 1, 1, 3, 2]
    assert mesh.faces[3].tolist() == [3, 2, 1]


def test_objects_are_named_nodes_with_their_own_vertices():
    data = f"o tête à tête\n{SQUARE}{EXTRAS}f 1 2 3\no empty\no Box #2 # the lid\nf 4/2 2/2 3/2\n"
    first, second = load("m.obj", data).nodes
    assert (first.name, second.name) == ("tête à tête", "Box #2")
    assert second.mesh.positions[second.mesh.faces].tolist() == [[[0, 1, 0], [2, 0, 0], [2, 1, 0]]]
    assert (len(second.mesh.positions), second.mesh.source_faces.tolist()) == (3, [1])
    assert second.mesh.uvs.values.tolist() == [[1, 1]]


def test_paths_and_points():
    _, _, lines, points = (node.mesh for node in load("m.obj", EVERYTHING, LIBRARY).nodes)
    assert (lines.segments.tolist(), lines.material.name) == ([[0, 1], [1, 2]], "blue")
    assert points.positions.tolist() == [[0, 1, 0]]


def test_vertices_alone_are_a_point_cloud():
    points = only("m.obj", "vn 0 1 0\nv 1 2 3 0 0 1\n")
    assert isinstance(points, rd.Points)
    assert (points.normals.tolist(), points.colors.tolist()) == ([[0, 1, 0]], [[0, 0, 1, 1]])


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("surf 0 1 0 1 1 2 3 4", r"'surf' \(line 5\)"),
        ("\x7f\xe9[2J 1", r"'\\x7f"),
        ("f 1 2", "1 of 2 faces have fewer than three corners"),
        ("l 1", "line 5: a path"),
        ("mtllib gone.mtl\nusemtl a", "'gone.mtl' was not found"),
        ("usemtl a", "no material library defines 'a'"),
    ],
)
def test_what_is_not_drawn_is_named(statements, message):
    with pytest.warns(rd.RendererWarning, match=message):
        assert only("m.obj", f"{SQUARE}{statements}\nf 1 2 3\n").faces.tolist() == [[0, 1, 2]]


def test_references_to_normals_that_were_stripped():
    with pytest.warns(rd.RendererWarning, match="refer to normals"):
        assert only("m.obj", SQUARE + "f 1//1 2//2 3//3\n").normals is None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("# nothing\no empty\n", "no geometry"),
        (SQUARE + "v 1 2", "line 5: a vertex has too few"),
        (SQUARE + "f 1 2 3\nf 1 2", "line 6: it ends within a face"),
        (SQUARE + "f 1 \\\n2 3\nf 1 2 5\n", "line 7: there is no vertex 5; the file has 4"),
        (SQUARE + "f 0 1 2\n", "line 5: '0' .* counts from 1"),
        (SQUARE + "f 1 2 -5\n", "line 5: '-5' counts back past"),
        (SQUARE + "f 1 2 4294967299\n", "too large"),
        (SQUARE + "f 1 2 3x\n", "'3x' is not a corner"),
        (SQUARE + EXTRAS + "f 1/1 2/2 3/3\n", "line 8: there is no texture point 3"),
    ],
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(rd.LoadError, match=message):
        only("m.obj", data)


@settings(SEEDED, max_examples=250)
@given(damaged(EVERYTHING.encode()))
def test_damage_gives_a_scene_or_a_load_error(data):
    assert loads_or_is_refused("m.obj", data, LIBRARY)
