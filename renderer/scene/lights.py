"""Lights, in glTF's units. Positions and directions are relative to the node that holds the light."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from renderer.maths import arrays
from renderer.maths.colour import ColorLike, parse_color
from renderer.scene.revisions import Checked, Checks, optional

SOFTNESS = 1.0
"""A light's `softness` is its angular radius in degrees, as the lit surface sees it. The sun's is 0.27."""


def _maybe(value: Any, _: str) -> bool | None:
    """A light whose `shadows` is None casts them only at the best quality."""
    return None if value is None else bool(value)


_EMITS: Checks = {"intensity": partial(arrays.number, lowest=0), "color": parse_color}
_POINTS: Checks = {"direction": lambda value, name: tuple(arrays.direction(value, name).tolist())}
_STANDS: Checks = {
    "position": lambda value, name: tuple(arrays.float_array(value, name, (3,)).tolist()),
    "range": optional(arrays.positive),
}
_CASTS: Checks = {"shadows": _maybe, "softness": partial(arrays.number, lowest=0, highest=30)}
_cone_angle = partial(arrays.number, lowest=0, highest=90)


@dataclass(eq=False)
class AmbientLight(Checked):
    """The same radiance from every direction. A white surface under intensity 1 has radiance 1."""

    intensity: float = 1.0
    color: ColorLike = (1.0, 1.0, 1.0, 1.0)

    _checks: ClassVar[Checks] = _EMITS


@dataclass(eq=False)
class DirectionalLight(Checked):
    """Parallel light that travels along `direction`. Intensity is in lux."""

    direction: ArrayLike = (0.0, 0.0, -1.0)
    intensity: float = 1.0
    color: ColorLike = (1.0, 1.0, 1.0, 1.0)
    shadows: bool | None = None
    softness: float = SOFTNESS

    _checks: ClassVar[Checks] = _EMITS | _POINTS | _CASTS


@dataclass(eq=False)
class PointLight(Checked):
    """Light from a point. Intensity is in candela, and fades smoothly to nothing at `range` if that is set."""

    position: ArrayLike = (0.0, 0.0, 0.0)
    intensity: float = 1.0
    color: ColorLike = (1.0, 1.0, 1.0, 1.0)
    range: float | None = None
    shadows: bool | None = None
    softness: float = SOFTNESS

    _checks: ClassVar[Checks] = _EMITS | _STANDS | _CASTS


@dataclass(eq=False)
class SpotLight(Checked):
    """A point light that is full within `inner_angle` of its axis and gone at `outer_angle`, in degrees."""

    position: ArrayLike = (0.0, 0.0, 0.0)
    direction: ArrayLike = (0.0, 0.0, -1.0)
    intensity: float = 1.0
    color: ColorLike = (1.0, 1.0, 1.0, 1.0)
    inner_angle: float = 0.0
    outer_angle: float = 45.0
    range: float | None = None
    shadows: bool | None = None
    softness: float = SOFTNESS

    _checks: ClassVar[Checks] = (
        _EMITS | _STANDS | _POINTS | _CASTS | {"inner_angle": _cone_angle, "outer_angle": _cone_angle}
    )


Light = AmbientLight | DirectionalLight | PointLight | SpotLight
