import struct

import numpy as np
import pytest
from hypothesis import given, settings

import renderer as rd
from tests.formats.mesh_files import SEEDED, at_corners, damaged, loads_or_is_refused, only, rows

CORNERS = [[0, 0, 0], [2, 0, 0], [0, 1, 0]]
BODY = rows("{}", CORNERS) + "3 0 1 2\n"
RICH = "STCNOFF\n3 1 0\n" + rows("{} 0 0 1 255 0 0 255 0.25 0.125", CORNERS) + "3 0 1 2 .5 .5 .5\n"
BINARY = b"OFF BINARY\n" + struct.pack(">3i9f5i3f", 3, 1, 0, *np.ravel(CORNERS), 3, 0, 1, 2, 3, 1, 0, 0)


@pytest.mark.parametrize(
    "data",
    [
        *(header + BODY for header in ("OFF\n3 1 0\n", "OFF3 1 0\n", "OFF 3 1\n", "3 1 3\n", "#a\nOFF\n#b\n3\n1\n0\n")),
        "OFF\n3 1 0\n0 0 0 2 0 0 0 1 0\n3 0 1 2\n",
        "4OFF\n3 1 0\n0 0 0 1\n4 0 0 2\n0 4 0 4\n3 0 1 2\n",
        "nOFF\n2\n3 1 0\n0 0\n2 0\n0 1\n3 0 1 2\n",
        BINARY,
    ],
)
def test_dialects(data):
    mesh = only("m.off", data)
    assert (mesh.positions.tolist(), mesh.faces.tolist()) == (CORNERS, [[0, 1, 2]])


def test_prefixes_give_normals_colours_and_texture_points():
    mesh = only("m.off", RICH.replace(" .5 .5 .5", ""))
    assert mesh.normals[0].tolist() == [0, 0, 1]
    assert mesh.colors[0].tolist() == [1, 0, 0, 1]
    assert mesh.uvs[0].tolist() == [0.25, 0.875]


@pytest.mark.parametrize("red", ["255 0 0", "1 0 0", "1.0 0.0 0.0 1.0", "255 0 0 255", "255 0 0 1"])
def test_face_colours_follow_their_triangles(red):
    mesh = only("m.off", f"OFF\n4 2 0\n{rows('{}', CORNERS)}2 2 0\n4 0 1 3 2 {red}\n3 0 1 2\n")
    colors = at_corners(mesh, "colors")[:, 0]
    assert colors[:2].tolist() == [[1, 0, 0, 1]] * 2
    assert colors[2] == pytest.approx([0.7, 0.7, 0.7, 1], abs=0.05)


def test_vertices_alone_are_points():
    assert isinstance(only("m.off", "OFF\n3 0 0\n" + rows("{}", CORNERS)), rd.Points)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("OFF\n3 1 0\n" + BODY.replace("1 2\n", "1 2 7\n"), "colour map"),
        ("OFF\n3 1 1\n" + BODY + "0 1\n", "edges after its faces"),
        ("OFF\n3 2 0\n" + BODY + "2 0 1\n", "fewer than three corners"),
        ("OFF\n3 1 0\n" + rows("{} 1 1 1", CORNERS) + "3 0 1 2\n", "more numbers than its keyword explains"),
    ],
)
def test_what_is_not_drawn_is_named(data, message):
    with pytest.warns(rd.RendererWarning, match=message):
        assert len(only("m.off", data).faces) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("OFF\n0 0 0\n", "no geometry"),
        ("OFF\n", "numbers of vertices and faces"),
        ("OFF\n2000000000 1 0\n" + BODY, "promises 2000000000 vertices"),
        ("OFF\n3 2 0\n" + BODY, "4 lines follow"),
        ("OFF\n3 1 0\n" + BODY + "3 0 1 2\n", "5 lines follow"),
        ("OFF\n3 1 0\n" + BODY[:-3], "line 6: a face lacks"),
        ("OFF\n3 1 0\n" + BODY.replace("1 2\n", "1 3\n"), "line 6: there is no vertex 3"),
        ("OFF\n3 1 0\n" + BODY.replace("2 0 0", "2 0"), "line 4: a vertex needs 3"),
        ("OFF\n5 0 -1\n" + BODY, "promises 5 vertices"),
        ("nOFF\n5\n3 1 0\n" + BODY, "5 dimensions"),
        (BINARY[:-2], "cut off"),
    ],
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(rd.LoadError, match=message):
        only("m.off", data)


@settings(SEEDED, max_examples=200)
@given(damaged(RICH.encode()) | damaged(BINARY) | damaged(f"OFF\n3 1 0\n{BODY}".encode()))
def test_damage_gives_a_scene_or_a_load_error(data):
    assert loads_or_is_refused("m.off", data)
