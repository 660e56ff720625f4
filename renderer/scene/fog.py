"""Fog, which fades surfaces to a colour with their distance from the camera."""

from dataclasses import KW_ONLY, dataclass

from renderer.errors import InputError
from renderer.maths.arrays import number, positive
from renderer.maths.colour import ColorLike, parse_color
from renderer.scene.draw_state import check_fields, checked_switch


@dataclass(frozen=True)
class Fog:
    """Linear from `start` to `end`; or else exponential, leaving exp(-density x distance) of a surface's colour."""

    color: ColorLike = (1.0, 1.0, 1.0, 1.0)
    _: KW_ONLY
    start: float = 0.0
    end: float | None = None
    density: float | None = None
    squared: bool = False
    """Squares the exponent, which keeps the foreground clearer."""

    def __post_init__(self) -> None:
        checks = {"start": number, "end": number, "density": positive, "squared": checked_switch}
        check_fields(self, {"color": parse_color, **checks})
        if (self.end is None) == (self.density is None) or (self.squared and self.density is None):
            raise InputError("fog takes either end=, to be linear, or density= and perhaps squared=, to be exponential")
        if self.end is not None and self.end <= self.start:
            raise InputError(f"the fog's end, {self.end}, must be beyond its start, {self.start}")

    @property
    def kind(self) -> str:
        return "linear" if self.density is None else "squared" if self.squared else "exponential"
