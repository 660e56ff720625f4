"""glTF's metallic-roughness material, with its KHR_materials extensions, and the classic kinds of shading."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from renderer.errors import InputError
from renderer.maths.arrays import number, one_of, positive
from renderer.maths.colour import ColorLike, parse_color
from renderer.scene.draw_state import DrawState, record_of
from renderer.scene.revisions import Checked, Checks, optional
from renderer.scene.shader import Shader, surface_shader
from renderer.scene.texture import Texture

Shading: TypeAlias = Literal["pbr", "phong", "gouraud", "flat", "matcap", "unlit"]
AlphaMode: TypeAlias = Literal["auto", "opaque", "mask", "blend"]

MAPS = (
    "base_color",
    "metallic_roughness",
    "normal",
    "occlusion",
    "emissive",
    "specular",
    "specular_color",
    "clearcoat",
    "clearcoat_roughness",
    "clearcoat_normal",
    "sheen_color",
    "sheen_roughness",
    "transmission",
    "thickness",
    "diffuse_transmission",
    "diffuse_transmission_color",
    "iridescence",
    "iridescence_thickness",
    "anisotropy",
)
"""Each has a field named `<map>_texture`, whose channels are read as glTF says."""
CLASSIC_MAPS = ("light_map", "matcap")
_CORE_MAPS = (*MAPS[:5], *CLASSIC_MAPS)


def _texture(value: Any, name: str) -> Texture | None:
    return value if value is None or isinstance(value, Texture) else Texture(value)


def _fraction(value: Any, name: str) -> float:
    return number(value, name, 0, 1)


def _not_negative(value: Any, name: str) -> float:
    return number(value, name, 0)


def _index_of_refraction(value: Any, name: str) -> float:
    if 0 < (index := number(value, name, 0)) < 1:
        raise InputError(f"{name} must be at least 1, or 0 to let specular_color set the reflectance, not {value!r}")
    return index


_EXTENSION_CHECKS: Checks = {
    "ior": _index_of_refraction,
    "specular": _fraction,
    "specular_color": parse_color,
    "specular_color_strength": _not_negative,
    "clearcoat": _fraction,
    "clearcoat_roughness": _fraction,
    "clearcoat_normal_scale": number,
    "sheen_color": parse_color,
    "sheen_roughness": _fraction,
    "transmission": _fraction,
    "thickness": _not_negative,
    "attenuation_color": parse_color,
    "attenuation_distance": optional(positive),
    "dispersion": _not_negative,
    "diffuse_transmission": _fraction,
    "diffuse_transmission_color": parse_color,
    "iridescence": _fraction,
    "iridescence_ior": partial(number, lowest=1),
    "iridescence_thickness_min": _not_negative,
    "iridescence_thickness_max": _not_negative,
    "anisotropy": _fraction,
    "anisotropy_rotation": number,
    **{f"{name}_texture": _texture for name in MAPS if name not in _CORE_MAPS},
}
_BLACK, _WHITE = (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0, 1.0)


@dataclass(eq=False)
class Material(Checked):
    """How a surface looks. Fields may be changed at any time. Colours are sRGB, and read back as four floats."""

    base_color: ColorLike = _WHITE
    metallic: float = 0.0
    roughness: float = 0.5
    opacity: float = 1.0
    shading: Shading = "pbr"
    _: KW_ONLY
    emissive: ColorLike = _BLACK
    emissive_strength: float = 1.0
    base_color_texture: Texture | None = None
    metallic_roughness_texture: Texture | None = None
    """Roughness is in green and metalness in blue. Each multiplies its factor."""
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    occlusion_texture: Texture | None = None
    occlusion_strength: float = 1.0
    emissive_texture: Texture | None = None
    alpha_mode: AlphaMode = "auto"
    """With "auto", the surface blends if its opacity, base colour, texture or vertex colours have alpha below 1."""
    alpha_cutoff: float = 0.5
    double_sided: bool = True
    name: str = ""
    shininess: float | None = None
    """The exponent of a classic highlight, which then has `specular_color`. None matches the roughness."""
    light_map_texture: Texture | None = None
    """Baked light, in sRGB. It is added to a lit surface's own, and multiplies an unlit one."""
    light_map_strength: float = 1.0
    matcap_texture: Texture | None = None
    state: DrawState | None = None
    shader: Shader | None = None

    ior: float = 1.5
    specular: float = 1.0
    specular_texture: Texture | None = None
    specular_color: ColorLike = _WHITE
    specular_color_strength: float = 1.0
    """Multiplies `specular_color`, which glTF lets exceed 1."""
    specular_color_texture: Texture | None = None

    clearcoat: float = 0.0
    clearcoat_texture: Texture | None = None
    clearcoat_roughness: float = 0.0
    clearcoat_roughness_texture: Texture | None = None
    clearcoat_normal_texture: Texture | None = None
    clearcoat_normal_scale: float = 1.0

    sheen_color: ColorLike = _BLACK
    sheen_color_texture: Texture | None = None
    sheen_roughness: float = 0.0
    sheen_roughness_texture: Texture | None = None

    transmission: float = 0.0
    transmission_texture: Texture | None = None
    thickness: float = 0.0
    """In the mesh's own units. 0 is a thin wall, and more makes the mesh the boundary of a volume."""
    thickness_texture: Texture | None = None
    attenuation_color: ColorLike = _WHITE
    attenuation_distance: float | None = None
    """In scene units: white light has turned to `attenuation_color` after so far. None is infinity."""
    dispersion: float = 0.0

    diffuse_transmission: float = 0.0
    diffuse_transmission_texture: Texture | None = None
    diffuse_transmission_color: ColorLike = _WHITE
    diffuse_transmission_color_texture: Texture | None = None

    iridescence: float = 0.0
    iridescence_texture: Texture | None = None
    iridescence_ior: float = 1.3
    iridescence_thickness_min: float = 100.0
    iridescence_thickness_max: float = 400.0
    """In nanometres."""
    iridescence_thickness_texture: Texture | None = None

    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0
    """Degrees anticlockwise from the tangent."""
    anisotropy_texture: Texture | None = None

    _checks: ClassVar[Checks] = {
        "base_color": parse_color,
        "metallic": _fraction,
        "roughness": _fraction,
        "opacity": _fraction,
        "shading": partial(one_of, options=get_args(Shading)),
        "emissive": parse_color,
        "emissive_strength": _not_negative,
        **{f"{name}_texture": _texture for name in _CORE_MAPS},
        "normal_scale": number,
        "shininess": optional(positive),
        "light_map_strength": _not_negative,
        "occlusion_strength": _fraction,
        "alpha_mode": partial(one_of, options=get_args(AlphaMode)),
        "alpha_cutoff": _not_negative,
        "double_sided": lambda value, _: bool(value),
        "name": lambda value, _: str(value),
        "state": optional(partial(record_of, DrawState)),
        "shader": optional(surface_shader),
        **_EXTENSION_CHECKS,
    }

    @property
    def is_extended(self) -> bool:
        """Whether any extension's field has been given a value. Most materials need none of them looked at."""
        return not self.__dict__.keys().isdisjoint(_EXTENSION_CHECKS)

    @property
    def textures(self) -> dict[str, Texture]:
        """The maps that are set, by their names in `MAPS` and `CLASSIC_MAPS`."""
        given = self.__dict__
        return {name: given[field] for name, field in _MAP_FIELDS if given.get(field) is not None}


_MAP_FIELDS = [(name, f"{name}_texture") for name in (*MAPS, *CLASSIC_MAPS)]


def default_material(has_colors: bool = False) -> Material:
    """For geometry that names no material: a grey clay that shows form, or white to let vertex colours through."""
    return Material((1.0, 1.0, 1.0) if has_colors else (0.68, 0.69, 0.71), roughness=0.42)
