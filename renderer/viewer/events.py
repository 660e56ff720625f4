"""What the user did, in terms that need no window. Places are in framebuffer pixels."""

from typing import NamedTuple

from renderer.viewer.rays import Pixel

LEFT, RIGHT, MIDDLE = 0, 1, 2


class Move(NamedTuple):
    pixel: Pixel


class Button(NamedTuple):
    pixel: Pixel
    button: int
    is_down: bool
    modifiers: frozenset[str] = frozenset()
    """Any of "ctrl", "shift" and "alt"."""
    time: float = 0.0
    """On a clock that nearly stops during a slow frame, so that one cannot part the clicks of a double click."""


class Wheel(NamedTuple):
    pixel: Pixel
    notches: float


class Key(NamedTuple):
    name: str
    """In lower case: the letter on the key in the user's layout, a digit, or a word such as "left"."""
    is_down: bool
    modifiers: frozenset[str] = frozenset()
    is_repeat: bool = False
    place: str = ""
    """The name that the key would have on a US keyboard."""

    @property
    def chord(self) -> str:
        return "+".join([*(name for name in ("ctrl", "alt", "shift") if name in self.modifiers), self.name])


class Typed(NamedTuple):
    character: int


class Drop(NamedTuple):
    paths: list[str]


class Leave(NamedTuple):
    """The cursor has left the window."""


class Expose(NamedTuple):
    """The window must be drawn again, as it was uncovered or resized."""


Event = Move | Button | Wheel | Key | Typed | Drop | Leave | Expose
