"""From numbers to colours."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, one_of, read_only
from renderer.maths.colour import linear_from_srgb, parse_color
from renderer.maths.grids import finite_range, value_array
from renderer.scene.geometry import Geometry
from renderer.scene.material import Material
from renderer.scene.named_colors import NAMED_COLORS
from renderer.scene.texture import Texture

Window = tuple[float, float]
Painted = TypeVar("Painted", bound=Geometry)
_TEXELS = 1024
_MISSING = (0.5, 0.5, 0.5)


def checked_window(value: Any, name: str) -> Window:
    low, high = float_array(value, name, (2,)).tolist()
    if low >= high:
        raise InputError(f"{name} must be (low, high) with low below high, not {value!r}")
    return low, high


def window_around(low: float, high: float) -> Window:
    """Values that are all the same get a window that reaches to zero, or else to one."""
    return (low, high) if low < high else (min(low, 0.0), max(low, 0.0)) if low else (0.0, 1.0)


def checked_stops(value: Any, name: str) -> Array:
    """(N, 4) rows of a place from 0 to 1 and an sRGB colour, from any form that a ColorMap's `colors` takes."""
    if isinstance(value, str):
        base = one_of(value.removesuffix("_r"), name, NAMED_COLORS)
        value = np.frombuffer(bytes.fromhex(NAMED_COLORS[base]), np.uint8).reshape(-1, 3)[:: 1 if base == value else -1]
    if not isinstance(value, list | tuple | np.ndarray) or np.isscalar(value) or len(value) == 0:
        raise InputError(f"{name} must be a colour map's name, a list of colours, or a list of (place, colour)")
    if all(isinstance(stop, list | tuple) and len(stop) == 2 for stop in value):
        places, value = float_array([stop[0] for stop in value], name, (None,)), [stop[1] for stop in value]
    else:
        places = np.linspace(0, 1, len(value))
    return in_order(np.column_stack([places, [parse_color(color, name)[:3] for color in value]]), name)


def in_order(points: Array, name: str) -> Array:
    """Control points, sorted by their places. Two at one place make a step, and keep their order."""
    if len(points) == 0 or points.min() < 0 or points.max() > 1:
        raise InputError(f"{name} needs at least one point, and numbers from 0 to 1: places are shares of the window")
    return read_only(points[np.argsort(points[:, 0], kind="stable")])


def interpolated(points: Array, window: Window, values: ArrayLike) -> Array:
    """The control points' other columns at each value. Past the ends, the end's own."""
    places = (np.asarray(values, np.float64) - window[0]) / (window[1] - window[0])
    return np.stack([np.interp(places, points[:, 0], column) for column in points.T[1:]], axis=-1)


@dataclass(frozen=True, eq=False)
class ColorMap:
    """Colours spread over a window of values, and mixed in sRGB.

    `colors` is a name such as "viridis" ("viridis_r" runs backwards), a list of colours, or a list of
    (place, colour), where places run from 0 to 1 across the window.
    """

    colors: Any = "viridis"
    window: Window = (0.0, 1.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "window", checked_window(self.window, "window"))
        checked_stops(self.colors, "colors")

    @classmethod
    def fitting(cls, values: ArrayLike, colors: Any = "viridis") -> "ColorMap":
        """One whose window runs from the least of the values to the greatest."""
        return cls(colors, window_around(*finite_range(value_array(values, "values"))))

    def __call__(self, values: ArrayLike) -> Array:
        """uint8 sRGB, with a last axis of three. NaN is grey."""
        table = np.rint(255 * np.vstack([self._ramp(), _MISSING])).astype(np.uint8)
        rows = np.rint(self._places(values).clip(0, 1) * (_TEXELS - 1))
        return np.asarray(table.take(np.nan_to_num(rows, nan=_TEXELS).astype(np.intp), axis=0))

    def paint(self, geometry: Painted, values: ArrayLike, **material: Any) -> Painted:
        """A copy of a mesh, points or lines, coloured by a value for each vertex, or for each face.

        Across a face it is the value that is interpolated, so that every colour shown is one of the map's.
        The keywords are for its new Material.
        """
        if not isinstance(geometry, Geometry):
            raise InputError(f"geometry must be a Mesh, Points or Lines, not a {type(geometry).__name__}")
        places, counts = self._places(values), {len(geometry.positions), geometry.element_count}
        if places.ndim != 1 or len(places) not in counts:
            raise InputError(f"values must have {' or '.join(map(str, counts))} entries, not shape {places.shape}")
        is_blended = len(places) == len(geometry.positions) and geometry.corners_per_element > 1
        if not is_blended or not np.isfinite(places).all():
            painted = geometry.with_material(Material(**material))
            painted.update(colors=self(values) if geometry.color_space == "srgb" else _linear(self(values)))
            return painted
        ramp = Texture(self._ramp()[None], wrap="clamp", mip_filter=None)
        painted = geometry.with_material(Material(**material, base_color_texture=ramp))
        uvs = np.column_stack([(places * (_TEXELS - 1) + 0.5) / _TEXELS, np.zeros(len(places))])
        painted.update(uvs=uvs, colors=None if geometry.colors is None else "white")
        return painted

    def _places(self, values: ArrayLike) -> Array:
        low, high = self.window
        return np.asarray((value_array(values, "values").astype(np.float64) - low) / (high - low))

    def _ramp(self) -> Array:
        return interpolated(checked_stops(self.colors, "colors"), (0, 1), np.linspace(0, 1, _TEXELS))


def _linear(colors: Array) -> Array:
    return linear_from_srgb(colors / 255)
