"""Each piece of a draw's state, on scenes whose answers are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture import optics, reference
from tests.picture.checks import assert_alike, assert_everywhere, assert_identical, assert_shown_as
from tests.picture.props import (
    CARD_UVS,
    EVERYTHING,
    HEIGHT,
    MIDDLE,
    QUAD,
    SIZE,
    WIDTH,
    card,
    card_points,
    head_on,
    looking,
    scene_of,
    soup,
    still_life,
    unlit,
)

RED, GREEN, BLUE, CLEAR = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def stated(color="red", z=0.0, size=SIZE, centre=(0, 0), opacity=1.0, **state):
    return card(unlit(color, opacity=opacity, state=state or None), z, size, centre)


def middle(*contents, **settings):
    return tuple(head_on(scene_of(*contents), **settings).color[MIDDLE])


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("front_face", ["ccw", "cw"])
@pytest.mark.parametrize("cull", ["none", "back", "front"])
def test_culling_follows_the_winding(cull, front_face, mirror):
    scene = scene_of(stated("blue", z=-3))
    facing, turned = (stated(size=(10, 10), centre=(x, 0), cull=cull, front_face=front_face) for x in (-10, -10))
    scene.add(facing, rd.scaling((1, mirror, 1)))
    scene.add(turned, rd.rotation("y", 180))
    ids = head_on(scene).instance[MIDDLE[0], [MIDDLE[1] - 10, MIDDLE[1] + 10]]
    fronts = np.array([True, False]) == (front_face == "ccw")
    assert_array_equal(ids > 1, {"none": [True, True], "back": fronts, "front": ~fronts}[cull])


@pytest.mark.parametrize(
    ("test", "passes"),
    {
        "less": (1, 0, 0),
        "less_equal": (1, 1, 0),
        "equal": (0, 1, 0),
        "not_equal": (1, 0, 1),
        "greater_equal": (0, 1, 1),
        "greater": (0, 0, 1),
        "always": (1, 1, 1),
        "never": (0, 0, 0),
    }.items(),
)
def test_depth_tests_take_less_to_be_nearer(test, passes, samples):
    for z, expected in zip((1, 0, -1), passes, strict=True):
        frame = head_on(scene_of(stated("blue"), stated(z=z, depth_test=test, order=1)), samples=samples)
        assert_everywhere(frame.color, RED if expected else BLUE)
        assert_everywhere(frame.instance, 1 + expected)


def test_a_surface_that_writes_no_depth_hides_only_what_came_before_it():
    assert middle(stated("blue", z=-1), stated(depth_write=False, order=-1)) == BLUE
    assert middle(stated("blue", z=-1), stated(depth_write=False, order=1)) == RED


def test_order_comes_before_the_order_of_adding():
    first, second = ({"depth_test": "always", "order": order} for order in (2, 7))
    assert middle(stated("lime", z=-2, **second), stated(z=2, **first)) == GREEN
    assert middle(stated("lime", z=-2, **first), stated(z=-3, **first)) == RED


@pytest.mark.parametrize("perspective", [False, True])
def test_bias_moves_the_test_and_not_the_depth_output(perspective):
    camera = rd.Camera.look_at((0, 0, 10)) if perspective else rd.Camera.orthographic((0, 0, 10), height=5)
    for bias, winner in ((-0.02, 2), (-0.005, 1)):
        scene = scene_of(stated("blue", z=0.1), stated(depth_bias=bias))
        frame = rd.render(scene, camera, size=SIZE, outputs=("instance", "depth"))
        assert_everywhere(frame.instance, winner)
        assert_allclose(frame.depth, 10 if winner == 2 else 9.9, rtol=1e-5)


def test_slope_bias_is_in_pixels():
    for pixels, winner in ((-3, 2), (-1, 1)):
        scene = scene_of()
        scene.add(stated("blue", size=(4, 9)), rd.translation((0, 0, 2)) @ rd.rotation("y", 45))
        scene.add(stated(size=(4, 9), slope_bias=pixels), rd.rotation("y", 45))
        assert head_on(scene).instance[MIDDLE] == winner


def test_a_stencil_mask_cuts_every_output(samples):
    mask = stated(
        size=(11, 7), color_write=False, depth_write=False, stencil=rd.Stencil("always", 5, on_pass="replace")
    )
    inside = stated("lime", z=-2, order=1, stencil=rd.Stencil("equal", 5))
    outside = stated("blue", z=-1, order=1, stencil=rd.Stencil("not_equal", 5))
    scene = scene_of(inside, outside, mask)
    is_inside = (np.abs(card_points()[..., :2]) < (5.5, 3.5)).all(axis=-1)
    for _ in range(2):
        frame = head_on(scene, samples=samples)
        assert_array_equal(frame.instance, np.where(is_inside, 1, 2))
        assert_array_equal(frame.color, np.where(is_inside[..., None], GREEN, BLUE))
    assert middle(stated()) == RED


@pytest.mark.parametrize(
    ("action", "left"),
    {"keep": 6, "zero": 0, "replace": 9, "increment": 7, "decrement": 5, "invert": 249}.items(),
)
@pytest.mark.parametrize("when", ["on_pass", "on_fail", "on_depth_fail"])
def test_stencil_actions(when, action, left):
    start = stated("blue", stencil=rd.Stencil("always", 6, on_pass="replace"))
    stencil = rd.Stencil("never" if when == "on_fail" else "always", 9, **{when: action})
    change = stated("blue", z=-1 if when == "on_depth_fail" else 1, order=1, stencil=stencil)
    assert middle(start, change, stated(z=2, order=2, stencil=rd.Stencil("equal", left))) == RED


def test_back_faces_may_have_their_own_stencil():
    counting = rd.DrawState(
        color_write=False,
        depth_write=False,
        stencil=rd.Stencil(on_depth_fail="decrement_wrap"),
        back_stencil=rd.Stencil(on_depth_fail="increment_wrap"),
    )
    volume = rd.box((11, 7, 4), material=unlit(state=counting))
    frame = head_on(scene_of(stated("blue"), volume, stated(z=5, order=1, stencil=rd.Stencil("not_equal"))))
    assert (frame.instance == 3).sum() == 77


def test_a_scissor_counts_from_the_top_left_in_tiles_too(samples, monkeypatch):
    expected = np.ones((HEIGHT, WIDTH))
    expected[2:21, 5:40] = 2
    scene = scene_of(stated("blue", z=-1), stated(scissor=(5, 2, 35, 19)))
    whole = head_on(scene, samples=samples)
    assert_array_equal(whole.instance, expected)
    assert_array_equal(whole.color, np.where(expected[..., None] == 2, RED, BLUE))
    monkeypatch.setattr("renderer.pipeline.tiles._MOST_AT_ONCE", 400)
    monkeypatch.setattr("renderer.pipeline.tiles._TILE_SIDE", 16)
    assert_identical(head_on(scene, samples=samples), whole)


BLENDS = {
    "alpha": lambda own, alpha, under: own * alpha + under * (1 - alpha),
    "premultiplied": lambda own, alpha, under: own + under * (1 - alpha),
    "add": lambda own, alpha, under: under + own * alpha,
    "subtract": lambda own, alpha, under: under - own * alpha,
    "multiply": lambda own, alpha, under: under * (own * alpha + 1 - alpha),
    "screen": lambda own, alpha, under: 1 - (1 - under) * (1 - own * alpha),
    "min": lambda own, alpha, under: np.minimum(own, under),
    "max": lambda own, alpha, under: np.maximum(own * alpha, under),
}


@pytest.mark.parametrize("mode", BLENDS)
def test_blend_modes_work_on_linear_light_over_surfaces_and_backgrounds(mode):
    own, under = np.array([0.8, 0.3, 0.5]), np.array([0.4, 0.6, 0.7])
    expected = BLENDS[mode](optics.linear(own), 0.6, optics.linear(under)).clip(0, 1)
    pane = stated(tuple(own), opacity=0.6, blend=mode)
    assert_shown_as(head_on(scene_of(pane, stated(tuple(under), z=-1))).color, expected)
    assert_shown_as(head_on(scene_of(pane), background=tuple(under), samples=4).color, expected)


def test_a_glow_shows_over_nothing_and_leaves_the_background_untouched_beside_it():
    glow = stated("#804000", size=(9, 9), blend="add")
    assert_allclose(middle(glow), (255, 133, 0, 55), atol=1)
    photo = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    assert_array_equal(head_on(scene_of(glow), background=photo).color[:5, :, :3], photo[:5])


def test_blended_draws_go_from_back_to_front_and_after_what_is_peeled(samples):
    near, far = stated("red", 2, opacity=0.5, blend="alpha"), stated("lime", 1, opacity=0.5, blend="alpha")
    frame = head_on(scene_of(near, far, stated("blue", opacity=0.5)), background="black", samples=samples)
    assert_shown_as(frame.color, (0.5, 0.25, 0.125))
    assert_everywhere(frame.instance, 1)


def test_polygons_are_drawn_as_edges_or_as_corners():
    edges = head_on(scene_of(stated(size=(20.2, 10.2), polygon="wireframe"))).instance
    assert edges[MIDDLE[0] - 5, MIDDLE[1] - 9 : MIDDLE[1] + 9].all()
    assert not edges[MIDDLE[0] - 3, MIDDLE[1] - 8 : MIDDLE[1]].any()
    corners = head_on(scene_of(stated(size=(20, 10), polygon="points", point_size=3))).instance
    assert corners.sum() == 4 * 9


@pytest.mark.parametrize("interpolation", ["perspective", "affine"])
def test_interpolation_across_a_tilted_triangle(interpolation):
    camera, eye = looking((0, 1, 3))
    corners = np.array([(-1.2, 0, 1), (1.2, 0, 1), (0.3, 0, -6)])
    mesh = rd.Mesh(corners, [(0, 1, 2)], uvs=np.eye(3)[:, 1:], material=unlit(state={"interpolation": interpolation}))
    frame = rd.render(mesh, camera, size=SIZE, outputs=("uv", "depth"))
    expected = reference.rasterise([reference.Surface(1, corners, mesh.faces, None, np.eye(4))], eye)
    seen = expected.decidable & (expected.instance == 1)
    weights = expected.weights[seen]
    if interpolation == "affine":
        weights = weights * reference.to_clip(eye, corners)[:, 3] / expected.depth[seen][:, None]
    assert_allclose(frame.uv[seen], weights[:, 1:], atol=2e-3)
    assert_allclose(frame.depth[seen], expected.depth[seen], rtol=1e-4)


@pytest.mark.parametrize(
    ("fog", "left"),
    [
        (rd.Fog("blue", start=4, end=24), 0.7),
        (rd.Fog("blue", density=0.05), np.exp(-0.5)),
        ({"color": "blue", "density": 0.05, "squared": True}, np.exp(-0.25)),
    ],
)
def test_fog(fog, left):
    assert_shown_as(head_on(scene_of(stated()), fog=fog).color, (left, 0, 1 - left))
    assert middle(stated(fog=False), fog=fog) == RED


def test_fog_is_by_distance_and_meets_a_background_of_its_colour():
    camera, _ = looking((0, 0, 5), yfov=90)
    frame = rd.render(card(unlit("red")), camera, size=SIZE, outputs="hdr", fog=rd.Fog("black", end=20), samples=1)
    lengths = np.hypot(5, np.linalg.norm(card_points(), axis=-1) * 10 / HEIGHT)
    assert_allclose(frame.hdr[..., 0], 1 - lengths / 20, atol=1e-4)
    lit = rd.render(rd.box(), size=SIZE, fog=rd.Fog("#8090a0", end=0.1), background="#8090a0")
    assert_everywhere(lit.color, (128, 144, 160, 255))


def cycle():
    """Each bar lies over the next."""
    bar = np.array([(-9, -7, -1), (-9, -3, -1), (12, -5, 1)])
    scene = scene_of()
    for turn, color in enumerate(("red", "lime", "blue")):
        scene.add(rd.Mesh(bar, [(0, 2, 1)], material=unlit(color)), rd.rotation("z", 120 * turn))
    return scene


def test_the_painter_fails_on_a_cycle():
    right, painted = (head_on(cycle(), visibility=kind).instance for kind in ("zbuffer", "painter"))
    assert_array_equal(right > 0, painted > 0)
    assert 0 < (right != painted).sum() < 30


def test_the_painter_is_right_where_depths_do_not_overlap(samples):
    rng, scene = np.random.default_rng(1), scene_of()
    sheets = soup(rng, 12).positions * (20, 14, 0) + np.repeat(rng.permutation(12), 3)[:, None] * (0, 0, 0.5)
    mesh = rd.Mesh(sheets, np.arange(36).reshape(-1, 3), colors=rng.random((12, 3)), material=unlit())
    scene.add(mesh)
    scene.add(mesh, rd.translation((3, 1, 0.2)))
    scene.add(stated("white", 2.1, (20, 20), opacity=0.4))
    scene.add(stated("lime", 3.1, (9, 9)))
    frames = [
        head_on(scene, samples=samples, visibility=kind, outputs=("color", "instance", "face"))
        for kind in ("zbuffer", "painter")
    ]
    assert_array_equal(frames[0].face, frames[1].face)
    assert_array_equal(frames[0].instance, frames[1].instance)
    assert_allclose(frames[0].color, frames[1].color, atol=2)


def test_a_depth_prepass_changes_the_work_and_not_the_picture():
    scene, (camera, _) = still_life(3), looking((1, 2, 5))
    plain, laid = (
        rd.render(scene, camera, size=SIZE, outputs=EVERYTHING, samples=1, depth_prepass=on) for on in (False, True)
    )
    assert_alike(laid.outputs, plain.outputs)
    stack = rd.Mesh(np.vstack([card(z=z).positions for z in range(4)]), np.vstack([QUAD + 4 * z for z in range(4)]))
    camera = rd.Camera.orthographic((0, 0, 10), height=HEIGHT)
    shaded = [
        rd.profile(stack, camera, size=SIZE, samples=1, depth_prepass=on)["opaque"].fragments for on in (False, True)
    ]
    assert shaded == [4 * WIDTH * HEIGHT, WIDTH * HEIGHT]


@pytest.mark.parametrize("perspective", [False, True])
def test_a_cap_closes_the_cut_with_its_own_depth_normal_and_id(perspective, samples):
    camera = rd.Camera.look_at((0, 0, 6)) if perspective else rd.Camera.orthographic((0, 0, 6), height=4)
    scene = scene_of(rd.box((3, 2, 2), material=unlit("blue")), rd.plane(0.1))
    scene.add(rd.box(0.6, material=unlit("lime")), rd.translation((-2, 0, 0.5)))
    settings = {"size": SIZE, "samples": samples, "clip_planes": [(0, 0, -1, 0.5), (0, -1, 0, 0.5)]}
    outputs = (*EVERYTHING, "face", "position", "barycentric")
    frame = rd.render(scene, camera, caps=True, outputs=outputs, **settings)
    is_cap = (frame.instance > 0) & (frame.face < 0)
    assert set(np.unique(frame.instance[is_cap])) == {1, 3}
    assert_allclose(frame.depth[is_cap], 5.5, rtol=1e-5)
    assert_allclose(frame.normal[is_cap] - (0, 0, 1), 0, atol=1e-5)
    x, y, _ = frame.position[is_cap & (frame.instance == 1)].T
    assert_allclose([x.min(), x.max(), y.min(), y.max()], [-1.5, 1.5, -1, 0.5], atol=0.15)
    assert tuple(frame.color[MIDDLE]) == BLUE
    assert tuple(rd.render(scene, camera, caps="red", **settings).color[MIDDLE]) == RED
    assert rd.render(scene, camera, outputs="depth", **settings).depth[MIDDLE] == pytest.approx(7)


def test_a_cap_leaves_holes_and_open_meshes_open():
    camera = rd.Camera.orthographic((0, 5, 0), height=3, up=(0, 0, -1))
    cut = rd.DrawState(clip_planes=[(0, -1, 0, 0)], caps="red")
    ring = rd.render(rd.torus(1, 0.3, material=unlit("blue", state=cut)), camera, size=(41, 41), samples=1).color
    assert tuple(ring[20, 20]) == CLEAR
    assert tuple(ring[20, 34]) == RED
    ball = rd.sphere()
    bowl = rd.Mesh(ball.positions, ball.faces[:-400], material=unlit("blue", state=cut))
    assert not (rd.render(bowl, camera, size=(41, 41)).color[..., 0]).any()


def test_a_materials_clip_planes_cut_it_alone_and_its_shadow():
    half = card(rd.Material(state={"clip_planes": [(1, 0, 0, 0)]}), z=3, size=(20, 10))
    scene = scene_of(card(rd.Material()), half, rd.DirectionalLight((0, -3, -1), shadows=True))
    frame = head_on(scene)
    assert frame.instance[MIDDLE[0], [17, 27]].tolist() == [1, 2]
    lit, shadowed = frame.hdr[MIDDLE[0] + 10, [17, 27], 0]
    assert lit > 0.05 > 1e-3 > shadowed


@pytest.mark.parametrize(
    ("state", "casts"), [({"order": 1}, True), ({"color_write": False}, False), ({"casts_shadows": False}, False)]
)
def test_which_states_cast_shadows(state, casts):
    blocker = card(rd.Material(state=state), z=3, size=(20, 6))
    frame = head_on(scene_of(card(rd.Material()), blocker, rd.DirectionalLight((0, -3, -1), shadows=True)))
    assert (frame.hdr[MIDDLE[0] + 9, MIDDLE[1], 0] < 1e-3) == casts


def test_the_state_setting_is_for_materials_that_have_none_and_leaves_no_trace():
    scene = scene_of(stated(size=(10, 10), centre=(-10, 0)), stated(size=(10, 10), centre=(10, 0), cull="back"))
    before = head_on(scene)
    assert set(np.unique(head_on(scene, state={"cull": "front"}).instance)) == {0, 2}
    assert_identical(head_on(scene), before)


def test_overdraw_counts_hidden_fragments_too():
    scene = scene_of(stated(z=2), stated(z=1, size=(11, 11)), rd.box(5, material=unlit()))
    for _ in range(3):
        counts = head_on(scene, outputs="overdraw").overdraw
        assert counts[MIDDLE[0], [MIDDLE[1] + step for step in (0, 4, 9)]].tolist() == [4, 2, 1]
    assert tuple(head_on(scene, channel="overdraw", samples=4).color[0, 0]) == (40, 70, 200, 255)


def test_the_mip_channel_shows_the_level_that_is_read():
    for side, color in ((16, (40, 70, 200)), (64, (50, 180, 70))):
        mesh = card(unlit(base_color_texture=np.zeros((side, side, 3), np.uint8)), size=(16, 16), uvs=CARD_UVS)
        assert_allclose(middle(mesh, channel="mip")[:3], color, atol=6)


def test_viewports_hold_what_each_camera_renders():
    scene, cameras = still_life(1), [looking(eye)[0] for eye in ((1, 2, 5), (-4, 1, 2))]
    views = [rd.Viewport(cameras[0], (0, 0, 45, 29)), rd.Viewport(cameras[1], (25, 3, 17, 11), background="navy")]
    frame = rd.render_viewports(scene, views, outputs=("color", "depth"))
    whole = rd.render(scene, cameras[0], size=SIZE, outputs=("color", "depth"))
    inset = rd.render(scene, cameras[1], size=(17, 11), outputs=("color", "depth"), background="navy")
    for name, values in whole.outputs.items():
        values[3:14, 25:42] = inset.outputs[name]
    assert_identical(frame, whole)
    apart = rd.render_viewports(
        scene, [rd.Viewport(cameras[0], (30, 20, 30, 20))], size=SIZE, background="red", outputs=("color", "face")
    )
    assert_everywhere(apart.color[:20], RED)
    assert_everywhere(apart.face[:20], -1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rd.DrawState(blend="plus"), "blend must be one of"),
        (lambda: rd.DrawState(scissor=(0, 0, 0, 4)), "scissor's size"),
        (lambda: rd.Stencil("equal", 256), "reference"),
        (lambda: rd.Material(state={"cul": "back"}), "Did you mean 'cull'"),
        (lambda: rd.Fog(), "either end="),
        (lambda: rd.Fog(start=3, end=2), "beyond its start"),
        (
            lambda: head_on(scene_of(stated(clip_planes=[(1, 0, 0, 99)] * 5)), clip_planes=[(1, 0, 0, 99)] * 4),
            "limit of 8",
        ),
    ],
)
def test_wrong_state_is_named(make, message):
    with pytest.raises(rd.InputError, match=message):
        make()


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(("z", "red"), [(3, 1), (1, 0.5), (-1, 0.25), (-3, 0)])
@pytest.mark.parametrize("blend", ["add", "alpha"])
def test_a_flame_is_dimmed_by_the_windows_before_it(blend, z, red, samples):
    windows = (card(unlit("black", opacity=0.5), place) for place in (0, 2))
    scene = scene_of(card(unlit("red", state=rd.DrawState(blend=blend)), z), *windows, card(unlit("blue"), -2))
    blue = 0.25 if blend == "add" or not red else 0
    assert_allclose(head_on(scene, samples=samples).hdr[MIDDLE], (red, 0, blue, 1), atol=1e-3)


def test_a_flame_behind_a_window_shows_over_nothing_and_in_its_history():
    scene = scene_of(card(unlit("red", state=rd.DrawState(blend="add"))), card(unlit("black", opacity=0.25), 1))
    frame = head_on(scene)
    assert_allclose(frame.hdr[MIDDLE], (0.75, 0, 0, 1), atol=1e-3)
    history = rd.pixel_history(scene, frame.camera, 27, 7, size=frame.size)
    assert [(each.node.id, each.fate) for each in history] == [(2, "blended"), (1, "blended")]
