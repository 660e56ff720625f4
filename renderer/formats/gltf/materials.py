"""Materials. glTF's colours are linear and the scene's are sRGB."""

from collections.abc import Iterable, Sequence

import numpy as np

from renderer.formats.gltf import schema
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.material_extensions import Fields, read_extensions
from renderer.formats.gltf.specular_glossiness import Reflections, read_specular_glossiness
from renderer.formats.gltf.textures import read_textures
from renderer.maths.colour import srgb_from_linear
from renderer.scene.material import AlphaMode, Material
from renderer.scene.texture import Texture

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_FRACTIONS = ("opacity", "metallic", "roughness", "occlusion_strength")


def read_materials(document: Document, buffers: Buffers, wanted: Iterable[int | None]) -> dict[int | None, Material]:
    """The materials with these numbers, where None is glTF's default. Factors out of range are clamped."""
    drafts = {
        index: _Draft(schema.Material() if index is None else entry(document.gltf.materials, index, "material"))
        for index in wanted
    }
    uses = dict.fromkeys(use for draft in drafts.values() for use in draft.maps.values())
    textures, reflections = read_textures(document, buffers, uses), Reflections(document.files)
    return {
        index: draft.material(factors, textures, reflections)
        for (index, draft), factors in zip(drafts.items(), _core_factors(list(drafts.values())), strict=True)
    }


class _Draft:
    """A material whose images are not yet decoded: that is done for all the materials at once."""

    def __init__(self, source: schema.Material) -> None:
        self.source = source
        self.extended, extension_maps = read_extensions(source)
        self.glossy = read_specular_glossiness(source)
        self.pbr = source.pbr_metallic_roughness if self.glossy is None else self.glossy.dielectric()
        maps = {
            "base_color": self.pbr.base_color_texture,
            "metallic_roughness": self.pbr.metallic_roughness_texture,
            "normal": source.normal_texture,
            "occlusion": source.occlusion_texture,
            "emissive": source.emissive_texture,
            "specular_color": None if self.glossy is None else self.glossy.specular_glossiness_texture,
        }
        self.maps = extension_maps | {name: use for name, use in maps.items() if use is not None}

    def numbers(self) -> tuple[float, ...]:
        source, pbr = self.source, self.pbr
        occlusion = 1.0 if source.occlusion_texture is None else source.occlusion_texture.strength
        return *source.emissive_factor, *pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor, occlusion

    def material(
        self, factors: Fields, textures: dict[schema.TextureInfo, Texture], reflections: Reflections
    ) -> Material:
        source = self.source
        found = {f"{name}_texture": textures[use] for name, use in self.maps.items() if use in textures}
        fields: Fields = factors | self.extended | found
        fields["emissive_strength"] = factors["emissive_strength"] * self.extended.get("emissive_strength", 1.0)
        if "emissive" in self.maps and "emissive_texture" not in found:
            # The factor is usually white, so without its map the whole surface would glow.
            fields["emissive_strength"] = 0.0
        if source.normal_texture is not None:
            fields["normal_scale"] = source.normal_texture.scale
        if self.glossy is not None:
            fields |= reflections.fields(self.glossy, found.get("specular_color_texture"))
        return Material(
            **fields,
            alpha_mode=_ALPHA_MODES[source.alpha_mode],
            alpha_cutoff=max(source.alpha_cutoff, 0.0),
            double_sided=source.double_sided,
            name=source.name or "",
        )


def _core_factors(drafts: Sequence[_Draft]) -> list[Fields]:
    """numpy converts all the materials at once, since a file may have thousands."""
    numbers = np.array([draft.numbers() for draft in drafts]).reshape(-1, 10).clip(0, None)
    emissives, base_colors, fractions = np.hsplit(numbers, [3, 6])
    # Exporters wrote emissive colours above 1 before there was an extension for the strength.
    peaks = emissives.max(axis=1, initial=1)
    columns = {
        "base_color": srgb_from_linear(base_colors),
        "emissive": srgb_from_linear(emissives / peaks[:, None]),
        "emissive_strength": peaks,
        **dict(zip(_FRACTIONS, fractions.clip(0, 1).T, strict=True)),
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
