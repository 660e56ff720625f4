"""Punctual and ambient lights, against glTF's BRDF and KHR_lights_punctual."""

import numpy as np
import pytest

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_everywhere, assert_light
from tests.picture.optics import dot, linear, reflected
from tests.picture.props import MIDDLE, SIZE, TOWARDS, card, card_points, head_on, light_of, looking, scene_of
from tests.picture.reference import unit

CHALK = card(rd.Material(roughness=1))
LAMP = np.array([5.0, -3.0, 9.0])


def from_lamp(position, intensity):
    to_light = position - card_points()
    return intensity / dot(to_light, to_light) * reflected(TOWARDS, TOWARDS, to_light)


def cone(position, direction, inner, outer):
    inner, outer = np.cos(np.radians([inner, outer]))
    return np.clip((dot(unit(card_points() - position), unit(direction)) - outer) / (inner - outer), 0, 1) ** 2


@pytest.mark.parametrize("degrees", [0, 30, 60, 80])
def test_lamberts_cosine(degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    light = rd.DirectionalLight((-sine, 0, -cosine), intensity=3)
    # A black surface has only the highlight, and 4% of the light goes to that.
    diffuse = light_of(CHALK, light) - light_of(card(rd.Material("black", roughness=1)), light)
    assert_light(diffuse, 0.96 * 3 * cosine / np.pi)


@pytest.mark.parametrize("lights", [[], [rd.DirectionalLight((0.2, 0, 1))], [rd.PointLight((0, 0, -2), 50)]])
def test_a_surface_that_no_light_reaches_is_black(lights):
    assert_everywhere(head_on(scene_of(CHALK, *lights)).hdr, (0, 0, 0, 1))


@pytest.mark.parametrize("metallic", [0, 0.4, 1])
@pytest.mark.parametrize("roughness", [0.2, 0.5, 1])
def test_the_whole_brdf(metallic, roughness):
    base, tint, to_light, place = (0.9, 0.5, 0.2), (1, 0.8, 0.6), np.array([-0.7, 0.2, 0.6]), (3.0, -1.0, 2.0)
    floor = card(rd.Material(base, metallic, roughness), size=(90, 90))
    camera, eye = looking(place, up=(0, 0, 1), yfov=45)
    frame = rd.render(
        scene_of(floor, rd.DirectionalLight(-to_light, 2, tint)), camera, size=SIZE, samples=1, outputs="hdr"
    )
    to_eye = -reference.rays(eye)
    assert_light(
        frame.hdr[..., :3],
        2 * linear(tint) * reflected(TOWARDS, to_eye, to_light, linear(base), metallic, roughness),
        0.01,
    )


def test_a_perfect_mirror_stays_finite_in_its_highlight():
    light = light_of(card(rd.Material(metallic=1, roughness=0)), rd.DirectionalLight((0, 0, -1), 1000))
    assert np.isfinite(light).all()
    assert light.min() > 1000


def test_inverse_square():
    near, far = (light_of(CHALK, rd.PointLight((0, 0, height), 100))[MIDDLE] for height in (3, 6))
    assert_light(near, 4 * far)
    assert_light(light_of(CHALK, rd.PointLight(LAMP, 200)), from_lamp(LAMP, 200))


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_inverse_square_at_any_scale(scale):
    scene = scene_of(rd.PointLight(LAMP * scale, 200 * scale**2))
    scene.add(CHALK, rd.scaling(scale))
    camera = rd.Camera.orthographic((0, 0, 10 * scale), height=SIZE[1] * scale)
    assert_light(rd.render(scene, camera, size=SIZE, samples=1, outputs="hdr").hdr[..., :3], from_lamp(LAMP, 200))


def test_a_lamp_far_from_the_origin():
    place, scene = np.array([4e6 + 0.1, -3e6 + 0.1, 0.3]), scene_of()
    scene.add(CHALK, rd.translation(place))
    scene.add(rd.PointLight(place + LAMP, 200))
    camera = rd.Camera.orthographic(np.add(place, (0, 0, 10)), place, height=SIZE[1])
    assert_light(rd.render(scene, camera, size=SIZE, samples=1, outputs="hdr").hdr[..., :3], from_lamp(LAMP, 200))


def test_range_fades_a_lamp_to_nothing():
    window = np.clip(1 - (np.linalg.norm(LAMP - card_points(), axis=-1, keepdims=True) / 17) ** 4, 0, 1)
    light = light_of(CHALK, rd.PointLight(LAMP, 200, range=17))
    assert_everywhere(light[window[..., 0] == 0], 0)
    assert_light(light, from_lamp(LAMP, 200) * window)


@pytest.mark.parametrize(("inner", "outer"), [(0, 45), (25, 40), (60, 90)])
def test_a_spot_lights_its_cone(inner, outer):
    direction = (-0.5, 0.2, -1)
    light = light_of(CHALK, rd.SpotLight(LAMP, direction, 200, inner_angle=inner, outer_angle=outer))
    assert_light(light, from_lamp(LAMP, 200) * cone(LAMP, direction, inner, outer))


def test_lights_move_and_turn_with_their_nodes_but_are_not_scaled():
    outer, inner = rd.translation(4, -2, 6) @ rd.rotation("y", 25), rd.rotation("x", 15) @ rd.scaling(2)
    scene = scene_of(CHALK)
    arm = scene.add(None, outer)
    scene.add(rd.SpotLight((1, 0, 2), intensity=200, inner_angle=10, outer_angle=50), inner, arm)
    scene.add(rd.DirectionalLight(intensity=0.5), inner, arm)
    position, direction = reference.moved(outer @ inner, (1, 0, 2)), -(outer @ inner)[:3, 2]
    expected = from_lamp(position, 200) * cone(position, direction, 10, 50) + 0.5 * reflected(
        TOWARDS, TOWARDS, -direction
    )
    assert_light(head_on(scene).hdr[..., :3], expected)
    arm.visible = False
    assert_everywhere(head_on(scene).hdr[..., :3], 0)


def test_many_lights_add_up():
    places = np.random.default_rng(1).uniform((-20, -12, 2), (20, 12, 9), (40, 3))
    light = light_of(CHALK, *(rd.PointLight(place, 9) for place in places))
    assert_light(light, sum(from_lamp(place, 9) for place in places))


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 1), (0, 0.2), (1, 0.6)])
def test_a_white_surface_returns_ambient_light(metallic, roughness):
    lights = rd.AmbientLight(0.7, (1, 0.5, 0.2)), rd.AmbientLight(0.1)
    light = light_of(card(rd.Material("white", metallic, roughness)), *lights)
    assert_light(light, 0.7 * linear((1, 0.5, 0.2)) + 0.1, 0.01)


