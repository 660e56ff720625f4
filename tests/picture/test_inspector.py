"""The inspector, against the reference rasteriser and the frames that it explains."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from renderer.inspector.magnifier import coverage_of
from renderer.inspector.subject import Subject
from tests.picture import reference
from tests.picture.checks import assert_identical
from tests.picture.props import (
    EVERYTHING,
    HEIGHT,
    MIDDLE,
    SIZE,
    WIDTH,
    card,
    looking,
    pose,
    scene_of,
    soup,
    still_life,
    surfaces_of,
    unlit,
)
from tests.picture.test_deformation import skinned

CAMERA, EYE = looking((1, 2, 4))
HEAD_ON = rd.Camera.orthographic((0, 0, 10), height=HEIGHT)


def history_of(*contents, **settings):
    return rd.pixel_history(scene_of(*contents), HEAD_ON, MIDDLE[1] + 5, MIDDLE[0] - 7, size=SIZE, **settings)


def fates_of(history):
    return [(each.node.id, each.fate) for each in history]


def crowd(seed):
    """Some are merged, some instanced, some mirrored and some one-sided."""
    rng, scene = np.random.default_rng(seed), scene_of(environment=rd.Environment())
    shared = soup(rng, 3, rd.Material("gold", double_sided=False))
    for mesh in (soup(rng), soup(rng), shared, shared, shared):
        scene.add(mesh, pose(rng, 0.4, mirrored=rng.random() < 0.4))
    return scene


@pytest.mark.parametrize("perspective", [True, False])
def test_a_vertex_in_every_space(perspective):
    scene, view = crowd(0), reference.look_at((1, 2, 4), (0, 0, 0))
    lens = (reference.frustum if perspective else reference.parallel)(-0.5, 0.7, -0.3, 0.4, 1, 30)
    camera = rd.Camera.from_matrices(view, lens)
    for node in scene.nodes:
        trace = rd.trace_vertex(scene, camera, node, 7, size=SIZE)
        own = np.append(node.mesh.positions[7], 1)
        clip = lens @ view @ node.matrix @ own
        assert_allclose(trace.object, own[:3], atol=1e-6)
        assert_allclose(trace.world, (node.matrix @ own)[:3], atol=1e-5)
        assert_allclose(trace.view, (view @ node.matrix @ own)[:3], atol=1e-5)
        assert_allclose(trace.clip, clip, atol=2e-5)
        assert_allclose(trace.ndc, clip[:3] / clip[3], atol=2e-5)
        assert_allclose(trace.window[:2], camera.project(trace.world, SIZE)[0] + 0.5, atol=1e-3)
        assert_allclose(trace.world_from_object, node.matrix, atol=1e-5)
        assert_allclose(trace.clip_from_view, lens, atol=1e-12)
        assert_allclose((trace.window_from_ndc @ (*trace.ndc, 1))[:3], trace.window)


def test_a_vertex_keeps_its_number_where_the_mesh_is_split_and_far_away():
    box, far = rd.box(), np.array([5e5, 0, -3e6])
    corners, faces = np.unique(box.positions, axis=0, return_inverse=True)
    parts = [rd.Part(0, 5, rd.Material()), rd.Part(5, 12, unlit())]
    scene = scene_of(rd.Mesh(corners + far, faces.ravel()[box.faces], material=parts))
    for index, corner in enumerate(corners):
        trace = rd.trace_vertex(scene, None, 1, index)
        assert_allclose([trace.object - far, trace.world - far], [corner, corner], atol=1e-5)
        assert [each.triangle for each in trace.triangles] == np.nonzero(scene.nodes[0].mesh.faces == index)[0].tolist()


def test_a_trace_goes_through_hooks_and_joints():
    rng = np.random.default_rng(1)
    hook = rd.Shader("void move_vertex(inout Vertex v) { v.position.x += 0.25; watch(v.position.yz); }")
    mesh, joints = soup(rng, 1, rd.Material(shader=hook)), np.array([pose(rng, 0.3), pose(rng, 0.3)])
    scene = skinned(mesh, [(0, 1)] * 3, [(0.3, 0.7)] * 3, joints)
    trace, blend = rd.trace_vertex(scene, CAMERA, 1, 2), 0.3 * joints[0] + 0.7 * joints[1]
    assert_allclose(trace.moved, mesh.positions[2] + (0.25, 0, 0), atol=1e-6)
    assert_allclose(trace.world_from_object, blend, atol=1e-5)
    assert_allclose(trace.world, reference.moved(blend, trace.moved), atol=1e-5)
    assert_allclose(trace.watched, mesh.positions[2, 1:], atol=1e-6)
    assert json.loads(json.dumps(trace.as_dict()))["triangles"][0]["face"] == 0
    assert "world_from_object" in str(trace)


@pytest.mark.parametrize(
    ("matrix", "settings", "fate"),
    [
        (np.eye(4), {}, "drawn"),
        (rd.scaling((-1, 1, 1)), {}, "drawn"),
        (rd.rotation("y", 180), {}, "culled"),
        (np.eye(4), {"state": {"front_face": "cw"}}, "culled"),
        (rd.translation((22, 0, 0)), {}, "clipped"),
        (np.eye(4), {"clip_planes": [(1, 0, 0, 0)]}, "clipped"),
        (rd.translation((0, 40, 0)), {}, "outside"),
        (rd.translation((0, 0, 11)), {}, "outside"),
    ],
)
def test_what_became_of_a_vertexs_triangle(matrix, settings, fate):
    scene = scene_of()
    node = scene.add(card(rd.Material(double_sided=False), size=(4, 4)), matrix)
    trace = rd.trace_vertex(scene, HEAD_ON, node, 1, size=SIZE, **settings)
    assert [each.fate for each in trace.triangles] == [fate]
    assert (trace.culled, trace.clipped) == (fate == "culled", fate in ("clipped", "outside"))


@pytest.mark.parametrize("seed", range(2))
def test_histories_agree_with_the_reference(seed):
    scene = crowd(seed)
    surfaces, frame = surfaces_of(scene), rd.render(scene, CAMERA, size=SIZE, samples=1)
    whole = reference.rasterise(surfaces, EYE)
    alone = {
        (surface.id, face): (
            reference.rasterise([surface._replace(faces=surface.faces[[face]], two_sided=True)], EYE),
            reference.rasterise([surface._replace(faces=surface.faces[[face]])], EYE).instance,
        )
        for surface in surfaces
        for face in range(len(surface.faces))
    }
    sure = np.all([own.decidable for own, _ in alone.values()], axis=0) & whole.decidable & (whole.instance > 0)
    deepest = np.argsort(-(sure * sum(own.instance > 0 for own, _ in alone.values())).ravel())[:40:4]
    for y, x in zip(*np.unravel_index(deepest, sure.shape), strict=True):
        history, nearest = rd.pixel_history(scene, CAMERA, x, y, size=SIZE, samples=1), np.inf
        assert sorted((each.node.id, each.face) for each in history) == [
            key for key, (own, _) in alone.items() if own.instance[y, x]
        ]
        for each in history:
            own, kept = alone[each.node.id, each.face]
            assert each.depth == pytest.approx(own.depth[y, x], rel=1e-4)
            assert_allclose(each.barycentric, own.weights[y, x], atol=2e-3)
            assert each.fate == ("culled" if not kept[y, x] else "written" if each.depth < nearest else "failed depth")
            if each.fate == "written":
                nearest, last = each.depth, each
        assert (last.node.id, last.face) == (whole.instance[y, x], whole.face[y, x])
        assert_array_equal(history.color, frame.color[y, x])
        assert_allclose(last.color, history.color, atol=1)


def test_every_fate(samples):
    def stated(order, z=0.0, **state):
        return card(unlit("red", state={"order": order, **state}), z)

    history = history_of(
        stated(1, clip_planes=[(-1, 0, 0, 0)]),
        stated(2, cull="front"),
        stated(3, scissor=(0, 0, 4, 4)),
        card(unlit(opacity=0.2, alpha_mode="mask", state={"order": 4})),
        stated(5, stencil=rd.Stencil("equal", 1, on_fail="increment")),
        stated(6, color_write=False, stencil=rd.Stencil("equal", 1, on_pass="increment")),
        stated(7, -1),
        stated(8, 1, stencil=rd.Stencil("equal", 2)),
        card(unlit("blue", opacity=0.5, state={"order": 9}), 2),
        samples=samples,
    )
    fates = "clipped,culled,failed scissor,discarded,failed stencil,masked,failed depth,written,blended"
    assert fates_of(history) == list(enumerate(fates.split(","), 1))
    assert [each.samples for each in history] == [samples] * 9
    assert_array_equal(
        [history[-2].color, history[-1].color, history.color], [(255, 0, 0, 255), (0, 0, 255, 128), (188, 0, 188, 255)]
    )
    assert history[3].color is None
    assert json.loads(json.dumps(history.as_dict()))["fragments"][4]["fate"] == "failed stencil"
    assert str(history).endswith("188 0 188 255")


def test_see_through_layers_come_as_they_are_peeled(samples):
    panes = [card(unlit("red", opacity=0.5), z) for z in (1, -1, 2)]
    history = history_of(*panes, card(unlit()), samples=samples)
    assert fates_of(history) == [(4, "written"), (2, "failed depth"), (3, "blended"), (1, "blended")]


def test_a_shader_exposes_a_value_and_its_discards():
    source = "out vec4 c; void main() { if (node_id == 2) discard; watch(gl_FragCoord.xy); c = vec4(0, 0, 0, 1); }"
    history = history_of(card(), card(z=1), shader=rd.Shader(fragment=source))
    assert fates_of(history) == [(1, "written"), (2, "discarded")]
    assert_array_equal(history[0].watched, (history.x + 0.5, history.y + 0.5))


def test_caps_marks_and_the_painter_have_histories():
    capped = history_of(rd.box((30, 20, 4)), clip_planes=[(0, 0, -1, 0)], caps=True)
    assert [(each.face < 0, each.fate) for each in capped] == [
        (True, "written"),
        (False, "clipped"),
        (False, "failed depth"),
    ]
    marks = history_of(
        rd.Points([(0, 0, 1), (5, 7, 1)]), rd.Lines([(0, 0, 0), (0, 7, 0), (9, 7, 0)], size=3), samples=1
    )
    assert sorted((each.node.id, each.face) for each in marks) == [(1, 1), (2, 1)]
    assert fates_of(history_of(card(z=1), card(), visibility="painter")) == [(2, "written"), (1, "written")]
    assert "Nothing covers" in str(history_of(card(size=(1, 1))))


@pytest.mark.parametrize(
    "settings", [{}, {"ambient_occlusion": True, "ground_shadow": True, "background": "environment"}]
)
def test_a_history_ends_at_the_rendered_colour_and_leaves_no_trace(settings):
    scene = still_life(4)
    scene.add(rd.sphere(0.5, 8, material=rd.Material(transmission=1, thickness=1)), rd.translation((0.8, 0.6, 1)))
    before = rd.render(scene, CAMERA, size=SIZE, outputs=EVERYTHING, **settings)
    for x in range(8, WIDTH - 6, 3):
        assert_allclose(
            rd.pixel_history(scene, CAMERA, x, 14, size=SIZE, **settings).color, before.color[14, x], atol=1
        )
    assert_identical(rd.render(scene, CAMERA, size=SIZE, outputs=EVERYTHING, **settings), before)


def test_a_history_draws_a_large_mesh_about_once():
    ball = rd.sphere(1, 200)
    with rd.Renderer() as gpu:
        history = rd.pixel_history(ball, CAMERA, 22, 13, size=SIZE, samples=1, renderer=gpu)
        assert sorted(each.fate for each in history) == ["failed depth", "written"]
        assert gpu.counters.triangles < 1.3 * len(ball.faces)


def test_only_the_pixels_own_samples_decide_a_fate():
    ball = rd.sphere(1, 60)
    for x in range(17, 28):
        history = rd.pixel_history(ball, CAMERA, x, 13, size=SIZE)
        assert [each.fate == "written" for each in history] == [each.depth < 4.5 for each in history]
        assert sum(each.samples for each in history) == 8


def test_counts_of_each_pass():
    ball = rd.sphere(3, 32, material=rd.Material(double_sided=False))
    scene = scene_of(
        ball, card(unlit(opacity=0.5), 5, (11, 7)), card(centre=(99, 0)), rd.DirectionalLight(shadows=True)
    )
    report = rd.profile(scene, HEAD_ON, size=SIZE, samples=1, outputs=("color", "depth"))
    assert [each.name for each in report.passes] == ["shadows", "opaque", "peeling", "blending", "resolve", "data"]
    opaque = report["opaque"]
    assert (opaque.objects, opaque.culled, opaque.draws, opaque.triangles) == (1, 1, 1, len(ball.faces))
    assert opaque.fragments == pytest.approx(9 * np.pi, abs=4)
    assert (report["blending"].fragments, report["resolve"].fragments) == (77, WIDTH * HEIGHT)
    if opaque.vertex_runs is not None:
        assert len(np.unique(ball.faces)) <= opaque.vertex_runs < 2 * opaque.triangles
    assert json.dumps(report.as_dict())
    assert "peeling" in str(report)


def test_a_magnified_triangles_samples_and_weights(samples):
    scene = scene_of(rd.Mesh([(9, 9, 9), (-0.9, -0.3, 1), (0.8, 0.1, 0), (0, 0.9, -1)], [(0, 1, 2), (1, 2, 3)]))
    coverage = coverage_of(Subject(scene, CAMERA, None, {"size": SIZE, "samples": samples}), scene.nodes[0], 1)
    clip = reference.to_clip(EYE, scene.nodes[0].mesh.positions[1:])
    window, (x, y, width, height) = reference.to_window(EYE, clip), coverage.pixels
    places = (np.indices((height, width))[::-1].transpose(1, 2, 0) + np.array([x, y]))[:, :, None] + coverage.places
    flat = np.concatenate([places, np.ones_like(places[..., :1])], axis=-1) @ np.linalg.inv(
        np.column_stack([window, np.ones(3)])
    )
    sure = np.abs(flat).min(axis=-1) > 2e-3
    assert_array_equal(coverage.is_covered[sure], (flat > 0).all(axis=-1)[sure])
    weights = flat / clip[:, 3]
    assert coverage.is_covered.sum() > 30 * samples
    assert_allclose(
        coverage.weights[coverage.is_covered],
        (weights / weights.sum(axis=-1, keepdims=True))[coverage.is_covered],
        atol=2e-3,
    )
    assert rd.magnify_triangle(scene, CAMERA, 1, 1, size=SIZE, samples=samples).color.std() > 10


def test_a_stage_sheet_of_nothing_or_of_a_little_of_everything():
    empty, full = (rd.stage_sheet(scene, size=SIZE, samples=1).color for scene in (scene_of(), still_life(0)))
    differences = np.abs(full.astype(int) - empty).max(axis=-1) > 30
    assert min(part.mean() for row in np.array_split(differences, 2) for part in np.array_split(row, 5, axis=1)) > 0.003


def test_wrong_questions_are_refused():
    scene = scene_of(rd.Mesh(np.eye(4)[:, :3], [(0, 1, 2)]), rd.PointLight())
    bent = rd.Camera.from_opencv(np.diag([9, 9, 1]), np.eye(4), SIZE, (0.1, 0, 0, 0))
    for ask, message in (
        (lambda: rd.pixel_history(scene, None, WIDTH, 0, size=SIZE), "x must be"),
        (lambda: rd.pixel_history(scene, bent, 0, 0), "distort"),
        (lambda: rd.trace_vertex(scene, None, 1, 4), "index must be"),
        (lambda: rd.trace_vertex(scene, None, 1, 3), "no face"),
        (lambda: rd.trace_vertex(scene, None, 2, 0), "has no mesh"),
        (lambda: rd.trace_vertex(scene, None, scene_of(card()).nodes[0], 0), "node of this scene"),
        (lambda: rd.magnify_triangle(scene, rd.Camera.look_at((5, 5, 5), (9, 9, 9)), 1, 0), "behind the camera"),
    ):
        with pytest.raises(rd.InputError, match=message):
            ask()


def with_slab(scene, **look):
    """It fills the view, from z = 0 to 2."""
    volume = rd.Volume(np.ones((2, 2, 2)), spacing=(4 * WIDTH, 4 * WIDTH, 2), shaded=False, **look)
    scene.add(volume, rd.translation(-2 * WIDTH, -2 * WIDTH, 0))
    return scene


@pytest.mark.parametrize(("card_z", "fate"), [(-1, "written"), (3, "failed depth")])
def test_a_solid_volume_is_a_fragment(card_z, fate):
    scene = with_slab(scene_of(card(unlit("blue"), card_z)), mode="first", level=0.5)
    history = rd.pixel_history(scene, HEAD_ON, 27, 7, size=SIZE)
    assert fates_of(history) == [(1, "written"), (2, fate)]
    assert (history[1].depth, history[1].samples) == (pytest.approx(8), 4)
    assert_allclose(history[fate == "written"].color, history.color, atol=1)


@pytest.mark.parametrize("method", ["raycast", "slices"])
def test_a_clouds_fragments_explain_the_pixel(method):
    haze = rd.TransferFunction(["red", "red"], (0.3, 0.3), (0, 2))
    scene = with_slab(scene_of(card(unlit("blue", opacity=0.5), 1)), transfer=haze, method=method)
    history = rd.pixel_history(scene, HEAD_ON, 27, 7, size=SIZE)
    assert fates_of(history) == [(2, "blended"), (1, "blended"), (2, "blended")]
    clear = np.prod([1 - each.color[3] / 255 for each in history])
    assert history.color[3] == pytest.approx(255 * (1 - clear), abs=2)
    assert_array_equal(history.color, rd.render(scene, HEAD_ON, size=SIZE).color[7, 27])


def test_a_profile_counts_volumes():
    scene = with_slab(scene_of(), mode="first", level=0.5)
    scene.add(rd.Volume(np.ones((2, 2, 2))), rd.translation(1e4, 0, 0))
    counts = rd.profile(scene, HEAD_ON, size=SIZE, samples=1)["volumes"]
    assert (counts.objects, counts.culled, counts.draws, counts.fragments) == (1, 1, 1, WIDTH * HEIGHT)
