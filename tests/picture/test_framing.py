"""Automatic cameras nearly fill the frame and never crop."""

import numpy as np
import pytest

import renderer as rd
from tests.picture.props import pose, scene_of, soup


def lopsided(stretch=(1, 1, 1), place=(3, -2, 5)):
    rng = np.random.default_rng(1)
    scene = scene_of()
    root = scene.add(None, rd.translation(place) @ rd.scaling(stretch))
    for mesh in (rd.box((1, 2, 0.5)), rd.sphere(0.7), rd.cylinder(0.3, 2)):
        scene.add(mesh, pose(rng), root)
    scene.add(soup(rng), rd.translation(50, 0, 0), root, visible=False)
    return scene


def fill(frame):
    """The share of the frame that the model spans along its tighter side. It must not touch the border."""
    covered = frame.color[..., 3] > 0
    assert not covered[[0, -1]].any()
    assert not covered[:, [0, -1]].any()
    return max((np.ptp(at) + 1) / length for at, length in zip(np.nonzero(covered), covered.shape, strict=True))


@pytest.mark.parametrize("size", [(97, 61), (53, 101)], ids=str)
@pytest.mark.parametrize("stretch", [(1, 1, 1), (9, 1, 1), (1, 9, 1), (1, 1, 9), (1e-4,) * 3, (1e5,) * 3], ids=str)
def test_the_default_camera(size, stretch):
    assert fill(rd.render(lopsided(stretch), size=size)) > 0.8


def test_a_survey_far_from_the_origin_is_framed():
    assert fill(rd.render(lopsided(place=(4e6, 300, -5e5)), size=(97, 61))) > 0.8


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize(("azimuth", "elevation"), [(0, 0), (130, -35), (20, 90)])
def test_a_framed_view_from_any_side(orthographic, azimuth, elevation):
    scene = lopsided((2, 1, 1))
    camera = rd.Camera.frame(scene, (97, 61), azimuth=azimuth, elevation=elevation, orthographic=orthographic)
    assert fill(rd.render(scene, camera)) > 0.8


def test_the_default_view_is_from_the_front_a_little_above_and_to_the_right():
    normals = rd.render(rd.box(), size=(97, 61), outputs=("normal",)).normal
    right, top, front = (normals > 0.9).sum(axis=(0, 1))
    assert front > max(right, top)
    assert min(right, top) > 0
    assert normals.min() > -0.01


def test_the_default_view_follows_the_scene_as_it_changes():
    scene = lopsided()
    assert fill(rd.render(scene, size=(97, 61))) > 0.8
    scene.nodes[1].matrix = rd.translation(6, 0, 0)
    assert fill(rd.render(scene, size=(97, 61))) > 0.8
    scene.nodes[2].mesh.update(positions=scene.nodes[2].mesh.positions * 9)
    assert fill(rd.render(scene, size=(97, 61))) > 0.8


@pytest.mark.parametrize("size", [(61, 61), (97, 61), (53, 101)], ids=str)
@pytest.mark.parametrize("up", ["y", "z"])
def test_an_orbit_never_crops(size, up):
    scene = lopsided((2, 1, 1))
    scene.up = up
    fills = [fill(frame) for frame in rd.render_views(scene, rd.Camera.orbit(scene, count=11), size=size)]
    assert max(fills) > (0.75 if size[0] <= size[1] else 0.5)


def test_a_bare_mesh_is_lit_without_being_asked():
    color = rd.render(rd.sphere(), size=(45, 29)).color
    greys = color[color[..., 3] == 255, :3].mean(axis=1)
    assert 80 < greys.mean() < 230
    assert np.ptp(greys) > 40
