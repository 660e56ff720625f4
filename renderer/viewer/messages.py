"""The notes and errors that the window shows for a while."""

import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from renderer.errors import ShaderError
from renderer.formats.names import printable

Kind = Literal["note", "warning", "error"]
_SECONDS: dict[Kind, float] = {"note": 2.5, "warning": 8.0, "error": float("inf")}
_MOST_SHOWN = 4


def in_lines(message: object) -> str:
    """Safe to show. Only a shader's error, which quotes its source, keeps its line breaks."""
    lines = str(message).replace("\t", "    ").split("\n") if isinstance(message, ShaderError) else [message]
    return "\n".join(map(printable, lines))


class Message(NamedTuple):
    kind: Kind
    text: str
    until: float


class Messages:
    """Any thread may add one."""

    def __init__(self) -> None:
        self._messages: deque[Message] = deque(maxlen=_MOST_SHOWN)
        self._note: Message | None = None
        self.echo: Callable[[Kind, str], object] = lambda kind, text: None
        """Also told of each message that is worth keeping, such as an error or a saved file's name."""

    @property
    def shown(self) -> list[Message]:
        now = time.monotonic()
        return [message for message in (*self._messages.copy(), self._note) if message and message.until > now]

    def note(self, text: str) -> None:
        """Say what a key did. It takes the place of the last note."""
        self._note = Message("note", printable(text), time.monotonic() + _SECONDS["note"])

    def add(self, kind: Kind, text: object) -> None:
        self._messages.append(Message(kind, in_lines(text), time.monotonic() + _SECONDS[kind]))
        self.echo(kind, in_lines(text))

    def dismiss_errors(self) -> bool:
        """Returns whether there were any."""
        errors = [message for message in self._messages.copy() if message.kind == "error"]
        for error in errors:
            self._messages.remove(error)
        return bool(errors)
