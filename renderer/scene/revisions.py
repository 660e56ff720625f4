"""Counting edits to the objects that scenes share: meshes, materials and lights."""

import itertools
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

Check: TypeAlias = Callable[[Any, str], Any]
"""From a value and its name to the form in which it is kept. It raises InputError for a wrong one."""
Checks: TypeAlias = dict[str, Check]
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

    _checks: ClassVar[Checks]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        """Each default must be in the form that its check returns."""
        cls._defaults = {name: getattr(cls, name) for name in cls._checks}

    def __setattr__(self, name: str, value: Any) -> None:
        fields = self.__dict__
        if name not in fields and value is self._defaults.get(name, fields):
            return  # The class holds it already. A material has sixty fields, and a file may have thousands.
        check = self._checks.get(name)
        if check is None:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}; it has {', '.join(self._checks)}")
        fields[name] = check(value, name)
        if "revision" in fields:
            self._mark_edited()

    def __post_init__(self) -> None:
        self.__dict__["revision"] = 0


def optional(check: Check) -> Check:
    return lambda value, name: None if value is None else check(value, name)
