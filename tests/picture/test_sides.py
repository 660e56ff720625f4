"""One-sided faces, twin faces, and closed meshes whose back faces a renderer may skip."""

import numpy as np
import pytest

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_everywhere, assert_identical, assert_light, assert_shows
from tests.picture.props import EVERYTHING, QUAD, SIZE, card, head_on, looking, scene_of, surfaces_of, unlit


@pytest.mark.parametrize("double_sided", [True, False])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, 1, -1), (-1, 1, -1)], ids=str)
@pytest.mark.parametrize("opacity", [1, 0.9])
def test_which_side_is_seen(double_sided, scale, opacity):
    scene = scene_of(card(unlit("blue"), z=-1))
    scene.add(card(unlit("red", double_sided=double_sided, opacity=opacity)), rd.scaling(scale))
    frame, is_seen = head_on(scene), double_sided or scale[2] > 0
    assert_everywhere(frame.instance, 2 if is_seen else 1)
    assert_light(frame.hdr[..., 0], opacity * is_seen)
    assert_light(frame.normal, (0, 0, 1))


def test_a_mirrored_camera_sees_the_same_sides():
    scene = scene_of(rd.box((2, 1, 1.5), material=rd.Material(double_sided=False)))
    view, lens = reference.look_at((2, 1.5, 3), (0.2, 0, 0)), reference.frustum(-0.6, 0.6, -0.4, 0.4, 1, 9)
    flip = np.diag([-1, 1, 1, 1])
    plain, *mirrored = rd.render_views(
        scene,
        [rd.Camera.from_matrices(*pair) for pair in [(view, lens), (flip @ view, lens), (view, flip @ lens)]],
        size=SIZE,
        outputs=("normal",),
    )
    for frame in mirrored:
        assert_light(frame.normal[:, ::-1], plain.normal)


@pytest.mark.parametrize("eye", [(1, 2, 4), (4, 0.5, 0.6), (-2, 1, -3), (0.5, -4, -0.5)], ids=str)
@pytest.mark.parametrize("layout", ["one mesh", "one mesh, back first", "two nodes"])
@pytest.mark.parametrize("is_parallel", [False, True], ids=["perspective", "orthographic"])
def test_of_twin_faces_the_one_that_faces_the_camera_wins(eye, layout, is_parallel, samples):
    corners, back = card(size=(3, 2)).positions, np.array([[1, 0, 3], [1, 3, 2]])
    if layout == "two nodes":
        scene = scene_of(rd.Mesh(corners, back, material=unlit("blue")), rd.Mesh(corners, QUAD, material=unlit("red")))
    else:
        step = 1 if layout == "one mesh" else -1
        colors = ["red"] * 4 + ["blue"] * 4
        faces = np.concatenate([QUAD, back + 4])[::step]
        scene = scene_of(rd.Mesh(np.tile(corners, (2, 1)), faces, colors=colors, material=unlit()))
    camera = rd.Camera.orthographic(eye, height=3) if is_parallel else rd.Camera.look_at(eye)
    for _ in range(2):
        frame = rd.render(scene, camera, size=SIZE, samples=samples, outputs=("color", "instance"))
        assert_everywhere(frame.color[frame.color[..., 3] > 0, :3], (255, 0, 0) if eye[2] > 0 else (0, 0, 255))
        assert_everywhere(frame.instance[frame.instance != 0], 2 if layout == "two nodes" and eye[2] > 0 else 1)


def shells(*placings):
    """One mesh of closed balls. Each has a centre and a radius, and a negative radius turns it inside out."""
    ball = rd.sphere(1, 10)
    positions = np.concatenate([ball.positions * radius + centre for centre, radius in placings])
    faces = np.concatenate([ball.faces + index * len(ball.positions) for index in range(len(placings))])
    return rd.Mesh(positions, faces, crease_angle=0)


def without_a_face():
    box = rd.box(2)
    return rd.Mesh(box.positions, box.faces[box.positions[box.faces].mean(axis=1)[:, 2] < 0.9])


def with_one_face_turned():
    box = rd.box(2)
    is_front = box.positions[box.faces].mean(axis=1)[:, 2:] > 0.9
    return rd.Mesh(box.positions, np.where(is_front, box.faces[:, ::-1], box.faces))


OUTSIDE = (0.9, 0.7, 4.2)
CLOSED_CASES = {
    "from outside": (lambda: shells((0, 1.2)), looking(OUTSIDE)),
    "from inside": (lambda: shells((0, 1.2)), looking((0.1, 0.2, 0.5), yfov=90)),
    "cut by the near plane": (lambda: shells((0, 1.2)), looking(OUTSIDE, near=3.6)),
    "cut by the far plane": (lambda: shells((0, 1.2)), looking(OUTSIDE, far=3.9)),
    "inside out": (lambda: shells((0, -1.2)), looking(OUTSIDE)),
    "one inverted shell": (lambda: shells(((-0.9, 0, 0), 1.1), ((1.2, 0, 0), -0.7)), looking(OUTSIDE)),
    "an inverted shell that touches": (lambda: shells(((0, -0.6, 0), 1), ((0, 0.9, 0), -0.5)), looking(OUTSIDE)),
    "open": (without_a_face, looking(OUTSIDE)),
    "one face turned": (with_one_face_turned, looking(OUTSIDE)),
}


def assert_every_frame_is_right(scene, camera, eye):
    first, *later = (rd.render(scene, camera, size=SIZE, outputs=EVERYTHING) for _ in range(3))
    assert_shows(first, reference.rasterise(surfaces_of(scene), eye))
    for frame in later:
        assert_identical(frame, first)


@pytest.mark.parametrize("case", CLOSED_CASES)
@pytest.mark.parametrize("handedness", [1, -1])
def test_later_frames_of_a_closed_mesh_are_as_right_as_the_first(case, handedness):
    make_mesh, cameras = CLOSED_CASES[case]
    scene = scene_of(rd.DirectionalLight((-1, -2, -3)), rd.AmbientLight(0.2))
    scene.add(make_mesh(), rd.scaling(handedness, 1, 1))
    assert_every_frame_is_right(scene, *cameras)


def test_a_mesh_that_was_closed_can_be_torn_open_or_turned_inside_out():
    box = rd.box(2)
    mesh = rd.Mesh(box.positions, box.faces)
    scene = scene_of(mesh)
    for positions in (
        box.positions,
        box.positions + (box.normals[:, 2:] > 0) * (1.1, 0.3, 0),
        box.positions * (-1, 1, 1),
    ):
        mesh.update(positions=positions)
        assert_every_frame_is_right(scene, *looking(OUTSIDE))


def test_the_inside_of_a_closed_mesh_shows_through_a_cut_out_part():
    box = rd.box(2)
    faces = box.faces[np.argsort(box.positions[box.faces].mean(axis=1)[:, 2])]
    parts = [rd.Part(0, 10, rd.Material()), rd.Part(10, 12, rd.Material(opacity=0, alpha_mode="mask"))]
    scene, (camera, eye) = scene_of(rd.Mesh(box.positions, faces, material=parts)), looking(OUTSIDE)
    expected = reference.rasterise(surfaces_of(scene_of(without_a_face())), eye)
    for _ in range(3):
        assert_shows(rd.render(scene, camera, size=SIZE, outputs=EVERYTHING), expected)
