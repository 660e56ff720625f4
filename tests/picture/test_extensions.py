"""The layers that glTF's extensions add to a material, against their specifications."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from renderer.pipeline.slots import SLOTS
from renderer.scene.material import MAPS
from tests.picture.checks import assert_light
from tests.picture.optics import linear, reflected
from tests.picture.props import CARD_UVS, MIDDLE, TOWARDS, card, head_on, light_of, scene_of
from tests.picture.reference import unit

FURNACE = rd.Environment(np.ones((8, 16, 3)))
BALL = rd.sphere(9, 48)
LOSSLESS = {
    "ior": {"ior": 2.4},
    "no specular": {"specular": 0},
    "clearcoat": {"clearcoat": 1, "clearcoat_roughness": 0.4},
    "sheen": {"sheen_color": "white", "sheen_roughness": 0.5},
    "thin glass": {"transmission": 1},
    "solid glass": {"transmission": 0.8, "thickness": 18, "dispersion": 2},
    "diffuse transmission": {"diffuse_transmission": 0.5},
    "anisotropy": {"anisotropy": 0.8, "metallic": 1},
}


def lit_from(to_light, **fields):
    """The light from the middle of a card under one lux."""
    mesh = card(rd.Material(**fields), uvs=CARD_UVS)
    return light_of(mesh, rd.DirectionalLight(np.negative(to_light)))[MIDDLE]


def in_furnace(**fields):
    return light_of(card(rd.Material(**fields), uvs=CARD_UVS), environment=FURNACE)[MIDDLE]


@pytest.mark.parametrize("roughness", [0.05, 0.7])
@pytest.mark.parametrize("fields", LOSSLESS.values(), ids=LOSSLESS)
def test_a_white_ball_vanishes_in_a_furnace(fields, roughness):
    frame = head_on(scene_of(BALL.with_material(rd.Material(roughness=roughness, **fields)), environment=FURNACE))
    assert_light(frame.hdr[frame.instance != 0], 1, 0.01)


@pytest.mark.parametrize(
    "fields",
    [
        {"metallic": 1},
        {"metallic": 1, "anisotropy": 0.5},
        {"specular": 0, "sheen_color": "white", "sheen_roughness": 0.6},
    ],
    ids=str,
)
def test_a_furnace_of_directional_lights_is_white_too(fields):
    """The lobes agree with the tables of their albedos."""
    count = 256
    height, turn = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    ways = np.column_stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])
    scene = scene_of(
        *(rd.DirectionalLight(-way, 2 * np.pi / count) for way in ways), card(rd.Material(roughness=0.8, **fields))
    )
    assert_light(rd.render(scene, rd.Camera.orthographic((3, 0, 4), height=1), size=(3, 3), outputs="hdr").hdr, 1, 0.03)


@pytest.mark.parametrize(
    ("ior", "specular", "tint"), [(1.5, 1, 1), (2.4, 1, 1), (1, 1, 1), (1.33, 0.5, 0.6), (0, 1, 0.6)]
)
def test_head_on_reflectance_follows_ior_and_specular(ior, specular, tint):
    light = in_furnace(base_color="black", roughness=0, ior=ior, specular=specular, specular_color=(1.0, tint, tint))
    assert_light(light, ((ior - 1) / (ior + 1)) ** 2 * specular * linear((1, tint, tint)), 0.01)


def test_a_clearcoat_adds_its_own_highlight_and_dims_all_below():
    to_light, fields = unit((0.3, 0.2, 1)), {"base_color": "red", "roughness": 1, "emissive": "#404040"}
    coat = reflected(TOWARDS, TOWARDS, to_light, (0, 0, 0), roughness=0.3)
    expected = lit_from(to_light, **fields) * (1 - 0.5 * 0.04) + 0.5 * coat
    assert_light(lit_from(to_light, clearcoat=0.5, clearcoat_roughness=0.3, **fields), expected, 0.01)


def test_a_clearcoat_has_a_normal_map_of_its_own():
    leaning = np.array([[[200, 128, 232]]], np.uint8)
    normal = unit(leaning[0, 0] / 127.5 - 1)
    to_light = 2 * normal[2] * normal - TOWARDS
    fields = {"base_color": "black", "specular": 0, "clearcoat": 1, "clearcoat_roughness": 0.3}
    expected = reflected(normal, TOWARDS, to_light, (0, 0, 0), roughness=0.3)
    assert_light(lit_from(to_light, clearcoat_normal_texture=leaning, **fields), expected, 0.02)
    assert lit_from(to_light, normal_texture=leaning, **fields).max() < 0.01 * expected.max()


def test_sheen_takes_its_colour_and_is_strongest_at_the_rim():
    material = rd.Material("black", specular=0, sheen_color=(1.0, 0.5, 0.0), sheen_roughness=0.4)
    row = head_on(scene_of(BALL.with_material(material), environment=FURNACE)).hdr[MIDDLE[0], MIDDLE[1] :][:9, :3]
    assert_light(row / row[:, :1], linear((1, 0.5, 0)))
    assert (np.diff(row[:, 0]) > 0).all()


@pytest.mark.parametrize("rotation", [0, 30, 90])
def test_anisotropy_is_ggx_stretched_along_the_turned_tangent(rotation):
    to_light, turn = unit((0.5, 0.2, 1)), np.radians(rotation)
    into_grain = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0], [0, 0, 1]])
    light, half = into_grain @ to_light, into_grain @ unit(to_light + TOWARDS)
    alphas = np.array([0.09 + 0.91 * 0.6**2, 0.09, 1])
    distribution = 1 / (np.pi * alphas.prod() * np.sum((half / alphas) ** 2) ** 2)
    expected = 0.04 * distribution * 0.5 / (light[2] + np.linalg.norm(light * alphas)) * light[2]
    actual = lit_from(to_light, base_color="black", roughness=0.3, anisotropy=0.6, anisotropy_rotation=rotation)
    assert_light(actual, expected, 0.01)


@pytest.mark.parametrize("nanometres", [106, 212, 300, 420])
def test_a_film_has_the_colour_that_its_spectrum_gives(nanometres):
    """Airy's sum at each wavelength, weighted by the fit of the CIE observer in Wyman et al. 2013."""
    waves = np.linspace(380, 780, 401)

    def lobe(middle, below, above):
        return np.exp(-0.5 * ((waves - middle) * np.where(waves < middle, below, above)) ** 2)

    observer = np.array([
        0.362 * lobe(442, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.049, 0.0382),
        0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
        1.217 * lobe(437, 0.0845, 0.0278) + 0.681 * lobe(459, 0.0385, 0.0725),
    ])  # fmt: skip
    to_rgb = np.array([[3.2405, -1.5371, -0.4985], [-0.9693, 1.8760, 0.0416], [0.0556, -0.2040, 1.0572]])
    top, bottom, delay = (1 - 2) / (1 + 2), (2 - 1.5) / (2 + 1.5), np.exp(4j * np.pi * 2 * nanometres / waves)
    spectrum = np.abs((top + bottom * delay) / (1 + top * bottom * delay)) ** 2
    expected = spectrum.mean() + to_rgb @ (observer @ (spectrum - spectrum.mean()) / observer[1].sum())
    film = {"iridescence": 1, "iridescence_ior": 2, "iridescence_thickness_max": nanometres}
    assert_allclose(in_furnace(base_color="black", roughness=0, **film), expected, atol=0.015)


