import math

import numpy as np
import pytest

from renderer.errors import RendererWarning
from tests.formats.gltf_files import GltfFile, data_uri, picture


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def material_of(file, **fields):
    return file.load_mesh(file.primitive(material=file.add("materials", **fields))).material


def texture_of(file, index, **fields):
    return material_of(file, pbrMetallicRoughness={"baseColorTexture": {"index": index, **fields}}).base_color_texture


def test_the_default_material_is_gltfs(file):
    material = file.load_mesh().material
    assert material.base_color == pytest.approx((1, 1, 1, 1))
    assert (material.metallic, material.roughness, material.alpha_mode, material.double_sided) == (
        1,
        1,
        "opaque",
        False,
    )


def test_factors(file):
    material = material_of(
        file,
        pbrMetallicRoughness={"baseColorFactor": [0.21586, 0, 1, 0.25], "metallicFactor": 0, "roughnessFactor": 1.5},
        emissiveFactor=[2, 0.43172, 0],
        alphaMode="MASK",
        alphaCutoff=0.125,
        doubleSided=True,
        name="paint",
        extensions={"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 3}},
    )
    assert material.base_color == pytest.approx((128 / 255, 0, 1, 1), abs=1e-5)
    assert material.emissive == pytest.approx((1, 128 / 255, 0, 1), abs=1e-5)
    assert (material.opacity, material.metallic, material.roughness, material.emissive_strength) == (0.25, 0, 1, 6)
    assert (material.alpha_mode, material.alpha_cutoff, material.double_sided) == ("mask", 0.125, True)
    assert (material.shading, material.name) == ("unlit", "paint")


def test_the_five_maps(file):
    uses = [{"index": file.texture((red, 0, 0))} for red in range(5)]
    material = material_of(
        file,
        pbrMetallicRoughness={"baseColorTexture": uses[0], "metallicRoughnessTexture": uses[1]},
        normalTexture=uses[2] | {"scale": -2},
        occlusionTexture=uses[3] | {"strength": 0.5},
        emissiveTexture=uses[4],
    )
    assert [texture.pixels[0, 0, 0] for texture in material.textures.values()] == list(range(5))
    assert (material.normal_scale, material.occlusion_strength) == (-2, 0.5)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        ({}, (("repeat", "repeat"), "linear", "linear", "linear")),
        ({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}, (("clamp", "mirror"), "nearest", "linear", "linear")),
        ({"minFilter": 9728}, (("repeat", "repeat"), "linear", "nearest", None)),
        ({"minFilter": 9985}, (("repeat", "repeat"), "linear", "linear", "nearest")),
        ({"minFilter": 9986}, (("repeat", "repeat"), "linear", "nearest", "linear")),
    ],
)
def test_samplers(file, sampler, expected):
    texture = texture_of(file, file.texture(sampler=file.add("samplers", **sampler)))
    assert (texture.wrap, texture.mag_filter, texture.min_filter, texture.mip_filter) == expected
    assert texture.transform is None


def test_a_texture_transform_scales_then_turns_anticlockwise_then_moves(file):
    transform = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    texture = texture_of(file, file.texture(), texCoord=3, extensions={"KHR_texture_transform": transform})
    np.testing.assert_allclose([(1, 0, 1), (0, 1, 1)] @ texture.transform.T, [(0, 0.5), (0.25, 1)], atol=1e-12)
    assert texture.uv_set == 1


@pytest.mark.parametrize("uri", ["b%C3%B6k%20wood.png", "bök wood.png", data_uri(picture("blue")).rstrip("=")])
def test_image_uris(file, uri):
    (file.folder / "bök wood.png").write_bytes(picture("blue"))
    texture = texture_of(file, file.add("textures", source=file.add("images", uri=uri)))
    assert texture.pixels[0, 0].tolist() == [0, 0, 255, 255]


def test_webp_is_preferred_to_its_fallback(file):
    webp = file.add("images", uri=data_uri(picture("lime", "WEBP")))
    texture = texture_of(file, file.texture("red", extensions={"EXT_texture_webp": {"source": webp}}))
    assert texture.pixels[0, 0].tolist() == [0, 255, 0, 255]


def test_textures_share_an_image_and_unused_images_are_not_read(file):
    first, second = file.texture(), file.add("textures", source=0, sampler=file.add("samplers", wrapS=33071))
    unused = file.add("textures", source=file.add("images", uri="missing.png"))
    file.add("materials", normalTexture={"index": unused})
    material = material_of(file, normalTexture={"index": first}, occlusionTexture={"index": second})
    assert material.normal_texture.pixels is material.occlusion_texture.pixels
    assert not material.normal_texture.pixels.flags.writeable


@pytest.mark.parametrize(
    ("texture", "cause"),
    [
        ({"source": 0}, "'gone.png' was not found"),
        ({}, "no image"),
        ({"extensions": {"KHR_texture_basisu": {}}}, "no image"),
    ],
)
def test_a_missing_texture_warns_and_does_not_make_the_surface_glow(file, texture, cause):
    file.add("images", uri="gone.png")
    with pytest.warns(RendererWarning, match=cause):
        material = material_of(file, emissiveTexture={"index": file.add("textures", **texture)}, emissiveFactor=[1] * 3)
    assert (material.textures, material.emissive_strength) == ({}, 0)
