"""Objects that place other objects. A few lines of them can stand for endless nodes, or for billions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from renderer.formats.faults import FormatError

Key = TypeVar("Key", bound=Hashable)

MOST_COPIES = 2**20
"""How many more nodes a file may stand for than it writes out."""


def check_expansion(children: Mapping[Key, Sequence[Key]], describe: Callable[[Key], str]) -> None:
    """Refuse cycles, and any object that stands for too many nodes."""
    limit = MOST_COPIES + len(children) + sum(map(len, children.values()))
    counts: dict[Key, int] = {}
    try:
        for key in TopologicalSorter(children).static_order():
            counts[key] = 1 + sum(counts[child] for child in children.get(key, ()))
            if counts[key] > limit:
                raise FormatError(f"{describe(key)} stands for {counts[key]} nodes, which is past the limit")
    except CycleError as error:
        raise FormatError(f"{describe(error.args[1][0])} is in a cycle, so it would hold itself") from None
