import math

import numpy as np
import pytest

from renderer.errors import LoadError, RendererWarning
from renderer.scene.material import MAPS
from tests.formats.gltf_files import GltfFile

LINEAR, SRGB = [0.21586, 0, 1], (128 / 255, 0, 1, 1)
FACTORS = [
    ("anisotropy", "anisotropyStrength", 0.25, {"anisotropy": 0.25}),
    ("anisotropy", "anisotropyRotation", -math.pi / 2, {"anisotropy_rotation": -90}),
    ("clearcoat", "clearcoatFactor", 7, {"clearcoat": 1}),
    ("clearcoat", "clearcoatRoughnessFactor", 0.25, {"clearcoat_roughness": 0.25}),
    ("diffuse_transmission", "diffuseTransmissionFactor", 0.25, {"diffuse_transmission": 0.25}),
    ("diffuse_transmission", "diffuseTransmissionColorFactor", LINEAR, {"diffuse_transmission_color": SRGB}),
    ("dispersion", "dispersion", 5, {"dispersion": 5}),
    ("ior", "ior", 2.42, {"ior": 2.42}),
    ("ior", "ior", 0, {"ior": 0}),
    ("ior", "ior", 0.5, {"ior": 1}),
    ("iridescence", "iridescenceFactor", 0.25, {"iridescence": 0.25}),
    ("iridescence", "iridescenceIor", 1.8, {"iridescence_ior": 1.8}),
    ("iridescence", "iridescenceThicknessMinimum", 500, {"iridescence_thickness_min": 500}),
    ("iridescence", "iridescenceThicknessMaximum", 50, {"iridescence_thickness_max": 50}),
    ("sheen", "sheenColorFactor", LINEAR, {"sheen_color": SRGB}),
    ("sheen", "sheenRoughnessFactor", 0.25, {"sheen_roughness": 0.25}),
    ("specular", "specularFactor", 0.25, {"specular": 0.25}),
    ("specular", "specularColorFactor", LINEAR, {"specular_color": SRGB}),
    ("specular", "specularColorFactor", [0.86344, 0, 4], {"specular_color": SRGB, "specular_color_strength": 4}),
    ("transmission", "transmissionFactor", 0.25, {"transmission": 0.25}),
    ("volume", "thicknessFactor", 30, {"thickness": 30}),
    ("volume", "attenuationColor", LINEAR, {"attenuation_color": SRGB}),
    ("volume", "attenuationDistance", 0.25, {"attenuation_distance": 0.25}),
    *(("volume", "attenuationDistance", endless, {}) for endless in (None, 0, 3.4028235e38, 1.7976931348623157e308)),
]
TEXTURES = {
    "anisotropy": ["anisotropy"],
    "clearcoat": ["clearcoat", "clearcoat_roughness", "clearcoat_normal"],
    "diffuse_transmission": ["diffuse_transmission", "diffuse_transmission_color"],
    "iridescence": ["iridescence", "iridescence_thickness"],
    "sheen": ["sheen_color", "sheen_roughness"],
    "specular": ["specular", "specular_color"],
    "transmission": ["transmission"],
    "volume": ["thickness"],
}
EVERY_TEXTURE = [(extension, name) for extension, names in TEXTURES.items() for name in names]


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def add_material(file, extension, content, **fields):
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = [f"KHR_materials_{extension}"]
    return file.add("materials", extensions={f"KHR_materials_{extension}": content}, **fields)


def material_of(file, extension, content, **fields):
    return file.load_mesh(file.primitive(material=add_material(file, extension, content, **fields))).material


def texture_key(name):
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest)) + "Texture"


@pytest.mark.parametrize(("extension", "key", "value", "expected"), FACTORS)
def test_a_factor_sets_its_own_fields_and_no_others(file, extension, key, value, expected):
    plain, material = vars(material_of(file, extension, {})), material_of(file, extension, {key: value})
    assert vars(material).keys() - plain.keys() == expected.keys()
    for field, wanted in expected.items():
        assert getattr(material, field) == pytest.approx(wanted, abs=1e-5)


def test_the_specifications_defaults_need_no_fields(file):
    extensions = {f"KHR_materials_{extension}": {"extras": 1} for extension, *_ in FACTORS}
    material = file.load_mesh(file.primitive(material=file.add("materials", extensions=extensions))).material
    assert not material.is_extended
    assert (material.ior, material.specular, material.iridescence_ior) == (1.5, 1, 1.3)
    assert (material.iridescence_thickness_min, material.iridescence_thickness_max) == (100, 400)


def test_every_extension_map_is_tested():
    assert {name for _, name in EVERY_TEXTURE} == set(MAPS[5:])