def test_ambient_light_shows_the_base_colour():
    light = light_of(card(rd.Material((0.9, 0.5, 0.2), roughness=1)), rd.AmbientLight())
    assert np.abs(light - linear((0.9, 0.5, 0.2))).max() < 0.04


def test_the_back_of_a_two_sided_face_is_lit_as_a_front():
    scene = scene_of(rd.PointLight(LAMP, 200))
    scene.add(CHALK, rd.rotation("y", 180))
    assert_light(head_on(scene).hdr[..., :3], from_lamp(LAMP, 200))


@pytest.mark.parametrize("shading", ["pbr", "phong", "gouraud"])
@pytest.mark.parametrize("count", [9, 150])
def test_many_bounded_lights_are_the_sum_of_a_few_at_a_time(count, shading):
    """Among many, a shader tries only those that may reach its place. Among five it tries them all."""
    rng, ball = np.random.default_rng(count), rd.sphere(1.5, material=rd.Material(shading=shading))
    lights = [rd.DirectionalLight((1, -1, -1), 0.1), rd.PointLight((0, 3, 3))]
    for place in unit(rng.normal(size=(count, 3))) * rng.uniform(1.7, 2.2, (count, 1)):
        reach, aim = rng.uniform(0.8, 2), rng.normal(size=3) - place
        kinds = [
            rd.PointLight(place, range=reach),
            rd.SpotLight(place, aim, outer_angle=rng.uniform(5, 90)),
            rd.SpotLight(place, aim, range=reach),
        ]
        lights.append(kinds[rng.integers(3)])

    def lit_by(some):
        frame = rd.render(scene_of(ball, *some), rd.Camera.look_at((1, 2, 5)), size=(61, 47), samples=1, outputs="hdr")
        return frame.hdr[..., :3]

    expected = sum(lit_by(lights[first : first + 5]) for first in range(0, len(lights), 5))
    assert expected.max() > 0.2
    assert_light(lit_by(lights), expected, share=1e-4)
