"""What is seen through transmissive surfaces."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd
from tests.picture.checks import assert_everywhere, assert_light
from tests.picture.optics import linear
from tests.picture.props import MIDDLE, SIZE, WIDTH, card, head_on, scene_of, unlit

WHITE_WALL = card(unlit(), z=-30, size=(200, 200))
RAMP = card(unlit(), z=-30, size=(200, 200), colors=[(0.0, 0, 0), (1.0, 1, 1), (1.0, 1, 1), (0.0, 0, 0)])
"""Its light grows from 0 to 1 along x."""
HALF_WALL = card(unlit(), z=-30, size=(100, 200), centre=(50.5, 0))


def glass(color="white", **fields):
    """It reflects nothing unless it is told to, so all that it shows came through it."""
    return rd.Material(color, **{"roughness": 0, "transmission": 1, "specular": 0} | fields)


def placed(mesh, matrix):
    scene = scene_of()
    scene.add(mesh, matrix)
    return scene


def test_a_pane_tints_what_is_behind_and_loses_what_it_reflects(samples):
    frame = head_on(scene_of(card(glass("#ff8040", specular=1, transmission=0.7)), WHITE_WALL), samples=samples)
    assert_light(frame.hdr[..., :3], linear((1, 128 / 255, 64 / 255)) * 0.7 * 0.96)
    assert_everywhere(frame.instance, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_glass_is_seen_through_glass_and_through_blended_panes(order, samples):
    first, second = (0.9, 0.6, 1.0), (1.0, 0.8, 0.5)
    panes = [card(unlit("blue", opacity=0.2), 3), card(glass(first), 2), card(unlit("red", opacity=0.3), 1)]
    frame = head_on(scene_of(*[*panes, card(glass(second)), WHITE_WALL][::order]), samples=samples)
    behind = linear(first) * (0.3 * np.array((1, 0, 0)) + 0.7 * linear(second))
    assert_light(frame.hdr[..., :3], 0.2 * np.array((0, 0, 1)) + 0.8 * behind)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_volume_absorbs_by_beers_law_over_its_scaled_thickness(scale):
    block = rd.box((30, 20, 2), material=glass(thickness=2, attenuation_color=(0.9, 0.7, 0.5), attenuation_distance=4))
    frame = head_on(scene_of(placed(block, rd.scaling(1, 1, scale)), WHITE_WALL))
    assert_light(frame.hdr[MIDDLE][:3], linear((0.9, 0.7, 0.5)) ** (2 * scale / 4))


@pytest.mark.parametrize(("ior", "dispersion"), [(1.0, 0), (1.5, 0), (2.2, 0), (1.5, 10)])
def test_a_tilted_slab_shifts_the_view_by_snells_law(ior, dispersion):
    slab = rd.box((20, 20, 6), material=glass(thickness=6, ior=ior, dispersion=dispersion))
    frame = head_on(scene_of(placed(slab, rd.rotation("y", 40)), RAMP))
    tilt = np.radians(40)
    inside = np.arcsin(np.sin(tilt) / (ior + (ior - 1) * 0.025 * dispersion * np.array([-1, 0, 1])))
    assert_allclose(200 * (frame.hdr[MIDDLE][:3] - 0.5), -6 * np.sin(tilt - inside) / np.cos(inside), atol=0.05)


def test_a_glass_ball_turns_the_view_over():
    row = head_on(scene_of(rd.sphere(5, 48, material=glass(thickness=10)), RAMP), size=(45, 13)).hdr[6, 20:25, 0]
    assert (np.diff(row) < -0.005).all()


def test_rough_glass_blurs_more_the_farther_things_are_behind_it():
    def edge_width(z, roughness):
        row = head_on(scene_of(card(glass(roughness=roughness), z), HALF_WALL), background="black").hdr[MIDDLE[0], :, 0]
        assert row[WIDTH // 2 :][:2].mean() == pytest.approx(0.5, abs=0.03)
        return ((row > 0.15) & (row < 0.85)).sum()

    assert edge_width(0, 0) == 0
    assert 1 <= edge_width(-24, 0.35) < edge_width(0, 0.35) / 2 < SIZE[0] / 2


def test_glass_shows_the_background_or_else_the_surroundings_or_else_nothing():
    pane = card(glass())
    assert_light(head_on(scene_of(pane), background="#4080c0").hdr[..., :3], linear(np.array((64, 128, 192)) / 255))
    assert_light(head_on(scene_of(pane, rd.AmbientLight(0.3))).hdr, (0.3, 0.3, 0.3, 1))
    assert_everywhere(head_on(scene_of(pane)).color[..., 3], 0)
