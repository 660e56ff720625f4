"""Textures: the five maps, samplers and UV sets."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_light, assert_shown_as
from tests.picture.optics import linear, reflected
from tests.picture.props import CARD_UVS, SIZE, TOWARDS, card, head_on, light_of, nearest_texture, scene_of, unlit

TEXELS = np.random.default_rng(1).integers(70, 256, (3, 5, 3), np.uint8)
PIXEL_UVS = reference.pixel_centres(SIZE) / SIZE
TO_SUN = np.array([0.6, 0.35, 0.7])
SUN = rd.DirectionalLight(-TO_SUN)
WRAPS = {
    "repeat": lambda index, count: index % count,
    "clamp": lambda index, count: np.clip(index, 0, count - 1),
    "mirror": lambda index, count: np.minimum(index % (2 * count), (-1 - index) % (2 * count)),
}


def sampled(uvs=PIXEL_UVS, wrap=("repeat", "repeat")):
    columns, rows = np.moveaxis(np.floor(uvs * (5, 3)).astype(int), -1, 0)
    return TEXELS[WRAPS[wrap[1]](rows, 3), WRAPS[wrap[0]](columns, 5)]


def painted(texture, uvs=CARD_UVS, **attributes):
    return head_on(scene_of(card(unlit(base_color_texture=texture), uvs=uvs, **attributes))).color[..., :3]


def test_uv_zero_is_the_top_left_of_the_image():
    assert_array_equal(painted(nearest_texture(TEXELS)), sampled())


@pytest.mark.parametrize("wrap", [("repeat", "clamp"), ("clamp", "mirror"), ("mirror", "repeat")], ids=str)
def test_wrap_modes(wrap):
    assert_array_equal(
        painted(nearest_texture(TEXELS, wrap=wrap), CARD_UVS * 3 - 1.01), sampled(PIXEL_UVS * 3 - 1.01, wrap)
    )


def test_a_texture_transform():
    transform = np.array([[0, 1, 0.21], [-2, 0, 0.41]])
    expected = sampled(PIXEL_UVS @ transform[:, :2].T + transform[:, 2])
    assert_array_equal(painted(nearest_texture(TEXELS, transform=transform)), expected)


def test_each_map_reads_its_own_uv_set():
    material = rd.Material(
        "white",
        roughness=1,
        emissive="white",
        base_color_texture=nearest_texture(TEXELS, uv_set=2),
        emissive_texture=nearest_texture(TEXELS, uv_set=1),
    )
    light = light_of(card(material, uvs=CARD_UVS, extra_uvs=[1 - CARD_UVS, CARD_UVS[:, ::-1]]), SUN)
    lit = reflected(TOWARDS, TOWARDS, TO_SUN, linear(sampled(PIXEL_UVS[..., ::-1]) / 255))
    assert_light(light, lit + linear(sampled(1 - PIXEL_UVS) / 255), 0.01)


def test_magnified_texels_mix_in_linear_light():
    ramp = np.clip(2 * PIXEL_UVS[..., :1] - 0.5, 0, 1)
    assert_shown_as(painted(rd.Texture(np.array([[0, 255]], np.uint8), wrap="clamp")), ramp, steps=2)


def test_a_distant_chequer_averages_in_linear_light():
    chequer = (np.indices((256, 256)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert_shown_as(painted(rd.Texture(chequer)), 0.5, steps=1.5)


def test_base_colour_is_factor_times_texture_times_vertex_colour():
    material = rd.Material((1, 0.6, 0.8), roughness=1, base_color_texture=nearest_texture(TEXELS))
    base = linear((1, 0.6, 0.8)) * linear(sampled() / 255) * linear((0.7, 1, 0.9))
    light = light_of(card(material, uvs=CARD_UVS, colors=[(0.7, 1, 0.9)] * 4), SUN)
    assert_light(light, reflected(TOWARDS, TOWARDS, TO_SUN, base), 0.01)


def test_roughness_is_green_and_metalness_is_blue():
    material = rd.Material((0.9, 0.5, 0.2), 0.8, 0.9, metallic_roughness_texture=nearest_texture(TEXELS))
    data = sampled() / 255
    expected = reflected(TOWARDS, TOWARDS, TO_SUN, linear((0.9, 0.5, 0.2)), 0.8 * data[..., 2:], 0.9 * data[..., 1:2])
    assert_light(light_of(card(material, uvs=CARD_UVS), SUN), expected, 0.01)


@pytest.mark.parametrize("strength", [1, 0.4])
def test_occlusion_is_red_and_dims_only_indirect_light(strength):
    material = rd.Material(roughness=1, occlusion_texture=nearest_texture(TEXELS), occlusion_strength=strength)
    expected = 1 + strength * (sampled()[..., :1] / 255 - 1) + reflected(TOWARDS, TOWARDS, TO_SUN)
    assert_light(light_of(card(material, uvs=CARD_UVS), SUN, rd.AmbientLight()), expected, 0.01)


def test_emission_needs_no_light():
    material = rd.Material(emissive=(1, 0.6, 0.8), emissive_strength=7, emissive_texture=nearest_texture(TEXELS))
    assert_light(light_of(card(material, uvs=CARD_UVS)), 7 * linear((1, 0.6, 0.8)) * linear(sampled() / 255), 0.01)


def test_one_image_can_be_colour_in_one_slot_and_data_in_another():
    texture = nearest_texture(TEXELS)
    material = rd.Material(roughness=1, emissive="white", emissive_texture=texture, occlusion_texture=texture)
    light = light_of(card(material, uvs=CARD_UVS), rd.AmbientLight())
    assert_light(light, linear(sampled() / 255) + sampled()[..., :1] / 255, 0.01)


TILT = np.array([[[185, 90, 235]]], np.uint8)
# UVs, then the directions in which the image's right and its top lie on the card.
LAYOUTS = {
    "upright": (CARD_UVS, (1, 0, 0), (0, 1, 0)),
    "mirrored u": (CARD_UVS * (-1, 1), (-1, 0, 0), (0, 1, 0)),
    "mirrored v": (CARD_UVS * (1, -1), (1, 0, 0), (0, -1, 0)),
    "quarter turn": (np.roll(CARD_UVS, 1, axis=0), (0, 1, 0), (-1, 0, 0)),
}
PLACINGS = {
    "in place": np.eye(4),
    "turned": rd.rotation((0.2, 0.1, 1), 50),
    "mirrored": rd.scaling(-1, 1, 1),
    "from behind": rd.rotation("y", 180),
}


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("has_tangents", [True, False], ids=["given tangents", "made tangents"])
def test_a_normal_maps_red_is_right_and_its_green_is_up(has_tangents, layout, placing):
    (uvs, right, top), matrix = LAYOUTS[layout], PLACINGS[placing]
    tangents = [(*right, np.cross(TOWARDS, right) @ top)] * 4 if has_tangents else None
    material = rd.Material(roughness=1, normal_texture=TILT, normal_scale=0.8)
    scene = scene_of(SUN)
    scene.add(card(material, size=(99, 99), uvs=uvs, normals=[TOWARDS] * 4, tangents=tangents), matrix)
    normal = matrix[:3, :3] @ ((TILT[0, 0] / 127.5 - 1) * (0.8, 0.8, 1) @ np.array([right, top, TOWARDS]))
    assert_light(head_on(scene).hdr[..., :3], reflected(normal * np.sign(matrix[2, 2]), TOWARDS, TO_SUN), 0.01)


def test_given_tangents_win_over_the_uvs():
    mesh = card(
        rd.Material(roughness=1, normal_texture=TILT), uvs=CARD_UVS, normals=[TOWARDS] * 4, tangents=[(0, 1, 0, -1)] * 4
    )
    assert_light(light_of(mesh, SUN), reflected((TILT[0, 0] / 127.5 - 1)[[1, 0, 2]], TOWARDS, TO_SUN), 0.01)


def test_a_normal_map_on_collapsed_uvs_gives_no_nan():
    light = light_of(card(rd.Material(normal_texture=TILT), uvs=np.zeros((4, 2))), SUN, rd.AmbientLight())
    assert np.isfinite(light).all()
    assert light.min() > 0.5
