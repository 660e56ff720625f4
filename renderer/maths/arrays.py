"""Turning what callers pass into arrays and numbers, with errors that name the argument."""

import math
import operator
from collections.abc import Collection
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from renderer.errors import InputError

Array: TypeAlias = NDArray[Any]
Size: TypeAlias = tuple[int, int]
Option = TypeVar("Option")


class _HandedOver(np.ndarray[Any, Any]):
    pass


def handed_over(array: Array) -> Array:
    """Marks an array that its maker will never change, so that whoever keeps it needs no copy."""
    return array.view(_HandedOver)


def kept(array: Array, dtype: DTypeLike, given: object) -> Array:
    """`array`, which was made from what a caller has `given`, packed and safe from that caller's later edits."""
    return array.astype(dtype, order="C", copy=not (type(given) is _HandedOver and array.flags.aligned))


def as_array(value: ArrayLike, name: str) -> Array:
    try:
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def numeric_array(value: ArrayLike, name: str, shape: tuple[int | None, ...] | None = None) -> Array:
    """`value` as an array of finite numbers, not copied. None in `shape` stands for any length."""
    array = as_array(value, name)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} must hold numbers, not {array.dtype if array.ndim else repr(value)}")
    if shape is not None:
        if array.shape == (0,) and shape[0] is None:
            array = array.reshape([length or 0 for length in shape])
        if not _has_shape(array, shape):
            wanted = str(tuple("N" if length is None else length for length in shape)).replace("'", "")
            raise InputError(f"{name} must have shape {wanted}, not {array.shape}")
    if array.dtype.kind == "f" and not all_finite(array):
        row = f" in row {np.argwhere(~np.isfinite(array))[0, 0]}" if array.ndim > 1 else ""
        raise InputError(f"{name} holds NaN or infinity{row}")
    return array


def _has_shape(array: Array, shape: tuple[int | None, ...]) -> bool:
    if len(shape) == array.ndim == 2:  # Nearly every call, and four times as quick as the general test.
        return shape[0] in (None, len(array)) and shape[1] in (None, array.shape[1])
    return array.ndim == len(shape) and all(n in (None, found) for n, found in zip(shape, array.shape, strict=True))


def all_finite(array: Array) -> bool:
    """A file may hold thousands of small arrays, and `all` takes longer to start than this takes to finish."""
    return bool(np.count_nonzero(np.isfinite(array)) == array.size)


def float_array(value: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    """A float64 copy of `value`."""
    return numeric_array(value, name, shape).astype(np.float64, order="C")


def vector(value: ArrayLike, name: str) -> list[float]:
    """Three finite numbers. A camera is made for every frame, so the usual kinds of argument go round numpy."""
    items: Any = value.tolist() if type(value) is np.ndarray else value
    is_plain = type(items) in (list, tuple) and len(items) == 3 and {*map(type, items)} <= {float, int}
    if is_plain and all(-1e18 < each < 1e18 for each in items):
        return [*map(float, items)]
    return float_array(value, name, (3,)).tolist()  # type: ignore[no-any-return]


def index_array(value: ArrayLike, name: str, shape: tuple[int | None, ...], count: int) -> Array:
    """`value` as int32 to keep, whose entries must be rows of an array that has `count` of them."""
    array = numeric_array(value, name, shape)
    if array.size:
        if array.dtype.kind == "f":
            raise InputError(f"{name} must hold integers, not {array.dtype}")
        lowest, highest = 0 if array.dtype.kind == "u" else array.min(), array.max()
        if lowest < 0 or highest >= count:
            raise InputError(f"{name} holds the index {lowest if lowest < 0 else highest}, but there are {count} rows")
    return kept(array.view(np.int32) if array.dtype == np.uint32 else array, np.int32, value)


def direction(value: ArrayLike, name: str) -> Array:
    """`value` as a unit vector."""
    x, y, z = vector(value, name)
    if (length := math.hypot(x, y, z)) == 0:
        raise InputError(f"{name} must not be the zero vector")
    return np.array((x / length, y / length, z / length))


def number(value: Any, name: str, lowest: float = -math.inf, highest: float = math.inf) -> float:
    """A finite float in a closed range."""
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not (math.isfinite(result) and lowest <= result <= highest):
        limits = f" from {lowest:g} to {highest:g}" if highest < math.inf else f" of at least {lowest:g}"
        raise InputError(f"{name} must be a finite number{limits if lowest > -math.inf else ''}, not {value!r}")
    return result


def positive(value: Any, name: str) -> float:
    result = number(value, name)
    if result <= 0:
        raise InputError(f"{name} must be greater than 0, not {value!r}")
    return result


def whole_number(value: Any, name: str, lowest: int, highest: int = 2**31 - 1) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be an integer, not {value!r}") from None
    if not lowest <= result <= highest:
        raise InputError(f"{name} must be from {lowest} to {highest}, not {result}")
    return result


def image_size(value: Any) -> Size:
    try:
        width, height = value
    except (TypeError, ValueError):
        raise InputError(f"size must be (width, height), not {value!r}") from None
    return whole_number(width, "size's width", 1), whole_number(height, "size's height", 1)


def one_of(value: Option, name: str, options: Collection[Option]) -> Option:
    if isinstance(value, np.ndarray) or value not in tuple(options):
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def read_only(array: Array) -> Array:
    """A view that refuses writes. An edit made behind a revision's back would never reach the picture."""
    view = array.view()
    view.flags.writeable = False
    return view


def concatenated_ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each pair, end to end."""
    ends = np.cumsum(counts)
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - (ends - counts), counts))
