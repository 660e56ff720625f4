"""Cut-outs, blending and anti-aliased edges."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_everywhere, assert_light, assert_shown_as
from tests.picture.optics import linear, neutral
from tests.picture.props import CARD_UVS, MIDDLE, QUAD, WIDTH, card, head_on, nearest_texture, scene_of, unlit

ALPHAS = np.linspace(0, 255, WIDTH).astype(np.uint8)
FADE = nearest_texture(np.stack([np.full(WIDTH, 255, np.uint8), ALPHAS], axis=1)[None])
PANES = [((1, 0.2, 0.1), 0.6, 3), ((0.1, 0.9, 0.3), 0.3, 2), ((0.2, 0.4, 1), 0.8, 1)]
"""Colour, alpha and z, the nearest first."""
BLUE_WALL = card(unlit("blue"), z=-2)


def over(layers, behind):
    """Premultiplied linear RGBA. The layers are pairs of light and alpha, the nearest first."""
    for light, alpha in reversed(layers):
        behind = alpha * np.append(light, 1) + (1 - alpha) * np.asarray(behind)
    return behind


def assert_composite(frame, expected, at=...):
    assert_light(frame.hdr[at], np.append(expected[:3] / expected[3], expected[3]))
    assert_shown_as(frame.color[at], expected[:3] / expected[3], steps=1.5)
    assert_allclose(frame.color[at][..., 3], 255 * expected[3], atol=1)


@pytest.mark.parametrize(("cutoff", "opacity"), [(0.5, 1), (0.2, 1), (0.5, 0.7), (0, 1)])
def test_a_cut_out_is_all_or_nothing_in_every_output(cutoff, opacity, samples):
    material = unlit("red", opacity=opacity, base_color_texture=FADE, alpha_mode="mask", alpha_cutoff=cutoff)
    frame = head_on(scene_of(card(material, uvs=CARD_UVS), BLUE_WALL), samples=samples)
    kept = opacity * ALPHAS / 255 >= cutoff
    assert_everywhere(frame.color, np.where(kept[:, None], (255, 0, 0, 255), (0, 0, 255, 255)))
    assert_everywhere(frame.instance, np.where(kept, 1, 2))
    assert_light(frame.depth, np.where(kept, 10, 12), 2e-5)


def test_opaque_mode_ignores_alpha():
    material = unlit("red", opacity=0.2, base_color_texture=FADE, alpha_mode="opaque")
    frame = head_on(scene_of(card(material, uvs=CARD_UVS)))
    assert_everywhere(frame.color, (255, 0, 0, 255))
    assert_everywhere(frame.instance, 1)


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
@pytest.mark.parametrize("background", [(0, 0, 0, 0), (0.5, 0.7, 0.2, 1)], ids=["clear", "green"])
def test_panes_blend_from_the_back_whatever_order_they_were_added_in(order, background, samples):
    panes = [card(unlit(color, opacity=alpha), z) for color, alpha, z in PANES]
    frame = head_on(scene_of(*(panes[index] for index in order)), background=background, samples=samples)
    assert_composite(frame, over([(linear(color), alpha) for color, alpha, _ in PANES], linear(background)))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)], ids=str)
@pytest.mark.parametrize("turn", [0, 180])
def test_the_faces_of_one_mesh_blend_from_the_back(order, turn):
    positions = np.concatenate([card(z=z).positions for _, _, z in PANES])
    colors = np.repeat([(*color, alpha) for color, alpha, _ in PANES], 4, axis=0)
    scene = scene_of()
    faces = np.concatenate([QUAD + 4 * index for index in order])
    scene.add(rd.Mesh(positions, faces, colors=colors, material=unlit()), rd.rotation("y", turn))
    layers = [(linear(color), alpha) for color, alpha, _ in PANES]
    assert_composite(head_on(scene), over(layers[::-1] if turn else layers, np.zeros(4)))


def test_an_opaque_surface_hides_the_panes_behind_it():
    panes = [card(unlit(color, opacity=alpha), z) for color, alpha, z in PANES]
    frame = head_on(scene_of(*panes, card(unlit("blue"), z=2.5)))
    assert_composite(frame, over([(linear(PANES[0][0]), PANES[0][1])], (0, 0, 1, 1)))


@pytest.mark.parametrize(("double_sided", "walls"), [(True, 2), (False, 1)])
def test_a_glass_box_shows_its_far_wall_only_if_two_sided(double_sided, walls):
    scene = scene_of(rd.box(9, material=unlit("red", opacity=0.4, double_sided=double_sided)))
    for _ in range(3):
        assert_composite(head_on(scene, background="blue"), over([((1, 0, 0), 0.4)] * walls, (0, 0, 1, 1)), MIDDLE)


def test_each_surface_is_tone_mapped_before_it_is_blended():
    glow = 6 * linear((1, 0.6, 0.3))
    pane = card(rd.Material(emissive=(1, 0.6, 0.3), emissive_strength=6, opacity=0.25))
    frame = head_on(scene_of(pane, BLUE_WALL))
    assert_shown_as(frame.color, over([(neutral(glow), 0.25)], (0, 0, 1, 1))[:3])
    assert_light(frame.hdr, over([(glow, 0.25)], (0, 0, 1, 1)))


def test_alpha_is_the_product_of_its_sources_and_is_not_gamma_decoded():
    material = unlit((1, 0, 0, 0.9), opacity=0.8, base_color_texture=FADE)
    frame = head_on(scene_of(card(material, uvs=CARD_UVS, colors=[(1, 1, 1, 0.7)] * 4)))
    assert_light(frame.hdr[..., 3], 0.9 * 0.8 * 0.7 * ALPHAS / 255)


def test_a_faint_pane_keeps_its_straight_colour(samples):
    frame = head_on(scene_of(card(unlit("#28c850", opacity=0.02))), samples=samples)
    assert_everywhere(frame.color, (40, 200, 80, 5))


def test_a_blended_surface_is_in_the_data_where_its_alpha_is_a_half_or_more(samples):
    frame = head_on(scene_of(card(unlit(base_color_texture=FADE), uvs=CARD_UVS), BLUE_WALL), samples=samples)
    assert_everywhere(frame.instance, np.where(ALPHAS >= 128, 1, 2))
    assert_light(frame.depth, np.where(ALPHAS >= 128, 10, 12), 2e-5)
    assert_light(frame.normal, (0, 0, 1))


@pytest.mark.parametrize(("opacity", "seen"), [(0.499, 2), (0.5, 1)])
def test_exactly_a_half_counts(opacity, seen):
    assert_everywhere(head_on(scene_of(card(unlit(opacity=opacity)), BLUE_WALL)).instance, seen)


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("outputs", [("color",), ("color", "hdr")], ids="+".join)
def test_edges_have_no_dark_fringe(opacity, outputs):
    scene = scene_of()
    scene.add(card(unlit("#f0a014", opacity=opacity), size=(21, 13)), rd.rotation("z", 17))
    color = head_on(scene, samples=4, outputs=outputs).color
    assert len(np.unique(color[..., 3])) >= 5
    assert np.abs(color[color[..., 3] > 0, :3] - np.array([240, 160, 20])).max() <= 1
    assert color[..., 3].sum() / 255 == pytest.approx(21 * 13 * opacity, rel=0.01)


def test_one_sample_gives_hard_edges_that_agree_with_the_ids():
    scene = scene_of()
    scene.add(card(unlit(), size=(21, 13)), rd.rotation("z", 17))
    frame = head_on(scene, samples=1)
    assert_array_equal(frame.color[..., 3], 255 * frame.instance)


def test_colours_are_not_extrapolated_past_a_thin_triangles_edge():
    sliver = rd.Mesh(
        [(-20, -9, 0), (20, 8, 0), (20, 8.4, 0)],
        [[0, 1, 2]],
        colors=["#404040", "#404040", "#c0c0c0"],
        material=unlit(),
    )
    color = head_on(scene_of(sliver), samples=4).color
    assert np.abs(color[color[..., 3] > 0, :3] - 128.0).max() <= 65
