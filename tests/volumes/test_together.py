"""Volumes among meshes and one another, and with the renderer's other features."""

import pickle

import numpy as np
import pytest

import renderer as rd
from renderer.pipeline import tiles
from tests.volumes.props import ASKEW, SIZE, blobs, fog, from_above, glowing, light, middle, over, pane, scene_of

WHITE, RED, GREEN, BLUE = (1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1)


def of_fog(length, color=WHITE):
    return color, 1 - 0.9**length


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("camera", [from_above(), rd.Camera.look_at((4, 3, 30), (4, 3, 0))], ids=["parallel", "not"])
def test_solid_and_blended_meshes_before_inside_and_behind(samples, camera):
    scene = scene_of(pane(12, "lime", 0.2), pane(7, "red", 0.5), fog(), pane(4, "blue", 0.3), pane(-3, "red", 0.5))
    layers = [(GREEN, 0.2), of_fog(3), (RED, 0.5), of_fog(3), (BLUE, 0.3), of_fog(4), (RED, 0.5)]
    assert middle(scene, camera, samples=samples) == pytest.approx(over(*layers), abs=1e-3)
    scene.add(pane(2, "lime"))
    assert middle(scene, camera, samples=samples) == pytest.approx(over(*layers[:5], of_fog(2), (GREEN, 1)), abs=1e-3)


@pytest.mark.parametrize(("method", "tolerance"), [("raycast", 1e-3), ("slices", 1e-3), ("splats", 5e-3)])
def test_each_sample_of_an_edge_has_its_own_share_of_the_cloud(method, tolerance):
    scene = scene_of(fog(method=method), pane(7, "red", left=4))
    expected = (over(of_fog(10)) + over(of_fog(3), (RED, 1))) / 2
    assert middle(scene, samples=4) == pytest.approx(expected, abs=tolerance)


def test_a_projection_stops_at_a_solid_and_stands_whole_among_blended_surfaces():
    field = np.broadcast_to(10 - np.arange(11.0), (9, 7, 11))
    volume = rd.Volume(field, mode="maximum", transfer=rd.TransferFunction(["white"], (0, 1), (0, 10)))
    scene = scene_of(volume, pane(4, "blue"), pane(8, "red", 0.5))
    assert middle(scene) == pytest.approx(over((RED, 0.5), (WHITE, 0.6), (BLUE, 1)), abs=2e-3)


def test_a_cloud_is_seen_through_glass_and_stops_at_a_first_hit():
    wall = rd.Volume(np.ones((9, 7, 5)), mode="first", level=0.5, transfer=rd.TransferFunction(["red"]), shaded=False)
    scene = scene_of(fog(), wall)
    assert middle(scene, samples=4) == pytest.approx(over(of_fog(6), (RED, 1)), abs=1e-3)
    scene.add(pane(8, "white", transmission=1, roughness=0, ior=1))
    assert middle(scene) == pytest.approx(over(of_fog(6), (RED, 1)), abs=5e-3)


def test_volumes_that_overlap_mix_and_others_keep_their_order():
    scene = scene_of(fog(color="red"), (fog(color="blue"), rd.translation(0, 0, 6)), (fog(), rd.translation(0, 0, -10)))
    scene.add(fog(color="lime", method="slices"), rd.translation(0, 0, 20))
    layers = [of_fog(10, GREEN), of_fog(6, BLUE), of_fog(8, (0.5, 0, 0.5)), of_fog(6, RED), of_fog(10)]
    assert middle(scene) == pytest.approx(over(*layers), abs=2e-3)
    assert middle(scene, rd.Camera.orthographic((4, 3, -50), (4, 3, 0), 4)) == pytest.approx(
        over(*layers[::-1]), abs=2e-3
    )
    with pytest.raises(rd.InputError, match="7 volumes overlap"):
        middle(scene_of(*[fog()] * 7))


