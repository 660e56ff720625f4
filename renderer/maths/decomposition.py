"""Taking transforms apart into the turns and scales that animations replace one at a time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from renderer.maths.arrays import Array
from renderer.maths.transforms import determinants


def turns_and_scales(axes: Array) -> tuple[Array, Array]:
    """(N, 3, 3) rotations and (N, 3) scales whose product is `axes`, but for any shear.

    A mirror is given to the axis that leaves the least turn.
    """
    scales = np.linalg.norm(axes, axis=1)
    directions = axes / np.where(scales > 0, scales, 1)[:, None]
    mirrored = np.flatnonzero(determinants(directions) < 0)
    flipped = np.einsum("nii->ni", directions[mirrored]).argmin(axis=1)
    scales[mirrored, flipped] *= -1
    directions[mirrored, :, flipped] *= -1
    # The nearest rotation also stands in for axes that a zero scale has wiped out.
    left, _, right = np.linalg.svd(directions + 1e-14 * np.eye(3))
    left[:, :, 2] *= np.sign(determinants(left @ right))[:, None]
    return left @ right, scales


def uv_transform(offset: ArrayLike, degrees: float, scale: ArrayLike) -> Array:
    """The 2x3 matrix that scales, turns and moves. The turn is anticlockwise on the image, where v runs down."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.column_stack([np.array([[cos, sin], [-sin, cos]]) * np.asarray(scale), np.asarray(offset)])


def uv_transform_parts(matrix: Array) -> tuple[ArrayLike, float, ArrayLike]:
    """Arguments with which `uv_transform` gives this matrix, but for any shear. A mirror is given to v."""
    (a, b, u), (c, d, v) = matrix.tolist()
    angle = math.atan2(-c, a)
    return (u, v), math.degrees(angle), (math.hypot(a, c), b * math.sin(angle) + d * math.cos(angle))
