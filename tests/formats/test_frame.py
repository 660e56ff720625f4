import errno
import io
import os
import pickle
import struct
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from renderer.errors import InputError, LoadError, RendererError, SaveError
from renderer.formats.atomic import atomic_file
from renderer.formats.frame import Frame, Frames
from renderer.formats.frame_files import EXTENSIONS, holds_all_outputs
from renderer.formats.image_files import encode_png, read_image
from renderer.scene.camera import Camera

CAMERA = Camera.look_at((0, 0, 3))


@pytest.fixture
def frames():
    random = np.random.default_rng(1)
    outputs = {
        "color": random.integers(0, 256, (3, 5, 7, 4), np.uint8),
        "hdr": random.random((3, 5, 7, 4), np.float32) * np.float32([1e6, 4, 4, 1]),
        "depth": random.random((3, 5, 7), np.float32),
        "normal": random.random((3, 5, 7, 3), np.float32),
        "instance": random.integers(-(2**31), 2**31, (3, 5, 7), np.int32),
    }
    outputs["color"][:, 0, 0, 3] = 0
    # Upside down, as a read-back may be: the writers must not assume contiguous arrays.
    return Frames({name: stack[:, ::-1] for name, stack in outputs.items()}, [CAMERA] * 3)


def only(frame, *names):
    return Frame({name: frame.outputs[name] for name in names}, CAMERA)


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def exr_channels(path):
    return {name: channel.pixels for name, channel in OpenEXR.File(str(path), True).channels().items()}


def test_frames_are_a_sequence_of_views(frames):
    assert (len(frames), frames.size, frames[0].size, len(frames[1:])) == (3, (7, 5), (7, 5), 2)
    assert [frame.camera for frame in frames] == [CAMERA] * 3
    assert np.shares_memory(frames[-1].depth, frames.depth[2])
    assert np.shares_memory(frames[::2].normal, frames.normal)
    with pytest.raises(IndexError, match="no view 3"):
        frames[3]


def test_an_output_that_was_not_rendered_says_how_to_get_it(frames, tmp_path):
    frame = only(frames[0], "color")
    assert not hasattr(frame, "depth")
    with pytest.raises(RendererError, match=r"outputs=\('color', 'depth'\)"):
        _ = frame.depth
    with pytest.raises(InputError, match="outputs="):
        frame.save(tmp_path / "a.png", output="depth")


def test_both_pickle(frames):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frames)).instance, frames.instance)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frames[1])).hdr, frames.hdr[1])


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(4))))
def test_png_is_valid_and_exact(pixels):
    data = encode_png(pixels)
    np.testing.assert_array_equal(decoded(data), pixels)
    at, kinds = 8, []
    while at < len(data):
        (length,) = struct.unpack_from(">I", data, at)
        chunk = data[at + 4 : at + 8 + length]
        assert struct.unpack_from(">I", data, at + 8 + length) == (zlib.crc32(chunk),)
        kinds.append(chunk[:4])
        at += 12 + length
    assert kinds == [b"IHDR", b"sRGB", b"IDAT", b"IEND"]


@pytest.mark.parametrize("name", ["a.png", "a.webp", "A.PNG"])
def test_lossless_pictures_read_back(frames, tmp_path, name):
    path = frames[0].save(str(tmp_path / "new" / "folder" / name))
    assert path == tmp_path / "new" / "folder" / name
    np.testing.assert_array_equal(read_image(path), frames.color[0])


@pytest.mark.parametrize(("alpha", "grey"), [(0, 255), (128, 187), (255, 0)])
def test_jpeg_is_flattened_over_white_in_linear_light(tmp_path, alpha, grey):
    frame = Frame({"color": np.full((8, 8, 4), (0, 0, 0, alpha), np.uint8)}, CAMERA)
    np.testing.assert_allclose(read_image(frame.save(tmp_path / "a.jpg"))[3, 3], (grey, grey, grey, 255), atol=1)


@pytest.mark.parametrize("name", ["a.jpeg", "a.webp"])
def test_quality_trades_size(tmp_path, name):
    frame = Frame({"color": np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)}, CAMERA)
    assert frame.save(tmp_path / name, quality=10).stat().st_size < frame.save(tmp_path / name).stat().st_size


def test_exr_holds_every_output(frames, tmp_path):
    frame = frames[1]
    channels = exr_channels(frame.save(tmp_path / "a.exr"))
    np.testing.assert_array_equal(channels["R"], frame.hdr[..., 0] * frame.hdr[..., 3])
    np.testing.assert_array_equal(channels["A"], frame.hdr[..., 3])
    np.testing.assert_array_equal(channels["Z"], frame.depth)
    np.testing.assert_array_equal(channels["normal.Y"], frame.normal[..., 1])
    np.testing.assert_array_equal(channels["instance"].view(np.int32), frame.instance)
    np.testing.assert_allclose(channels["color.A"], frame.color[..., 3] / 255, rtol=1e-6)
    assert set(exr_channels(frame.save(tmp_path / "a.exr", output="depth"))) == {"Z"}


