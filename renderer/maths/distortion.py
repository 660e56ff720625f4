"""OpenCV's two models of lens distortion. Points are (2, N) columns in its camera space: x right, y down, z ahead."""

import math
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, numeric_array, one_of

Model = Literal["pinhole", "fisheye"]
_LENGTHS = {"pinhole": (4, 5, 8, 12, 14), "fisheye": (4,)}
_NEWTON_STEPS, _NUDGE, _TOLERANCE = 30, 1e-7, 1e-9
_WIDEST_ANGLE = math.radians(89.9)
"""Both models end at 90 degrees from the axis, where depth reaches 0."""


@dataclass(frozen=True)
class Distortion:
    model: Model
    coefficients: tuple[float, ...]
    """In OpenCV's order."""

    @classmethod
    def checked(cls, model: Any, coefficients: Any) -> "Distortion | None":
        """None for a lens that keeps lines straight."""
        one_of(model, "model", get_args(Model))
        values = np.zeros(4) if coefficients is None else numeric_array(coefficients, "distortion").ravel()
        if len(values) not in _LENGTHS[model] and (values.any() or model == "fisheye"):
            counts = " or ".join(map(str, _LENGTHS[model]))
            raise InputError(f"distortion must have {counts} coefficients for a {model} lens, not {len(values)}")
        return cls(model, tuple(map(float, values))) if model == "fisheye" or values.any() else None

    def distorted(self, flat: Array) -> Array:
        """Where the lens puts the rays through (x, y, 1), before K."""
        if self.model == "fisheye":
            radius = np.maximum(np.hypot(*flat), 1e-300)
            flat = flat * (np.arctan(radius) / radius)
        return self._bent(flat)

    def undistorted(self, places: Array) -> Array:
        """The inverse, by Newton's method. It is NaN where no ray arrives, as outside a fisheye's circle."""
        found, active = places.copy(), np.arange(places.shape[1])
        is_good = np.zeros(len(active), bool)
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                guess = found[:, active]
                bent = self._bent(guess)
                (a, c), (b, d) = ((self._bent(guess + nudge[:, None]) - bent) / _NUDGE for nudge in _NUDGE * np.eye(2))
                miss, area = bent - places[:, active], a * d - b * c
                is_done = ~(np.hypot(*miss) > _TOLERANCE)
                # Past its fold, a polynomial reaches the same places again, turned over.
                is_good[active] = is_done & (area > 0) & (a + d > 0)
                step = np.array([d * miss[0] - b * miss[1], a * miss[1] - c * miss[0]]) / area
                found[:, active] -= step * np.minimum(1, 0.5 / np.maximum(np.hypot(*step), 1e-300))
                if not len(active := active[~is_done]):
                    break
            if self.model == "fisheye":
                angle = np.maximum(np.hypot(*found), 1e-300)
                found, is_good = found * (np.tan(angle) / angle), is_good & (angle < _WIDEST_ANGLE)
        return np.where(is_good, found, np.nan)

    def _bent(self, flat: Array) -> Array:
        x, y = flat
        r2 = x * x + y * y
        if self.model == "fisheye":
            return np.asarray(flat * np.polyval([*self.coefficients[::-1], 1], r2))
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tilt_x, tilt_y = (*self.coefficients, *[0] * 10)[:14]
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        bent_x = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + s2 * r2)
        bent_y = y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + r2 * (s3 + s4 * r2)
        if not (tilt_x or tilt_y):
            return np.array([bent_x, bent_y])
        tilted = _sensor_from_lens(tilt_x, tilt_y) @ np.array([bent_x, bent_y, np.ones_like(x)])
        return np.asarray(tilted[:2] / tilted[2])


def _sensor_from_lens(tilt_x: float, tilt_y: float) -> Array:
    """The homography of a tilted sensor. The angles are in radians."""
    cx, sx, cy, sy = math.cos(tilt_x), math.sin(tilt_x), math.cos(tilt_y), math.sin(tilt_y)
    turn = np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]) @ np.array([[1, 0, 0], [0, cx, sx], [0, -sx, cx]])
    return np.asarray(np.array([[turn[2, 2], 0, -turn[0, 2]], [0, turn[2, 2], -turn[1, 2]], [0, 0, 1]]) @ turn)