def test_diffuse_transmission_moves_light_from_the_front_to_the_back():
    fields = {"base_color": "red", "specular": 0, "diffuse_transmission": 0.25, "diffuse_transmission_color": "lime"}
    assert_light(lit_from(unit((1, 0, 1)), **fields), np.array((0.75, 0, 0)) * np.sqrt(0.5) / np.pi)
    assert_light(lit_from(unit((1, 0, -1)), **fields), np.array((0, 0.25, 0)) * np.sqrt(0.5) / np.pi)


EVERY_LAYER = {
    "base_color": "#c08040", "metallic": 0.3, "emissive": "#202020", "clearcoat": 1, "clearcoat_roughness": 0.8,
    "sheen_color": "white", "sheen_roughness": 0.8, "transmission": 0.5, "thickness": 3, "attenuation_color": "teal",
    "attenuation_distance": 2, "diffuse_transmission": 0.5, "iridescence": 1, "iridescence_thickness_min": 0,
    "anisotropy": 0.9, "specular": 0.9,
}  # fmt: skip
CHANNELS = {
    "specular": ("specular", 3), "clearcoat": ("clearcoat", 0), "clearcoat_roughness": ("clearcoat_roughness", 1),
    "sheen_roughness": ("sheen_roughness", 3), "transmission": ("transmission", 0), "thickness": ("thickness", 1),
    "diffuse_transmission": ("diffuse_transmission", 3), "iridescence": ("iridescence", 0),
    "iridescence_thickness": ("iridescence_thickness_max", 1), "anisotropy": ("anisotropy", 2),
}  # fmt: skip


