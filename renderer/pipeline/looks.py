"""How a material looks on a geometry: all that picks a shader variant and its state, and its plain factors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from renderer.errors import warn
from renderer.maths.arrays import Array
from renderer.maths.colour import Rgba, linear_from_srgb
from renderer.maths.indexed import Indexed
from renderer.pipeline.extensions import Extensions, extensions_of
from renderer.pipeline.maps import Map
from renderer.scene.draw_state import DrawState
from renderer.scene.geometry import Geometry, Marks
from renderer.scene.material import Material, Shading
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture

_MOST_UV_SETS = 8
_TANGENT_MAPS = ("normal", "clearcoat_normal", "anisotropy")
_has_clear_texels: WeakKeyDictionary[Texture, bool] = WeakKeyDictionary()


class Look(NamedTuple):
    """Parts with equal looks can share a draw."""

    coverage: Literal["opaque", "mask", "blend"]
    corners: int
    mark_size: float
    shading: Shading
    normals: Literal["none", "made", "given", "facets"]
    is_two_sided: bool
    has_colors: bool
    is_metallic: bool
    is_emissive: bool
    may_be_solid: bool
    """It blends, but some of its fragments may have alpha 1."""
    maps: tuple[Map, ...]
    uv_sets: frozenset[int]
    tangent_uv_set: int | None
    extensions: Extensions
    state: DrawState | None = None
    ordering: DrawState | None = None
    """Where it is drawn in order, the state for that."""
    shader: Shader | None = None
    customs: tuple[tuple[str, int], ...] = ()
    """The name and width of each of the geometry's own attributes, if its shader reads any."""
    is_computed: bool = False
    is_sized_in_scene: bool = False
    shininess: float | None = None
    light_map_strength: float = 1.0

    @property
    def is_plain(self) -> bool:
        """Whether it is drawn whole, where its vertices are, and with the usual state."""
        return self.state is None and not self.is_computed and (self.shader is None or self.shader.code.only_paints)

    @property
    def is_moved(self) -> bool:
        return self.is_computed or (self.shader is not None and self.shader.code.moves_vertices)

    @property
    def drawn_corners(self) -> int:
        return (self.shader and self.shader.code.made_corners) or self.corners

    @property
    def is_mark(self) -> bool:
        """Whether the built-in code gives its points or lines their size."""
        code = self.shader and self.shader.code
        return self.corners < 3 and not (code and (code.makes_primitives or "gl_PointSize" in code.words))

    @property
    def is_glass(self) -> bool:
        return "TRANSMISSION" in self.extensions.features

    @property
    def is_see_through(self) -> bool:
        return self.coverage == "blend" or self.is_glass

    @property
    def is_opaque(self) -> bool:
        return self.coverage == "opaque" and not self.is_glass and self.is_plain

    def order(self) -> tuple[object, ...]:
        """Looks that share a program come together, and those that never discard come first."""
        return not self.is_opaque, self[:10], tuple(entry.name for entry in self.maps), self.extensions

    @property
    def attributes(self) -> tuple[str, ...]:
        optional = {
            "normals": self.normals != "none",
            "colors": self.has_colors,
            "tangents": self.tangent_uv_set is not None,
            "line_ends": self.corners == 2,
        }
        return (
            "positions",
            *(name for name, used in optional.items() if used),
            *(f"uv{index}" for index in self.uv_sets),
        )


