"""Counting edits to the objects that scenes share: meshes, materials and lights."""

import itertools
from collections.abc import Callable
from typing import Any, ClassVar

_stamps = itertools.count(1)


class Revised:
    """An object whose edits a renderer must notice."""

    latest_edit: ClassVar[int] = 0
    """Changes with every edit to any such object, so an unchanged frame need not ask each of them."""

    revision = 0

    def _mark_edited(self) -> None:
        self.__dict__["revision"] = self.revision + 1
        Revised.latest_edit = next(_stamps)


class Checked(Revised):
    """A dataclass whose fields are checked whenever they are set, and whose edits count as revisions."""

    _checks: ClassVar[dict[str, Callable[[Any, str], Any]]]

    def __setattr__(self, name: str, value: Any) -> None:
        check, fields = self._checks.get(name), self.__dict__
        if check is None:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}; it has {', '.join(self._checks)}")
        is_edit = name in fields
        fields[name] = check(value, name)
        if is_edit:
            self._mark_edited()