def layered(**fields):
    mesh = card(rd.Material(**EVERY_LAYER | fields), uvs=CARD_UVS)
    return light_of(mesh, rd.DirectionalLight((-1, 0.5, -1), 3), environment=FURNACE)[MIDDLE]


def texel(channel, value):
    """A map that changes nothing but one factor."""
    pixels = np.array([[[255, 128, 255, 255] if channel == 2 else [255] * 4]], np.uint8)
    pixels[..., channel] = value
    return pixels


def test_every_map_at_once_scales_its_own_factor():
    """There are more than the texture units can hold, and no two are alike."""
    plain, maps, factors = rd.Material(**EVERY_LAYER), {}, {}
    for step, (name, (factor, channel)) in enumerate(CHANNELS.items()):
        maps[f"{name}_texture"] = texel(channel, 90 + 15 * step)
        factors[factor] = getattr(plain, factor) * (90 + 15 * step) / 255
    for step, name in enumerate(("specular_color", "sheen_color", "diffuse_transmission_color")):
        factors[name] = (200, 120 + 30 * step, 60)
        maps[f"{name}_texture"] = np.array([[factors[name]]], np.uint8)
    for name in set(MAPS) - {name.removesuffix("_texture") for name in maps}:
        maps[f"{name}_texture"] = np.array([[(0.5, 0.5, 1) if "normal" in name else (1.0, 1.0, 1.0)]])
    assert len(maps) == len(MAPS)
    assert_light(layered(**maps), layered(**factors), 0.01)
    assert np.abs(layered(**maps) / layered() - 1).max() > 0.1


@pytest.mark.parametrize(("transmission", "quality"), [(0.5, "fast"), (0, "best")])
def test_the_richest_shader_reads_sixteen_textures(transmission, quality):
    """That is all that OpenGL 4.1 promises."""
    maps = {f"{name}_texture": texel(0, 255) for name in MAPS}
    mesh = rd.box(material=rd.Material(**EVERY_LAYER | maps | {"transmission": transmission}))
    with rd.Renderer() as renderer:
        renderer.render(
            scene_of(mesh, rd.PointLight((2, 2, 2), shadows=True), environment=FURNACE), size=(8, 8), quality=quality
        )
        programs = renderer._passes.bench.programs._compiled.values()
        assert max(sum(program.reads(name) for name in SLOTS if name.islower()) for program in programs) == 16


def test_a_material_pays_nothing_for_layers_that_are_off():
    with rd.Renderer() as renderer:
        plain = renderer.render(rd.sphere(material=rd.Material()), size=(20, 20))
        compiles = renderer.counters.compiles
        off = rd.Material(clearcoat=0, clearcoat_texture=texel(0, 9), thickness=2, sheen_roughness=1, ior=1.5)
        assert_array_equal(renderer.render(rd.sphere(material=off), size=(20, 20)).color, plain.color)
        assert renderer.counters.compiles == compiles