def look_of(geometry: Geometry, material: Material) -> Look:
    is_mark = isinstance(geometry, Marks)
    colors, extensions = geometry.colors, extensions_of(material)
    maps = _usable_maps(geometry, material, extensions)
    uv_sets, tangent_uv_set = _surface_coordinates(geometry, maps, extensions)
    coverage = material.alpha_mode
    is_faded = _alpha_factor(material) < 1
    if coverage != "opaque":
        # Exporters mark whole models as blended or masked for nothing, and opaque is both faster and exact.
        if not (is_faded or _has_clear_colors(colors) or _has_clear_map(maps) or material.alpha_cutoff > 1):
            coverage = "opaque"
        elif coverage == "auto":
            coverage = "blend"
    return Look(
        coverage,
        geometry.corners_per_element,
        geometry.size if isinstance(geometry, Marks) else 0.0,
        material.shading,
        "given" if geometry.normals is not None else "none" if is_mark else "made",
        material.double_sided and not is_mark and not {"VOLUME", "TRANSMISSION"}.issubset(extensions.features),
        colors is not None,
        material.metallic > 0,
        material.emissive != (0.0, 0.0, 0.0, 1.0),
        coverage == "blend" and not is_faded and "TRANSMISSION" not in extensions.features,
        maps,
        uv_sets,
        tangent_uv_set,
        extensions,
        is_sized_in_scene=geometry.margin > 0,
        shininess=material.shininess,
        light_map_strength=material.light_map_strength,
    )


def material_records(materials: Sequence[Material]) -> Array:
    """(N, 4, 4) float32, as shaders/lib/surface.glsl reads them."""
    rows = [
        (m.base_color, (m.metallic, m.roughness, m.normal_scale, m.occlusion_strength), m.emissive,
         (m.opacity, m.emissive_strength, m.alpha_cutoff, 0))
        for m in materials
    ]  # fmt: skip
    records = np.array(rows, np.float64).reshape(-1, 4, 4)
    opacity, strength, cutoff, _ = records[:, 3].T
    records[:, 0, :3] = linear_from_srgb(records[:, 0, :3])
    records[:, 0, 3] *= opacity
    records[:, 2, :3] = linear_from_srgb(records[:, 2, :3]) * strength[:, None]
    records[:, 2, 3] = cutoff
    return records.astype(np.float32)


def _alpha_factor(material: Material) -> float:
    return material.opacity * cast(Rgba, material.base_color)[3]


def _surface_coordinates(
    geometry: Geometry, maps: tuple[Map, ...], extensions: Extensions
) -> tuple[frozenset[int], int | None]:
    """The UV sets that are read, and the one that tangents follow, if any are needed."""
    uv_sets = frozenset(entry.texture.uv_set for entry in maps if entry.name != "matcap")
    for entry in maps:
        if entry.name in _TANGENT_MAPS:
            return uv_sets, entry.texture.uv_set
    if "ANISOTROPY" in extensions.features and not isinstance(geometry, Marks):
        if geometry.attribute("uv0") is not None:
            return uv_sets | {0}, 0
        if geometry.attribute("tangents") is not None:
            return uv_sets, 0
    return uv_sets, None


def _usable_maps(geometry: Geometry, material: Material, extensions: Extensions) -> tuple[Map, ...]:
    maps = []
    for name, texture in material.textures.items():
        if not extensions.reads(name):
            continue
        if name == "matcap":
            maps.append(Map.of(name, replace(texture, wrap="clamp", uv_set=0, transform=None)))
        elif texture.uv_set < _MOST_UV_SETS and geometry.attribute(f"uv{texture.uv_set}") is not None:
            if name not in _TANGENT_MAPS or not isinstance(geometry, Marks):
                maps.append(Map.of(name, texture))
        elif not isinstance(geometry, Marks):
            cause = "the mesh lacks" if texture.uv_set < _MOST_UV_SETS else f"is past the first {_MOST_UV_SETS}"
            warn(
                f"{geometry!r} is drawn without its {name} texture, which reads UV set {texture.uv_set}, which {cause}"
            )
    return tuple(maps)


def _has_clear_colors(colors: Array | Indexed | None) -> bool:
    values = colors.values if isinstance(colors, Indexed) else colors
    return (
        values is not None
        and values.shape[1] == 4
        and bool(values[:, 3].min() < (255 if values.dtype == np.uint8 else 1))
    )


def _has_clear_map(maps: tuple[Map, ...]) -> bool:
    for texture in (entry.texture for entry in maps if entry.name == "base_color"):
        if texture not in _has_clear_texels:
            _has_clear_texels[texture] = bool(texture.pixels[..., 3].min() < 255)
        return _has_clear_texels[texture]
    return False
