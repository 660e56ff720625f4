"""Choosing how rough a moving picture must be to keep up the frame rate."""

from statistics import median

from renderer.maths.arrays import Size

SCALES = (1.0, 1.0, 0.85, 0.72, 0.6, 0.5, 0.42, 0.35, 0.29, 0.24)
"""The size of each level's picture. Level 0 is the finished one, and all the others have one sample."""
BUDGET = 1 / 37
"""Seconds for a frame, which leaves room for its events and its slower neighbours at 30 a second."""
_FRAMES_JUDGED = 3
_ROOM_TO_RISE = (0.0, 0.4, *[0.72] * (len(SCALES) - 2))
"""The share of the budget that a level must fit in for the one above to be tried. Multisampling doubles a frame."""
_WORTHWHILE = 1.6
"""A picture is not made rougher once it is within this factor of the time that the roughest takes."""


class Pacer:
    def __init__(self, is_software: bool) -> None:
        self.level = self._first_level = SCALES.index(0.6) if is_software else 0
        self._seconds: list[float] = []
        self._least_seconds = 0.0
        """What the roughest level costs, once known. A scene that is bound by its vertices gains little there."""

    def size(self, full: Size) -> Size:
        return max(round(full[0] * SCALES[self.level]), 1), max(round(full[1] * SCALES[self.level]), 1)

    def forget_scene(self) -> None:
        self.level, self._seconds, self._least_seconds = self._first_level, [], 0.0

    def record_finished(self, seconds: float) -> None:
        """Note how long a frame at rest took. If that is fast enough, nothing need be given up in motion."""
        if seconds < _ROOM_TO_RISE[-1] * BUDGET:
            self.level, self._seconds = 0, []

    def record(self, seconds: float) -> None:
        """Note how long a moving frame took at the present level."""
        self._seconds.append(seconds)
        if len(self._seconds) < _FRAMES_JUDGED and sum(self._seconds) < 10 * BUDGET:
            return
        typical, self._seconds = median(self._seconds), []
        is_roughest = self.level == len(SCALES) - 1
        self._least_seconds = typical if is_roughest else min(self._least_seconds, typical)
        budget = max(BUDGET, _WORTHWHILE * self._least_seconds if self._least_seconds > BUDGET else 0)
        if typical > budget:
            self.level = min(self.level + (2 if typical > 1.6 * budget else 1), len(SCALES) - 1)
        elif typical < _ROOM_TO_RISE[self.level] * budget:
            self.level -= 1
