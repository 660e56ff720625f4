"""Values on a grid, drawn as a cloud, a projection or a surface."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import (
    Array,
    direction,
    float_array,
    number,
    numeric_array,
    one_of,
    positive,
    read_only,
    whole_number,
)
from renderer.maths.bounds import bounds_of
from renderer.maths.grids import histogram, value_array
from renderer.scene.color_maps import ColorMap, Window, checked_window, window_around
from renderer.scene.geometry import Mesh
from renderer.scene.named_colors import NAMED_COLORS
from renderer.scene.revisions import Check, Revised, optional
from renderer.scene.survey import Survey
from renderer.scene.transfer import PRESETS, TransferFunction

Mode: TypeAlias = Literal["composite", "maximum", "average", "first"]
Method: TypeAlias = Literal["raycast", "slices", "splats"]
MODES, METHODS = get_args(Mode), get_args(Method)
_MOST_INDEX = 2**22
"""Past this, float32 cannot place a voxel."""


def _field(name: str, check: Check, doc: str) -> Any:
    def set_value(voxels: "Voxels", value: Any) -> None:
        vars(voxels)[name] = check(value, name)
        voxels._mark_edited()

    return property(lambda voxels: vars(voxels)[name], set_value, doc=doc)


def checked_spacing(value: Any, name: str, axes: int = 3) -> tuple[float, ...]:
    lengths = float_array(np.full(axes, value) if isinstance(value, int | float | np.number) else value, name, (axes,))
    return tuple(positive(length, f"each of {name}") for length in lengths.tolist())


class Voxels(Revised):
    """What dense and sparse volumes share. Fields may be changed at any time."""

    mode: Mode = "composite"
    method: Method = "splats"
    spacing = _field("spacing", checked_spacing, "The distance between samples along each axis.")
    shaded = _field("shaded", lambda value, _: bool(value), "Whether it is lit where its values change.")
    opacity_distance = _field(
        "opacity_distance", optional(positive), "The thickness that has the transfer function's opacity."
    )
    _values: Array
    index_bounds: Array
    """(2, 3): the box that is drawn, in indices."""

    def _set_look(self, transfer: Any, window: Any, shaded: bool, opacity_distance: float | None, name: str) -> None:
        self.name, self.shaded, self.opacity_distance, self.transfer = str(name), shaded, opacity_distance, transfer
        if window is not None:
            self.transfer = replace(self.transfer, window=checked_window(window, "window"))

    def _hold(self, values: Array) -> None:
        """Keep a copy, in the same order in memory, with NaN for all that is not finite."""
        kind = np.promote_types(values.dtype, np.float32) if values.dtype.kind == "f" else values.dtype
        self._values = values.astype(kind.newbyteorder("="), order="F" if np.isfortran(values) else "C")
        if kind.kind == "f":
            self._values[np.isinf(self._values)] = np.nan
        self.survey, self.data_token = Survey(self._values), object()
        """The token is replaced when the values are."""
        self._mark_edited()

    @property
    def bounds(self) -> Array:
        """The lowest and highest corner, (2, 3)."""
        return read_only(self.index_bounds * self.spacing)

    @property
    def layer(self) -> float:
        """`opacity_distance`, or by default the least spacing."""
        return float(self.opacity_distance or min(self.spacing))

    @property
    def range(self) -> tuple[float, float]:
        """The least and the greatest value."""
        return self.survey.range

    @property
    def transfer(self) -> TransferFunction:
        """Set it to a TransferFunction, to the name of a preset or a colour map, or to None.

        For None or a colour map, each mode has its own, which is chosen from the values when it is first needed.
        """
        if isinstance(self._given, TransferFunction):
            return self._given
        if self.mode not in self._chosen:
            chosen = self.survey.transfer(self.mode, float(np.ptp(self.bounds[:, 0])) / self.layer)
            self._chosen[self.mode] = chosen if self._given is None else replace(chosen, colors=self._given)
        return self._chosen[self.mode]

    @transfer.setter
    def transfer(self, value: TransferFunction | str | None) -> None:
        if isinstance(value, str):
            one_of(value.removesuffix("_r"), "transfer", (*PRESETS, *NAMED_COLORS))
        elif not isinstance(value, TransferFunction | None):
            raise InputError(f"transfer must be a TransferFunction, a name or None, not a {type(value).__name__}")
        is_preset = isinstance(value, str) and value.removesuffix("_r") in PRESETS
        self._given = TransferFunction.preset(str(value)) if is_preset else value
        self._chosen: dict[str, TransferFunction] = {}
        self._mark_edited()

    def histogram(self, bins: int = 256, window: Window | None = None) -> tuple[Array, Array]:
        """The counts, and the `bins + 1` edges, over `window` or else the whole range."""
        limits = window_around(*self.range) if window is None else checked_window(window, "window")
        return histogram(self._values, whole_number(bins, "bins", 1, 2**16), *limits)


class Volume(Voxels):
    """`array[i, j, k]` is the sample at `(i, j, k) * spacing`. NaN is empty space.

    The volume ends at its outermost samples. `method` is for the composite mode, and the others always cast rays.
    """

    mode = _field("mode", partial(one_of, options=MODES), "composite, maximum, average or first.")
    method = _field("method", partial(one_of, options=METHODS), "raycast, slices or splats.")
    step = _field("step", optional(partial(number, lowest=0.02, highest=16)), "Voxels between a ray's samples.")
    _level: float | None

    def __init__(
        self,
        array: ArrayLike,
        spacing: ArrayLike = (1, 1, 1),
        mode: Mode = "composite",
        *,
        transfer: TransferFunction | str | None = None,
        window: Window | None = None,
        level: float | None = None,
        method: Method = "raycast",
        step: float | None = None,
        shaded: bool = True,
        opacity_distance: float | None = None,
        name: str = "",
    ) -> None:
        self.spacing, self.mode, self.method, self.step, self.level = spacing, mode, method, step, level
        self.update(array)
        self._set_look(transfer, window, shaded, opacity_distance, name)

    def __repr__(self) -> str:
        return f"Volume({self.name!r}, {'x'.join(map(str, self._values.shape))} {self._values.dtype}, {self.mode})"

    @property
    def array(self) -> Array:
        return read_only(self._values)

    @property
    def level(self) -> float:
        """The value whose surface the mode "first" shows. Set it to None to have it chosen from the values."""
        if self._level is None:
            self._level = self.survey.level
        return self._level

    @level.setter
    def level(self, value: float | None) -> None:
        self._level = None if value is None else number(value, "level")
        self._mark_edited()

    def update(self, array: ArrayLike) -> None:
        """Replace the values. A transfer function or level that has been used stays, so that a series is alike."""
        values = value_array(array, "array")
        if values.ndim != 3 or values.size == 0:
            raise InputError(f"a volume's array must have three axes and some values, not shape {values.shape}")
        # A lone layer has no second one to end at, and is one voxel thick.
        margins = (np.array(values.shape) == 1) / 2
        self.index_bounds = np.array([0 - margins, np.subtract(values.shape, 1) + margins])
        self._hold(values)

    def slice(
        self, point: ArrayLike | None = None, normal: ArrayLike = (0, 0, 1), color_map: ColorMap | None = None
    ) -> Mesh:
        """The cut through `point` (the middle by default), as an unlit, textured mesh in the volume's own space.

        It is grey over the values' usual range unless `color_map` is given. A plane that misses gives no faces.
        """
        from renderer.scene.slicing import slice_mesh

        if not isinstance(color_map, ColorMap | None):
            raise InputError(f"color_map must be a ColorMap or None, not a {type(color_map).__name__}")
        through = self.bounds.mean(axis=0) if point is None else float_array(point, "point", (3,))
        colors = color_map or ColorMap("gray", self.survey.window)
        return slice_mesh(
            self._values, np.array(self.spacing), self.bounds, through, direction(normal, "normal"), colors
        )


class SparseVolume(Voxels):
    """`values[n]` is the sample at `indices[n] * spacing`, and all else is empty. It is drawn as splats."""

    def __init__(
        self,
        indices: ArrayLike,
        values: ArrayLike,
        spacing: ArrayLike = (1, 1, 1),
        *,
        transfer: TransferFunction | str | None = None,
        window: Window | None = None,
        shaded: bool = True,
        opacity_distance: float | None = None,
        name: str = "",
    ) -> None:
        self.spacing = spacing
        self.update(indices, values)
        self._set_look(transfer, window, shaded, opacity_distance, name)

    def __repr__(self) -> str:
        return f"SparseVolume({self.name!r}, {len(self._values)} voxels)"

    @property
    def indices(self) -> Array:
        return read_only(self._indices)

    @property
    def values(self) -> Array:
        return read_only(self._values)

    def update(self, indices: ArrayLike, values: ArrayLike) -> None:
        places, given = numeric_array(indices, "indices", (None, 3)), value_array(values, "values")
        if places.dtype.kind == "f" or len(places) == 0 or given.shape != (len(places),):
            raise InputError("indices must be (N, 3) integers and values (N,) numbers, with N at least 1")
        lowest, highest = bounds_of(places)
        if (highest - lowest).max() >= _MOST_INDEX:
            raise InputError(f"indices may span at most {_MOST_INDEX:,} along an axis")
        self._indices, self.index_bounds = places.astype(np.int64), np.array([lowest - 0.5, highest + 0.5])
        self._hold(given)
