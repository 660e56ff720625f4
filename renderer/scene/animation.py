"""Animations: keyframes for nodes, and for the materials, lights and cameras that they hold."""

import copy
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, float_array, numeric_array, one_of, read_only
from renderer.maths.colour import linear_from_srgb, parse_color
from renderer.maths.keyframes import Interpolation, unit_quaternions
from renderer.scene.geometry import ColorSpace
from renderer.scene.material import Material
from renderer.scene.node import Node
from renderer.scene.properties import Property, properties_of

NODE_PROPERTIES = {"translation": Property(3), "rotation": Property(4), "scale": Property(3), "visible": Property(1)}
MORPH_WEIGHTS = "morph_weights"


class Channel:
    """Keyframes for one property of a Material, or of a Node or the light or camera that it holds.

    `values` has a row for each time. A cubic's rows are three each: the slope in, the value and the slope out.
    """

    def __init__(
        self,
        target: Node | Material,
        path: str,
        times: ArrayLike,
        values: ArrayLike,
        interpolation: Interpolation = "linear",
        *,
        color_space: ColorSpace = "srgb",
    ) -> None:
        self._target, self._path, self._kind = target, path, property_at(target, path)
        one_of(interpolation, "interpolation", get_args(Interpolation))
        self._times = read_only(float_array(times, "times", (None,)))
        if len(self._times) == 0 or (self._times[1:] < self._times[:-1]).any():
            raise InputError("times must hold at least one time, and never go back")
        is_encoded = one_of(color_space, "color_space", get_args(ColorSpace)) == "srgb" and self._kind.is_color
        keys = _checked_keys(values, path, len(self._times), self._kind.width, interpolation == "cubic", is_encoded)
        if path == "rotation" and interpolation != "cubic":
            keys = unit_quaternions(keys)
        if path == "visible":
            keys, interpolation = keys[:, 1] if interpolation == "cubic" else keys, "step"
        self._values, self._interpolation = read_only(keys), interpolation

    def __repr__(self) -> str:
        return f"Channel({self._target.name!r}, {self._path!r}, {len(self._times)} {self._interpolation} keys)"

    @property
    def target(self) -> Node | Material:
        return self._target

    @property
    def path(self) -> str:
        return self._path

    @property
    def kind(self) -> Property:
        return self._kind

    @property
    def times(self) -> Array:
        return self._times

    @property
    def values(self) -> Array:
        """(K, width), or (K, 3, width) for a cubic. Colours are linear."""
        return self._values

    @property
    def interpolation(self) -> Interpolation:
        return self._interpolation

    def retargeted(self, target: Node | Material) -> "Channel":
        twin = copy.copy(self)
        twin._target = target
        return twin


def property_at(target: Node | Material, path: str) -> Property:
    if not isinstance(target, Node | Material):
        raise InputError(
            f"a channel's target must be a Node or a Material, not a {type(target).__name__}. "
            "A light, a camera or a mesh is animated through its node"
        )
    if isinstance(target, Material):
        known = properties_of(target)
    elif isinstance(path, str) and path in NODE_PROPERTIES:
        return NODE_PROPERTIES[path]
    else:
        known = NODE_PROPERTIES | properties_of(target.content)
        if count := len(target.morph_weights):
            known[MORPH_WEIGHTS] = Property(count)
            name, _, index = str(path).partition(".")
            if name == MORPH_WEIGHTS and index.isdecimal() and int(index) < count:
                return Property(1)
    return known[one_of(path, f"the path of a channel for this {type(target).__name__}", known)]


def _checked_keys(values: Any, path: str, count: int, width: int, is_cubic: bool, is_encoded: bool) -> Array:
    name, shape = f"the values of {path}", (count, 3, width) if is_cubic else (count, width)
    if is_encoded and not is_cubic and isinstance(values, list | tuple | np.ndarray):
        values = [parse_color(color, name)[:3] for color in values]
    elif path == "visible" and np.asarray(values).dtype == bool:
        values = np.asarray(values, np.float32)
    keys = numeric_array(values, name)
    if width == 1 and keys.shape == shape[:-1]:
        keys = keys[..., None]
    keys = numeric_array(keys, name, shape).astype(np.float32 if keys.dtype == np.float32 else np.float64)
    if is_encoded:
        colors = keys[:, 1] if is_cubic else keys
        colors[:] = linear_from_srgb(colors.clip(0, 1))
    return keys


class Animation:
    """Channels that play together. Of two for one property, the later counts."""

    def __init__(self, channels: Iterable[Channel], name: str = "") -> None:
        self.name = str(name)
        if not isinstance(channels, Iterable):
            raise InputError(f"channels must be a list of Channels, not a {type(channels).__name__}")
        self._channels = tuple(channels)
        if not all(isinstance(channel, Channel) for channel in self._channels):
            raise InputError("each of channels must be a Channel")
        self._duration = max([0.0, *(float(channel.times[-1]) for channel in self._channels)])

    def __repr__(self) -> str:
        return f"Animation({self.name!r}, {self._duration:g} s, {len(self._channels)} channels)"

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self._channels

    @property
    def duration(self) -> float:
        """Seconds from 0 to the last key."""
        return self._duration
