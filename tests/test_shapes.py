import math
from collections import Counter

import numpy as np
import pytest

from renderer.errors import InputError
from renderer.scene import shapes
from renderer.scene.material import Material

SOLIDS = {
    "box": (shapes.box((1, 2, 3)), 6, (1, 2, 3)),
    "sphere": (shapes.sphere(2, 96), 4 / 3 * math.pi * 8, (4, 4, 4)),
    "cylinder": (shapes.cylinder(2, 3, 96), math.pi * 4 * 3, (4, 3, 4)),
    "torus": (shapes.torus(3, 1, 96, 64), 2 * math.pi**2 * 3, (8, 2, 8)),
}
COARSE = [shapes.sphere(segments=3), shapes.sphere(segments=7), shapes.cylinder(segments=3), shapes.torus(1, 0.2, 5, 3)]
CLOSED = [mesh for mesh, _, _ in SOLIDS.values()] + COARSE


def area_vectors(mesh):
    a, b, c = mesh.positions[mesh.faces].swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


@pytest.mark.parametrize("name", SOLIDS)
def test_volume_and_bounds(name):
    mesh, volume, extent = SOLIDS[name]
    assert (area_vectors(mesh) * mesh.positions[mesh.faces[:, 0]]).sum() / 3 == pytest.approx(volume, rel=4e-3)
    np.testing.assert_allclose(mesh.bounds, np.outer((-0.5, 0.5), extent), atol=1e-12)


@pytest.mark.parametrize("mesh", CLOSED, ids=repr)
def test_solids_are_closed_by_the_bits_of_their_positions(mesh):
    keys = [row.tobytes() for row in mesh.positions]
    edges = Counter((keys[face[i]], keys[face[i - 1]]) for face in mesh.faces.tolist() for i in range(3))
    assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


@pytest.mark.parametrize("mesh", [*CLOSED, shapes.plane((2, 3))], ids=repr)
def test_faces_agree_with_their_normals_and_textures_are_not_mirrored(mesh):
    np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-6)
    assert (np.einsum("fi,fci->fc", area_vectors(mesh), mesh.normals[mesh.faces]) > 1e-9).all()
    assert len(np.unique(mesh.faces)) == len(mesh.positions)
    assert 0 <= mesh.uvs.min() <= mesh.uvs.max() <= 1
    a, b, c = mesh.uvs[mesh.faces].swapaxes(0, 1)
    # With v running down, a face that is anticlockwise on the picture has a negative area.
    assert ((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0] < 0).all()


def test_round_normals_are_exact():
    sphere, torus = SOLIDS["sphere"][0], SOLIDS["torus"][0]
    np.testing.assert_allclose(sphere.normals, sphere.positions / 2, atol=1e-6)
    flat = torus.positions * (1, 0, 1)
    np.testing.assert_allclose(torus.normals, torus.positions - 3 * flat / np.hypot(*flat.T[::2])[:, None], atol=1e-6)


@pytest.mark.parametrize(
    ("mesh", "uv", "position"),
    [
        (shapes.plane((2, 4)), (0, 0), (-1, 0, -2)),
        (shapes.box(2), (0, 0), (-1, 1, 1)),
        (shapes.sphere(1), (0.5, 0.5), (0, 0, 1)),
        (shapes.sphere(1), (0.5, 0), (0, 1, 0)),
        (shapes.cylinder(1, 4), (0.75, 0), (1, 2, 0)),
        (shapes.torus(3, 1), (0.5, 0.25), (0, 1, 3)),
    ],
)
def test_textures_are_upright(mesh, uv, position):
    vertex = np.abs(mesh.uvs - uv).sum(axis=1).argmin()
    np.testing.assert_allclose(mesh.positions[vertex], position, atol=1e-12)


@pytest.mark.parametrize("shape", [shapes.box, shapes.plane, shapes.sphere, shapes.cylinder, shapes.torus])
def test_defaults_are_one_unit_wide_and_take_a_material(shape):
    material = Material("red")
    mesh = shape(material=material)
    assert mesh.material is material
    assert np.ptp(mesh.positions[:, 0]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("shape", "argument", "value"),
    [
        (shapes.box, "size", (1, 2)),
        (shapes.box, "size", (1, 0, 1)),
        (shapes.plane, "size", "big"),
        (shapes.sphere, "radius", -1),
        (shapes.sphere, "segments", 2),
        (shapes.cylinder, "height", math.nan),
        (shapes.cylinder, "segments", 8.5),
        (shapes.torus, "tube_radius", 2),
    ],
)
def test_wrong_arguments_are_named(shape, argument, value):
    with pytest.raises(InputError, match=argument):
        shape(**{argument: value})