def test_a_node_carries_its_volume_whole_however_far_and_mirrored():
    matrix = rd.translation(3e6, -1e6, 5) @ rd.rotation((1, 2, 3), 70) @ rd.scaling(0.01, 0.01, -0.01)
    view_from_world = np.diag([0.01, 0.01, 0.01, 1]) @ ASKEW.view_from_world @ np.linalg.inv(matrix)
    moved = rd.Camera.from_matrices(view_from_world, ASKEW.clip_from_view(SIZE))
    for options in ({}, {"mode": "maximum"}, {"method": "splats"}):
        volume = glowing(shaded=False, **options)
        assert light(scene_of((volume, matrix)), moved) == pytest.approx(light(volume), abs=2e-3)


def test_the_background_is_behind_and_hdr_and_colour_agree():
    frame = rd.render(fog(color="red"), from_above(), size=SIZE, background="blue", outputs=("color", "hdr"))
    assert frame.hdr[17, 23] == pytest.approx(over(of_fog(10, RED), (BLUE, 1)), abs=1e-4)
    assert frame.color[17, 23].tolist() == [211, 0, 159, 255]


@pytest.mark.parametrize("mode", ["composite", "first"])
def test_four_samples_and_the_best_quality_smooth_the_outline(mode):
    volume = fog(1.0, mode=mode, level=0.5, shaded=False)
    camera = rd.Camera.look_at((19, 14, 25), (4, 3, 5), yfov=35)
    fine = light(volume, camera, size=(SIZE[0] * 8, SIZE[1] * 8)).reshape(SIZE[1], 8, SIZE[0], 8, 4).mean(axis=(1, 3))
    errors = [
        np.abs(light(volume, camera, **settings) - fine).mean()
        for settings in ({}, {"samples": 4}, {"samples": 4, "quality": "best"})
    ]
    assert errors[0] > 2 * errors[1] > 2 * errors[2]


@pytest.mark.parametrize("mode", ["composite", "maximum", "first"])
def test_tiles_join_without_a_seam(mode, monkeypatch):
    scene = scene_of(glowing(mode=mode), pane(12, "red", 0.5))
    whole = light(scene, size=(90, 70))
    monkeypatch.setattr(tiles, "_MOST_AT_ONCE", 48 * 48)
    monkeypatch.setattr(tiles, "_TILE_SIDE", 48)
    assert light(scene, size=(90, 70)) == pytest.approx(whole, abs=2e-3)


@pytest.mark.parametrize("distortion", [None, (-0.2, 0.05, 0, 0)])
def test_an_opencv_camera_sees_a_first_hit_where_it_projects(distortion):
    pose = np.diag([1.0, -1, -1, 1]) @ ASKEW.view_from_world
    camera = rd.Camera.from_opencv([[90, 0, 20], [0, 80, 19], [0, 0, 1]], pose, SIZE, distortion=distortion)
    ball = rd.Volume(np.linalg.norm(np.moveaxis(np.indices((30, 30, 30)), 0, -1) - 14, axis=-1), mode="first", level=8)
    frame = rd.render(ball, camera, outputs=("color", "position", "instance", "normal"))
    radii = np.linalg.norm(frame.position[frame.instance == 1] - 14, axis=1)
    assert len(radii) > 200
    assert radii == pytest.approx(8, abs=0.25 if distortion else 0.05)


def test_flow_follows_a_first_hits_node():
    volume = glowing(mode="first")
    later = scene_of((volume, rd.translation(2, 0, 0)))
    frame = rd.render(volume, from_above(15, 13, 35), size=SIZE, outputs=("flow", "barycentric"), next_scene=later)
    assert frame.flow[17, 23] == pytest.approx([2, 0], abs=1e-4)
    assert not frame.barycentric.any()


def test_every_edit_shows_and_only_new_values_are_uploaded_again():
    volume = glowing()
    scene = scene_of(volume)
    edits = [
        lambda: setattr(volume.transfer, "opacities", (0, 0.1)),
        lambda: setattr(volume.transfer, "colors", ["red", "blue"]),
        lambda: setattr(volume.transfer, "window", (0.2, 0.6)),
        lambda: setattr(volume, "opacity_distance", 3),
        lambda: setattr(volume, "shaded", False),
        lambda: setattr(volume, "spacing", 0.8),
        lambda: setattr(scene.nodes[0], "matrix", rd.translation(3, 0, 0)),
        lambda: volume.update(blobs()[::-1]),
        lambda: setattr(volume, "mode", "first"),
        lambda: setattr(volume, "level", 0.2),
    ]
    last = light(scene)
    for edit in edits:
        revision = scene.revision
        edit()
        now = light(scene)
        assert scene.revision != revision
        assert np.abs(now - last).max() > 0.02
        assert np.array_equal(light(pickle.loads(pickle.dumps(scene))), last := now)


