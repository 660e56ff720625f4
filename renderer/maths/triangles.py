"""Arithmetic on many triangles. Vectors are columns, (3, ...), since numpy is slow along an axis of three."""

from collections.abc import Iterator

import numpy as np

from renderer.maths.arrays import Array

_FACES_PER_CHUNK = 8192
"""Few enough that a chunk's temporaries stay in the processor's cache."""


def face_chunks(faces: Array) -> Iterator[tuple[slice, Array]]:
    """Runs of faces, each with its vertex numbers as (3 corners, F)."""
    for start in range(0, len(faces), _FACES_PER_CHUNK):
        run = slice(start, start + _FACES_PER_CHUNK)
        yield run, faces[run].T.astype(np.intp, order="C")


def scaled_columns(positions: Array) -> Array:
    """(3, N) float32 positions, scaled to about 1 so that squared areas neither overflow nor vanish."""
    columns = positions.T.astype(np.float32, order="C")
    largest = max(columns.max(initial=0), -columns.min(initial=0))
    columns *= np.float32(2.0 ** -max(int(np.frexp(largest)[1]), -120))  # A power of two, so nothing is rounded.
    return columns


def dot(a: Array, b: Array) -> Array:
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


def cross(a: Array, b: Array) -> Array:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def normalised(vectors: Array) -> Array:
    """Unit vectors. A zero vector stays zero."""
    return np.asarray(vectors * (1 / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)))


def edges_of(columns: Array, corners: Array) -> Array:
    """(C, 3, F): the step in each of C columns from every corner to the next."""
    values = columns.take(corners, axis=1, mode="wrap")  # All are in range, and this mode checks that fastest.
    edges = np.empty_like(values)
    np.subtract(values[:, 1:], values[:, :2], out=edges[:, :2])
    np.subtract(values[:, 0], values[:, 2], out=edges[:, 2])
    return edges


def normals_and_angles(edges: Array) -> tuple[Array, Array, Array]:
    """Each face's normal (3, F); that normal's length, which is twice the area; and the corners' angles (3, F)."""
    normals = cross(edges[:, 0], edges[:, 1])
    lengths = np.sqrt(dot(normals, normals))
    angles = np.empty_like(normals)
    for corner in (0, 1):
        np.arctan2(lengths, -dot(edges[:, corner], edges[:, corner - 1]), out=angles[corner])
    np.abs(np.float32(np.pi) - angles[0] - angles[1], out=angles[2])
    return normals, lengths, angles


def add_at(sums: Array, places: Array, vectors: Array) -> None:
    """`sums[:, places] += vectors`, where places repeat."""
    for total, values in zip(sums, vectors, strict=True):
        np.add.at(total, places.ravel(), values.ravel())
