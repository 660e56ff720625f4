"""Moving the camera with held keys."""

import time

import numpy as np

from renderer.viewer.events import Key
from renderer.viewer.navigation import Navigator

_DIRECTIONS = {"d": (1, 0, 0), "a": (-1, 0, 0), "e": (0, 1, 0), "q": (0, -1, 0), "s": (0, 0, 1), "w": (0, 0, -1)}
"""Right, up and back, by where each key is on a US keyboard, so that they lie together in any layout."""
_HURRY = 4
_SHORTEST_STEP, _LONGEST_STEP = 1 / 120, 0.2


class Flight:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        """Keys that went down since the last frame, which count even if they are up again."""
        self._last_tick = 0.0

    @property
    def is_moving(self) -> bool:
        return self._navigator.is_flying and not (self._held | self._tapped).isdisjoint(_DIRECTIONS)

    def take(self, key: Key) -> bool:
        """Returns whether the key is one that flies."""
        flies = self._navigator.is_flying and key.place in _DIRECTIONS and "ctrl" not in key.modifiers
        if not key.is_down:
            self._held.discard(key.place)
        elif flies or key.place.endswith("shift"):
            if not self.is_moving:
                self._last_tick = time.monotonic()
            self._held.add(key.place)
            self._tapped.add(key.place)
        return flies

    def tick(self) -> None:
        if self.is_moving:
            keys, now = self._held | self._tapped, time.monotonic()
            seconds = min(max(now - self._last_tick, _SHORTEST_STEP), _LONGEST_STEP)
            seconds *= _HURRY if any(key.endswith("shift") for key in keys) else 1
            self._navigator.fly(*(np.sum([_DIRECTIONS[key] for key in keys & set(_DIRECTIONS)], axis=0) * seconds))
            self._last_tick = now
        self._tapped.clear()