def test_an_unchanged_volume_is_not_uploaded_again_nor_for_a_new_transfer_function():
    volume = rd.Volume(np.random.default_rng(0).random((100, 100, 100), np.float32))
    scene = scene_of(volume)
    with rd.Renderer() as gpu:
        gpu.render(scene, size=(8, 8), samples=1)
        uploaded, compiles = gpu.counters.uploaded_bytes, gpu.counters.compiles
        gpu.render(scene, ASKEW, size=(8, 8), samples=1)
        assert gpu.counters.uploaded_bytes == uploaded
        volume.transfer.opacities = 0.5
        gpu.render(scene, size=(8, 8), samples=1)
        assert 0 < gpu.counters.uploaded_bytes - uploaded < volume.array.nbytes / 10
        assert gpu.counters.compiles == compiles


def test_a_textured_mesh_leaves_no_filter_behind_for_the_volume():
    volume = glowing()
    cut = volume.slice((0, 0, 0))
    cut.material.base_color_texture = rd.Texture(np.zeros((2, 2, 3)), mag_filter="nearest")
    with rd.Renderer() as gpu:
        before = gpu.render(volume, ASKEW, size=SIZE, samples=1).color
        gpu.render(cut, size=SIZE)
        assert np.array_equal(gpu.render(volume, ASKEW, size=SIZE, samples=1).color, before)


@pytest.mark.parametrize("mode", ["composite", "first"])
def test_settings_that_need_meshes_do_no_harm_without_any(mode):
    scene = scene_of(glowing(mode=mode), rd.DirectionalLight((0, -1, -1), shadows=True))
    plain = light(scene)
    assert light(scene, ambient_occlusion=True, wireframe=True) == pytest.approx(plain, abs=1e-3)
    assert np.isfinite(light(scene, ground_shadow=True, background="environment")).all()


def test_volumes_are_framed_hidden_and_explained():
    scene = scene_of((fog(1.0, spacing=(1, 2, 3)), rd.translation(5, 0, 0)))
    assert scene.bounds.tolist() == [[5, 0, 0], [13, 12, 30]]
    rows, columns = np.nonzero(rd.render(scene, size=(100, 100)).color[..., 3])
    assert 85 < max(np.ptp(rows), np.ptp(columns)) < 95
    with pytest.warns(rd.RendererWarning, match='except in the mode "first"'):
        rd.render(scene, size=SIZE, outputs="depth")
    with pytest.warns(rd.RendererWarning, match="outside the camera's field of view"):
        rd.render(scene, from_above(100), size=SIZE)
    scene.nodes[0].visible = False
    with pytest.warns(rd.RendererWarning, match="hidden"):
        rd.render(scene, from_above(8), size=SIZE)


def test_a_volume_past_the_devices_limit_says_how_to_fit_it():
    with pytest.raises(rd.InputError, match=r"limit of \d+ voxels a side.*array\[::\d+"):
        rd.render(rd.Volume(np.zeros((40_000, 2, 2), np.uint8)), size=SIZE)


@pytest.mark.parametrize(
    "options", [{}, {"method": "slices"}, {"method": "splats"}, {"mode": "average"}, {"mode": "first"}]
)
def test_fog_reaches_volumes(options):
    volume = fog(0.001, "red", **options, shaded=False, level=0.5)
    seen = middle(volume, fog=rd.Fog("blue", start=30, end=50))
    share = 0.5 if volume.mode == "first" else 0.75
    assert seen[:3] / seen[3] == pytest.approx([1 - share, 0, share], abs=5e-3)


def test_a_first_hit_has_a_label_with_its_hidden_part():
    scene = scene_of(fog(mode="first", level=0.5), pane(20, left=4))
    label = rd.render_labels(scene, from_above(height=10), size=(40, 40))[1]
    assert (label.visible_mask.sum(), label.full_mask.sum()) == (16 * 24, 32 * 24)