@pytest.mark.parametrize(("extension", "name"), EVERY_TEXTURE)
def test_a_map_has_its_own_uv_set_and_transform(file, extension, name):
    transform = {"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 3]}}
    use = {"index": file.texture("blue"), "texCoord": 1, "extensions": transform}
    uvs = np.arange(6).reshape(3, 2)
    material = add_material(file, extension, {texture_key(name): use})
    mesh = file.load_mesh(file.primitive(material=material, TEXCOORD_0=uvs * 0, TEXCOORD_1=uvs))
    ((found, texture),) = mesh.material.textures.items()
    assert (found, texture.uv_set, texture.pixels[0, 0].tolist()) == (name, 1, [0, 0, 255, 255])
    assert texture.transform.tolist() == [[2, 0, 0.5], [0, 3, 0.25]]
    assert np.array_equal(mesh.attribute("uv1"), uvs)


@pytest.mark.parametrize(
    ("extension", "content"),
    [("anisotropy", {"anisotropyStrength": 1}), ("clearcoat", {"clearcoatNormalTexture": {"index": 0}})],
)
def test_tangents_are_read_for_the_extensions_that_follow_them(file, extension, content):
    file.texture()
    attributes = {"NORMAL": [(0, 0, 1)] * 3, "TANGENT": [(0, 1, 0, -1)] * 3}
    mesh = file.load_mesh(file.primitive(material=add_material(file, extension, content), **attributes))
    assert mesh.tangents.tolist() == [[0, 1, 0, -1]] * 3


def test_the_clearcoats_normal_map_has_its_own_scale(file):
    material = material_of(file, "clearcoat", {"clearcoatNormalTexture": {"index": file.texture(), "scale": 0.25}})
    assert (material.normal_scale, material.clearcoat_normal_scale) == (1, 0.25)


@pytest.mark.parametrize(
    ("extension", "content", "cause"),
    [
        ("sheen", {"sheenColorFactor": 1}, "KHR_materials_sheen.sheenColorFactor is not valid: Expected `array`"),
        ("ior", 1.5, "KHR_materials_ior is not valid"),
        ("ior", {"ior": "nan"}, "KHR_materials_ior.ior is not valid"),
        ("volume", {"thicknessTexture": {"index": 3}}, "texture 3 is used"),
        ("pbrSpecularGlossiness", {"diffuseFactor": [1]}, "pbrSpecularGlossiness is not valid.*diffuseFactor"),
    ],
)
def test_a_bad_property_is_named(file, extension, content, cause):
    with pytest.raises(LoadError, match=cause):
        material_of(file, extension, content)


def test_specular_glossiness_replaces_its_fallback(file):
    fallback = {"metallicRoughnessTexture": {"index": file.add("textures", source=file.add("images", uri="gone.png"))}}
    content = {"diffuseFactor": [*LINEAR, 0.5], "specularFactor": LINEAR[::-1], "glossinessFactor": 0.75}
    content["diffuseTexture"] = {"index": file.texture()}
    material = material_of(file, "pbrSpecularGlossiness", content, pbrMetallicRoughness=fallback)
    assert (material.metallic, material.roughness, material.ior, material.opacity) == (0, 0.25, 0, 0.5)
    assert material.base_color == pytest.approx(SRGB, abs=1e-5)
    assert material.specular_color == pytest.approx((1, 0, 128 / 255, 1), abs=1e-5)
    assert list(material.textures) == ["base_color"]


@pytest.mark.parametrize(("gloss", "maps"), [(102, 2), (255, 1)])
def test_roughness_is_one_minus_the_factor_times_the_maps_alpha(file, gloss, maps):
    use = {"index": file.texture((10, 20, 30, gloss)), "extensions": {"KHR_texture_transform": {"texCoord": 2}}}
    content = {"glossinessFactor": 0.5, "specularGlossinessTexture": use}
    primitives = [file.primitive(material=add_material(file, "pbrSpecularGlossiness", content)) for _ in range(2)]
    first, second = (part.material for part in file.load_mesh(*primitives).parts)
    baked = first.metallic_roughness_texture
    assert first.roughness * (baked.pixels[0, 0, 1] / 255 if baked else 1) == pytest.approx(1 - 0.5 * gloss / 255)
    assert first.specular_color_texture.pixels[0, 0, :3].tolist() == [10, 20, 30]
    assert [texture.uv_set for texture in first.textures.values()] == [2] * maps
    assert all(texture.pixels is second.textures[name].pixels for name, texture in first.textures.items())


def test_a_missing_specular_glossiness_map_does_not_make_a_mirror(file):
    use = {"index": file.add("textures", source=file.add("images", uri="gone.png"))}
    with pytest.warns(RendererWarning, match="gone.png"):
        material = material_of(file, "pbrSpecularGlossiness", {"specularGlossinessTexture": use})
    assert (material.metallic, material.roughness, material.ior) == (0, 0.5, 1.5)
