import struct
import sys
import warnings

import numpy as np
import pytest

from renderer.errors import LoadError, RendererWarning
from renderer.formats.faults import FormatError
from renderer.formats.image_decoding import decode_image
from tests.formats.gltf_files import GltfFile
from tests.formats.ktx2.make import ENCODINGS, FOLDER, PIXELS

FILES = {name: (FOLDER / f"{name}.ktx2").read_bytes() for name in ENCODINGS}


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)


def texture_of(folder, data, fallback=None):
    file = GltfFile(folder)
    file.json["extensionsUsed"] = ["KHR_texture_basisu"]
    file.json["extensionsRequired"] = [] if fallback else ["KHR_texture_basisu"]
    extensions = {"KHR_texture_basisu": {"source": file.add("images", bufferView=file.view(data))}}
    index = file.texture(fallback, extensions=extensions) if fallback else file.add("textures", extensions=extensions)
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": index}})
    return file.load_mesh(file.primitive(material=material)).material.base_color_texture


@pytest.mark.parametrize("fallback", [None, "blue"])
@pytest.mark.parametrize(("codec", "tolerance"), [("etc1s", 6), ("uastc", 0)])
def test_both_codecs_give_their_pixels(tmp_path, codec, tolerance, fallback):
    np.testing.assert_allclose(texture_of(tmp_path, FILES[codec], fallback).pixels, PIXELS.astype(int), atol=tolerance)


@pytest.mark.usefixtures("without_the_extra")
def test_without_the_extra_the_fallback_is_used_or_the_extra_is_named(tmp_path):
    with warnings.catch_warnings(action="error"):
        assert texture_of(tmp_path, FILES["etc1s"], "blue").pixels[0, 0].tolist() == [0, 0, 255, 255]
    with pytest.raises(LoadError, match=r"KHR_texture_basisu.*gl-renderer\[ktx2\]"):
        texture_of(tmp_path, FILES["etc1s"])
    with pytest.raises(FormatError, match=r"gl-renderer\[ktx2\]"):
        decode_image(FILES["etc1s"], "wood.ktx2")


@pytest.mark.parametrize(
    ("at", "patch", "cause"),
    [
        (96, struct.pack("<Q", 2**31), "too many"),
        (12, struct.pack("<I", 37), "no Basis Universal payload"),
    ],
)
def test_a_damaged_header_is_refused_before_anything_is_allocated(tmp_path, at, patch, cause):
    data = FILES["uastc"]
    with pytest.warns(RendererWarning, match=cause):
        assert texture_of(tmp_path, data[:at] + patch + data[at + len(patch) :]) is None


def test_a_bomb_fails_the_model(tmp_path):
    with pytest.raises(LoadError, match="past the limit"):
        texture_of(tmp_path, FILES["uastc"][:20] + struct.pack("<II", 2**15, 2**15) + FILES["uastc"][28:])


@pytest.mark.parametrize("codec", FILES)
def test_every_cut_is_refused(codec):
    for length in range(len(FILES[codec])):
        with pytest.raises(FormatError):
            decode_image(FILES[codec][:length], "wood.ktx2")
