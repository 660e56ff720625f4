"""What several scenes have in common on one device."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

Kept = TypeVar("Kept")


class Shared:
    """Values that last for as long as some scene holds them."""

    def __init__(self) -> None:
        self._values: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        value: Kept | None = self._values.get(key)
        if value is None:
            value = self._values[key] = make()
        return value
