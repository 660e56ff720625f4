"""Pictures that are larger than the largest framebuffer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.props import card, scene_of, still_life, unlit

CAMERAS = {"perspective": rd.Camera.look_at((1, 2, 5)), "parallel": rd.Camera.orthographic((1, 2, 5), height=3)}


@pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)
def test_tiles_give_the_picture_that_one_framebuffer_gives(camera, samples):
    scene = still_life(1)
    photo = np.random.default_rng(0).integers(0, 256, (301, 437, 3), np.uint8)
    settings = {
        "size": (437, 301),
        "background": photo,
        "samples": samples,
        "outputs": ("color", "instance", "position"),
    }
    with rd.Renderer() as renderer:
        whole = renderer.render(scene, camera, **settings)
        draws = renderer.counters.draws
        renderer._context.max_size = 224
        tiled = renderer.render(scene, camera, **settings)
        assert renderer.counters.draws > 2 * draws
    is_same = tiled.instance == whole.instance  # Vertices snap to another grid in each tile.
    assert is_same.mean() > 0.999
    assert np.quantile(np.abs(tiled.position - whole.position), 0.999) < 1e-3
    assert (np.abs(tiled.color.astype(int) - whole.color) > 2).mean() < 0.003


def test_a_strip_wider_than_any_device_has_every_column_in_its_place():
    scene = scene_of(card(unlit("red"), size=(30_000, 4)))
    frame = rd.render(scene, rd.Camera.orthographic((0, 0, 9), height=8), size=(70_001, 8), outputs=("color", "depth"))
    away = np.abs(np.arange(70_001) - 35_000)
    assert_array_equal(frame.color[4, away != 15_000, 3], 255 * (away < 15_000)[away != 15_000])
    assert_allclose(frame.depth[4, away < 15_000], 9, rtol=1e-5)


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(rd.InputError, match="over the limit of 2,147,483,648 pixels"):
        rd.render(rd.box(), size=(100_000, 100_000))
