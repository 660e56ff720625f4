"""Reports as text, and as data for JSON."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from renderer.scene.node import Node


def numbers(values: Any, digits: int = 5) -> str:
    return "-" if values is None else " ".join(f"{value + 0:.{digits}g}" for value in np.ravel(values).tolist())


def table(rows: Iterable[Sequence[object]], indent: str = "  ") -> str:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells)


def plain(value: Any) -> Any:
    """Lists, dicts, numbers and text. A node becomes its id, and what is not finite becomes text, as JSON lacks it."""
    if isinstance(value, Node):
        return value.id
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Report:
    """A dataclass that shows as its text, in a notebook too."""

    def as_dict(self) -> dict[str, Any]:
        return plain(self)  # type: ignore[no-any-return]

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(str(self))
