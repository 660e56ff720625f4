"""Ids, depth and normals against the reference rasteriser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_matches_reference, assert_shown_as
from tests.picture.optics import linear
from tests.picture.props import SIZE, card, looking, pose, scene_of, soup, surfaces_of, unlit
from tests.picture.reference import Eye

EYE, TARGET, UP = np.array([1.9, 1.3, 4.1]), np.array([0.2, -0.1, 0.1]), (0.2, 1, 0.1)
VIEW = reference.look_at(EYE, TARGET, UP)


def look_at(size):
    return looking(EYE, TARGET, UP, 47, size)


def look_at_with_planes(size):
    return looking(EYE, TARGET, UP, 47, size, near=4.1, far=5.3)


def orthographic(size, **planes):
    right = 1.7 * size[0] / size[1]
    eye = Eye(VIEW, reference.parallel(-right, right, -1.7, 1.7, 1, 2), size, **planes)
    return rd.Camera.orthographic(EYE, TARGET, 3.4, UP, **planes), eye


def orthographic_with_planes(size):
    return orthographic(size, near=4.1, far=5.3)


def from_opencv(size):
    width, height = size
    fx, fy, skew, cx, cy = 61.0, 53.0, 7.0, 0.41 * width, 0.57 * height
    lens = np.zeros((4, 4))
    lens[0, :3] = 2 * fx / width, -2 * skew / width, 1 - 2 * (cx + 0.5) / width
    lens[1, :3] = 0, 2 * fy / height, 2 * (cy + 0.5) / height - 1
    lens[3, 2] = -1
    camera = rd.Camera.from_opencv([[fx, skew, cx], [0, fy, cy], [0, 0, 1]], np.diag([1, -1, -1, 1]) @ VIEW, size)
    return camera, Eye(VIEW, lens, size)


def from_frustum(size):
    lens = reference.frustum(-1.6, 2.3, -1.7, 1.2, 3.9, 5.4)
    return rd.Camera.from_matrices(VIEW, lens), Eye(VIEW, lens, size, 3.9, 5.4)


def from_parallel(size):
    lens = reference.parallel(-1.6, 2.3, -1.7, 1.2, 3.9, 5.4)
    return rd.Camera.from_matrices(VIEW, lens), Eye(VIEW, lens, size, 3.9, 5.4)


def from_endless_frustum(size):
    lens = reference.frustum(-0.04, 0.05, -0.04, 0.03, 0.1, 1)
    lens[2] = 0, 0, -1, -0.2
    return rd.Camera.from_matrices(VIEW, lens), Eye(VIEW, lens, size, 0.1)


CAMERAS = [
    look_at,
    look_at_with_planes,
    orthographic,
    orthographic_with_planes,
    from_opencv,
    from_frustum,
    from_parallel,
    from_endless_frustum,
]


def jumble(seed, world_from_root=None):
    """Loose triangles, a box and a smooth ring: some mirrored, some one-sided."""
    rng = np.random.default_rng(seed)
    scene = scene_of()
    root = scene.add(None, world_from_root)
    for index in range(4):
        scene.add(soup(rng, 4, rd.Material(double_sided=index < 2)), pose(rng, mirrored=index % 2), root)
    scene.add(rd.box((0.9, 0.6, 1.2)), pose(rng), root)
    scene.add(rd.torus(0.7, 0.3, 7, 4), pose(rng, even=True, mirrored=seed % 2), root)
    return scene


def test_the_reference_draws_a_triangle_worked_out_on_paper():
    corners = np.array([[-1.0, 1, -1], [-3, -3, -3], [1, 1, -1]])
    triangle = reference.Surface(5, corners, np.array([[0, 1, 2]]), None, np.eye(4), two_sided=False)
    picture = reference.rasterise([triangle], Eye(np.eye(4), reference.perspective(90, (3, 3)), (3, 3)))
    assert picture.instance.tolist() == [[5, 5, 0], [5, 0, 0], [0, 0, 0]]
    assert (picture.decidable == ~np.eye(3, dtype=bool)[::-1]).all()
    assert_allclose(picture.depth[:2, 0], [9 / 8, 3 / 2])
    assert_allclose(picture.normal[0, 0], reference.unit((0, -1, 2)), atol=1e-12)


@pytest.mark.parametrize("make_camera", CAMERAS)
@pytest.mark.parametrize(("seed", "size"), [(1, (67, 41)), (2, (39, 59))])
def test_every_kind_of_camera(make_camera, seed, size, samples):
    expected = assert_matches_reference(jumble(seed), *make_camera(size), samples)
    assert len(np.unique(expected.instance)) >= 5


@pytest.mark.parametrize("planes", [{}, {"near": 0.4}, {"near": 1e-4, "far": 1e5}], ids=str)
def test_triangles_that_pass_the_eye(planes, samples):
    scene = jumble(3, rd.scaling(2.5))
    camera, eye = looking((0.2, 0.1, 0.3), (1, -0.3, -2), yfov=85, **planes)
    depths = [
        reference.to_clip(eye, reference.moved(s.world_from_object, s.positions))[s.faces, 3]
        for s in surfaces_of(scene)
    ]
    assert (np.ptp(np.sign(np.concatenate(depths)), axis=1) == 2).sum() >= 5
    assert_matches_reference(scene, camera, eye, samples)


@pytest.mark.parametrize("extent", [30, 1000, 20_000])
def test_a_large_ground_plane(extent, samples):
    scene = jumble(4)
    scene.add(rd.plane(extent), rd.translation(0.7, -0.6, 0.4) @ rd.rotation("y", 17))
    assert_matches_reference(scene, *looking(EYE, TARGET, UP, 60), samples)


def test_a_hierarchy_with_pivots_and_mirrors():
    rng = np.random.default_rng(5)
    scene, parent = scene_of(), None
    for level in range(5):
        mesh = rd.box((1, 0.5, 0.7), material=rd.Material(double_sided=False))
        parent = scene.add(mesh, pose(rng, 0.9, mirrored=level in (1, 3)), parent, pivot=rng.uniform(-0.4, 0.4, 3))
    expected = assert_matches_reference(scene, *looking(2 * EYE, size=(67, 41)))
    assert len(np.unique(expected.instance)) >= 5


def test_normals_of_a_squashed_and_sheared_ball():
    shear = np.eye(4)
    shear[0, 1] = 0.4
    scene = scene_of()
    scene.add(rd.sphere(1, 32), shear @ rd.scaling(1.6, -0.8, 1.1))
    # Whether normals are made unit before or after they are interpolated is left open.
    assert_matches_reference(scene, *look_at(SIZE), normal_error=0.015)


SURVEY = (4e6, 310.0, -5e5)


@pytest.mark.parametrize(("scale", "place"), [(3e-4, 0), (1e4, 0), (1e6, 0), (1, SURVEY), (1e-2, SURVEY)], ids=str)
@pytest.mark.parametrize("in_vertices", [False, True], ids=["in matrices", "in vertices"])
def test_any_scale_and_distance_from_the_origin(scale, place, in_vertices):
    scene = jumble(6, rd.translation(np.zeros(3) + place) @ rd.scaling(scale))
    if in_vertices:
        loose = surfaces_of(scene)[:4]
        scene = scene_of(*(rd.Mesh(reference.moved(s.world_from_object, s.positions), s.faces) for s in loose))
    assert_matches_reference(scene, *looking(EYE * scale + place, TARGET * scale + place, UP))


def test_tiny_objects_in_front_of_huge_far_ones(samples):
    rng = np.random.default_rng(7)
    scene = scene_of()
    for distance, share in [(5e-3, 0.1), (5e-3, 0.1), (4e5, 0.4), (4e5, 0.4)]:
        scene.add(soup(rng), rd.translation(0, 0, -distance) @ rd.scaling(share * distance) @ pose(rng))
    expected = assert_matches_reference(scene, *looking((0, 0, 0), (0, 0, -1), size=(67, 41)), samples)
    assert {1, 2, 3, 4} <= set(expected.instance.flat)


def test_a_long_lens_from_far_away():
    assert_matches_reference(jumble(8), *looking(EYE * 40, TARGET, UP, yfov=1))


def test_a_decal_just_above_a_wall_is_seen():
    scene = scene_of(card(size=(5, 4)), card(z=2e-3, size=(2, 1)), card(z=-2e-3, size=(3, 3)))
    expected = assert_matches_reference(scene, *look_at(SIZE))
    assert set(expected.instance[expected.decidable]) == {0, 1, 2}


def test_vertex_colours_are_mixed_in_linear_light_and_in_perspective():
    rng = np.random.default_rng(9)
    colors = rng.integers(0, 256, (18, 3), np.uint8)
    scene = scene_of(soup(rng, 6, unlit(), colors=colors))
    camera, eye = looking((0.3, 0.2, 1.3), yfov=80)
    expected = assert_matches_reference(scene, camera, eye)
    seen = expected.decidable & (expected.instance != 0)
    corners = linear(colors / 255).reshape(-1, 3, 3)[expected.face[seen]]
    frame = rd.render(scene, camera, size=SIZE, samples=1)
    assert_shown_as(frame.color[seen], np.einsum("pc,pck->pk", expected.weights[seen], corners))
