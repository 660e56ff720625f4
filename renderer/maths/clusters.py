"""Runs of triangles, bounded in place and in direction, so that whole runs can be left out of a draw."""

import math

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.triangles import cross, dot, face_chunks, normalised

SIZE = 32
_SLACK = 1e-3
"""In cosines: far more than the rounding here, so a face that is nearly edge-on is always kept."""


class Clusters:
    """Each `SIZE` consecutive faces have a bounding sphere, and a cone that holds their normals.

    Shirman and Abi-Ezzi 1993, "The Cone of Normals Technique for Fast Processing of Curved Patches".
    """

    def __init__(self, positions: Array, faces: Array) -> None:
        self._face_count = len(faces)
        columns = np.ascontiguousarray(positions.T)
        # Lengths are kept near 1, so that their squares and areas' squares fit in float32.
        self._unit = float(np.abs(columns).max()) or 1.0
        if spare := -len(faces) % SIZE:
            faces = np.concatenate([faces, faces[-1:].repeat(spare, axis=0)])
        # numpy reduces slowly along a short last axis, so each cluster's faces are spread along the one before it.
        runs = [
            _bound(columns.take(corners.reshape(3, -1, SIZE).swapaxes(1, 2), axis=1), np.float32(1 / self._unit))
            for _, corners in face_chunks(faces)
        ]
        self._centres, self._radii, self._axes, self._cosines = (
            np.concatenate(part, axis=-1) for part in zip(*runs, strict=True)
        )
        self._sines, self._have_no_cone = np.sqrt(1 - self._cosines**2), self._cosines == 0

    def ranges_in_view(self, eye: Array, planes: Array, side: int) -> tuple[Array, Array]:
        """The starts and counts of the faces that may show their front (`side` 1) or back (-1) inside the planes.

        `eye` is homogeneous, and the (P, 4) planes face inwards. All are in the faces' own space.
        """
        *place, w = eye.tolist()
        place.append(w * self._unit)
        eye = np.array([each / max(map(abs, place)) for each in place], np.float32)
        to_eye = eye[:3, None] - eye[3] * self._centres
        squares, along = np.einsum("in,in->n", to_eye, to_eye), np.einsum("in,in->n", self._axes, to_eye)
        aside = np.sqrt(np.maximum(squares - along * along, 0))
        # The most that any normal in the cone, anywhere in the sphere, can face the eye.
        facing = side * along * self._cosines + aside * self._sines + eye[3] * self._radii
        padded = np.zeros(len(facing) + 2, bool)
        is_kept = np.logical_or(facing > -_SLACK * np.sqrt(squares), self._have_no_cone, out=padded[1:-1])
        for *normal, offset in planes.tolist():
            length = math.hypot(*normal) or 1
            if (offset := offset / length / self._unit) < 2:  # Otherwise the whole mesh is inside it.
                heights = np.einsum("i,in->n", np.array([each / length for each in normal], np.float32), self._centres)
                is_kept &= heights + self._radii > min(-offset, 4) - _SLACK
        edges = (padded[1:] != padded[:-1]).nonzero()[0] * SIZE
        return edges[::2], np.minimum(edges[1::2], self._face_count) - edges[::2]


def _bound(corners: Array, scale: np.float32) -> tuple[Array, Array, Array, Array]:
    """From (3 axes, 3 corners, SIZE, clusters): centres, radii, cone axes, and the cones' cosines or else 0."""
    normals = normalised(cross((corners[:, 1] - corners[:, 0]) * scale, (corners[:, 2] - corners[:, 0]) * scale))
    axes = normalised(normals.sum(axis=1))
    # A face with no area is never drawn, so it does not widen the cone.
    cosines = np.where(dot(normals, normals) > 0, dot(normals, axes[:, None]), 1).min(axis=0)
    lowest, highest = corners.min(axis=(1, 2)) * scale, corners.max(axis=(1, 2)) * scale
    return (
        (lowest + highest) / 2,
        np.sqrt(dot(highest - lowest, highest - lowest)) / 2,
        axes,
        np.clip(cosines - 1e-6, 0, 1),
    )
