"""Materials. glTF's colours are linear and the scene's are sRGB."""

from collections.abc import Iterable

import numpy as np

from renderer.formats.gltf import schema
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.textures import read_textures
from renderer.maths.colour import srgb_from_linear
from renderer.scene.material import AlphaMode, Material

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}


def read_materials(document: Document, buffers: Buffers, wanted: Iterable[int | None]) -> dict[int | None, Material]:
    """The materials with these numbers, where None is glTF's default. Factors out of range are clamped."""
    sources = {
        index: schema.Material() if index is None else entry(document.gltf.materials, index, "material")
        for index in wanted
    }
    maps = [_maps(source) for source in sources.values()]
    textures = read_textures(document, buffers, dict.fromkeys(use for uses in maps for use in uses.values()))
    factors = np.array([_factors(source) for source in sources.values()]).reshape(-1, 12).clip(0, None)
    base_colors, emissives, fractions, strengths, cutoffs = np.hsplit(factors, [3, 6, 10, 11])
    # Exporters wrote emissive colours above 1 before there was an extension for the strength.
    peaks = emissives.max(axis=1, initial=1, keepdims=True)
    rows = zip(
        sources.items(),
        maps,
        srgb_from_linear(base_colors).tolist(),
        srgb_from_linear(emissives / peaks).tolist(),
        np.hstack([fractions.clip(0, 1), strengths * peaks, cutoffs]).tolist(),
        strict=True,
    )
    materials = {}
    for (index, source), uses, base_color, emissive, (
        opacity,
        metallic,
        roughness,
        occlusion,
        strength,
        cutoff,
    ) in rows:
        found = {name: textures[use] for name, use in uses.items() if use in textures}
        materials[index] = Material(
            base_color,
            metallic,
            roughness,
            opacity,
            "pbr" if source.extensions.unlit is None else "unlit",
            emissive=emissive,
            # The factor is usually white, so without its map the whole surface would glow.
            emissive_strength=0.0 if "emissive" in uses and "emissive" not in found else strength,
            base_color_texture=found.get("base_color"),
            metallic_roughness_texture=found.get("metallic_roughness"),
            normal_texture=found.get("normal"),
            normal_scale=1.0 if source.normal_texture is None else source.normal_texture.scale,
            occlusion_texture=found.get("occlusion"),
            occlusion_strength=occlusion,
            emissive_texture=found.get("emissive"),
            alpha_mode=_ALPHA_MODES[source.alpha_mode],
            alpha_cutoff=cutoff,
            double_sided=source.double_sided,
            name=source.name or "",
        )
    return materials


def _factors(source: schema.Material) -> tuple[float, ...]:
    """One material's row of numbers, so that numpy converts all the materials at once."""
    pbr = source.pbr_metallic_roughness
    *base_color, opacity = pbr.base_color_factor
    occlusion = 1.0 if source.occlusion_texture is None else source.occlusion_texture.strength
    fractions = opacity, pbr.metallic_factor, pbr.roughness_factor, occlusion
    strength = source.extensions.emission.emissive_strength
    return *base_color, *source.emissive_factor, *fractions, strength, source.alpha_cutoff


def _maps(source: schema.Material) -> dict[str, schema.TextureInfo]:
    pbr = source.pbr_metallic_roughness
    uses = {
        "base_color": pbr.base_color_texture,
        "metallic_roughness": pbr.metallic_roughness_texture,
        "normal": source.normal_texture,
        "occlusion": source.occlusion_texture,
        "emissive": source.emissive_texture,
    }
    return {name: use for name, use in uses.items() if use is not None}