def test_exr_of_color_is_linear_and_premultiplied(tmp_path):
    frame = Frame({"color": np.full((2, 3, 4), (255, 128, 0, 51), np.uint8)}, CAMERA)
    channels = exr_channels(frame.save(tmp_path / "a.exr"))
    np.testing.assert_allclose([channels[name][1, 2] for name in "RGBA"], (0.2, 0.2 * 0.21586, 0, 0.2), atol=1e-5)


def test_npz_is_exact(frames, tmp_path):
    for result, path in ((frames[0], frames[0].save(tmp_path / "a.NPZ")), (frames, *frames.save(tmp_path / "b.npz"))):
        with np.load(path) as saved:
            assert list(saved) == list(result.outputs)
            for name, values in result.outputs.items():
                np.testing.assert_array_equal(saved[name], values, strict=True)


def test_previews(tmp_path):
    def preview(name, row, dtype):
        return read_image(Frame({name: np.array([row], dtype)}, CAMERA).save(tmp_path / "a.png"))[0].tolist()

    nothing, near, far = preview("depth", [0, 2, 7], np.float32)
    assert (nothing[3], near[3], far[3]) == (0, 255, 255)
    assert near[0] > far[0] > 0
    assert preview("depth", [0], np.float32) == [[0, 0, 0, 0]]
    assert preview("depth", [3], np.float32) == [near]
    assert preview("normal", [(0, 0, 0), (1, 0, 0)], np.float32) == [[0, 0, 0, 0], [255, 128, 128, 255]]
    assert preview("hdr", [(9, 0.21586, 0, 1)], np.float32) == [[255, 128, 0, 255]]
    nothing, *hues = preview("instance", range(200), np.int32)
    assert nothing[3] == 0
    assert len(set(map(tuple, hues))) == 199


def test_a_picture_of_several_data_outputs_needs_a_choice(frames, tmp_path):
    frame = only(frames[0], "depth", "normal")
    with pytest.raises(InputError, match="output="):
        frame.save(tmp_path / "a.png")
    assert frame.save(tmp_path / "a.png", output="normal").exists()


def test_views_are_numbered_and_the_path_is_only_text(frames, tmp_path):
    paths = frames.save(tmp_path / "{0}" / "%d {view}.v1.png")
    assert [path.name for path in paths] == [f"%d {{view}}.v1_00{view}.png" for view in range(3)]
    np.testing.assert_array_equal([read_image(path) for path in paths], frames.color)


def test_notebook_pictures(frames):
    np.testing.assert_array_equal(decoded(frames[0]._repr_png_()), frames.color[0])
    sheet = decoded(frames._repr_png_())
    assert sheet.shape == (10, 14, 4)
    np.testing.assert_array_equal(sheet[5:, :7], frames.color[2])
    assert frames[:0]._repr_png_() is None
    large = Frames({"depth": np.ones((4, 10, 2000), np.float32)}, [CAMERA] * 4)
    assert decoded(large._repr_png_()).shape[1] == 1280


def test_formats_are_known_before_rendering():
    assert [name for name in EXTENSIONS if holds_all_outputs(f"a{name}")] == [".exr", ".npz"]
    for path in ("a.tiff", "png", "", "a\0.png", None):
        with pytest.raises(InputError):
            holds_all_outputs(path)


def test_what_cannot_be_saved_leaves_nothing(frames, tmp_path):
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "file").touch()
    for name, cause in (("folder.png", "is a folder"), ("file/a.png", "cannot be written")):
        with pytest.raises(SaveError, match=cause):
            frames[0].save(tmp_path / name)
    with pytest.raises(SaveError, match="16383"):
        Frame({"color": np.zeros((1, 16384, 4), np.uint8)}, CAMERA).save(tmp_path / "a.webp")
    with pytest.raises(InputError, match="quality"):
        frames.save(tmp_path / "a.jpg", quality=0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder.png"]


@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), SaveError)]
)
def test_a_failed_write_spoils_nothing(tmp_path, failure, seen):
    path = tmp_path / "a.png"
    path.write_bytes(b"earlier")

    def write():
        with atomic_file(path) as stream:
            stream.write(b"half")
            raise failure

    with pytest.raises(seen):
        write()
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"earlier")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_files_are_made_as_open_would_make_them(frames, tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "link.png").symlink_to("target.png")
    assert frames[0].save(tmp_path / "link.png").is_symlink()
    assert (tmp_path / "target.png").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_reading_what_is_no_picture():
    with pytest.raises(LoadError, match=r"test_frame\.py: it is not an image"):
        read_image(Path(__file__))
