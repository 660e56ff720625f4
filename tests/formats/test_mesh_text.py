"""What the four mesh formats share: numbers, line ends, round trips and damage."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as rd
from renderer.formats import streams, text
from tests.formats.mesh_files import ELL, SEEDED, area, obj, off, only, ply, polygon_meshes, text_stl

TEXT_FILES = {
    "m.obj": obj(ELL, [range(6)]),
    "m.off": off(ELL, [range(6)]),
    "m.ply": ply(ELL, [range(6)], "ascii"),
    "m.stl": text_stl([ELL]).encode(),
}
RESAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "utf-16 with no mark": lambda data: data.decode().encode("utf-16-be"),
    "utf-32": lambda data: data.decode().encode("utf-32"),
    "capitals": bytes.upper,
    "small letters": bytes.lower,
    "spacing": lambda data: b"\n " + data.replace(b" ", b" \t").replace(b"\n", b"  \n\n\t"),
    "no last line end": bytes.rstrip,
    "padding": lambda data: data + b"\x1a\0\0",
    "comments": lambda data: data.replace(b" 0\n", b" 0 # caf\xe9 1 2\n#\n").replace(b"2 1 0 ", b"2 1 0"),
    "spellings": lambda data: data.replace(b"2 1 0\n", b"+.2E+001 1. -0e0\n"),
}


def numbers(words):
    return text.number_rows(io.BytesIO(" ".join(words).encode()), b"").values


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize("change", RESAVED)
def test_text_may_be_saved_in_any_way(name, change):
    mesh = only(name, RESAVED[change](TEXT_FILES[name]))
    assert np.array_equal(mesh.positions, ELL)
    assert area(mesh) == 3


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_blocks_change_neither_the_mesh_nor_line_numbers(name, line_end, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", 7)
    data = TEXT_FILES[name]
    assert area(only(name, data.replace(b"\n", line_end))) == 3
    line = data[: data.index(b"0 2 0")].count(b"\n") + 1
    with pytest.raises(rd.LoadError, match=f"line {line}: '2,5' is not a number; write decimals with a point"):
        only(name, data.replace(b"0 2 0", b"0 2,5 0").replace(b"\n", line_end))


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize("word", [b"nan", b"-inf", b"1e999", b"-1.#IND00", b"-nan(ind)"])
def test_positions_must_be_finite(name, word):
    with pytest.raises(rd.LoadError, match=r"(line|facet) \d+: a position is NaN or infinite"):
        only(name, TEXT_FILES[name].replace(b"0 2 0", b"0 2 " + word))


@pytest.mark.parametrize("name", ["m.obj", "m.off", "m.ply"])
def test_a_run_of_nuls_is_damage(name):
    with pytest.raises(rd.LoadError, match="NUL bytes"):
        only(name, TEXT_FILES[name].replace(b"0 2 0", b"0 2\0\0 0"))


@SEEDED
@given(st.lists(st.floats(-1e7, 1e7).filter(lambda x: not 0 < abs(x) < 1e-9), min_size=1))
def test_usual_numbers_are_rounded_as_python_rounds_them(values):
    words = [format(value, style) for value in values for style in (".6f", "+e", "g", ".0f", "012.3f", ".9G")]
    assert numbers(words).tolist() == [float(word) for word in words]


@SEEDED
@given(st.lists(st.floats(-1e300, 1e300, allow_subnormal=False), min_size=1))
def test_long_numbers_lose_at_most_their_last_bits(values):
    words = [format(value, style) for value in values for style in ("", ".18e", ".30f")]
    np.testing.assert_allclose(numbers(words), [float(word) for word in words], rtol=2e-15)


def test_fortran_exponents_and_runs_of_eight_digits():
    assert numbers(["1.5D+02", "12345678", "123456789", "0.12345678"]).tolist() == [
        150,
        12345678,
        123456789,
        0.12345678,
    ]


@pytest.mark.parametrize("word", ["-", ".", "1e", "1e+", "1.2.3", "1-2", "0x10", "1_0", "e5", "1é", "\x7f"])
def test_near_numbers_are_refused(word):
    with pytest.raises(rd.LoadError, match=r"line 1: .* is not a number"):
        only("m.obj", f"v 0 0 {word}\n")


@SEEDED
@given(polygon_meshes())
def test_polygons_survive_every_indexed_format(mesh):
    positions, faces = mesh
    encodings = "ascii", "binary_little_endian", "binary_big_endian"
    for name, data in [("m.obj", obj(*mesh)), ("m.off", off(*mesh)), *(("m.ply", ply(*mesh, e)) for e in encodings)]:
        found = only(name, data)
        assert np.array_equal(found.positions, positions)
        for number, face in enumerate(faces):
            triangles = found.faces[found.source_faces == number]
            assert len(triangles) == len(face) - 2
            assert set(triangles.ravel()) == set(face)
