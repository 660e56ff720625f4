"""4x4 float64 transforms that act on column vectors."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths.arrays import Array, direction, float_array, number

_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}


def _components(x: ArrayLike, y: float | None, z: float | None, name: str) -> Array:
    return float_array(x if y is None and z is None else [x, y, z], name, (3,))  # type: ignore[arg-type]


def axis_vector(axis: str | ArrayLike, name: str) -> Array:
    """A unit vector, from a vector or from a name such as "z" or "-y"."""
    if not isinstance(axis, str):
        return direction(axis, name)
    letter = axis.lower().removeprefix("-").removeprefix("+")
    if letter not in _AXES:
        raise InputError(f"{name} must be a vector or one of x, y, z, -x, -y, -z, not {axis!r}")
    return np.array([-k if axis.startswith("-") else k for k in _AXES[letter]], np.float64)


def translation(x: ArrayLike, y: float | None = None, z: float | None = None) -> Array:
    """A move by a vector, or by its three components."""
    matrix = np.eye(4)
    matrix[:3, 3] = _components(x, y, z, "the translation")
    return matrix


def scaling(x: ArrayLike, y: float | None = None, z: float | None = None) -> Array:
    """A scale by one factor, or by one for each axis."""
    uniform = np.ndim(x) == 0 and y is None and z is None
    return np.diag([*([number(x, "the scale")] * 3 if uniform else _components(x, y, z, "the scale")), 1.0])


def rotation(axis: str | ArrayLike, degrees: str | ArrayLike) -> Array:
    """A turn about an axis, anticlockwise when the axis points at the viewer. Either argument may be first."""
    if not isinstance(axis, str) and np.ndim(axis) == 0:
        axis, degrees = degrees, axis
    half = math.radians(number(degrees, "degrees")) / 2
    matrix = np.eye(4)
    matrix[:3, :3] = rotations_from_quaternions(np.append(axis_vector(axis, "axis") * math.sin(half), math.cos(half)))
    return matrix


def rotations_from_quaternions(quaternions: Array) -> Array:
    """(..., 3, 3) rotations from (..., 4) unit quaternions in glTF's order: x, y, z, w."""
    x, y, z, w = np.moveaxis(quaternions, -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def affine_matrices(value: ArrayLike, name: str, shape: tuple[int | None, ...] = (4, 4)) -> Array:
    """A float64 copy of one or many 4x4 matrices, which must end in the row (0, 0, 0, 1)."""
    matrices = float_array(value, name, shape)
    if matrices.ndim == 2 and matrices[3].tolist() == [0, 0, 0, 1]:
        return matrices
    if np.abs(matrices[..., 3, :] - (0, 0, 0, 1)).max(initial=0) > 1e-5:
        raise InputError(f"{name} must end in the row (0, 0, 0, 1). Transpose a matrix that was made for row vectors")
    matrices[..., 3, :] = (0, 0, 0, 1)
    return matrices


def transform_points(matrix: Array, points: Array) -> Array:
    """(..., 3) points through one affine matrix, or through as many matrices as there are points."""
    return np.asarray(np.einsum("...ij,...j->...i", matrix[..., :3, :3], points) + matrix[..., :3, 3])


def determinants(matrices: Array) -> Array:
    """The determinant of the upper 3x3 part of one matrix, or of each of N. LAPACK takes ten times as long."""
    transposed = matrices[..., :3, :3].T
    (a, b, c), (d, e, f), (g, h, i) = transposed.tolist() if matrices.ndim == 2 else transposed
    return np.asarray(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def inverse_3x3(matrix: Array) -> Array:
    """Of the upper 3x3 part of one matrix. Between frames, when the caches are cold, LAPACK takes ten times as long."""
    adjugate, volume = adjugate_of(matrix[:3, :3].tolist())
    return np.asarray(np.array(adjugate) / volume)


def adjugate_of(rows: Sequence[Sequence[float]]) -> tuple[list[tuple[float, float, float]], float]:
    """The inverse of a 3x3 matrix times its determinant, which even a flat one has; and that determinant."""
    (a, b, c), (d, e, f), (g, h, i) = rows
    adjugate = [
        (e * i - f * h, c * h - b * i, b * f - c * e),
        (f * g - d * i, a * i - c * g, c * d - a * f),
        (d * h - e * g, b * g - a * h, a * e - b * d),
    ]
    return adjugate, a * adjugate[0][0] + b * adjugate[1][0] + c * adjugate[2][0]


def upright_basis(up: Array) -> Array:
    """The 3x3 rotation that takes +Y to `up` by the shortest way. For Z-up it puts the front at -Y, as CAD does."""
    x, y, z = up.tolist()
    if y < -1 + 1e-12:
        return np.diag([1.0, -1.0, -1.0])
    quaternion = np.array([z, 0.0, -x, 1 + y])
    return rotations_from_quaternions(quaternion / np.linalg.norm(quaternion))
