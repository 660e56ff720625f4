"""Playing and scrubbing an animation or a shader, which only ever changes the `time` and `animation` settings."""

import math
import time
from typing import TYPE_CHECKING

from renderer.scene.playback import chosen_animations

if TYPE_CHECKING:
    from renderer.viewer.session import Session

_SHOWN_SECONDS = 10


class Timeline:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.is_playing = False
        self.speed = 1.0
        self._last_tick = 0.0

    @property
    def names(self) -> list[str]:
        return [each.name or f"Animation {number}" for number, each in enumerate(self._session.scene.animations)]

    @property
    def number(self) -> int | None:
        """The chosen animation's, or None if the scene has no such one."""
        chosen, animations = self._session.settings["animation"], self._session.scene.animations
        chosen = 0 if chosen is None else chosen
        return next((number for number, each in enumerate(animations) if chosen in (number, each.name)), None)

    @property
    def is_endless(self) -> bool:
        """Whether it is only shaders that follow the time."""
        return self.number is None and self._session.shaders.use_time

    @property
    def can_play(self) -> bool:
        return self.number is not None or self.is_endless

    @property
    def duration(self) -> float:
        """An endless one grows as it is played."""
        if self.is_endless:
            return max(math.ceil(self.seconds / _SHOWN_SECONDS), 1) * _SHOWN_SECONDS
        return 0.0 if self.number is None else float(self._session.scene.animations[self.number].duration)

    @property
    def seconds(self) -> float:
        return float(self._session.settings["time"] or 0)

    def reset(self) -> None:
        """Back to the rest pose."""
        self.is_playing = False
        self._session.change(time=None, animation=None)

    def check(self) -> None:
        """Refuse an animation that the scene lacks, and forget it, so that it is refused only once."""
        if (chosen := self._session.settings["animation"]) is not None and self.number is None:
            self.reset()
            chosen_animations(self._session.scene.animations, chosen)

    def keep_if_valid(self) -> None:
        if self.is_endless:
            self._session.change(animation=None)
        elif self.number is None:
            self.reset()

    def choose(self, number: int) -> None:
        self._session.change(time=0.0, animation=number)

    def seek(self, seconds: float) -> None:
        if self.can_play:
            self.is_playing = False
            self._session.change(time=min(max(seconds, 0), self.duration))

    def toggle(self) -> None:
        self.is_playing = not self.is_playing and self.can_play
        self._last_tick = time.monotonic()

    def tick(self) -> None:
        """Move on by the time that has really passed, so that a slow device drops frames and keeps the pace."""
        if self.is_playing:
            passed, self._last_tick = time.monotonic() - self._last_tick, time.monotonic()
            duration = math.inf if self.is_endless else self.duration
            self._session.change(time=(self.seconds + passed * self.speed) % duration if duration else 0.0)
            self.is_playing = duration > 0
