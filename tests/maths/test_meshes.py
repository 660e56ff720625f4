"""Normals, seams, components, solids and clusters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from renderer.maths.clusters import Clusters
from renderer.maths.components import connected_components
from renderer.maths.indexed import Indexed, at_corners, split_vertices
from renderer.maths.normals import make_normals
from renderer.maths.solids import are_solids


def welded(mesh):
    positions, rows = np.unique(mesh.positions + 0.0, axis=0, return_inverse=True)
    return positions.astype(np.float32), rows.ravel()[mesh.faces].astype(np.int32)


def corner_normals(positions, faces, crease_angle=40):
    normals = at_corners(make_normals(positions, faces, crease_angle), faces)
    return normals.values[normals.indices]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize(("shape", "error"), [(rd.box, 1e-6), (rd.cylinder, 1e-4), (rd.sphere, 0.02), (rd.torus, 0.02)])
def test_made_normals_are_the_shapes_own(shape, error, scale):
    mesh = shape()
    positions, faces = welded(mesh)
    assert_allclose(corner_normals(positions * np.float32(scale), faces), mesh.normals[mesh.faces], atol=error)


def test_twin_faces_keep_smooth_normals_on_their_own_sides():
    positions, faces = welded(rd.sphere(1))
    normals = corner_normals(positions, np.vstack([faces, faces[:, ::-1]]))
    assert_allclose(normals, np.vstack([positions[faces], -positions[faces[:, ::-1]]]), atol=0.02)


@pytest.mark.parametrize(("bend", "is_smooth"), [(38, True), (42, False)])
def test_the_crease_angle_decides_an_edge(bend, is_smooth):
    wing = (np.cos(np.radians(bend)), 0, np.sin(np.radians(bend)))
    positions = np.array([(0, 0, 0), (0, 1, 0), (-9, 0, 0), wing], np.float32)
    normals = corner_normals(positions, np.array([[0, 1, 2], [0, 3, 1]], np.int32))
    assert np.allclose(normals[0, 0], normals[1, 0]) == is_smooth


def test_degenerate_faces_spoil_nothing():
    positions, faces = welded(rd.sphere())
    normals = corner_normals(positions, np.vstack([faces, [[5, 5, 6], [7, 7, 7]]]).astype(np.int32))
    assert_allclose(normals[:-2], corner_normals(positions, faces), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_splitting_keeps_every_corners_values_and_the_callers_numbers(seed):
    rng = np.random.default_rng(seed)
    faces, places = rng.integers(0, 20, (60, 3), np.int32), rng.random((20, 3))
    indexed = {name: Indexed(rng.random((4, 2)), rng.integers(0, 4, (60, 3), np.int32)) for name in "ab"}
    elements, arrays = split_vertices(faces, 20, {"places": places, **indexed})
    assert np.array_equal(arrays["places"][:20], places)
    assert np.array_equal(arrays["places"][elements], places[faces])
    for name, attribute in indexed.items():
        assert np.array_equal(arrays[name][elements], attribute.values[attribute.indices])


@pytest.mark.parametrize("seed", range(5))
def test_components_match_a_plain_search(seed):
    first, second = np.random.default_rng(seed).integers(0, 200, (2, 150))
    groups = [{node} for node in range(200)]
    for a, b in zip(first, second, strict=True):
        joined = groups[a] | groups[b]
        groups = [joined if node in joined else group for node, group in enumerate(groups)]
    labels, count = connected_components(200, first, second)
    assert [set(np.flatnonzero(labels == label)) for label in labels] == groups
    assert set(labels) == set(range(count))


def test_only_closed_outward_meshes_are_solids():
    ball, box, ring = rd.sphere(), rd.box(), rd.torus()
    p, f = ball.positions, ball.faces
    one_flipped = np.vstack([f[:-1], f[-1:, ::-1]])
    cases = [
        (p, f, True),
        (box.positions, box.faces, True),
        (ring.positions + 50, ring.faces, True),
        (np.vstack([p, p / 4 + 3]), np.vstack([f, f + len(p)]), True),
        (p, f[:-1], False),
        (p, f[:, ::-1], False),
        (p, one_flipped, False),
        (np.vstack([p, p / 4 + 3]), np.vstack([f, f[:, ::-1] + len(p)]), False),
        (p * np.column_stack([p[:, 1] + 0.25, *np.ones((2, len(p)))]), f, False),
        (rd.plane().positions, rd.plane().faces, False),
    ]
    verdicts = are_solids([(positions.astype(np.float32), faces) for positions, faces, _ in cases])
    assert verdicts.tolist() == [expected for *_, expected in cases]


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("eye", [(3, 1, 2, 1), (0.1, 0.1, 0.45, 1), (0, 0, 0, 1), (1, 2, -1, 0)])
def test_clusters_keep_every_face_that_shows_its_side(eye, side):
    ring = rd.torus(segments=500)
    positions, faces = ring.positions.astype(np.float32), ring.faces[:-7]
    a, b, c = positions[faces].astype(np.float64).swapaxes(0, 1)
    shows = side * np.sum(np.cross(b - a, c - a) * (np.array(eye[:3]) - eye[3] * a), axis=1) > 0
    is_inside = np.max([a[:, 0], b[:, 0], c[:, 0]], axis=0) > -0.2
    starts, counts = Clusters(positions, faces).ranges_in_view(np.array(eye, float), np.array([[5, 0, 0, 1.0]]), side)
    kept = np.zeros(len(faces), bool)
    for start, count in zip(starts, counts, strict=True):
        kept[start : start + count] = True
    assert kept.sum() == counts.sum() < 0.9 * len(faces)
    assert kept[shows & is_inside].all()
