"""The colour and opacity that each of a volume's values has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, one_of
from renderer.maths.grids import value_array
from renderer.scene.color_maps import ColorMap, Window, checked_stops, checked_window, in_order, interpolated
from renderer.scene.revisions import Checked, Checks

PRESETS = {
    "ct": (
        (-600, "#c98d6e", 0), (-400, "#dba68a", 0.05), (-200, "#dba68a", 0), (130, "#b5402f", 0),
        (250, "#e0b08a", 0.2), (500, "#f2e6cf", 0.7), (1500, "#ffffff", 0.85),
    ),
    "ct-bone": ((150, "#a8553a", 0), (300, "#e3c39d", 0.35), (600, "#f2e6cf", 0.75), (1500, "#ffffff", 0.85)),
    "ct-skin": ((-600, "#c98d6e", 0), (-300, "#e0ac90", 0.8), (100, "#c2604c", 0.85), (500, "#f2e6cf", 0.85)),
    "ct-muscle": ((-30, "#7a1f1a", 0), (40, "#b5402f", 0.25), (150, "#d9805f", 0.5), (400, "#f2e6cf", 0.85)),
    "ct-vessels": ((110, "#6e0f0f", 0), (200, "#cc2a1f", 0.45), (380, "#e8785a", 0.7), (600, "#f7f0e1", 0.85)),
    "ct-lung": ((-930, "#2f5f9e", 0), (-800, "#5f9fd0", 0.01), (-600, "#f0b9a8", 0.08), (-400, "#ffffff", 0)),
}  # fmt: skip
"""Rows of Hounsfield units, colour and opacity."""


def _colors(value: Any, name: str) -> Any:
    """A name stays one, and anything else becomes (place, colour) pairs."""
    stops = checked_stops(value, name)
    return value if isinstance(value, str) else tuple((place, tuple(color)) for place, *color in stops.tolist())


def _opacities(value: Any, name: str) -> tuple[tuple[float, ...], ...]:
    if isinstance(value, int | float):
        value = [value]
    points = value_array(value, name)
    if points.ndim == 1:
        points = np.column_stack([np.linspace(0, 1, len(points)), points])
    return tuple(map(tuple, in_order(float_array(points, name, (None, 2)), name).tolist()))


@dataclass(eq=False)
class TransferFunction(Checked):
    """Colours and opacities over a window of values. Fields may be changed at any time.

    `colors` is as for a ColorMap. `opacities` is a list of (place, opacity), or of opacities that are evenly
    spread; it reads back as the former. Places run from 0 to 1 across `window`, and past it the ends hold.
    """

    colors: Any = "viridis"
    opacities: Any = ((0.0, 0.0), (1.0, 1.0))
    window: Window = (0.0, 1.0)

    _checks: ClassVar[Checks] = {
        "colors": _colors,
        "opacities": _opacities,
        "window": checked_window,
    }

    @classmethod
    def from_points(cls, points: Iterable[tuple[float, Any, float]]) -> "TransferFunction":
        """From rows of (value, colour, opacity), in the data's own units."""
        try:
            given, colors, opacities = zip(*points, strict=True)
        except (TypeError, ValueError):
            raise InputError("points must be a list of (value, colour, opacity)") from None
        values = float_array(given, "the points' values", (None,))
        low, high = checked_window((values.min(), values.max()), "the range of the points' values")
        places = ((values - low) / (high - low)).tolist()
        return cls(list(zip(places, colors, strict=True)), list(zip(places, opacities, strict=True)), (low, high))

    @classmethod
    def preset(cls, name: str) -> "TransferFunction":
        """One for CT scans in Hounsfield units: "ct", "ct-bone", "ct-skin", "ct-muscle", "ct-vessels" or "ct-lung"."""
        return cls.from_points(PRESETS[one_of(name, "preset", PRESETS)])

    @property
    def color_map(self) -> ColorMap:
        return ColorMap(self.colors, self.window)

    def __call__(self, values: ArrayLike) -> Array:
        """Floats with a last axis of four: the sRGB colour, and the opacity."""
        curves = checked_stops(self.colors, "colors"), np.array(self.opacities)
        return np.concatenate([interpolated(points, self.window, values) for points in curves], axis=-1)
