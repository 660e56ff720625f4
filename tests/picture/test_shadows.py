"""Shadows, against rays cast in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_identical, assert_light
from tests.picture.optics import linear
from tests.picture.props import CARD_UVS, MIDDLE, card, card_points, head_on, nearest_texture, scene_of

MATT = rd.Material(roughness=1, specular=0)
LIGHTS = {
    "directional": lambda **fields: rd.DirectionalLight((1, -0.4, -1), **fields),
    "spot": lambda **fields: rd.SpotLight((-30, 10, 30), (1, -0.3, -1), 2000, outer_angle=50, **fields),
    "far point": lambda **fields: rd.PointLight((-90, 30, 80), 9000, **fields),
    "near point": lambda **fields: rd.PointLight((-13, 2, 9), 200, **fields),
}
ROOF_MIDDLE, ROOF_SIZE, ROOF_HEIGHT = np.array((-8, 2)), np.array((8, 10)), 6


def roof(material=MATT, **attributes):
    return card(material, ROOF_HEIGHT, ROOF_SIZE, ROOF_MIDDLE, **attributes)


def lit_share(build, matrix=None, **settings):
    """The light with shadows over the light without, and the ids. `build` makes the contents from `shadows`."""
    frames = []
    for shadows in (True, False):
        scene = scene_of()
        scene.add(scene_of(*build(shadows)), matrix)
        camera = rd.Camera.orthographic((0, 0, 10), (0, 0, 0), height=29)
        if matrix is not None:
            scale = np.linalg.norm(matrix[:3, 0])
            camera = rd.Camera.orthographic(matrix[:3] @ (0, 0, 10, 1), matrix[:3, 3], 29 * scale)
        frames.append(rd.render(scene, camera, size=(45, 29), samples=1, outputs=("hdr", "depth"), **settings))
    shadowed, plain = (frame.hdr[..., :3] for frame in frames)
    return np.divide(shadowed, plain, out=np.full_like(plain, np.nan), where=plain > 0), frames[0].depth


def reach_under_roof(light):
    """How far outside the roof's edge each floor point's ray to the light passes. It is blocked below 0."""
    points = card_points()
    rays = -np.array(light.direction) if isinstance(light, rd.DirectionalLight) else np.array(light.position) - points
    crossing = points + rays * ROOF_HEIGHT / rays[..., 2:]
    return (np.abs(crossing[..., :2] - ROOF_MIDDLE) - ROOF_SIZE / 2).max(axis=-1)


@pytest.mark.parametrize("softness", [0, 0.3])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-5, 0), (1e5, 0), (1, 4e6)], ids=["1", "tiny", "huge", "far"])
@pytest.mark.parametrize("kind", LIGHTS)
def test_a_shadow_falls_where_rays_say_and_nowhere_else(kind, scale, offset, softness):
    matrix = rd.translation(offset, -offset, offset) @ rd.scaling(scale)
    share, depth = lit_share(lambda on: (card(MATT), roof(), LIGHTS[kind](shadows=on, softness=softness)), matrix)
    is_floor, reach = depth > 9 * scale, reach_under_roof(LIGHTS[kind]())
    assert (is_floor & (reach < -0.6)).sum() > 10
    assert_array_equal(share[is_floor & (reach < -0.6)], 0)
    assert_allclose(share[~is_floor | (reach > 0.6)], 1, rtol=1e-4)


@pytest.mark.parametrize("way", [*np.eye(3), *-np.eye(3)], ids=str)
def test_a_point_light_casts_shadows_every_way(way):
    scene = scene_of(rd.box(20, material=MATT), rd.PointLight((0, 0, 0), 100, shadows=True))
    scene.add(rd.sphere(0.5), rd.translation(3 * way))
    light = rd.render(scene, rd.Camera.look_at(5 * way, 6 * way, yfov=90), size=(21, 21), outputs="hdr").hdr[..., 0]
    assert light[10, 10] == 0
    assert light[[0, 10, 20, 10], [10, 0, 10, 20]] == pytest.approx(1 / np.pi / (1 + (10 / 21) ** 2) ** 1.5, rel=0.01)


@pytest.mark.parametrize("softness", [0, 1, 10])
@pytest.mark.parametrize("segments", [12, 96])
def test_a_ball_does_not_shadow_its_lit_side(segments, softness):
    ball, way = rd.sphere(9, segments, material=MATT), (1, -0.4, -0.3)
    shadowed, plain = (
        head_on(scene_of(ball, rd.DirectionalLight(way, np.pi, shadows=on, softness=softness))).hdr
        for on in (True, False)
    )
    # Nearer the rim, part of the light's disc is under the horizon.
    sees_all = plain[..., 0] >= np.sin(np.radians(2 * softness))
    assert_allclose(shadowed[sees_all], plain[sees_all], atol=0.03)


def test_a_shadow_starts_at_its_casters_foot():
    wall = rd.Mesh([(0.2, -20, 0), (0.2, 20, 0), (0.2, 20, 5), (0.2, -20, 5)], [(0, 1, 2), (0, 2, 3)], material=MATT)
    share, _ = lit_share(lambda on: (card(MATT), wall, rd.DirectionalLight((1, 0, -1), shadows=on)))
    assert_allclose(share[MIDDLE[0], MIDDLE[1] - 1 : MIDDLE[1] + 3, 0], (1, 1, 0, 0), atol=1e-4)


@pytest.mark.parametrize("height", [3, 9])
def test_a_penumbra_is_as_wide_as_the_lights_disc_makes_it(height):
    scene = scene_of(card(MATT, size=(30, 30)), rd.DirectionalLight((0, 0, -1), np.pi, shadows=True, softness=5))
    scene.add(card(MATT, height, (15, 30), (-7.5, 0)))
    camera = rd.Camera.orthographic((0, 0, 1), height=2)
    row = rd.render(scene, camera, size=(40, 40), outputs="hdr").hdr[..., 0].mean(axis=0)
    chord = np.clip((np.arange(40) - 19.5) / 20 / (height * np.tan(np.radians(5))), -1, 1)
    assert_allclose(row, 0.5 + (chord * np.sqrt(1 - chord**2) + np.arcsin(chord)) / np.pi, atol=0.08)


def test_near_shadows_stay_sharp_in_a_vast_scene():
    scene = scene_of(card(MATT, size=(4000, 4000)), rd.DirectionalLight((0, 0, -1), np.pi, shadows=True, softness=0))
    scene.add(card(MATT, 3, (0.4, 0.4)))
    frame = rd.render(scene, rd.Camera.look_at((0, -3, 1), up="z", yfov=50), size=(161, 121), samples=1, outputs="hdr")
    row = frame.hdr[60, :, 0]
    assert (1 - row).sum() * 2 * np.hypot(3, 1) * np.tan(np.radians(25)) / 121 == pytest.approx(0.4, rel=0.15)
    assert (row == 0).sum() >= 10


def test_shadows_have_the_holes_of_cut_outs_and_the_tints_of_glass():
    def share_under(material):
        share, depth = lit_share(
            lambda on: (card(MATT), roof(material, uvs=CARD_UVS), LIGHTS["directional"](shadows=on))
        )
        return share[(depth > 9) & (reach_under_roof(LIGHTS["directional"]()) < -0.6) & (card_points()[..., 0] > -3.5)]

    lace = nearest_texture(np.array([[(255, 0), (255, 255)]], np.uint8).swapaxes(0, 1))
    holed = share_under(rd.Material(base_color_texture=lace, alpha_mode="mask"))
    assert (holed == 0).mean() > 0.35 < (holed > 0.999).mean()
    assert_light(share_under(rd.Material(opacity=0.3)), 0.7)
    assert_light(share_under(rd.Material("#ff8000", transmission=1)), linear((1, 128 / 255, 0)))


def test_a_one_sided_roof_casts_a_shadow_from_either_side():
    turned = rd.Mesh(roof().positions, roof().faces[:, ::-1], material=rd.Material(double_sided=False))
    share, _ = lit_share(lambda on: (card(MATT), turned, LIGHTS["directional"](shadows=on)))
    assert_array_equal(share[reach_under_roof(LIGHTS["directional"]()) < -0.6], 0)


def test_lights_with_and_without_shadows_add_up():
    lights = [make(shadows=on) for make, on in zip(LIGHTS.values(), (True, False, True, True), strict=True)]
    lights += [rd.DirectionalLight((0, 1, -1)), rd.DirectionalLight((0, 1, -2), shadows=True)]
    alone = sum(head_on(scene_of(card(MATT), roof(), light)).hdr[..., :3] for light in lights)
    assert_light(head_on(scene_of(card(MATT), roof(), *lights)).hdr[..., :3], alone)


def test_shadows_are_drawn_once_for_all_views_and_follow_every_edit():
    def build():
        return scene_of(card(MATT), roof(rd.Material()), LIGHTS["near point"](shadows=True))

    edits = [
        lambda scene: setattr(scene.node(2), "matrix", rd.translation(3, 1, -1)),
        lambda scene: setattr(scene.node(3).light, "position", (4, 0, 9)),
        lambda scene: setattr(scene.node(2).mesh.material, "opacity", 0.5),
        lambda scene: setattr(scene.node(2).mesh.material, "opacity", 0.2),
        lambda scene: scene.node(2).mesh.update(positions=scene.node(2).mesh.positions * 0.8),
        lambda scene: setattr(scene.node(2), "visible", False),
    ]
    scene, cameras = build(), [rd.Camera.look_at((x, 0, 40)) for x in (-5, 0, 5)]
    with rd.Renderer() as renderer:
        totals = []
        for drawn in (scene_of(card(MATT), roof(rd.Material())), scene, scene):
            renderer.render_views(drawn, cameras, size=(45, 29))
            totals.append(renderer.counters.draws)
        assert totals[2] - totals[1] == totals[0] < totals[1] - totals[0]
        for count, edit in enumerate(edits, 1):
            edit(scene)
            rebuilt = build()
            for earlier in edits[:count]:
                earlier(rebuilt)
            assert_identical(
                *(by.render(one, cameras[0], size=(45, 29)) for by, one in ((renderer, scene), (rd, rebuilt)))
            )


def test_too_many_casters_are_refused():
    with pytest.raises(rd.InputError, match="33 visible lights have shadows=True; the limit is 32"):
        head_on(scene_of(card(), *(rd.PointLight((0, 0, 5), shadows=True) for _ in range(33))))


@pytest.mark.parametrize("up", ["y", "z"])
def test_the_ground_shadow_is_the_share_of_the_sky_that_is_hidden(up):
    """A ball on a floor hides (r / d)^3 of an even sky from a point at a distance d from its centre."""
    scene, upwards = scene_of(rd.sphere(1, 32), rd.AmbientLight()), np.eye(3)["xyz".index(up)]
    scene.up = up
    camera = rd.Camera.orthographic(9 * upwards, up=(1, 0, 0), height=6)
    frame = rd.render(scene, camera, size=(61, 61), ground_shadow=True, outputs=("color", "hdr", "instance"))
    away = np.hypot(*(np.mgrid[-30:31, -30:31] * 6 / 61))
    assert_allclose(frame.hdr[away > 1.1, 3], (1 + away[away > 1.1] ** 2) ** -1.5, atol=0.05)
    assert not frame.color[away > 1.1, :3].any()
    assert not frame.instance[away > 1.1].any()


def test_the_ground_shadow_falls_away_from_the_sun_and_is_not_seen_from_below():
    scene = scene_of(rd.box(), rd.DirectionalLight((1, -1, 0)))
    above, below = (
        rd.render(
            scene, rd.Camera.orthographic((0, y, 0), height=4), size=(41, 41), ground_shadow=True, background="white"
        )
        for y in (9, -9)
    )
    assert_array_equal(above.color[20, [8, 30, 39], 0], (255, 0, 255))
    assert_array_equal(below.color[20, [8, 30, 39], 0], 255)
