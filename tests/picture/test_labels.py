"""Positions, UVs, weights and flow, and lenses that distort, against OpenCV and rays cast in float64."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.props import CARD_UVS, SIZE, card, card_points, head_on, pose, scene_of, soup, unlit

FRAME = 97, 71
K = np.array([[80.0, 0, 47.3], [0, 77, 36.1], [0, 0, 1]])
WIDE_K = np.array([[31.0, 0, 47.3], [0, 30, 36.1], [0, 0, 1]])
CAMERA_FROM_WORLD = rd.translation(0.1, -0.2, 2.5) @ rd.rotation((1, 2, 0.5), 25)
LENSES = {
    "plain": (K, np.zeros(5), "pinhole"),
    "barrel": (K, np.array([-0.25, 0.08, 0.002, -0.003, 0.01]), "pinhole"),
    "all 14": (
        K,
        np.array([0.2, -0.05, 0.002, 0.001, 0.01, 0.05, 0.02, 0.01, 0.003, 0.001, -0.002, 0.001, 0.02, -0.03]),
        "pinhole",
    ),
    "fisheye": (K, np.array([0.05, -0.01, 0.003, -0.001]), "fisheye"),
    "wide fisheye": (WIDE_K, np.array([0.03, -0.004, 0, 0]), "fisheye"),
}
LABELS = ("depth", "instance", "triangle", "position", "barycentric", "uv", "normal")


def camera_of(lens, camera_from_world=CAMERA_FROM_WORLD, **planes):
    return rd.Camera.from_opencv(lens[0], camera_from_world, FRAME, *lens[1:], **planes)


def opencv_pixels(lens, points, camera_from_world=CAMERA_FROM_WORLD):
    intrinsics, coefficients, model = lens
    project = cv2.fisheye.projectPoints if model == "fisheye" else cv2.projectPoints
    turn, shift = cv2.Rodrigues(camera_from_world[:3, :3])[0], camera_from_world[:3, 3].copy()
    return project(np.ascontiguousarray(points)[:, None], turn, shift, intrinsics, coefficients)[0][:, 0]


def clutter():
    rng, scene = np.random.default_rng(3), scene_of()
    for _ in range(4):
        scene.add(soup(rng, 3, unlit(tuple(rng.random(3))), uvs=rng.random((9, 2))), pose(rng, 0.6) @ rd.scaling(1.4))
    return scene


def pixels_of(is_wanted):
    return np.argwhere(is_wanted)[:, ::-1]


def blend(frame, scene, values_of):
    """What `barycentric` makes of a value at each vertex."""
    result = np.zeros((*frame.instance.shape, values_of(scene.nodes[0]).shape[1]))
    for node in scene.nodes:
        seen = frame.instance == node.id
        corners = values_of(node)[node.mesh.faces[frame.triangle[seen]]]
        result[seen] = (corners * frame.barycentric[seen][..., None]).sum(axis=1)
    return result


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_each_pixels_point_is_on_its_triangle_and_projects_back_to_it(lens):
    scene = clutter()
    frame = rd.render(scene, camera_of(lens), outputs=LABELS)
    covered = frame.instance != 0
    assert covered.sum() > 300
    on_triangle = blend(frame, scene, lambda node: node.world_positions)
    assert_allclose(opencv_pixels(lens, frame.position[covered]), pixels_of(covered), atol=1e-3)
    assert np.quantile(np.abs(opencv_pixels(lens, on_triangle[covered]) - pixels_of(covered)), 0.99) < 0.01
    assert_allclose(frame.depth[covered], (frame.position[covered] @ CAMERA_FROM_WORLD[2, :3]) + 2.5, rtol=1e-6)
    assert np.quantile(np.abs(frame.uv - blend(frame, scene, lambda node: node.mesh.uvs))[covered], 0.8) < 2e-3
    for name in ("position", "barycentric", "uv", "normal", "depth"):
        assert not frame.outputs[name][~covered].any()
    assert_array_equal(frame.triangle < 0, ~covered)


def shattered(corners, steps=160):
    """The triangle, in pieces well under a pixel across."""
    rows, columns = np.indices((steps + 1, steps + 1)).reshape(2, -1)
    weights = np.column_stack([steps - rows - columns, rows, columns]) / steps
    ups, downs = (np.flatnonzero(rows + columns < steps - spare)[:, None] for spare in (0, 1))
    faces = np.vstack([ups + (0, steps + 1, 1), downs + (1, steps + 1, steps + 2)])  # noqa: RUF005
    return rd.Mesh(weights @ corners, faces, material=unlit("red"))


def cut_out(corners):
    """The triangle, as the part of a longer one that passes an alpha test."""
    longer, alphas = corners[0] + 2 * (corners - corners[0]), (1, 0, 0)
    colors = np.column_stack([np.ones((3, 3)), alphas])
    return rd.Mesh(longer, [(0, 1, 2)], colors=colors, material=unlit("red", alpha_mode="mask", alpha_cutoff=0.5))


def whole(corners):
    return rd.Mesh(corners, [(0, 1, 2)], material=unlit("red"))


@pytest.mark.parametrize(
    ("lens", "make"),
    [
        *(pytest.param(lens, whole, id=name) for name, lens in LENSES.items()),
        pytest.param(LENSES["barrel"], shattered, id="shattered"),
        pytest.param(LENSES["barrel"], cut_out, id="cut out"),
        pytest.param(LENSES["wide fisheye"], cut_out, id="cut out and wide"),
    ],
)
def test_an_outline_is_within_a_twentieth_of_a_pixel_of_opencvs(lens, make):
    corners = np.array([(-1.7, -0.9, 0.2), (2.6, -0.4, -0.6), (0.1, 1.3, -0.9)])
    scene = scene_of(make(corners))
    frame = rd.render(scene, camera_of(lens), outputs=("instance", "color"), samples=1)
    share = np.linspace(0, 1, 200)[:, None]
    outline = opencv_pixels(lens, np.vstack([corners[k - 1] * (1 - share) + corners[k] * share for k in range(3)]))
    inside = np.array(
        [
            [cv2.pointPolygonTest(outline.astype(np.float32), (x, y), True) for x in range(FRAME[0])]
            for y in range(FRAME[1])
        ]
    )
    sure = np.abs(inside) > 0.05
    assert_array_equal(frame.instance[sure], inside[sure] > 0)
    assert_array_equal(frame.color[..., 3], 255 * frame.instance)
    smooth = rd.render(scene, camera_of(lens)).color
    assert smooth[..., 3].sum() / 255 == pytest.approx(frame.instance.sum(), rel=0.02)
    assert len(np.unique(smooth[..., 3])) >= 5
    assert (smooth[smooth[..., 3] > 0, :3] == (255, 0, 0)).all()


@pytest.mark.parametrize(
    "lens", [LENSES["plain"], LENSES["barrel"], LENSES["wide fisheye"]], ids=["plain", "barrel", "wide"]
)
def test_a_photo_is_untouched_where_nothing_covers_it(lens):
    photo = np.random.default_rng(0).integers(0, 256, (*FRAME[::-1], 3), np.uint8)
    alone, over = (rd.render(clutter(), camera_of(lens), background=under).color for under in (None, photo))
    assert_array_equal(over[alone[..., 3] == 0, :3], photo[alone[..., 3] == 0])
    assert_array_equal(over[alone[..., 3] == 255], alone[alone[..., 3] == 255])
    assert (over[..., 3] == 255).all()


def test_a_lens_cuts_exactly_at_a_clip_plane():
    camera, plane, wall = camera_of(LENSES["barrel"]), np.array([1, 0.4, 0, 0.2]), scene_of(card())
    uncut = rd.render(wall, camera, outputs=("instance", "position"))
    cut = rd.render(wall, camera, outputs="instance", clip_planes=[plane]).instance
    assert 0.3 < cut.mean() < 0.7
    assert_array_equal(cut, uncut.instance * (uncut.position @ plane[:3] + plane[3] > 0))


def test_a_fisheye_sees_to_ninety_degrees_and_clips_at_its_own_planes():
    room, lens = scene_of(rd.sphere(2, 32)), LENSES["wide fisheye"]
    depth = rd.render(room, camera_of(lens, np.eye(4)), outputs="depth").depth
    assert depth[0, 0] == 0
    assert 0 < depth[depth > 0].min() < 0.05
    clipped = rd.render(room, camera_of(lens, np.eye(4), near=0.5, far=1.5), outputs="depth").depth
    assert_allclose(clipped[(depth > 0.55) & (depth < 1.45)], depth[(depth > 0.55) & (depth < 1.45)], rtol=1e-5)
    assert not clipped[(depth < 0.45) | (depth > 1.55)].any()


@pytest.mark.parametrize("lens", [LENSES["plain"], LENSES["barrel"]], ids=["plain", "barrel"])
def test_flow_follows_the_camera_the_nodes_and_the_vertices(lens):
    scene, later = clutter(), clutter()
    later.node(1).matrix = rd.translation(0.1, 0, 0.2) @ later.node(1).matrix
    later.node(2).mesh.update(positions=later.node(2).mesh.positions * (1.1, 0.9, 1))
    moved = rd.rotation("y", 3) @ CAMERA_FROM_WORLD
    frame = rd.render(
        scene, camera_of(lens), outputs=("flow", *LABELS), next_camera=camera_of(lens, moved), next_scene=later
    )
    covered = frame.instance != 0
    before, after = (
        blend(frame, scene, lambda node, one=one: one.node(node.id).world_positions) for one in (scene, later)
    )
    expected = opencv_pixels(lens, after[covered], moved) - opencv_pixels(lens, before[covered])
    assert_allclose(frame.flow[covered], expected, atol=0.03)
    assert not frame.flow[~covered].any()


def test_flow_is_zero_for_what_stays_and_nan_for_what_goes():
    scene, later = clutter(), clutter()
    later.remove(later.node(2))
    frame = rd.render(scene, camera_of(LENSES["plain"]), outputs=("flow", "instance"), next_scene=later)
    assert_array_equal(np.isnan(frame.flow[..., 0]), frame.instance == 2)
    assert not frame.flow[frame.instance != 2].any()


def test_labels_work_with_a_parallel_camera_and_on_marks(tmp_path):
    marks = rd.Lines([(-20, 9, 1), (20, 9, 1)]), rd.Points([(0, -9, 1)])
    shifted = scene_of(card(centre=(2, 1)), rd.Lines([(-20, 9, 1), (24, 9, 1)]), rd.Points([(0, -6, 1)]))
    frame = head_on(scene_of(card(uvs=CARD_UVS), *marks), outputs=("flow", *LABELS), next_scene=shifted)
    on_card = frame.instance == 1
    assert_allclose(frame.position[on_card], card_points()[on_card], atol=1e-5)
    assert_allclose(frame.uv[on_card], card_points()[on_card, :2] / SIZE * (1, -1) + 0.5, atol=1e-5)
    assert_allclose(frame.flow[[14, 5, 23], [22, 32, 22]], [(2, -1), (3, 0), (0, -3)], atol=1e-4)
    assert_allclose(frame.barycentric[[5, 23], [32, 22]], [(0.25, 0.75, 0), (1, 0, 0)], atol=1e-6)
    assert frame.save(tmp_path / "all.exr").stat().st_size > 1000
    assert len({frame.save(tmp_path / "one.png", name).read_bytes() for name in frame.outputs}) == len(frame.outputs)


def test_positions_keep_their_precision_far_from_the_origin():
    scene, offset = scene_of(), np.array((4e6, -3e6, 1e6))
    scene.add(card(), rd.translation(offset))
    camera = rd.Camera.look_at(offset + (1, 2, 9), offset)  # noqa: RUF005
    assert np.abs(rd.render(scene, camera, size=SIZE, outputs="position").position[..., 2] - offset[2]).max() < 1e-4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rd.render(rd.box(), outputs="flow"), "flow output goes with"),
        (lambda: rd.render(rd.box(), next_scene=rd.box()), "flow output goes with"),
        (lambda: rd.render(rd.box(), size=SIZE, outputs="flow", next_scene=rd.sphere()), "node 1 has other faces"),
        (lambda: camera_of((K, [0.1, 0.2, 0.3], "pinhole")), "4 or 5 or 8 or 12 or 14 coefficients"),
        (lambda: camera_of((K, np.ones(5), "fisheye")), "4 coefficients"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(rd.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("segments", "kinds", "copies"), [(200, 1, 1), (24, 1, 40), (24, 5, 2)], ids=["large", "instanced", "merged"]
)
def test_faces_keep_their_numbers_however_they_are_batched(segments, kinds, copies):
    scene, rng = rd.Scene(), np.random.default_rng(0)
    for _ in range(kinds):
        ball = rd.sphere(1, segments)
        half, numbers = len(ball.faces) // 2, np.arange(len(ball.faces))
        parts = [rd.Part(0, half, rd.Material("red")), rd.Part(half, len(ball.faces), rd.Material("blue"))]
        mesh = rd.Mesh(ball.positions, rng.permutation(ball.faces), material=parts, source_faces=numbers // 2)
        for _ in range(copies):
            scene.add(mesh, rd.translation(rng.uniform(-3, 3, 3)))
    frame = rd.render(scene, size=(91, 67), outputs=("instance", "triangle", "face", "position"))
    assert (frame.instance != 0).sum() > 500
    assert_array_equal(frame.face, frame.triangle // 2)
    for node in scene.nodes:
        seen = frame.instance == node.id
        middles = node.world_positions[node.mesh.faces[frame.triangle[seen]]].mean(axis=1)
        assert (np.linalg.norm(frame.position[seen] - middles, axis=1) < 2 * np.pi / segments).all()
