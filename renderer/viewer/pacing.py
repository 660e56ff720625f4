"""Choosing how rough a moving picture must be to keep up the frame rate."""

from statistics import median
from typing import NamedTuple

from renderer.maths.arrays import Size

SCALES = (1.0, 1.0, 0.85, 0.72, 0.6, 0.5, 0.42, 0.35, 0.29, 0.24)
"""The size of each level's picture. Level 0 is the finished one, and all the others have one sample."""
BUDGET = 1 / 37
"""Seconds for a frame, which leaves room for its events and its slower neighbours at 30 a second."""
_FRAMES_JUDGED = 3
_ROOM_TO_RISE = (0.0, 0.4, *[0.72] * (len(SCALES) - 2))
"""The share of the budget that a level must fit in for the one above to be tried. Multisampling doubles a frame."""
_WORTHWHILE = 1.6
"""A picture is not made rougher once it is within this factor of the time that no size would save."""


class FrameTime(NamedTuple):
    seconds: float
    fixed_seconds: float
    """The processor time of the drawing thread: Python and, on a software device, the vertices."""


class Pacer:
    def __init__(self, is_software: bool) -> None:
        self.level = self._first_level = SCALES.index(0.6) if is_software else 0
        self._frames: list[FrameTime] = []

    def size(self, full: Size) -> Size:
        return max(round(full[0] * SCALES[self.level]), 1), max(round(full[1] * SCALES[self.level]), 1)

    def forget_scene(self) -> None:
        self.level, self._frames = self._first_level, []

    def record_finished(self, frame: FrameTime) -> None:
        """Note a frame at rest. If that is fast enough, nothing need be given up in motion."""
        if frame.seconds < _ROOM_TO_RISE[-1] * BUDGET:
            self.level, self._frames = 0, []

    def record(self, frame: FrameTime) -> None:
        """Note a moving frame at the present level."""
        self._frames.append(frame)
        if len(self._frames) < _FRAMES_JUDGED and frame.seconds < 4 * BUDGET:
            return
        typical, fixed = map(median, zip(*self._frames, strict=True))
        budget, self._frames = max(BUDGET, _WORTHWHILE * fixed), []
        if typical > budget:
            self.level = min(self.level + (2 if typical > 1.6 * budget else 1), len(SCALES) - 1)
        elif typical < _ROOM_TO_RISE[self.level] * budget:
            self.level -= 1
