"""The fixed-function state that a material is drawn with."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from renderer.errors import InputError, did_you_mean
from renderer.maths.arrays import float_array, number, one_of, positive, whole_number
from renderer.maths.colour import ColorLike, Rgba, parse_color
from renderer.scene.revisions import Check, Checks

Comparison: TypeAlias = Literal[
    "less", "less_equal", "equal", "not_equal", "greater_equal", "greater", "always", "never"
]
StencilAction: TypeAlias = Literal[
    "keep", "zero", "replace", "increment", "decrement", "invert", "increment_wrap", "decrement_wrap"
]
BlendMode: TypeAlias = Literal["alpha", "premultiplied", "add", "subtract", "multiply", "screen", "min", "max"]
Polygon: TypeAlias = Literal["fill", "wireframe", "points"]
Planes: TypeAlias = tuple[tuple[float, ...], ...]
Rectangle: TypeAlias = tuple[int, int, int, int]
Record = TypeVar("Record")
MOST_CLIP_PLANES = 8


def checked_planes(value: Any, name: str = "clip_planes") -> Planes:
    if isinstance(value, list | tuple) and not value:
        return ()
    planes = float_array(value, name, (None, 4))
    if len(planes) > MOST_CLIP_PLANES or not planes[:, :3].any(axis=1).all():
        raise InputError(f"{name} must be at most {MOST_CLIP_PLANES} rows of (a, b, c, d), with a, b or c not 0")
    return tuple(map(tuple, planes.tolist()))


def checked_caps(value: Any, name: str = "caps") -> Rgba | bool:
    return value if isinstance(value, bool) else parse_color(value, name)


def checked_rectangle(value: Any, name: str) -> Rectangle:
    float_array(value, f"{name} (x, y, width, height)", (4,))
    x, y, width, height = value
    corner = (whole_number(each, f"{name}'s corner", -(2**24), 2**24) for each in (x, y))
    return *corner, *(whole_number(each, f"{name}'s size", 1, 2**24) for each in (width, height))  # type: ignore[return-value]


def checked_switch(value: Any, name: str) -> bool:
    return bool(one_of(value, name, (False, True)))


def record_of(kind: type[Record], value: Any, name: str) -> Record:
    """An instance of a dataclass, which may be given as a dict of its fields."""
    if isinstance(value, kind):
        return value
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a {kind.__name__}, or a dict of its fields, not {value!r}")
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for key in value:
        if key not in known:
            raise InputError(f"{name} has no {key!r}; it has {', '.join(known)}.{did_you_mean(key, known)}")
    return kind(**value)


def check_fields(record: object, checks: Mapping[str, Check]) -> None:
    """For a frozen dataclass. A field whose default is None may be None."""
    for name, check in checks.items():
        if (value := getattr(record, name)) is not None or getattr(type(record), name) is not None:
            object.__setattr__(record, name, check(value, name))


def _among(*options: Any) -> Check:
    return partial(one_of, options=options)


@dataclass(frozen=True)
class Stencil:
    """A fragment passes if `reference` compares so with the stored byte. Each frame starts with zeros."""

    test: Comparison = "always"
    reference: int = 0
    _: KW_ONLY
    on_pass: StencilAction = "keep"
    on_fail: StencilAction = "keep"
    on_depth_fail: StencilAction = "keep"
    read_mask: int = 255
    write_mask: int = 255

    def __post_init__(self) -> None:
        actions = dict.fromkeys(("on_pass", "on_fail", "on_depth_fail"), _among(*get_args(StencilAction)))
        numbers = dict.fromkeys(("reference", "read_mask", "write_mask"), partial(whole_number, lowest=0, highest=255))
        check_fields(self, {"test": _among(*get_args(Comparison)), **actions, **numbers})


@dataclass(frozen=True, kw_only=True)
class DrawState:
    """An immutable value. Where a field is None, the material or the settings decide."""

    cull: Literal["none", "back", "front"] | None = None
    front_face: Literal["ccw", "cw"] = "ccw"
    polygon: Polygon = "fill"
    point_size: float = 3.0
    interpolation: Literal["perspective", "affine"] = "perspective"
    clip_planes: Planes = ()
    """They cut as well as those of the settings."""
    caps: ColorLike | bool | None = None
    fog: bool = True
    casts_shadows: bool | None = None

    order: int = 0
    depth_test: Comparison = "less"
    """Less is nearer."""
    depth_write: bool | None = None
    depth_bias: float = 0.0
    """A share of the depth, which a negative one takes away."""
    slope_bias: float = 0.0
    """As much again as the depth changes over this many pixels."""
    stencil: Stencil | None = None
    back_stencil: Stencil | None = None
    """For back faces, where they differ."""
    scissor: Rectangle | None = None
    """x, y, width and height, in pixels from the picture's top-left corner."""
    blend: BlendMode | None = None
    color_write: bool = True

    def __post_init__(self) -> None:
        check_fields(self, _CHECKS)

    @cached_property
    def is_ordered(self) -> bool:
        """Whether the picture depends on when it is drawn, so that it cannot be reordered or peeled."""
        return any(getattr(self, name) != getattr(DrawState, name) for name in _ORDERING_FIELDS)

    @property
    def goes_among_layers(self) -> bool:
        """Whether it can be drawn in slices of depth, each by itself, and laid under what is nearer."""
        leaves_a_mark = self.depth_write or self.stencil or self.back_stencil
        is_in_its_place = self.order == 0 and self.depth_test in ("less", "less_equal")
        return self.blend in ("alpha", "premultiplied", "add") and is_in_its_place and not leaves_a_mark

    @property
    def blocks_light(self) -> bool:
        """Masks, reflections, overlays and glows are no solid things."""
        if self.casts_shadows is not None:
            return self.casts_shadows
        is_masked = self.stencil is not None and self.stencil.test != "always"
        is_overlay = self.depth_test not in ("less", "less_equal")
        return self.color_write and not is_masked and not is_overlay and self.blend in (None, "alpha", "premultiplied")


_ORDERING_CHECKS: Checks = {
    "order": partial(whole_number, lowest=-(2**31)),
    "depth_test": _among(*get_args(Comparison)),
    "depth_write": checked_switch,
    "depth_bias": partial(number, lowest=-0.5, highest=0.5),
    "slope_bias": number,
    "stencil": partial(record_of, Stencil),
    "back_stencil": partial(record_of, Stencil),
    "scissor": checked_rectangle,
    "blend": _among(*get_args(BlendMode)),
    "color_write": checked_switch,
}
_ORDERING_FIELDS = tuple(_ORDERING_CHECKS)
_CHECKS: Checks = {
    "cull": _among("none", "back", "front"),
    "front_face": _among("ccw", "cw"),
    "polygon": _among(*get_args(Polygon)),
    "point_size": positive,
    "interpolation": _among("perspective", "affine"),
    "clip_planes": checked_planes,
    "caps": checked_caps,
    "fog": checked_switch,
    "casts_shadows": checked_switch,
    **_ORDERING_CHECKS,
}
