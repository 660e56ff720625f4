"""Flat, Gouraud and Phong shading, light maps and matcaps, against their formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from tests.picture import optics, reference
from tests.picture.checks import assert_light, assert_shown_as
from tests.picture.props import CARD_UVS, MIDDLE, SIZE, card, card_points, head_on, light_of, scene_of, unlit

LAMP = rd.PointLight((6, 4, 8), 300)


def blinn_phong(points, normal=(0, 0, 1), diffuse=(0.5, 0.2, 0.1), specular=(0.2, 0.6, 0.9), shininess=12):
    to_lamp = np.subtract(LAMP.position, points)
    way, lux = reference.unit(to_lamp), LAMP.intensity / (to_lamp**2).sum(axis=-1, keepdims=True)
    highlight = (reference.unit(np.add(way, (0, 0, 1))) @ normal)[..., None] ** shininess
    facing = (way @ normal)[..., None]
    return lux / np.pi * (facing * diffuse + highlight * specular) * (facing > 0)


def glossy(shading, **fields):
    diffuse, specular = (tuple(optics.srgb_bytes(light) / 255) for light in ((0.5, 0.2, 0.1), (0.2, 0.6, 0.9)))
    return rd.Material(diffuse, shading=shading, shininess=12, specular_color=specular, **fields)


def test_phong_lights_each_fragment():
    assert_light(light_of(card(glossy("phong")), LAMP), blinn_phong(card_points()))


def test_gouraud_lights_the_corners_and_mixes_them(samples):
    mesh = card(glossy("gouraud"))
    frame = head_on(scene_of(mesh, LAMP), outputs=("hdr", "triangle", "barycentric"), samples=samples)
    expected = (blinn_phong(mesh.positions)[mesh.faces[frame.triangle]] * frame.barycentric[..., None]).sum(axis=2)
    assert_light(frame.hdr[..., :3], expected, 0.02)


def test_flat_shading_lights_each_face_once_by_its_own_normal():
    mesh = card(glossy("flat"), normals=[reference.unit((1, 0, 1))] * 4)
    frame = head_on(scene_of(mesh, LAMP), outputs=("hdr", "triangle"))
    assert_light(frame.hdr[..., :3], blinn_phong(mesh.positions[mesh.faces[frame.triangle, 2]]))


def test_phong_takes_a_normal_map_and_a_tinted_tiled_texture():
    bump = np.full((1, 1, 3), (200, 128, 230), np.uint8)
    stripes = rd.Texture(np.array([[255, 0]], np.uint8), mag_filter="nearest", mip_filter=None).tiled(4.5, 1)
    light = light_of(card(glossy("phong", normal_texture=bump, base_color_texture=stripes), uvs=CARD_UVS), LAMP)
    is_white = (np.arange(SIZE[0]) // 5 % 2 == 0)[:, None]
    normal = reference.unit(bump[0, 0] / 127.5 - 1)
    assert_light(light, blinn_phong(card_points(), normal, is_white * (0.5, 0.2, 0.1)))


@pytest.mark.parametrize("shading", ["phong", "gouraud", "flat"])
def test_any_material_can_be_shaded_classically_with_shadows_and_from_behind(shading):
    scene = scene_of(card(z=3, size=(9, 5)), rd.DirectionalLight((0, -3, -1), 4, shadows=True), rd.AmbientLight(0.2))
    scene.add(card(rd.Material("orange", roughness=0.8)), rd.rotation("y", 180))
    classic, physical = (head_on(scene, shading=own).hdr[..., :3] for own in (shading, "pbr"))
    assert classic[MIDDLE[0] + 9, MIDDLE[1], 0] < 0.4 * classic[0, 0, 0]
    assert_allclose(classic, physical, atol=0.04)


def test_a_light_map_adds_to_lit_surfaces_and_multiplies_unlit_ones():
    baked = rd.Texture(np.array([[(200, 100, 50)]], np.uint8), uv_set=1)
    maps = {"light_map_texture": baked, "light_map_strength": 0.5}
    expected = 0.5 * optics.linear(np.divide((200, 100, 50), 255)) * optics.linear(0.6)
    lit, plain = (light_of(card(rd.Material((0.6, 0.6, 0.6), **own), extra_uvs=[CARD_UVS]), LAMP) for own in (maps, {}))
    assert_light(lit - plain, expected)
    assert_shown_as(head_on(scene_of(card(unlit((0.6, 0.6, 0.6), **maps), extra_uvs=[CARD_UVS]))).color, expected)


@pytest.mark.parametrize("eye", [(0, 0, 9), (5, 6, -4)])
def test_a_ball_shows_its_matcap_from_any_side(eye):
    across, down = np.meshgrid(np.linspace(0, 255, 64), np.linspace(0, 255, 64))
    ball = rd.sphere(
        1, material=rd.Material(shading="matcap", matcap_texture=np.uint8(np.dstack([across, down, 0 * down])))
    )
    ball = rd.Mesh(ball.positions, ball.faces, ball.normals, material=ball.material)
    color = rd.render(ball, rd.Camera.orthographic(eye, height=2), size=(64, 64), samples=1).color
    is_seen = np.hypot(across - 127.5, down - 127.5) < 120  # The ball's outline is a polygon.
    assert_allclose(color[is_seen][:, :2], np.dstack([across, down])[is_seen], atol=4)


def test_the_built_in_matcap_needs_no_light():
    color = rd.render(scene_of(rd.sphere()), size=(40, 40), shading="matcap").color
    assert color[12, 14, 0] > color[30, 28, 0] + 60


def test_a_singular_opencv_pose_is_called_by_its_own_name():
    with pytest.raises(rd.InputError, match="camera_from_world is singular"):
        rd.Camera.from_opencv(np.eye(3), np.zeros((3, 4)), (4, 3))


def test_a_light_maps_strength_can_be_animated():
    material = unlit(light_map_texture=np.full((1, 1, 3), 255, np.uint8))
    scene = scene_of(card(material, uvs=CARD_UVS))
    scene.add_animation(rd.Animation([rd.Channel(material, "light_map_strength", [0, 1], [0, 1])]))
    for time in (0.25, 0.5):
        assert_light(head_on(scene, time=time).hdr[..., :3], time)
