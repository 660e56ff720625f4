"""The sections of a layout, which let nodes come and go at a cost that does not grow with the scene.

A new layout is one section. Nodes that are added later are batched into a new one at its end, and the items of
those that are removed stay where they are, unseen. Sections that are small beside what follows them are laid out
again with it, as in Bentley and Saxe 1980, "Decomposable Searching Problems", so there are never many.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from renderer.maths.arrays import Array

_GROWTH = 4
"""How many times as many items a section must have as those after it, to be left alone."""
_LEAST_ITEMS = 8
"""Fewer are laid out again in about the time that their own draws would take."""


class Extent(NamedTuple):
    """A place in each of a layout's lists."""

    geometries: int = 0
    pieces: int = 0
    batches: int = 0
    items: int = 0


@dataclass(eq=False)
class Section:
    start: Extent
    stop: Extent

    @property
    def items(self) -> slice:
        return slice(self.start.items, self.stop.items)


def end_of(sections: Sequence[Section]) -> Extent:
    return sections[-1].stop if sections else Extent()


def end_of_common(old: Sequence[Section], new: Sequence[Section]) -> Extent:
    return end_of([section for section, other in zip(old, new, strict=False) if section is other])


def sections_to_keep(sections: Sequence[Section], added: int) -> int:
    """How many may stay as they are, when the others are laid out with some more items."""
    total = end_of(sections).items + added
    for kept in range(len(sections), 0, -1):
        start, stop = sections[kept - 1].start.items, sections[kept - 1].stop.items
        if stop - start > max(_GROWTH * (total - stop), _LEAST_ITEMS):
            return kept
    return 0


class Columns:
    """Arrays with room to grow, so that replacing their last rows seldom copies the others."""

    def __init__(self) -> None:
        self._stores: dict[str, Array] = {}

    def spliced(self, name: str, kept: int, tail: Array) -> Array:
        """The column's first `kept` rows, and then `tail`. It may overwrite what was last returned."""
        if not kept:
            self._stores[name] = tail
            return tail
        store, length = self._stores[name], kept + len(tail)
        if length > len(store):
            self._stores[name] = np.empty_like(store, shape=(length + length // 8, *store.shape[1:]))
            self._stores[name][:kept] = store[:kept]
        self._stores[name][kept:length] = tail
        return self._stores[name][:length]
