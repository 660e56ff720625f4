"""The notes and errors that the window shows for a while."""

import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

Kind = Literal["note", "warning", "error"]
_SECONDS: dict[Kind, float] = {"note": 2.5, "warning": 8.0, "error": float("inf")}
_MOST_SHOWN = 4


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
        self._note = Message("note", text, time.monotonic() + _SECONDS["note"])

    def add(self, kind: Kind, text: object) -> None:
        self._messages.append(Message(kind, str(text), time.monotonic() + _SECONDS[kind]))
        self.echo(kind, str(text))

    def dismiss_errors(self) -> bool:
        """Returns whether there were any."""
        errors = [message for message in self._messages.copy() if message.kind == "error"]
        for error in errors:
            self._messages.remove(error)
        return bool(errors)
