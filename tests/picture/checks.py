"""Comparing frames with the reference rasteriser, with computed colours, and with each other."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture import optics, reference
from tests.picture.props import DATA, surfaces_of

DEPTH_SHARE = 2e-5
"""The accuracy that the depth output promises."""


def assert_matches_reference(scene, camera, eye, samples=1, normal_error=2e-3):
    expected = reference.rasterise(surfaces_of(scene), eye)
    frame = rd.render(scene, camera, size=eye.size, samples=samples, outputs=("color", *DATA))
    assert_shows(frame, expected, normal_error)
    return expected


def assert_shows(frame, expected, normal_error=2e-3):
    sure = expected.decidable
    covered = (expected.instance != 0) | ~sure
    assert covered.sum() >= 40, "the scene is too small to prove anything"
    assert sure[covered].mean() > 0.8, "too few pixels are decidable"
    assert_array_equal(frame.instance[sure], expected.instance[sure])
    assert_allclose(frame.depth[sure], expected.depth[sure], rtol=DEPTH_SHARE)
    assert_allclose(frame.normal[sure], expected.normal[sure], rtol=0, atol=normal_error)


def assert_light(actual, expected, share=5e-3):
    """The default allows for a half-float target."""
    assert_allclose(actual, np.broadcast_to(expected, np.shape(actual)), rtol=share, atol=1e-4, equal_nan=False)


def assert_shown_as(color, light, steps=1.0):
    """The bytes are the sRGB form of this linear light."""
    expected = np.broadcast_to(optics.srgb_bytes(light), color[..., :3].shape)
    assert_allclose(color[..., :3], expected, rtol=0, atol=steps)


def assert_everywhere(actual, expected):
    assert np.size(actual)
    assert_array_equal(actual, np.broadcast_to(expected, np.shape(actual)))


def assert_identical(actual, expected):
    assert actual.outputs.keys() == expected.outputs.keys()
    for name, array in expected.outputs.items():
        assert np.isfinite(array).all()
        assert_array_equal(actual.outputs[name], array, err_msg=name)


def assert_alike(actual, expected, note=""):
    """The same but for rounding, for frames that may reach the GPU by different routes."""
    limits = {"instance": (0, 0), "depth": (DEPTH_SHARE, 0), "normal": (0, 2e-3), "color": (0, 1), "hdr": (5e-3, 1e-3)}
    for name, array in expected.items():
        share, amount = limits[name]
        assert_allclose(actual[name], array, rtol=share, atol=amount, equal_nan=False, err_msg=f"{name} {note}")
