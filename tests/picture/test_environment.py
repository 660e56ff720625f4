"""Image-based light, and the environment as a backdrop."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_everywhere, assert_light, assert_shown_as
from tests.picture.optics import TONE_CURVES, dot
from tests.picture.props import EVERYTHING, SIZE, card, head_on, light_of, looking, scene_of

FURNACE = rd.Environment(np.ones((8, 16, 3)))
BALL = rd.sphere(13, 48)


def compass_light(directions):
    """Red grows towards +X, green towards +Y and blue towards +Z."""
    return 0.5 + 0.4 * directions


def equirectangular(radiance_of, height=64):
    u, v = np.moveaxis(reference.pixel_centres((2 * height, height)) / (2 * height, height), -1, 0)
    around, down = (u - 0.5) * 2 * np.pi, v * np.pi
    return radiance_of(np.dstack([np.cos(around) * np.sin(down), np.cos(down), np.sin(around) * np.sin(down)]))


COMPASS = rd.Environment(equirectangular(compass_light))
# The settings, and the rotation that they should give the map.
TURNS = {
    "plain": ("y", 0, np.eye(4)),
    "turned": ("y", 70, rd.rotation("y", 70)),
    "z up": ("z", 0, rd.rotation("x", 90)),
    "z up and turned": ("z", -40, rd.rotation("z", -40) @ rd.rotation("x", 90)),
}


@pytest.fixture(params=TURNS)
def compass(request):
    """A scene under the compass, and world_from_map."""
    up, degrees, world_from_map = TURNS[request.param]
    scene = scene_of(environment=rd.Environment(COMPASS.radiance, rotation=degrees))
    scene.up = up
    return scene, world_from_map[:3, :3]


def ball_in(scene, material):
    """The light from a ball, and its normals."""
    scene.add(BALL.with_material(material))
    frame = head_on(scene)
    return frame.hdr[frame.instance != 0, :3], frame.normal[frame.instance != 0]


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.15, 0.5, 0.85, 1])
def test_a_white_ball_vanishes_in_a_furnace(metallic, roughness):
    light, _ = ball_in(scene_of(environment=FURNACE), rd.Material("white", metallic, roughness))
    assert_light(light, 1, 0.01)


def test_a_uniform_environment_is_an_ambient_light():
    ball = BALL.with_material(rd.Material((0.9, 0.5, 0.2), 0.3, 0.4))
    dimmed = rd.Environment(FURNACE.radiance, intensity=0.6)
    assert_light(light_of(ball, environment=dimmed), light_of(ball, rd.AmbientLight(0.6)), 0.01)


def test_smooth_black_plastic_reflects_four_percent_head_on():
    assert_light(light_of(card(rd.Material("black", 0, 0)), environment=FURNACE), 0.04, 0.03)


def test_a_mirror_shows_the_reflected_direction(compass):
    scene, world_from_map = compass
    light, normals = ball_in(scene, rd.Material("white", 1, 0))
    mirrored = 2 * dot(normals, (0, 0, 1)) * normals - (0, 0, 1)
    assert_allclose(light, compass_light(mirrored @ world_from_map), atol=0.015)


def test_a_matt_surface_gathers_the_cosine_weighted_mean(compass):
    scene, world_from_map = compass
    light, normals = ball_in(scene, rd.Material("white", 0, 1))
    # The mean direction of a cosine lobe is two thirds of its axis. A few percent of the light is specular.
    assert_allclose(light, compass_light(2 / 3 * normals @ world_from_map), atol=0.02)


@pytest.mark.parametrize("target", [(-1, 0.2, 0.1), (0.3, -0.9, 0.2), (0.5, 0.4, -1)])
def test_the_backdrop_shows_what_lies_along_each_ray(compass, target, samples):
    scene, world_from_map = compass
    scene.add(rd.sphere(0.2), rd.translation(target))
    camera, eye = looking((0, 0, 0), target, (0.1, 1, 0.3), yfov=80)
    frame = rd.render(scene, camera, size=SIZE, samples=samples, background="environment", outputs=EVERYTHING)
    rays = reference.rays(eye)
    clear = rays @ reference.unit(target) < 0.95
    assert_allclose(frame.hdr[clear, :3], compass_light(rays[clear] @ world_from_map), atol=0.01)
    assert_everywhere(frame.color[..., 3], 255)
    assert_everywhere(frame.depth[clear], 0)
    assert_everywhere(frame.instance[clear], 0)


@pytest.mark.parametrize("curve", TONE_CURVES)
def test_the_backdrop_is_tone_mapped(curve):
    scene = scene_of(card(size=(3, 3)), environment=rd.Environment(np.ones((2, 4, 3)) * (2, 0.5, 0.125), 1.5))
    frame = head_on(scene, background="environment", tone_mapping=curve, exposure=0.5)
    assert_light(frame.hdr[:5], (3, 0.75, 0.1875, 1))
    assert_shown_as(frame.color[:5], TONE_CURVES[curve](np.array([3, 0.75, 0.1875]) / 2))


def test_a_sun_beyond_half_floats_gives_finite_light_of_the_right_amount():
    radiance = np.zeros((64, 128, 3))
    radiance[31:33, 95:97] = 2e5  # About +Z.
    lux = 2e5 * 4 * (np.pi / 64) ** 2
    assert_light(light_of(card(rd.Material(roughness=1)), environment=rd.Environment(radiance)), lux / np.pi, 0.1)


@pytest.mark.parametrize("height", [37, 500, 1500])
def test_a_one_texel_sun_keeps_its_power_whatever_the_maps_size(height):
    sky = np.zeros((height, 2 * height, 3), np.float32)
    sky[height // 2, 3 * height // 2] = np.pi * (height / np.pi) ** 2
    assert_light(light_of(card(rd.Material(specular=0)), environment=rd.Environment(sky)), 1, 0.04)


def test_a_blurred_backdrop_loses_contrast_and_keeps_its_mean():
    stripes = rd.Environment(equirectangular(lambda way: np.repeat(np.sin(24 * way[..., 1:2]) > 0, 3, axis=-1) * 1.0))
    sharp, blurred = (
        rd.render(
            scene_of(rd.box(), environment=stripes), rd.Camera.look_at((0, 0, 5), yfov=60), size=SIZE,
            background="environment", background_blur=blur, outputs="hdr",
        ).hdr[:, 0, 0]
        for blur in (0, 0.6)
    )  # fmt: skip
    assert np.ptp(sharp) > 0.9
    assert_allclose(blurred, 0.5, atol=0.08)
