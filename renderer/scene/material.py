"""glTF's metallic-roughness material."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from renderer.maths.arrays import number, one_of
from renderer.maths.colour import ColorLike, parse_color
from renderer.scene.revisions import Checked
from renderer.scene.texture import Texture

Shading: TypeAlias = Literal["pbr", "unlit"]
AlphaMode: TypeAlias = Literal["auto", "opaque", "mask", "blend"]

MAPS = ("base_color", "metallic_roughness", "normal", "occlusion", "emissive")
"""Each has a field named `<map>_texture`."""


def _texture(value: Any, name: str) -> Texture | None:
    return value if value is None or isinstance(value, Texture) else Texture(value)


def _fraction(value: Any, name: str) -> float:
    return number(value, name, 0, 1)


def _not_negative(value: Any, name: str) -> float:
    return number(value, name, 0)


@dataclass(eq=False)
class Material(Checked):
    """How a surface looks. Fields may be changed at any time. Colours are sRGB, and read back as four floats."""

    base_color: ColorLike = (1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 0.5
    opacity: float = 1.0
    shading: Shading = "pbr"
    _: KW_ONLY
    emissive: ColorLike = (0.0, 0.0, 0.0)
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

    _checks: ClassVar[dict[str, Callable[[Any, str], Any]]] = {
        "base_color": parse_color,
        "metallic": _fraction,
        "roughness": _fraction,
        "opacity": _fraction,
        "shading": partial(one_of, options=get_args(Shading)),
        "emissive": parse_color,
        "emissive_strength": _not_negative,
        **{f"{name}_texture": _texture for name in MAPS},
        "normal_scale": number,
        "occlusion_strength": _fraction,
        "alpha_mode": partial(one_of, options=get_args(AlphaMode)),
        "alpha_cutoff": _not_negative,
        "double_sided": lambda value, _: bool(value),
        "name": lambda value, _: str(value),
    }

    @property
    def textures(self) -> dict[str, Texture]:
        """The maps that are set, by their names in `MAPS`."""
        return {name: texture for name in MAPS if (texture := getattr(self, f"{name}_texture")) is not None}


def default_material(has_colors: bool = False) -> Material:
    """For geometry that names no material: a grey clay that shows form, or white to let vertex colours through."""
    return Material((1.0, 1.0, 1.0) if has_colors else (0.68, 0.69, 0.71), roughness=0.42)
