"""Textures as models name them and as tools save them, and what a model is told about those that fail."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import renderer as rd
from renderer.formats.image_decoding import decode_image
from tests.formats.gltf_files import picture
from tests.formats.mesh_files import load, only

TRIANGLE = b"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
FACE = b"usemtl %d\nf 1/1 2/1 3/1\n"
BLUE = picture("blue")
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 3\n"


def materials(statements, beside):
    library = b"".join(b"newmtl %d\n%b\n" % pair for pair in enumerate(statements))
    faces = b"".join(FACE % number for number in range(len(statements)))
    return [part.material for part in only("m.obj", TRIANGLE + faces, {"m.mtl": library, **beside}).parts]


def saved(image, format_name, **options):
    image.save(stream := io.BytesIO(), format_name, **options)
    return stream.getvalue()


def claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + BLUE[24:29]
    return BLUE[:12] + header + struct.pack(">I", zlib.crc32(header)) + BLUE[33:]


@pytest.mark.parametrize(
    ("written", "file"),
    [
        (b"C:\\Users\\ann\\chair\\maps\\wood.png", "Maps/wood.png"),
        (b"../../export/chair.fbm/wood.png", "chair.fbm/wood.png"),
        (b"file:///C:/my%20art/old%20wood.png", "old wood.png"),
        (b"100%25.png", "100%25.png"),
        ("bök.png".encode("latin-1"), "bök.png"),
        (b"-bm 1 2 wood.png", "2 wood.png"),
        (b"dark-s 2.png", "dark-s 2.png"),
        (b"-s 1 1 1 \\\n wood.png", "wood.png"),
    ],
)
def test_a_texture_is_found(written, file):
    (material,) = materials([b"map_Kd " + written], {file: BLUE})
    assert material.base_color_texture.pixels[0, 0].tolist() == [0, 0, 255, 255]


def test_options_may_follow_the_name():
    (material,) = materials([b"norm my wood.png -bm 0.5 -clamp on"], {"my wood.png": BLUE})
    assert (material.normal_scale, material.normal_texture.wrap) == (0.5, ("clamp", "clamp"))


def test_materials_share_the_image_that_their_maps_are_packed_into():
    same, again, other = materials(
        [b"map_Pr a.png", b"Pm 1\nmap_Pr a.png", b"map_Pr -imfchan b a.png"], {"a.png": BLUE}
    )
    assert same.metallic_roughness_texture.pixels is again.metallic_roughness_texture.pixels
    assert [each.metallic_roughness_texture.pixels[0, 0, 1] for each in (same, other)] == [0, 255]


def test_a_file_is_decoded_once_however_it_is_spelt():
    first, second = materials([b"map_Kd a.png", b"map_Kd ./A.PNG"], {"a.png": BLUE})
    assert first.base_color_texture.pixels is second.base_color_texture.pixels


@pytest.mark.parametrize(
    ("mode", "value", "format_name", "expected"),
    [
        ("F", 0.6, "TIFF", (153, 153, 153, 255)),
        ("F", 153, "TIFF", (153, 153, 153, 255)),
        ("I", 153, "TIFF", (153, 153, 153, 255)),
        ("I", 153 * 257, "TIFF", (153, 153, 153, 255)),
        ("I;16", 257, "PPM", (1, 1, 1, 255)),
        ("I;16B", 153 * 257, "TIFF", (153, 153, 153, 255)),
        ("YCbCr", (90, 128, 128), "TIFF", (90, 90, 90, 255)),
        ("LAB", (255, 128, 128), "TIFF", (255, 255, 255, 255)),
        ("CMYK", (255, 0, 0, 0), "TIFF", (0, 255, 255, 255)),
        ("LA", (9, 7), "TGA", (9, 9, 9, 7)),
        *(("RGB", (9, 99, 199), name, (9, 99, 199, 255)) for name in ("BMP", "JPEG2000", "DDS", "SGI", "QOI")),
    ],
)
def test_image_modes(mode, value, format_name, expected):
    pixels = decode_image(saved(Image.new(mode, (3, 2), value), format_name), "it")
    np.testing.assert_allclose(pixels, np.full((2, 3, 4), expected), atol=1 if mode == "LAB" else 0)


@pytest.mark.parametrize("mode", ["L", "P", "I;16", "RGB"])
def test_a_colour_key_is_transparent(mode):
    image = Image.fromarray(np.array([[0, 200]], np.uint8)).convert(mode)
    data = saved(image, "PNG", transparency=(0, 0, 0) if mode == "RGB" else 0)
    assert decode_image(data, "it")[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}])
@pytest.mark.parametrize("format_name", ["TIFF", "TGA", "WEBP", "BMP", "PNG", "JPEG"])
def test_pillows_own_limit_does_not_apply(format_name, options, monkeypatch):
    data = saved(Image.new("RGB", (9, 8), "blue"), format_name, lossless=True, **options)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 4)
    assert np.abs(decode_image(data, "it") - np.full((8, 9, 4), (0, 0, 255, 255))).max() <= (format_name == "JPEG")
    assert Image.MAX_IMAGE_PIXELS == 4


@pytest.mark.parametrize("sizes", [[(60_000, 60_000)], [(16_384, 16_384)] * 3], ids=["one", "many"])
def test_bombs_fail_the_model(sizes):
    beside = {f"{number}.png": claiming(*size) for number, size in enumerate(sizes)}
    with pytest.raises(rd.LoadError, match="the limit"):
        materials([b"map_Kd " + name.encode() for name in beside], beside)


@pytest.mark.parametrize("beside", [{"a.png": POINTER}, {"m.mtl": POINTER}], ids=["texture", "library"])
def test_a_pointer_beside_the_model_is_named(beside):
    with pytest.warns(rd.RendererWarning, match="git lfs pull"):
        materials([b"map_Kd a.png"], beside)


def test_a_web_page_is_named():
    with pytest.raises(rd.LoadError, match="web page"):
        load("m.obj", "\n<!DOCTYPE html><html></html>")


def test_warnings_are_counted_past_fifty():
    with pytest.warns(rd.RendererWarning) as caught:
        materials([b"map_Kd %d.png" % number for number in range(60)], {})
    assert len(caught) == 51
    assert "10 more warnings" in str(caught[-1].message)


def test_strict_loading_raises_its_warnings(tmp_path):
    (tmp_path / "m.obj").write_bytes(TRIANGLE + FACE % 0)
    with pytest.raises(rd.LoadError, match=r"m\.obj: the material library 'm.mtl' was not found"):
        rd.load(tmp_path / "m.obj", strict=True)
    (tmp_path / "m.mtl").write_text("newmtl 0\nKd 1 0 0\n")
    assert rd.load(tmp_path / "m.obj", strict=True).nodes[0].mesh.material.base_color == (1, 0, 0, 1)
