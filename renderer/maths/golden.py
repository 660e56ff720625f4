"""Steps of the golden ratio, which spread any number of things evenly round a circle or along a line."""

import math

GOLDEN_STEP = (math.sqrt(5) - 1) / 2
GOLDEN_TURN = 2 * math.pi * (1 - GOLDEN_STEP)
"""In radians."""
