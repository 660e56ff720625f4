import io
from contextlib import suppress

import cv2
import numpy as np
import OpenEXR
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from renderer.errors import InputError, LoadError, RendererWarning
from renderer.formats.environments import load_environment

HEADER = b"#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n"
# Eight pixels: red is one run, green is literal, blue is a run and then a literal, and the exponent is one run.
RUNS = bytes([2, 2, 0, 8, 136, 128, 8, *range(8), 133, 64, 3, 1, 2, 3, 136, 129])
GREYS = np.float32([[1, 2, 3], [4, 5, 6]])


@pytest.fixture
def load(tmp_path):
    def load(data, **options):
        (tmp_path / "sky.hdr").write_bytes(data)
        return load_environment(tmp_path / "sky.hdr", **options)

    return load


def exr(channels, **header):
    stream = io.BytesIO()
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, channels).write(stream)
    return stream.getvalue()


def window(left, top, right, bottom):
    return np.int32([left, top]), np.int32([right, bottom])


def test_flat_pixels(load):
    sky = load(HEADER + b"-Y 1 +X 3\n" + bytes([128, 64, 0, 129, 255, 0, 0, 153, 9, 9, 9, 0]), intensity=2, rotation=30)
    assert sky.radiance.tolist() == [[[1, 0.5, 0], [255 * 2**17, 0, 0], [0, 0, 0]]]
    assert (sky.intensity, sky.rotation) == (2, 30)


def test_run_length_and_flat_scanlines_mix(load):
    radiance = load(HEADER + b"-Y 2 +X 8\n" + RUNS + bytes([128, 0, 0, 130] * 8)).radiance
    assert (radiance[0].T * 128).tolist() == [[128] * 8, list(range(8)), [64] * 5 + [1, 2, 3]]
    assert radiance[1].tolist() == [[2, 0, 0]] * 8


def test_agrees_with_opencv(load):
    source = np.exp(np.random.default_rng(0).normal(0, 4, (9, 300, 3))).astype(np.float32)
    source[2:5, 10:280] = 0.25
    encoded = cv2.imencode(".hdr", source)[1]
    np.testing.assert_array_equal(load(encoded.tobytes()).radiance, cv2.imdecode(encoded, -1)[..., ::-1])


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (b"-Y 2 +X 3", [[0, 1, 2], [3, 4, 5]]),
        (b"+Y 2 +X 3", [[3, 4, 5], [0, 1, 2]]),
        (b"-Y 2 -X 3", [[2, 1, 0], [5, 4, 3]]),
        (b"+X 3 +Y 2", [[1, 3, 5], [0, 2, 4]]),
    ],
)
def test_orientations(load, size, expected):
    pixels = b"".join(bytes([red, 128, 0, 136]) for red in range(6))
    assert load(HEADER + size + b"\n" + pixels).radiance[..., 0].tolist() == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_exr(load, dtype):
    pixels = np.arange(24, dtype=dtype).reshape(2, 3, 4)
    np.testing.assert_array_equal(load(exr({"RGBA": pixels})).radiance, pixels[..., :3])
    assert load(exr({"Y": np.full((1, 1), 3, dtype)})).radiance.tolist() == [[[3, 3, 3]]]


@pytest.mark.parametrize(
    ("stored", "shown", "expected"),
    [
        (window(1, 1, 3, 2), window(0, 0, 3, 2), [[0, 0, 0, 0], [0, 1, 2, 3], [0, 4, 5, 6]]),
        (window(-1, -1, 1, 0), window(0, 0, 1, 0), [[5, 6]]),
        (window(7, 8, 9, 9), window(7, 8, 9, 9), GREYS.tolist()),
    ],
)
def test_the_display_window_is_the_map(load, stored, shown, expected):
    assert load(exr({"Y": GREYS}, dataWindow=stored, displayWindow=shown)).radiance[..., 0].tolist() == expected


