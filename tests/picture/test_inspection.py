"""Settings and outputs for looking into a model: channels, wireframes, clip planes, faces and guides."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_everywhere
from tests.picture.props import CARD_UVS, HEIGHT, MIDDLE, SIZE, WIDTH, card, card_points, head_on, scene_of, unlit

PAINT = rd.Material("#204060", 0.2, 0.6, 0.8, emissive="#ff8000", occlusion_texture=np.full((1, 1), 102, np.uint8))


@pytest.mark.parametrize(
    ("channel", "shown"),
    [("base_color", (32, 64, 96)), ("emissive", (255, 128, 0)), ("metallic", 51), ("roughness", 153), ("alpha", 204),
     ("occlusion", 102), ("normal", (127.5, 127.5, 255))],
)  # fmt: skip
def test_a_channel_shows_its_value(channel, shown, samples):
    color = head_on(scene_of(card(PAINT, uvs=CARD_UVS)), channel=channel, samples=samples).color
    assert_allclose(color[..., :3], np.broadcast_to(shown, (HEIGHT, WIDTH, 3)), atol=0.5)
    assert_everywhere(color[..., 3], 255)


@pytest.mark.parametrize("material", [PAINT, rd.Material()], ids=["textured", "plain"])
def test_the_uv_channel_runs_right_and_down(material):
    color = head_on(scene_of(card(material, uvs=CARD_UVS)), channel="uv").color
    assert_allclose(color[..., :2], 255 * (card_points()[..., :2] / SIZE * (1, -1) + 0.5), atol=1)


def test_the_depth_and_instance_channels_tell_things_apart():
    scene = scene_of(card(z=-4), card(size=(9, 9)))
    depth, instance = (head_on(scene, channel=name).color for name in ("depth", "instance"))
    assert_allclose(depth[[MIDDLE[0], 0], [MIDDLE[1], 0], 0], (0.9 * 255, 0.15 * 255), atol=1)
    assert np.abs(instance[MIDDLE].astype(int) - instance[0, 0]).max() > 60


def test_a_wireframe_draws_only_edges_that_are_in_sight(samples):
    scene = scene_of(card(unlit(), size=(30, 20)), card(unlit(), -2, (8, 4), (-9, 5)))
    frame = head_on(scene, wireframe="red", samples=samples)
    is_wire, (x, y, _) = frame.color[..., 0] > frame.color[..., 1].astype(int) + 9, np.moveaxis(card_points(), -1, 0)
    is_inside = (abs(x) < 14) & (abs(y) < 9)
    assert is_wire[is_inside].sum() >= 25
    assert np.abs(y - x * 2 / 3)[is_wire & is_inside].max() < 1.3
    assert_array_equal(frame.depth, head_on(scene).depth)


@pytest.mark.parametrize("offset", [0, 4e6])
def test_clip_planes_cut_every_output_and_show_the_inside(offset):
    scene = scene_of()
    scene.add(rd.box(12), rd.translation(offset, 0, 0))
    camera = rd.Camera.orthographic((offset, 0, 10), (offset, 0, 0), height=HEIGHT)
    for _ in range(3):
        planes = [(0, 0, -1, 0), (2, 0, 0, -1 - 2 * offset)]
        frame = rd.render(scene, camera, size=SIZE, outputs=("color", "depth"), clip_planes=planes)
        assert_allclose(frame.depth[MIDDLE[0], MIDDLE[1] - 2 : MIDDLE[1] + 3], (0, 0, 0, 16, 16), rtol=1e-5)
        assert_array_equal(frame.color[MIDDLE[0], MIDDLE[1] : MIDDLE[1] + 2, 3], (0, 255))
    assert rd.render(scene, camera, size=SIZE, outputs="depth").depth[MIDDLE] == pytest.approx(4)


@pytest.mark.parametrize("segments", [6, 200], ids=["merged", "instanced"])
def test_the_triangle_output_names_the_triangle_that_each_pixel_is_in(segments):
    ball = rd.sphere(6, segments)
    half = len(ball.faces) // 2
    ball = ball.with_material([rd.Part(0, half, unlit()), rd.Part(half, len(ball.faces), rd.Material())])
    scene = scene_of(rd.box(3))
    for x in (-12, 12):
        scene.add(ball, rd.translation(x, 0, 0))
    frame = head_on(scene, outputs=("triangle", "face", "instance"))
    assert_array_equal(frame.face, frame.triangle)
    assert_array_equal(frame.triangle < 0, frame.instance == 0)
    for node in scene.nodes:
        seen = frame.instance == node.id
        corners = node.mesh.positions[node.mesh.faces[frame.triangle[seen]], :2] + node.matrix[:2, 3]
        points = card_points()[seen, :2]
        assert (corners.min(axis=1) - 0.01 <= points).all()
        assert (points <= corners.max(axis=1) + 0.01).all()


def test_faces_are_numbered_as_in_the_file_and_marks_as_in_their_arrays(tmp_path):
    corners = "".join(f"v {x} {y} 0\n" for y in (-5, 5) for x in (-9, 0, 9))
    (tmp_path / "quads.obj").write_text(corners + "f 2 3 6 5\nf 1 2 5 4\n")
    marks = rd.Points([(-20, 9, 0), (20, 9, 0)]), rd.Lines([(-20, -9, 0), (0, -9, 0), (20, -9, 0)])
    face = head_on(scene_of(rd.load(tmp_path / "quads.obj"), *marks), outputs="face").face
    assert_array_equal(face[MIDDLE[0], MIDDLE[1] + np.array([-15, -8, -1, 1, 8])], (-1, 1, 1, 0, 0))
    assert_array_equal(face[MIDDLE[0] - 9, MIDDLE[1] + np.array([-20, 20])], (0, 1))
    assert_array_equal(face[MIDDLE[0] + 9, MIDDLE[1] + np.array([-9, 9])], (0, 1))


def test_guides_are_hidden_by_the_scene_and_give_no_data():
    scene, guides = scene_of(card(unlit("blue"), size=(9, 9))), scene_of(card(unlit("red"), -500))
    color, instance = np.empty((HEIGHT, WIDTH, 4), np.uint8), np.empty((HEIGHT, WIDTH), np.int32)
    with rd.Renderer() as renderer:
        camera = rd.Camera.orthographic((0, 0, 10), height=HEIGHT)
        [step] = renderer.steps(scene, camera, guides, size=SIZE, outputs=("color", "instance"))
        with renderer._context.current():
            step.targets["color"].read_into("color", color)
            step.targets["instance"].read_into("instance", instance)
    assert_array_equal(color[[MIDDLE[0], 0], [MIDDLE[1], 0]], [(0, 0, 255, 255), (255, 0, 0, 255)])
    assert instance.sum() == 81
