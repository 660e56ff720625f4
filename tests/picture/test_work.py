"""Speed, held by counters and never by the clock."""

import gc
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import renderer as rd
from tests.picture.props import EVERYTHING, SIZE, scene_of, still_life

CAMERA = rd.Camera.look_at((0.5, 1, 6))


@pytest.fixture(scope="module")
def gpu():
    with rd.Renderer() as renderer:
        yield renderer


def work(gpu, scene, camera=CAMERA, **settings):
    """What one frame adds to each counter."""
    before = {name: getattr(gpu.counters, name) for name in ("draws", "triangles", "compiles", "uploaded_bytes")}
    gpu.render(scene, camera, size=SIZE, **settings)
    return SimpleNamespace(**{name: getattr(gpu.counters, name) - count for name, count in before.items()})


def scattered(meshes):
    scene = scene_of()
    matrices = np.tile(np.eye(4), (len(meshes), 1, 1))
    matrices[:, :3, 3] = np.random.default_rng(1).uniform(-1, 1, (len(meshes), 3))
    scene.add_many(meshes, matrices)
    return scene, matrices


@pytest.mark.parametrize("background", ["transparent", "environment"])
def test_an_unchanged_frame_compiles_and_uploads_nothing(gpu, background):
    scene = still_life(1)
    first, *later = (work(gpu, scene, outputs=EVERYTHING, background=background) for _ in range(3))
    assert first.uploaded_bytes > 0
    assert [(frame.compiles, frame.uploaded_bytes) for frame in later] == [(0, 0), (0, 0)]


def test_moving_the_camera_or_the_nodes_sends_no_geometry(gpu):
    scene, matrices = scattered([rd.sphere(0.3, 96), rd.sphere(0.2, 32), rd.torus()] * 3)
    first = work(gpu, scene)
    turned = work(gpu, scene, rd.Camera.look_at((4, 2, -3)))
    scene.set_matrices(scene.nodes, matrices[::-1])
    moved = work(gpu, scene)
    assert first.uploaded_bytes > 100_000
    assert turned.compiles == moved.compiles == 0
    assert max(turned.uploaded_bytes, moved.uploaded_bytes) < 10_000


def test_changing_a_colour_or_a_light_compiles_nothing_and_sends_no_geometry(gpu):
    scene, _ = scattered([rd.sphere(0.3, 96), rd.PointLight((0, 3, 3))])
    work(gpu, scene)
    scene.nodes[0].mesh.material.base_color = "red"
    scene.nodes[1].light.intensity = 5
    frame = work(gpu, scene)
    assert frame.compiles == 0
    assert frame.uploaded_bytes < 20_000


def test_updating_one_mesh_does_not_send_the_others(gpu):
    scene, _ = scattered([rd.sphere(0.3, 256), rd.box()])
    first = work(gpu, scene)
    scene.nodes[1].mesh.update(positions=scene.nodes[1].mesh.positions * 2)
    assert 0 < work(gpu, scene).uploaded_bytes < first.uploaded_bytes / 50


@pytest.mark.parametrize("are_distinct", [False, True], ids=["one mesh", "a mesh and a material each"])
def test_thousands_of_nodes_take_few_draws(gpu, are_distinct):
    box, colors = rd.box(0.05), np.random.default_rng(2).random((2000, 3))
    scene, _ = scattered([box.with_material(rd.Material(color)) if are_distinct else box for color in colors])
    frame = work(gpu, scene)
    assert frame.triangles >= 2000 * 12
    assert frame.draws <= 6


@pytest.mark.parametrize("segments", [8, 96], ids=["merged", "instanced"])
def test_nodes_that_are_hidden_or_out_of_view_draw_no_triangles(gpu, segments):
    ball = rd.sphere(0.5, segments, material=rd.Material(double_sided=False))
    scene = scene_of(ball)
    alone = work(gpu, scene)
    for place in [(30, 0, 0), (-30, 0, 0), (0, 30, 0), (0, -30, 0), (0, 0, 30)]:
        scene.add(ball, rd.translation(place))
    scene.add(ball, visible=False)
    assert len(ball.faces) <= work(gpu, scene).triangles == alone.triangles


def calls_made(action):
    """Of functions in Python and in C."""
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        action()
    finally:
        sys.setprofile(None)
    return sum(event.endswith("call") for event in events)


def distinct_boxes(count):
    box = rd.box(0.15)
    return [box.with_material(rd.Material(color)) for color in np.random.default_rng(2).random((count, 3))]


@pytest.mark.parametrize(("count", "most_calls"), [(10, 600), (5000, 700)])
def test_an_unchanged_frame_makes_few_calls(gpu, count, most_calls):
    scene, _ = scattered(distinct_boxes(count))
    for _ in range(3):
        work(gpu, scene)
    assert calls_made(lambda: gpu.render(scene, CAMERA, size=SIZE)) < most_calls


def test_a_node_that_comes_or_goes_costs_less_than_a_call_or_a_record_for_each_of_the_others(gpu):
    count, frames = 5000, 40
    scene, matrices = scattered(distinct_boxes(count))
    old, new = list(scene.nodes), distinct_boxes(frames)
    for _ in range(3):
        work(gpu, scene, samples=1)
    done = []

    def turn_over():
        for mesh, matrix in zip(new, matrices, strict=False):
            scene.remove(old.pop(len(old) // 2))
            scene.add(mesh, matrix)
            done.append(work(gpu, scene, samples=1))

    assert calls_made(turn_over) < count * frames
    assert max(frame.uploaded_bytes for frame in done) < 16 * count
    assert max(frame.draws for frame in done) <= 8


def test_a_large_mesh_that_leaves_a_crowd_is_freed(gpu):
    scene, _ = scattered(distinct_boxes(100))
    for _ in range(2):
        node = scene.add(mesh := rd.sphere(1, 200))
        for _ in range(2):
            mesh.update(positions=0.9 * mesh.positions)
            work(gpu, scene)
        scene.remove(node)
        work(gpu, scene)
        held, mesh = weakref.ref(mesh), None
        gc.collect()
        assert held() is None


def test_a_closed_two_sided_mesh_is_drawn_once_when_it_is_seen_again(gpu):
    ball = rd.sphere(1, 32)
    scene = scene_of(ball)
    work(gpu, scene)
    assert work(gpu, scene).triangles < 1.1 * len(ball.faces)


def test_only_the_latest_programs_are_kept_and_a_resident_scene_keeps_its_own(monkeypatch):
    monkeypatch.setattr("renderer.gpu.programs._MOST_PROGRAMS", 1)
    kept = scene_of(rd.box())
    with rd.Renderer() as gpu:
        assert [work(gpu, scene_of(rd.box()), outputs="depth").compiles for _ in range(2)] == [1, 0]
        assert work(gpu, kept, outputs="instance").compiles == 1
        assert work(gpu, scene_of(rd.box()), outputs="depth").compiles == 1
        assert work(gpu, kept, outputs="instance").compiles == 0