@pytest.mark.parametrize("header", [{"lineOrder": OpenEXR.DECREASING_Y}, {"compression": OpenEXR.PIZ_COMPRESSION}])
def test_how_an_exr_is_stored_does_not_matter(load, header):
    tall = np.tile(GREYS, (40, 1)).cumsum(axis=0)
    np.testing.assert_array_equal(load(exr({"Y": tall}, **header)).radiance[..., 0], tall)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("V A", [0, 0, 0]),
        ("r g b", [0, 1, 2]),
        ("View.AO.R View.AO.G View.AO.B View.Combined.R View.Combined.G View.Combined.B", [3, 4, 5]),
        ("Combined.R Combined.G Combined.B B G R Z", [5, 4, 3]),
        ("Z sky.R sky.G sky.B", [1, 2, 3]),
    ],
)
def test_which_channels_are_the_colour(load, names, expected):
    channels = {name: np.full((1, 1), place, np.float32) for place, name in enumerate(names.split())}
    assert load(exr(channels)).radiance.tolist() == [[expected]]


def test_other_primaries_are_converted(load):
    # ACEScg's white, and sRGB's red in it as the ACES transforms give it.
    acescg = 0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767
    sky = load(exr({"RGB": np.float32([[(1, 1, 1), (0.6131, 0.0702, 0.0206)]])}, chromaticities=acescg))
    np.testing.assert_allclose(sky.radiance, [[(1, 1, 1), (1, 0, 0)]], atol=1e-3)
    xyze = HEADER.replace(b"rgbe", b"xyze") + b"-Y 1 +X 1\n" + bytes([200, 200, 200, 136])
    np.testing.assert_allclose(load(xyze).radiance, 200, rtol=1e-5)


def test_exr_values_that_cannot_be_light(load):
    with pytest.warns(RendererWarning, match="infinity"):
        sky = load(exr({"RGB": np.float16([[(np.inf, np.nan, -1), (7, 0, -np.inf)]])}))
    assert sky.radiance.tolist() == [[[7, 0, 0], [7, 0, 0]]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG", "neither"),
        (HEADER, "no size"),
        (HEADER + b"-Y 1 +Y 1\n1234", "no size"),
        (exr({"Y": np.ones((6, 1), np.float32)}, envmap=OpenEXR.ENVMAP_CUBE), "cube map"),
        (exr({"Y": GREYS}, dataWindow=window(9, 9, 11, 10), displayWindow=window(0, 0, 2, 1)), "display window"),
        (exr({"Y": GREYS}, displayWindow=window(0, 0, 10**6, 10**6)), "at most"),
        (exr({"Y": GREYS}, chromaticities=(0.0,) * 8), "chromaticities"),
        (HEADER + b"-Y 0 +X 8\n", "at least one"),
        (HEADER + b"-Y 999999999 +X 999999999\n", "at most"),
        (HEADER + b"-Y 16000 +X 32000\n" + RUNS, "cut off"),
        (HEADER + b"-Y 1 +X 8\n" + RUNS[:-1], "cut off"),
        (HEADER + b"-Y 1 +X 8\n" + RUNS[:4] + bytes(50), "damaged"),
        (HEADER + b"-Y 1 +X 8\n" + RUNS[:4] + b"\xff" * 50, "damaged"),
        (exr({"Z": np.ones((2, 2), np.float32)}), "R, G and B"),
        (exr({"RGB": np.ones((2, 2, 3), np.float32)})[:-9], "cut off"),
        (exr({"RGB": np.ones((2, 2, 3), np.float32)})[:60], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(load, data, cause):
    with pytest.raises(LoadError, match=rf"sky\.hdr: .*{cause}"):
        load(data)


def test_a_wrong_argument_is_not_blamed_on_the_file(load):
    with pytest.raises(InputError, match="intensity"):
        load(HEADER + b"-Y 1 +X 8\n" + RUNS, intensity=-1)


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2 * len(RUNS)), st.binary(max_size=4), st.integers(0, 4))
def test_damaged_pixels_load_or_are_refused(load, at, inserted, removed):
    body = RUNS * 2
    with suppress(LoadError):
        assert load(HEADER + b"-Y 2 +X 8\n" + body[:at] + inserted + body[at + removed :]).radiance.shape == (2, 8, 3)
