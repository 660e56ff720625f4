import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import renderer as rd
from tests.formats.mesh_files import SEEDED, at_corners, binary_stl, damaged, loads_or_is_refused, only, text_stl

SQUARE = [[(0, 0, 0), (2, 0, 0), (2, 1, 0)], [(-0.0, 0, 0), (2, 1, 0), (0, 1, 0)]]


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (binary_stl(SQUARE), np.float32),
        (binary_stl(SQUARE, b"solid facet normal outer loop"), np.float32),
        (binary_stl(SQUARE, b"solid padded") + bytes(70), np.float32),
        (binary_stl(SQUARE, attributes=[0x2020] * 2), np.float32),
        (text_stl(SQUARE), np.float64),
        (text_stl(SQUARE, "vertex of the endloop"), np.float64),
        (text_stl(SQUARE, "part #1\0\0"), np.float64),
        (text_stl(SQUARE[:1]) + text_stl([]) + text_stl(SQUARE[1:]), np.float64),
        (text_stl(SQUARE).replace("\n", " "), np.float64),
        (text_stl(SQUARE).replace("normal 0 0 0", "normal nan -1.#IND00 0"), np.float64),
    ],
)
def test_facets_are_welded(data, dtype):
    mesh = only("m.stl", data)
    assert mesh.positions.dtype == dtype
    assert mesh.positions.tolist() == [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0]]
    assert mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert mesh.normals is None
    assert mesh.colors is None


@pytest.mark.parametrize(
    ("header", "attributes", "colors"),
    [
        (b"", [0x8000 | 31 << 10, 0x8000 | 31], [[255, 0, 0], [0, 0, 255]]),
        (b"COLOR=\x10\x20\x30\xff", [31, 0x8000], [[255, 0, 0], [16, 32, 48]]),
    ],
)
def test_facet_colours_in_both_dialects(header, attributes, colors):
    assert at_corners(only("m.stl", binary_stl(SQUARE, header, attributes)), "colors")[:, 0].tolist() == colors


def test_one_colour_is_a_material():
    mesh = only("m.stl", binary_stl(SQUARE, b"COLOR=\xff\x00\x00\xff"))
    assert (mesh.colors, mesh.material.base_color) == (None, (1, 0, 0, 1))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (binary_stl(SQUARE, count=0), "promises no facets"),
        (binary_stl(SQUARE) + b"trailer", "7 bytes after"),
        (text_stl(SQUARE).removesuffix("endsolid part\n"), "without 'endsolid'"),
    ],
)
def test_doubtful_files_warn_and_draw(data, message):
    with pytest.warns(rd.RendererWarning, match=message):
        assert len(only("m.stl", data).faces) == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (text_stl([]), "no geometry"),
        (binary_stl([]), "no geometry"),
        (binary_stl(SQUARE, b"solid")[:-1], "promises 2 facets, but the data ends after 1"),
        (binary_stl(SQUARE, count=2**32 - 1), "promises 4294967295"),
        (binary_stl(SQUARE, count=1), "the data holds 2"),
        (binary_stl([SQUARE[0], np.full((3, 3), np.nan)]), "facet 1: a position is NaN"),
        (text_stl(SQUARE).rpartition("endloop")[0], "cut off"),
        (text_stl(SQUARE[:1]) + "solid next\nfacet normal 0 0", "cut off"),
        (text_stl(SQUARE).replace("2 0 0", "2 0"), "line 5 ends too soon"),
    ],
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(rd.LoadError, match=message):
        only("m.stl", data)


@SEEDED
@given(st.lists(st.lists(st.sampled_from([0, 1, -1, 0.5, 4e6]), min_size=9, max_size=9), min_size=1))
def test_round_trip(numbers):
    facets = np.reshape(numbers, (-1, 3, 3)).tolist()
    for data in (binary_stl(facets), text_stl(facets)):
        mesh = only("m.stl", data)
        assert mesh.positions[mesh.faces].tolist() == facets
        assert len(mesh.positions) == len(np.unique(mesh.positions, axis=0))


@settings(SEEDED, max_examples=200)
@given(damaged(binary_stl(SQUARE, b"COLOR=abcd", [1, 2])) | damaged(text_stl(SQUARE).encode()))
def test_damage_gives_a_scene_or_a_load_error(data):
    assert loads_or_is_refused("m.stl", data)
