import io
import os
import struct
import unicodedata
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from renderer.errors import InputError, LoadError, RendererWarning
from renderer.formats.faults import FormatError
from renderer.formats.image_decoding import decode_image
from renderer.formats.loading import load, reading
from renderer.formats.model_files import ModelFiles

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and pipes")
FILES = (
    "asset/model/own.png",
    "asset/model/Maps/Deep Wood.PNG",
    "asset/model/bök.png",
    "asset/model/textures/inner.png",
    "asset/Textures/side.png",
    "asset/materials/wood.mtl",
    "asset/other/private.png",
    "asset/model-2/private.png",
    "asset/private.png",
)


@pytest.fixture
def root(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(name.encode())
    return tmp_path.resolve()


@pytest.fixture
def files(root):
    return ModelFiles(root / "asset/model/model.obj")


def encoded(image, format_name="PNG"):
    stream = io.BytesIO()
    image.save(stream, format_name)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("reference", "found"),
    [
        ("own.png", FILES[0]),
        ("./Maps/../own.png", FILES[0]),
        ("maps\\deep wood.png", FILES[1]),
        (unicodedata.normalize("NFD", "BÖK.png"), FILES[2]),
        ("inner.png", FILES[3]),
        ("../textures/side.png", FILES[4]),
        ("..\\materials\\wood.mtl", FILES[5]),
        ("C:\\Users\\ann\\own.png", FILES[0]),
        ("C:own.png", FILES[0]),
        ("\\\\server\\share\\side.png", FILES[4]),
        ("/home/ann/own.png", FILES[0]),
        ("FILE:///C:/art/own.png", FILES[0]),
        ("../../gone/own.png", FILES[0]),
    ],
)
def test_paths_from_other_machines(files, reference, found):
    assert files.read(reference) == found.encode()


def test_a_library_names_files_from_its_own_folder_or_the_models(files):
    library = files.locate("wood.mtl")
    assert files.read("../Textures/side.png", library) == FILES[4].encode()
    assert files.read("Maps/Deep Wood.PNG", library) == FILES[1].encode()


@pytest.mark.parametrize("reference", ["../private.png", "../other/private.png", "../model-2/private.png"])
def test_only_asset_root_opens_other_folders(root, files, reference):
    with pytest.raises(FormatError, match=r"outside the model's folder \(asset_root"):
        files.read(reference)
    assert ModelFiles(files.model, root / "asset").read(reference).endswith(b"private.png")


def test_an_absolute_path_is_only_a_file_name(root, files):
    with pytest.raises(FormatError, match="not found"):
        files.read(str(root / "asset/other/private.png"))


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("https://example.invalid/own.png", "network"),
        ("", "not a file name"),
        ("own\0.png", "not a file name"),
        ("Maps", "not found"),
        ("..", "not found"),
        ("own.png/x", "not found"),
        ("\ud800.png", "not found"),
        ("\x1b[2J.png", r"'\\x1b\[2J.png' was not found"),
        pytest.param("x" * 5000, "not found", id="long"),
    ],
)
def test_references_that_name_no_file(files, reference, cause):
    with pytest.raises(FormatError, match=cause):
        files.read(reference)


@posix_only
def test_links_are_followed_only_within_bounds(root, files):
    folder = files.model.parent
    for name, target in {
        "in.png": "own.png",
        "out.png": "../private.png",
        "materials": "../other",
        "loop": "loop",
    }.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.png")
    assert files.read("in.png") == FILES[0].encode()
    for reference in ("out.png", "materials/private.png", "private.png", "materials/../private.png"):
        with pytest.raises(FormatError, match="outside"):
            files.read(reference)
    for reference in ("loop", "pipe.png"):
        with pytest.raises(FormatError, match="not found"):
            files.read(reference)
    (root / "shortcut").symlink_to(folder)
    assert ModelFiles(root / "shortcut/model.obj").read("side.png") == FILES[4].encode()


def test_no_path_reaches_a_private_file(files):
    steps = st.sampled_from(["..", ".", "", "Maps", "textures", "materials", "other", "model", "asset", "C:"])

    @settings(derandomize=True, deadline=None, database=None)
    @given(st.lists(steps, max_size=4), st.sampled_from("/\\"))
    def check(parts, slash):
        with pytest.raises(FormatError):
            files.read(slash.join([*parts, "private.png"]))

    check()


def test_each_image_that_fails_warns_and_the_rest_load(files):
    red = encoded(Image.new("RGB", (2, 1), "red"))
    images = files.images([("gone.png", None), ("red", memoryview(red)), ("own.png", None), ("cut", red[:45])])
    with pytest.warns(RendererWarning) as caught:
        files.report()
    assert [image is None for image in images] == [True, False, True, True]
    assert not images[1].flags.writeable
    for warning, cause in zip(caught, ("'gone.png' was not found", "known format", "cannot be decoded"), strict=True):
        assert "model.obj" in str(warning.message)
        assert cause in str(warning.message)


@pytest.mark.parametrize(
    ("mode", "value", "format_name", "expected"),
    [
        ("1", 1, "PNG", (255, 255, 255, 255)),
        ("LA", (9, 7), "PNG", (9, 9, 9, 7)),
        ("I;16", 0x8080, "PNG", (128, 128, 128, 255)),
        ("P", (1, 2, 3), "GIF", (1, 2, 3, 255)),
        ("CMYK", (255, 0, 0, 0), "JPEG", (0, 255, 255, 255)),
        ("RGBA", (1, 2, 3, 4), "TGA", (1, 2, 3, 4)),
    ],
)
def test_image_modes(mode, value, format_name, expected):
    pixels = decode_image(encoded(Image.new(mode, (3, 2), value), format_name), "it")
    np.testing.assert_array_equal(pixels, np.full((2, 3, 4), expected))


def test_postscript_is_not_an_image():
    with pytest.raises(FormatError, match="known format"):
        decode_image(encoded(Image.new("RGB", (2, 2)), "EPS"), "it")


def test_the_size_limit_is_ours_and_not_pillows(monkeypatch):
    data = encoded(Image.new("L", (8, 8)))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 4)
    assert decode_image(data, "it").shape == (8, 8, 4)
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + data[24:29]
    with pytest.raises(FormatError, match="past the limit"):
        decode_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], "it")


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["PNG", "JPEG", "WEBP"]), st.integers(0, 700))
def test_a_cut_off_image_decodes_or_is_refused(format_name, length):
    with suppress(FormatError):
        decode_image(encoded(Image.linear_gradient("L").resize((16, 16)), format_name)[:length], "it")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.glb", None, "No such file"),
        ("a.glb", b"", "empty"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.blend", b"x", r"\.blend is not a known format"),
        ("a", b"x", "no extension"),
    ],
)
def test_load_names_the_file_and_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LoadError, match=f"{name}: .*{cause}"):
        load(tmp_path / name)


@posix_only
def test_folders_and_pipes_are_not_read(tmp_path):
    os.mkfifo(tmp_path / "a.obj")
    for path, cause in ((tmp_path, "folder"), (tmp_path / "a.obj", "not an ordinary file")):
        with pytest.raises(LoadError, match=cause), reading(path):
            pass


def test_wrong_arguments_are_named(tmp_path):
    for path in (b"glTF", 3, "a\0.glb"):
        with pytest.raises(InputError, match="path"):
            load(path)
    for asset_root in (3, tmp_path / "missing"):
        with pytest.raises(InputError, match="asset_root"):
            load(tmp_path / "a.glb", asset_root=asset_root)
