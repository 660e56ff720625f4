"""Posing a table of nodes at a time, with one numpy step for each kind of channel."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, whole_number
from renderer.maths.decomposition import turns_and_scales
from renderer.maths.keyframes import Curves
from renderer.maths.transforms import rotations_from_quaternions
from renderer.scene.animation import MORPH_WEIGHTS, NODE_PROPERTIES, Animation, Channel, property_at
from renderer.scene.material import Material
from renderer.scene.node import Node, row_in_copy
from renderer.scene.properties import Property, field_values, with_fields
from renderer.scene.table import NodeTable

AnimationKey = Animation | str | int


def chosen_animations(
    animations: Sequence[Animation], keys: AnimationKey | Sequence[AnimationKey] | None
) -> tuple[Animation, ...]:
    """None is the first animation, if there is one."""
    if keys is None:
        return tuple(animations[:1])
    # Reversed, so that of two with one name the first is found.
    by_key = {key: animation for animation in reversed(animations) for key in (animation, animation.name)}
    chosen = []
    for key in keys if isinstance(keys, list | tuple) else [keys]:
        if isinstance(key, str | Animation):
            found = by_key.get(key)
        else:
            number = whole_number(key, "animation", 0)
            found = animations[number] if number < len(animations) else None
        if found is None:
            known = ", ".join(f"{index} ({animation.name!r})" for index, animation in enumerate(animations))
            raise InputError(f"the scene has no animation {key!r}; it has {known or 'none'}")
        chosen.append(found)
    return tuple(chosen)


def posed_table(table: NodeTable, animations: tuple[Animation, ...], time: float) -> NodeTable:
    """A copy of the table, with the values that the animations have at this time."""
    # Equal poses get equal revisions, so drawing one again uploads nothing.
    posed = table.copy((table.revision, animations, time) if animations else table.revision)
    if animations:
        table.of_structure(animations, lambda: _Player(table, animations)).play(table, posed, time)
    return posed


class _Track(NamedTuple):
    """Channels that differ only in their targets and keys."""

    path: str
    kind: Property
    curves: Curves
    places: Any
    """Where each curve's values go: an array of places in a column, or a list of rows or materials."""


class _Player:
    """Animations, bound to the rows of one structure."""

    def __init__(self, table: NodeTable, animations: Sequence[Animation]) -> None:
        latest: dict[tuple[Any, str], Channel] = {}
        for channel in (channel for animation in animations for channel in animation.channels):
            if (target := _target_in(table, channel)) is not None:
                latest[target, channel.path] = channel
        self._reshaped = np.array(sorted({row for row, path in latest if path in ("rotation", "scale")}), np.intp)
        groups: dict[tuple[str, Property, Any], list[tuple[Any, Channel]]] = {}
        for (target, path), channel in latest.items():
            name, _, index = path.partition(".")
            if name == MORPH_WEIGHTS:
                path, target = name, table.weight_span(target).start + int(index or 0) + np.arange(channel.kind.width)
            groups.setdefault((path, channel.kind, channel.interpolation), []).append((target, channel))
        self._tracks = []
        for (path, kind, interpolation), members in groups.items():
            places, channels = zip(*members, strict=True)
            curves = Curves(
                [c.times for c in channels], [c.values for c in channels], interpolation, path == "rotation"
            )
            self._tracks.append(_Track(path, kind, curves, self._places(path, places)))
        self._rest: tuple[object, Array, Array] | None = None
        self._extremes = _material_extremes(latest)

    def _places(self, path: str, targets: Sequence[Any]) -> Any:
        if path in ("rotation", "scale"):
            return self._reshaped.searchsorted(targets)
        return np.array(targets) if path in NODE_PROPERTIES or path == MORPH_WEIGHTS else targets

    def play(self, table: NodeTable, posed: NodeTable, time: float) -> None:
        rest = self._rest
        if rest is None or rest[0] != table.revision:
            rest = self._rest = table.revision, *turns_and_scales(table.matrices[self._reshaped, :3, :3])
        turns, scales = rest[1].copy(), rest[2].copy()
        fields: dict[Any, dict[str, Any]] = {}
        for path, kind, curves, places in self._tracks:
            samples = curves.at(time)
            if path == "translation":
                posed.matrices[places, :3, 3] = samples
            elif path == "rotation":
                turns[places] = rotations_from_quaternions(samples)
            elif path == "scale":
                scales[places] = samples
            elif path == "visible":
                posed.visible[places] = samples[:, 0] != 0
            elif path == MORPH_WEIGHTS:
                posed.weights[places] = samples
            else:
                for target, value in zip(places, field_values(samples, kind), strict=True):
                    fields.setdefault(target, {})[path] = value
        posed.matrices[self._reshaped, :3, :3] = turns * scales[:, None]
        for target, values in fields.items():
            if isinstance(target, Material):
                posed.posed_materials[target] = with_fields(table.posed_materials.get(target, target), values)
            else:
                posed.contents[target] = with_fields(table.contents[target], values)
        if self._extremes:
            posed.material_extremes = table.material_extremes | self._extremes


def _target_in(table: NodeTable, channel: Channel) -> int | Material | None:
    """A material or a row. None if the node has gone, or no longer holds what the channel was made for."""
    if isinstance(channel.target, Material):
        return channel.target
    row = row_in_copy(table, channel.target)
    try:
        return row if row is not None and property_at(Node(table, row), channel.path) == channel.kind else None
    except InputError:
        return None


def _material_extremes(channels: dict[tuple[Any, str], Channel]) -> dict[Material, dict[str, Any]]:
    """For each animated field, a value that no shader variant takes for granted, as it might 0, 1 or the default."""
    extremes: dict[Material, dict[str, Any]] = {}
    for (target, path), channel in channels.items():
        if isinstance(target, Material):
            kind = channel.kind
            keys = channel.values[:, 1] if channel.interpolation == "cubic" else channel.values
            lowest, highest = (
                keys.clip(kind.lowest, kind.highest).min(axis=0),
                keys.max(axis=0).clip(None, kind.highest),
            )
            between = lowest + 0.618 * (highest - lowest) + 1e-3 * (np.arange(kind.width) * (highest > lowest))
            extremes.setdefault(target, {})[path] = field_values(between[None], kind)[0]
    return extremes
