"""MTL's Phong materials as metallic-roughness ones, read as their exporters meant them."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from renderer.formats.model_files import ModelFiles
from renderer.formats.names import folded
from renderer.formats.obj.library import Definition, Map, read_libraries
from renderer.formats.text import plain_name, quoted, readable
from renderer.maths.arrays import Array, read_only
from renderer.scene.material import Material, default_material

_SLOTS = {
    "color": (b"map_kd",),
    "opacity": (b"map_d", b"map_opacity"),
    "emission": (b"map_ke",),
    "roughness": (b"map_pr",),
    "metallic": (b"map_pm",),
    "normal": (b"norm", b"map_kn", b"map_norm", b"map_normal"),
    "bump": (b"map_bump", b"bump"),
}
_BLENDER_SLOTS = _SLOTS | {"roughness": (b"map_pr", b"map_ns"), "metallic": (b"map_pm", b"map_refl", b"refl")}
_NO_MATERIAL = (None, b"", b"(null)")
_CHANNELS = {b"r": 0, b"g": 1, b"b": 2, b"m": 3}

Key = TypeVar("Key")
_Loaded: TypeAlias = dict[str, tuple[Map, Array]]


def load_materials(
    libraries: list[bytes], wanted: dict[bytes | None, bool], has_vertex_colors: bool, files: ModelFiles
) -> dict[bytes | None, Material]:
    """`wanted` says for each name in use whether its faces have texture points. None stands for no `usemtl` at all."""
    definitions, is_complete = read_libraries(libraries, files)
    alike: dict[str | None, Definition] = {_loosely(name): found for name, found in definitions.items()}
    if len(definitions) == 1:  # Scanners name a library with one material, and never say `usemtl`.
        alike[None] = next(iter(definitions.values()))
    chosen: dict[bytes | None, Definition] = {
        name: found
        for name in wanted
        if (found := alike.get(None) if name is None else definitions.get(name) or alike.get(_loosely(name)))
    }
    missing = [name for name in wanted if name and name not in chosen and name not in _NO_MATERIAL]
    if missing and is_complete:
        others = f" or {len(missing) - 1} more" if len(missing) > 1 else ""
        files.warn(f"no material library defines {quoted(missing[0])}{others}, so those surfaces are drawn plain")
    return convert_materials(chosen, wanted, wanted if has_vertex_colors else (), files)


def _loosely(name: bytes) -> str:
    return " ".join(folded(plain_name(name).decode(errors="surrogateescape")).split())


def convert_materials(
    chosen: Mapping[Key, Definition], wanted: Mapping[Key, bool], painted: Container[Key], files: ModelFiles
) -> dict[Key, Material]:
    """`wanted` is as above. The surfaces of those in `painted` have vertex colours."""
    maps = {name: _maps(definition, wanted[name]) for name, definition in chosen.items()}
    images = _decode([found for slots in maps.values() for found in slots.values()], files)
    materials = {}
    for name, definition in chosen.items():
        pairs = {slot: (found, images[found.library, found.file]) for slot, found in maps[name].items()}
        loaded = {slot: (found, pixels) for slot, (found, pixels) in pairs.items() if pixels is not None}
        materials[name] = _material(definition, loaded, name in painted)
    if materials and len(materials) == len(wanted) and not any(material.opacity for material in materials.values()):
        files.warn(
            "every material is wholly transparent ('d 0'), which would hide the whole model, so they are drawn opaque"
        )
        for material in materials.values():
            material.opacity = 1.0
    return materials


def _maps(definition: Definition, has_uvs: bool) -> dict[str, Map]:
    slots = _BLENDER_SLOTS if definition.is_from_blender else _SLOTS
    maps = {
        slot: found for slot, keywords in slots.items() for word in keywords[::-1] if (found := definition.map(word))
    }
    if "normal" in maps:
        maps.pop("bump", None)
    used = {found.file for found in maps.values()}
    for keyword in definition.statements:
        is_map = keyword.startswith(b"map_") or keyword in (b"disp", b"decal", b"refl")
        if is_map and keyword != b"map_aat" and (found := definition.map(keyword)) and found.file not in used:
            definition.warn(f"has the map {quoted(keyword)}, which is not drawn")
    if maps and not has_uvs:
        definition.warn(f"has the texture {min(used)!r}, but its surfaces have no texture coordinates")
        return {}
    return maps


def _decode(maps: list[Map], files: ModelFiles) -> dict[tuple[Path, str], Array | None]:
    """Each image once, however many materials use it."""
    by_library: dict[Path, dict[str, None]] = defaultdict(dict)
    for found in maps:
        by_library[found.library][found.file] = None
    return {
        (library, name): pixels
        for library, names in by_library.items()
        for name, pixels in zip(names, files.images([(name, None) for name in names], library), strict=True)
    }


def _material(definition: Definition, maps: _Loaded, has_vertex_colors: bool) -> Material:
    material = Material(
        _base_color(definition, "color" in maps or has_vertex_colors),
        _fraction(definition.number(b"pm") or 0.0),
        _roughness(definition),
        _opacity(definition),
        name=readable(plain_name(definition.name)),
    )
    if "color" in maps or "opacity" in maps:
        material.base_color_texture = (maps.get("color") or maps["opacity"])[0].texture(
            _color_pixels(maps, definition.files)
        )
    if "roughness" in maps or "metallic" in maps:
        # A map stands in for its number, as in the tools that write both.
        material.roughness = 1.0 if "roughness" in maps else material.roughness
        material.metallic = 1.0 if "metallic" in maps else material.metallic
        planes = [_Plane.of(*maps[slot]) if slot in maps else None for slot in ("roughness", "metallic")]
        source = maps.get("roughness") or maps["metallic"]
        material.metallic_roughness_texture = source[0].texture(_packed([None, *planes, None], definition.files))
    emission = definition.color(b"ke") or (0.0, 0.0, 0.0)
    if "emission" in maps:
        material.emissive_texture = maps["emission"][0].texture(maps["emission"][1])
        emission = emission if any(emission) else (1.0, 1.0, 1.0)
    elif b"map_ke" in definition.statements:
        emission = (0.0, 0.0, 0.0)  # Without its map, the whole surface would glow.
    material.emissive_strength = max(*emission, 1.0)
    material.emissive = tuple(channel / material.emissive_strength for channel in emission)
    if relief := maps.get("normal") or maps.get("bump"):
        if "normal" in maps or _is_normal_map(relief[1]):
            material.normal_texture, material.normal_scale = (
                relief[0].texture(relief[1]),
                relief[0].numbers(b"bm", 1)[0],
            )
        else:
            definition.warn(f"has the height map {relief[0].file!r}, which is not drawn; a normal map would be")
    return material


def _fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _base_color(definition: Definition, is_painted: bool) -> tuple[float, ...]:
    """Beside a texture, exporters write a stand-in for Kd: Blender a grey, Maya black, SketchUp the mean colour.

    Multiplying by those would darken the model, so only a Kd with a channel at 1 is taken as a tint.
    """
    color = definition.color(b"kd")
    if color and max(color) > 2:
        color = tuple(channel / 255 for channel in color)
    if is_painted and (color is None or max(color) < 1):
        return 1.0, 1.0, 1.0
    if color is None or (b"map_kd" in definition.statements and not any(color)):
        return tuple(np.asarray(default_material().base_color).tolist())
    return tuple(map(_fraction, color))


def _roughness(definition: Definition) -> float:
    if (roughness := definition.number(b"pr")) is not None:
        return _fraction(roughness)
    exponent, specular = definition.number(b"ns"), definition.color(b"ks")
    if definition.number(b"illum") in (0, 1) or (specular is not None and not any(specular)):
        return 1.0
    if exponent is None:
        return 0.5
    if definition.is_from_blender:  # It writes Ns = 1000 (1 - roughness)^2.
        return 1 - math.sqrt(_fraction(exponent / 1000))
    # A Phong lobe matches microfacets of width sqrt(2 / (Ns + 2)) (Walter et al., 2007), which is roughness squared.
    return math.pow(2 / (max(exponent, 0) + 2), 0.25)


def _opacity(definition: Definition) -> float:
    if (dissolve := definition.number(b"d")) is not None:
        return _fraction(dissolve)
    # Tr is transparency, but old versions of MeshLab write "Tr 1" for an opaque surface.
    return 1 - _fraction(definition.number(b"tr") or 0.0) or 1.0


def _color_pixels(maps: _Loaded, files: ModelFiles) -> Array:
    """The colour map, with the opacity map as its alpha."""
    color = maps["color"][1] if "color" in maps else None
    planes = [None if color is None else _Plane(color, channel) for channel in range(3)]
    if "opacity" not in maps or maps["opacity"][1] is color:
        assert color is not None
        # Many a TGA and BMP has a fourth channel that was never filled in. A blank image is meant to be unseen.
        is_unset = color[0, 0, 3] == 0 and not color[..., 3].any() and (color != color[0, 0]).any()
        return _packed([*planes, None], files) if is_unset else color
    return _packed([*planes, _Plane.of(*maps["opacity"], default=None)], files)


class _Plane(NamedTuple):
    pixels: Array
    channel: int | None
    """None stands for the alpha if there is any, and otherwise the grey level."""

    @classmethod
    def of(cls, found: Map, pixels: Array, default: int | None = 1) -> "_Plane":
        return cls(pixels, _CHANNELS.get(found.options.get(b"imfchan", b""), default))

    def resized(self, width: int, height: int) -> Array:
        from PIL import Image

        channel = self.channel if self.channel is not None else 3 if self.pixels[..., 3].min() < 255 else 1
        return np.asarray(Image.fromarray(self.pixels[..., channel]).resize((width, height), Image.Resampling.BILINEAR))


def _packed(planes: list[_Plane | None], files: ModelFiles) -> Array:
    """Four planes as one RGBA image of the largest one's size. A missing plane is white."""
    height, width, _ = max((plane.pixels.shape for plane in planes if plane), key=math.prod)

    def pack() -> Array:
        pixels = np.full((height, width, 4), 255, np.uint8)
        for channel, plane in enumerate(planes):
            if plane:
                pixels[..., channel] = plane.resized(width, height)
        return read_only(pixels)

    return files.derived_image(
        tuple(plane and (id(plane.pixels), plane.channel) for plane in planes), height * width, pack
    )


def _is_normal_map(pixels: Array) -> bool:
    """Normals average out to (0.5, 0.5, nearly 1). Heights are grey."""
    step = max(min(pixels.shape[:2]) // 64, 1)
    red, green, blue, _ = pixels[::step, ::step].mean(axis=(0, 1)).tolist()
    return bool(blue > max(red, green) + 32)
