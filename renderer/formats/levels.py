"""Colour channels whose scale the file does not give."""

_BRIGHTEST_FRACTION = 1.5
"""Colours overshoot 1 a little when they have been filtered. Past this they are bytes."""


def full_scale(peak: float) -> int:
    """The value that stands for white, judged by the largest that was written."""
    return 1 if peak <= _BRIGHTEST_FRACTION else 255 if peak < 512 else 65535
