"""Ambient occlusion, and the best quality's real occlusion and bounced light."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_everywhere, assert_identical, assert_light
from tests.picture.props import DATA, EVERYTHING, MIDDLE, card, card_points, head_on, scene_of, still_life, unlit

FURNACE = rd.Environment(np.ones((8, 16, 3)))
MATT, SOOT = rd.Material(roughness=1, specular=0), rd.Material("black", specular=0)
RADIUS = 5


def ball_on_floor(material, *lights, floor=MATT, environment=None):
    scene = scene_of(card(floor), *lights, environment=environment)
    scene.add(rd.sphere(RADIUS, 24, material=material), rd.translation(0, 0, RADIUS))
    return scene


def hidden_by_ball():
    """The ball's form factor from each floor pixel, and which of them are clear of it in the picture."""
    away = np.linalg.norm(card_points(), axis=-1) / RADIUS
    return (1 + away**2) ** -1.5, away > 1.25


def test_a_black_ball_hides_its_form_factor_of_the_sky():
    hidden, is_floor = hidden_by_ball()
    light = head_on(ball_on_floor(SOOT, environment=FURNACE), quality="best").hdr[..., 0]
    assert_allclose(light[is_floor], 1 - hidden[is_floor], atol=0.025)


def test_a_glowing_ball_lights_the_floor_by_its_form_factor():
    hidden, is_floor = hidden_by_ball()
    light = head_on(ball_on_floor(rd.Material("black", emissive="red", specular=0)), quality="best").hdr[..., :3]
    assert_allclose(light[is_floor], hidden[is_floor, None] * (1, 0, 0), atol=0.025)


def test_a_sunlit_floor_lights_the_underside_of_a_roof():
    scene = scene_of(card(rd.Material("lime", specular=0), size=(80, 80)), rd.DirectionalLight((0, 0, -1), np.pi))
    scene.add(card(MATT, 4, (0.4, 0.4)))
    camera = rd.Camera.look_at((0, 0, 3), (0, 0, 4), yfov=10)
    assert_allclose(
        rd.render(scene, camera, size=(5, 5), quality="best", outputs="hdr").hdr[2, 2], (0, 1, 0, 1), atol=0.05
    )


@pytest.mark.parametrize("settings", [{"quality": "best"}, {"ambient_occlusion": True}], ids=str)
def test_a_white_scene_stays_white_in_a_furnace(settings):
    scene = ball_on_floor(rd.Material(metallic=1, roughness=0.3), floor=rd.Material(), environment=FURNACE)
    scene.add(rd.torus(9, 2, material=MATT), rd.translation(4, 0, 2) @ rd.rotation("x", 80))
    assert_light(head_on(scene, samples=4, **settings).hdr[1:-1, 1:-1], 1, 0.02)


def test_the_environments_sun_casts_a_shadow():
    sky = np.zeros((50, 100, 3))
    sky[25, 62] = 1000  # Towards (1, 0, 1).
    scene = ball_on_floor(SOOT, environment=rd.Environment(sky))
    row = head_on(scene, quality="best").hdr[MIDDLE[0], :, 0]
    assert row[MIDDLE[1] - 9] < 0.02 * row[MIDDLE[1] + 9]
    assert row[MIDDLE[1] + 9] == pytest.approx(1000 * (np.pi / 50) ** 2 * np.sqrt(0.5) / np.pi, rel=0.06)


@pytest.mark.parametrize(("shadows", "is_dark"), [(None, True), (False, False)])
def test_lights_cast_shadows_at_the_best_quality_unless_told_not_to(shadows, is_dark):
    scene = ball_on_floor(SOOT, rd.DirectionalLight((-1, 0, -1), shadows=shadows))
    assert (head_on(scene, quality="best").hdr[MIDDLE[0], MIDDLE[1] - 9, 0] == 0) == is_dark
    assert head_on(scene).hdr[MIDDLE[0], MIDDLE[1] - 9, 0] > 0


def test_the_best_quality_is_deterministic_reports_progress_and_leaves_the_data_alone():
    shares, settings = [], {"size": (40, 30), "outputs": EVERYTHING}
    best = rd.render(still_life(0), quality="best", progress=shares.append, **settings)
    fast = rd.render(still_life(0), **settings)
    assert_identical(rd.render(still_life(0), quality="best", **settings), best)
    assert len(shares) > 10
    assert (np.diff(shares) > 0).all()
    assert shares[-1] == 1
    for name in DATA:
        assert_array_equal(best.outputs[name], fast.outputs[name])


def test_other_frames_may_be_drawn_between_the_steps():
    scene = ball_on_floor(MATT, rd.PointLight((9, 0, 9), 99), environment=FURNACE)
    other = ball_on_floor(SOOT, rd.DirectionalLight(shadows=True))
    camera, settings = rd.Camera.look_at((0, -20, 30)), {"size": (24, 16), "quality": "best", "ground_shadow": True}
    with rd.Renderer() as renderer:
        expected = renderer.render(scene, camera, **settings).color
        for step in renderer.steps(scene, camera, **settings):
            if step.done < 1:
                renderer.render(other, size=(24, 16), ambient_occlusion=True, ground_shadow=True)
        with renderer._context.current():
            step.targets["color"].read_into("color", actual := np.empty_like(expected))
    assert_array_equal(actual, expected)


def test_supersampling_measures_coverage_and_keeps_unlit_colours():
    scene = scene_of(card(unlit("#f0a014"), size=(20.625, 13.125)))
    color = head_on(scene, samples=4, quality="best").color
    assert_everywhere(color[color[..., 3] > 0, :3], (240, 160, 20))
    assert_allclose(color[MIDDLE[0], MIDDLE[1] + 10, 3] / 255, 0.8125, atol=0.01)
    assert_allclose(color[MIDDLE[0] + 7, MIDDLE[1], 3] / 255, 0.0625, atol=0.01)


def test_an_empty_frame_warns_at_the_best_quality_too():
    with pytest.warns(rd.RendererWarning, match="behind the camera"):
        rd.render(rd.box(), rd.Camera.look_at((0, 0, 5), (0, 0, 9)), size=(8, 8), quality="best", ground_shadow=True)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_ambient_occlusion_darkens_a_corner_and_leaves_open_ground(scale):
    grey, scene = rd.Material("#404040", specular=0), scene_of(environment=FURNACE)
    scene.add(rd.plane(40 * scale, material=grey))
    scene.add(rd.box((40 * scale, 8 * scale, 2 * scale), material=grey), rd.translation(0, 4 * scale, -scale))
    camera = rd.Camera.look_at((0, 5 * scale, 5 * scale))
    occluded, plain = (
        rd.render(scene, camera, size=(90, 120), outputs="hdr", ambient_occlusion=on).hdr for on in (True, False)
    )
    share = (occluded / plain)[:, 20:-20, 0].mean(axis=1)
    assert_allclose(share[[*range(25), *range(95, 120)]], 1, atol=0.01)
    assert 0.45 < share[58:62].min() < 0.75
