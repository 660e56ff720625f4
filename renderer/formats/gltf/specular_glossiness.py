"""KHR_materials_pbrSpecularGlossiness, as the metallic-roughness material that reflects the same light.

With an index of refraction of zero, a dielectric's reflectance is `specular_color` itself and its diffuse colour is
dimmed by the largest channel of that, which is how the older model is defined.
"""

import dataclasses

import numpy as np

from renderer.formats.gltf import schema
from renderer.formats.gltf.material_extensions import SPECULAR_GLOSSINESS, Fields, checked
from renderer.formats.model_files import ModelFiles
from renderer.maths.arrays import Array, read_only
from renderer.maths.colour import srgb_from_linear
from renderer.scene.texture import Texture


class SpecularGlossiness(schema.Entry, frozen=True):
    diffuse_factor: schema.Vector4 = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: schema.TextureInfo | None = None
    specular_factor: schema.Vector3 = (1.0, 1.0, 1.0)
    glossiness_factor: schema.Number = 1.0
    specular_glossiness_texture: schema.TextureInfo | None = None

    def dielectric(self) -> schema.MetallicRoughness:
        """What replaces the material's own metallic-roughness, which is only there for readers without this."""
        return schema.MetallicRoughness(self.diffuse_factor, self.diffuse_texture, 0.0, 1 - self.glossiness_factor)


def read_specular_glossiness(source: schema.Material) -> SpecularGlossiness | None:
    content = source.extensions.get(SPECULAR_GLOSSINESS)
    return None if content is None else checked(content, SpecularGlossiness, SPECULAR_GLOSSINESS)


class Reflections:
    """Turns specular and glossiness into fields. Materials that share an image and a factor share the baked map."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._is_even: dict[int, bool] = {}

    def fields(self, source: SpecularGlossiness, texture: Texture | None) -> Fields:
        if texture is None and source.specular_glossiness_texture is not None:
            # The factors are usually white, so without their map the surface would be a mirror.
            return {"roughness": 0.5}
        fields: Fields = {"ior": 0.0, "specular_color": srgb_from_linear(source.specular_factor).tolist()}
        if texture is None:
            return fields
        glossiness = min(max(source.glossiness_factor, 0.0), 1.0)
        gloss, key = texture.pixels[..., 3], id(texture.pixels)
        if key not in self._is_even:
            self._is_even[key] = gloss.min() == 255
        if not self._is_even[key]:
            pixels = self._files.derived_image((key, glossiness), gloss.size, lambda: _roughness_map(gloss, glossiness))
            fields |= {"roughness": 1.0, "metallic_roughness_texture": dataclasses.replace(texture, pixels=pixels)}
        return fields | {"specular_color_texture": texture}


def _roughness_map(gloss: Array, factor: float) -> Array:
    """The factor is baked in too, since 1 - factor * gloss is no multiple of a map."""
    pixels = np.full((*gloss.shape, 4), 255, np.uint8)
    pixels[..., 1] = np.rint(255 - factor * np.arange(256)).astype(np.uint8)[gloss]
    return read_only(pixels)
