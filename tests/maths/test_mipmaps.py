"""Levels made in numpy, beside the same filter in float64."""

import numpy as np
import pytest

from renderer.maths.colour import linear_from_srgb, srgb_from_linear
from renderer.maths.mipmaps import smaller_levels


def halved(values, axis):
    length = values.shape[axis]
    count = max(length // 2, 1)
    centres = (np.arange(count) + 0.5) * length / count - 0.5
    return np.apply_along_axis(lambda line: np.interp(centres, np.arange(length), line), axis, values)


@pytest.mark.parametrize("srgb", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (8, 2), (37, 22), (300, 260), (301, 515)])
def test_each_level_is_the_last_one_filtered_at_its_own_centres(shape, srgb):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8)[::-1]
    for level in smaller_levels(pixels, srgb):
        light = pixels / 255
        light[..., : 3 * srgb] = linear_from_srgb(light[..., : 3 * srgb])
        expected = halved(halved(light, 0), 1)
        expected[..., : 3 * srgb] = srgb_from_linear(expected[..., : 3 * srgb])
        np.testing.assert_allclose(level, 255 * expected, rtol=0, atol=0.65)
        assert level.flags.c_contiguous
        pixels = level
    assert pixels.shape == (1, 1, 4)


@pytest.mark.parametrize("srgb", [False, True])
def test_a_flat_colour_keeps_its_bytes(srgb):
    stripes = np.arange(256, dtype=np.uint8).repeat(2)[:, None, None].repeat(7, axis=1).repeat(4, axis=2)
    np.testing.assert_array_equal(next(smaller_levels(stripes, srgb)), stripes[::2, :3])
