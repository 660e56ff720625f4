"""Files that are read in pieces: the pieces do not show, and the file is never held whole."""

import tracemalloc

import numpy as np
import pytest

import renderer as rd
from renderer.formats import stl, streams
from tests.formats.mesh_files import ELL, area, at_corners, obj, only
from tools.benchmark.loading import array_bytes
from tools.benchmark.mesh_files import WRITERS, terrain


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith((".dae", ".fbx"))])  # Assimp holds all.
def test_peak_memory_is_a_few_times_the_arrays(name, tmp_path, monkeypatch):
    # The pieces are scaled down with the file.
    monkeypatch.setattr(streams, "PIECE_BYTES", 1 << 14)
    monkeypatch.setattr(stl, "_FACETS_IN_A_BATCH", 1 << 11)
    positions, faces = terrain(60_000)
    WRITERS[name](tmp_path / name, *terrain(8))
    rd.load(tmp_path / name)
    WRITERS[name](tmp_path / name, positions, faces)
    tracemalloc.start()
    try:
        mesh = rd.load(tmp_path / name).nodes[0].mesh
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(mesh.positions) == len(positions)
    np.testing.assert_allclose(mesh.positions[mesh.faces], positions[faces], atol=1e-6)
    assert peak < 4 * array_bytes(mesh)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("piece_bytes", [1, 3, 10])
def test_a_continued_line_may_span_pieces(line_end, piece_bytes, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", piece_bytes)
    assert area(only("m.obj", obj(ELL, [range(6)]).replace(b" ", b" \\ \n").replace(b"\n", line_end))) == 3


def test_texture_points_may_start_and_stop_between_pieces(monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", 4)
    mesh = only("m.obj", obj(ELL, [range(3)]) + b"vt 0.5 0.25\nf 1/1 2/1 3/1\nfo 1 2 3\n")
    assert at_corners(mesh, "uvs")[:, 0].tolist() == [[0, 0], [0.5, 0.75], [0, 0]]
