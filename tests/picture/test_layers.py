"""See-through surfaces that cross, nest and pile up."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.optics import linear
from tests.picture.props import MIDDLE, QUAD, WIDTH, card, head_on, scene_of, unlit
from tests.picture.test_alpha import assert_composite, over

RED, GREEN, BLUE = np.eye(3)
NOTHING = np.zeros(4)


def turned(mesh, degrees):
    scene = scene_of()
    scene.add(mesh, rd.rotation("y", degrees))
    return scene


@pytest.mark.parametrize("order", [1, -1])
def test_crossing_panes_swap_places_where_they_cross(order, samples):
    red, blue = (card(unlit(color, opacity=0.6), size=(60, 40)) for color in ("red", "blue"))
    frame = head_on(scene_of(*[turned(red, 12), turned(blue, -12)][::order]), samples=samples)
    assert_composite(frame, over([(RED, 0.6), (BLUE, 0.6)], NOTHING), np.s_[:, : WIDTH // 2])
    assert_composite(frame, over([(BLUE, 0.6), (RED, 0.6)], NOTHING), np.s_[:, WIDTH // 2 + 1 :])


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_nested_boxes_show_all_six_walls_in_turn(order, samples):
    shells = [(RED, 0.3, 15), (GREEN, 0.4, 10), (BLUE, 0.5, 5)]
    boxes = [rd.box(size, material=unlit(tuple(color), opacity=alpha)) for color, alpha, size in shells]
    frame = head_on(scene_of(*(boxes[index] for index in order)), samples=samples)
    walls = [shell[:2] for shell in shells]
    assert_composite(frame, over(walls + walls[::-1], NOTHING), MIDDLE)


@pytest.mark.parametrize("far", [30, 1e5])
def test_layers_are_found_in_perspective_however_deep_the_view(far, samples):
    panes = [card(unlit(color, opacity=0.5), z) for color, z in (("lime", 1), ("red", 2), ("blue", 0))]
    scene = scene_of(*panes, card(unlit("white"), -far, size=(9 * far, 9 * far)))
    camera = rd.Camera.look_at((1, 2, 10), (0, 0, 0))
    frame = rd.render(scene, camera, size=(31, 17), samples=samples, outputs=("color", "hdr"))
    assert_composite(frame, over([(RED, 0.5), (GREEN, 0.5), (BLUE, 0.5)], (1, 1, 1, 1)))


def test_more_panes_than_are_peeled_still_all_count():
    rng = np.random.default_rng(0)
    colors = rng.random((45, 3))
    panes = [card(unlit(tuple(color), opacity=0.04), 5 - 0.2 * place) for place, color in enumerate(colors)]
    frame = head_on(scene_of(*(panes[index] for index in rng.permutation(45))))
    assert_composite(frame, over([(linear(color), 0.04) for color in colors], NOTHING))


def test_coincident_panes_blend_alike_whichever_was_added_first():
    panes = [card(unlit(color, opacity=0.5)) for color in ("red", "blue")]
    one, other = (head_on(scene_of(*panes[::order])).hdr for order in (1, -1))
    assert_array_equal(one, other)
    assert_allclose(one[..., 3], 0.75)


def test_of_twin_faces_only_the_one_towards_the_camera_blends(samples):
    twins = rd.Mesh(card().positions * 2, [*QUAD, *QUAD[:, ::-1]], material=unlit("red", opacity=0.5))
    assert_composite(head_on(turned(twins, 10), samples=samples), over([(RED, 0.5)], NOTHING))


def test_a_decal_in_a_wall_is_seen(samples):
    frame = head_on(scene_of(card(unlit("blue")), card(unlit("red", opacity=0.5))), samples=samples)
    assert_composite(frame, over([(RED, 0.5)], (0, 0, 1, 1)))


def test_a_finely_cut_pane_has_no_seams():
    ball = rd.sphere(8, 24, material=unlit("red", opacity=0.5))
    alpha = head_on(scene_of(ball), samples=4).hdr[..., 3]
    assert_allclose(alpha[MIDDLE[0] - 5 : MIDDLE[0] + 6, MIDDLE[1] - 5 : MIDDLE[1] + 6], 0.75)
