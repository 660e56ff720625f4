"""A frame at a time is the frame of a scene built in that state, and costs only its uniforms."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from renderer.maths.decomposition import uv_transform
from renderer.pipeline import layout
from tests.picture.checks import assert_alike, assert_identical
from tests.picture.props import CARD_UVS, SIZE, card, head_on, scene_of, unlit
from tests.picture.test_work import work

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)


def lit(*meshes):
    return scene_of(*meshes, rd.DirectionalLight((1, -1, -2), 2), environment=rd.Environment())


def puppet():
    """A ball whose joint moves it 8 to the right in a second, while its target doubles it."""
    ball = rd.sphere(2, 48)
    count = len(ball.positions)
    scene = scene_of(ball.with_targets([rd.MorphTarget(ball.positions)]).with_skinning([[0]] * count, [[1]] * count))
    node, joint = scene.nodes[0], scene.add(name="joint")
    node.skin = rd.Skin([joint])
    move = rd.Channel(joint, "translation", [0, 1], [(0, 0, 0), (8, 0, 0)])
    scene.add_animation(rd.Animation([move, rd.Channel(node, "morph_weights", [0, 1], [0, 1])], "roll"))
    return scene


def test_a_time_is_drawn_as_its_pose_and_leaves_the_scene_at_rest():
    scene = puppet()
    rest, revision = head_on(scene), scene.revision
    frame = head_on(scene, time=0.5, animation="roll")
    assert frame.depth[SIZE[1] // 2, SIZE[0] // 2 + 4] == pytest.approx(7, abs=0.02)
    assert_identical(head_on(scene.at(0.5)), frame)
    assert_identical(head_on(scene, animation="roll"), rest)
    assert scene.revision == revision
    views = rd.render_views(scene, [frame.camera] * 2, size=SIZE, outputs="depth", time=0.5)
    assert_allclose(views.depth, [frame.depth] * 2, rtol=1e-6)
    with pytest.raises(rd.InputError, match="no animation 'walk'"):
        head_on(scene, animation="walk")


def test_the_automatic_camera_frames_the_pose():
    frame = rd.render(puppet(), size=(40, 40), time=1)
    assert_allclose(frame.camera.eye, rd.Camera.frame(puppet().at(1), (40, 40)).eye)
    assert 34 <= frame.color[..., 3].any(axis=0).sum() <= 38


def test_an_edit_shows_while_time_stands_still():
    scene = puppet()
    head_on(scene, time=1)
    scene.node("joint").matrix = rd.scaling(0.5)
    assert head_on(scene, time=1).depth[SIZE[1] // 2, SIZE[0] // 2 + 8] == pytest.approx(8, abs=0.02)


def test_scenes_that_are_added_keep_their_own_skins_and_animations():
    stage, source = scene_of(rd.PointLight()), puppet()
    stage.add(source, rd.translation(0, 7, 0))
    stage.add(source.at(1), rd.translation(0, -7, 0) @ rd.scaling(-1, 1, 1))
    assert_allclose(stage.bounds, [(-12, -11, -4), (2, 9, 4)], atol=1e-6)
    assert_allclose(stage.at(1, 0).bounds, [(-12, -11, -4), (12, 11, 4)], atol=1e-6)
    assert_allclose(stage.at(0, 1).bounds, [(-2, -9, -2), (2, 9, 2)], atol=1e-6)
    depth = head_on(stage, time=1).depth
    assert depth[[14 - 7, 14 + 7], [22 + 8, 22 - 8]] == pytest.approx([6, 6], abs=0.02)


@pytest.mark.parametrize(
    ("path", "keys"),
    [
        ("metallic", [0, 1]),
        ("opacity", [1, 0.25]),
        ("emissive", [(0, 0, 0), (1, 0, 0)]),
        ("clearcoat", [0, 1]),
        ("transmission", [0, 1]),
        ("ior", [1.5, 2.5]),
        ("base_color_texture.offset", [(0, 0), (0.3, 0.1)]),
    ],
)
def test_an_animated_material_is_drawn_with_each_time_s_value_by_one_shader(path, keys):
    def built(value):
        transform = uv_transform(value, 0, (1, 1)) if "." in path else None
        fields = {} if "." in path else {path: value}
        material = rd.Material(
            base_color_texture=rd.Texture(PIXELS, transform=transform), emissive_texture=PIXELS, **fields
        )
        other = rd.Material(base_color_texture=material.base_color_texture.pixels)
        return lit(card(material, size=(15, 21), uvs=CARD_UVS), card(other, -1, (31, 9), uvs=CARD_UVS))

    scene = built(keys[0])
    scene.add_animation(rd.Animation([rd.Channel(scene.nodes[0].mesh.material, path, [0, 1], keys)]))
    for time in (0, 1, 0):
        assert_alike(head_on(scene, time=time).outputs, {"color": head_on(built(keys[time])).color})
    with rd.Renderer() as gpu:
        camera = rd.Camera.look_at((0, 0, 50))
        _, *later = (work(gpu, scene, camera, time=time) for time in (0, 0.5, 1, 0))
    assert [frame.compiles for frame in later] == [0] * 3
    assert max(frame.uploaded_bytes for frame in later) <= 256


def test_materials_that_move_alike_at_other_times_keep_their_own_transforms():
    texture, scene = rd.Texture(PIXELS), scene_of()
    nodes = [scene.add(card(unlit(base_color_texture=texture), 0, (16, 29), (x, 0), uvs=CARD_UVS)) for x in (-9.5, 9.5)]
    keys = [(0, 0), (0.5, 0)]
    channels = [rd.Channel(n.mesh.material, "base_color_texture.offset", [t, t + 1], keys) for t, n in enumerate(nodes)]
    scene.add_animation(rd.Animation(channels))
    start, middle = (head_on(scene, time=time).color.astype(int) for time in (0, 1))
    assert_allclose(middle[:, 24:40], start[:, 24:40], atol=1)
    assert_allclose(middle[:, 5:21], np.roll(start[:, 5:21], 8, axis=1), atol=1)


def test_an_animated_material_can_be_edited_and_its_poses_added_side_by_side():
    material = unlit("red")
    scene = scene_of(card(material, size=(9, 9)))
    scene.add_animation(rd.Animation([rd.Channel(material, "base_color", [0, 1], ["lime", "blue"])]))
    before, stage = scene.at(1), scene_of()
    for time in (0, 1):
        stage.add(scene.at(time), rd.translation(20 * time - 10, 0, 0))
    assert head_on(stage).color[14, [12, 32]].tolist() == [[0, 255, 0, 255], [0, 0, 255, 255]]
    head_on(before)
    material.opacity = 0.6
    alphas = [head_on(each).color[14, 22].tolist() for each in (scene.at(1), before, scene.at(0), scene)]
    assert alphas == [[0, 0, 255, 153], [0, 0, 255, 255], [0, 255, 0, 153], [255, 0, 0, 153]]


def test_an_animated_camera_sees_each_time_from_its_own_place():
    scene = scene_of(card(), rd.Camera.look_at((0, 0, 1)))
    scene.add_animation(rd.Animation([rd.Channel(scene.nodes[1], "translation", [0, 2], [(0, 0, 0), (0, 0, 8)])]))
    frame = rd.render(scene, scene.at(1).cameras[0], size=SIZE, outputs="depth", time=1)
    assert_allclose(frame.depth, 5, rtol=1e-6)


def test_an_animated_light_lights_the_frame():
    scene = scene_of(card(), rd.DirectionalLight())
    scene.add_animation(rd.Animation([rd.Channel(scene.nodes[1], "intensity", [0, 1], [1, 5])]))
    assert_allclose(head_on(scene, time=0.5).hdr[..., :3], 3 * head_on(scene).hdr[..., :3], rtol=5e-3)


def test_a_variant_is_drawn():
    scene = scene_of(card(unlit("red")).with_variants({"sea": unlit("blue")}))
    for name, color in [(None, [255, 0, 0]), ("sea", [0, 0, 255]), (None, [255, 0, 0])]:
        scene.variant = name
        assert head_on(scene).color[3, 3, :3].tolist() == color


def test_new_times_upload_only_joints_and_weights_and_batch_nothing(monkeypatch):
    scene, camera = puppet(), rd.Camera.look_at((0, 0, 50))
    with rd.Renderer() as gpu:
        assert work(gpu, scene, camera).uploaded_bytes > 50_000
        monkeypatch.setattr(layout, "Piece", None)
        frames = [work(gpu, scene, camera, time=time) for time in (0.1, 0.2, 0.2)]
        frames += [work(gpu, each, camera) for each in (scene.at(0.3), scene.at(0.3), scene)]
    assert [(frame.compiles, frame.uploaded_bytes) for frame in frames] == [(0, n) for n in (64, 64, 0, 64, 0, 64)]


def test_a_scene_that_was_played_is_freed():
    scene = puppet()
    with rd.Renderer() as gpu:
        gpu.render(scene, size=SIZE, time=0.5)
        gpu.render(rd.box(), size=SIZE)
        mesh = weakref.ref(scene.nodes[0].mesh)
        del scene
        gc.collect()
        gc.collect()
        assert mesh() is None
