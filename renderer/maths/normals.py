"""Making the normals that a mesh lacks, with hard edges kept hard."""

import math

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.components import connected_components
from renderer.maths.indexed import Indexed
from renderer.maths.triangles import add_at, dot, edges_of, face_chunks, normalised, normals_and_angles, scaled_columns

_FACES_PER_EDGE = 4
"""As many as meet at an edge when every face has a twin wound the other way."""


def make_normals(positions: Array, faces: Array, crease_angle: float) -> Array | Indexed:
    """Unit normals that are smooth across each edge that bends less than `crease_angle` degrees.

    Faces count by their angle at the vertex, so that the way a polygon was cut does not show, and by
    their area, so that a narrow fillet does not bend the light on the flat face beside it.
    """
    columns = scaled_columns(positions)
    sums = np.zeros_like(columns)
    chunks = [(corners, *normals_and_angles(edges_of(columns, corners))) for _, corners in face_chunks(faces)]
    if crease_angle == 0:
        return Indexed.per_element(normalised(np.hstack([normals for _, normals, _, _ in chunks])).T)
    for corners, normals, _, angles in chunks:
        add_at(sums, corners, normals[:, None] * angles)
    smooth = normalised(sums)

    # Faces that are all within half the angle of their mean have no crease between them. That settles most vertices.
    is_suspect = np.zeros(len(positions), bool)
    least_cosine = math.cos(math.radians(crease_angle / 2))
    for corners, normals, lengths, _ in chunks:
        strays = np.einsum("icf,if->cf", smooth.take(corners, axis=1, mode="wrap"), normals) < least_cosine * lengths
        if strays.any():
            is_suspect[corners[strays]] = True
    if not is_suspect.any():
        return smooth.T

    face, corner = np.divmod(np.flatnonzero(is_suspect.take(faces)), 3)
    normals = np.hstack([normals for _, normals, _, _ in chunks]).take(face, axis=1)
    fans, fan_count = _smooth_fans(faces, face, corner, normalised(normals), math.cos(math.radians(crease_angle)))
    fan_sums = np.zeros((3, fan_count), np.float32)
    weighted = normals * np.hstack([angles for *_, angles in chunks])[corner, face]
    for side, sign in zip(fans, (1, -1), strict=False):
        add_at(fan_sums, side, sign * weighted)
    indices = faces.copy()
    indices[face, corner] = len(positions) + fans[0]
    return Indexed(np.concatenate([smooth, normalised(fan_sums)], axis=1).T, indices)


def normals_of_groups(positions: Array, faces: Array, groups: Array) -> Array:
    """Normals as `make_normals` weighs them, shared by all the vertices that have one number in `groups`."""
    columns = scaled_columns(positions)
    sums = np.zeros((3, groups.max() + 1), np.float32)
    for _, corners in face_chunks(faces):
        normals, _, angles = normals_and_angles(edges_of(columns, corners))
        add_at(sums, groups.take(corners), normals[:, None] * angles)
    return normalised(sums).T.take(groups, axis=0)


def is_missing(vectors: Array) -> Array:
    """A zero normal or tangent asks for one to be made."""
    return dot(vectors.T, vectors.T) < 1e-30


def lacks_any(vectors: Array | Indexed | None) -> bool:
    return vectors is None or bool(is_missing(vectors.values if isinstance(vectors, Indexed) else vectors).any())


def _smooth_fans(faces: Array, face: Array, corner: Array, normals: Array, least_cosine: float) -> tuple[Array, int]:
    """A row of labels for the corners, alike for those at one vertex that are joined through soft edges.

    Where neighbours are wound against each other, a second row labels the corners' backs, which join those fronts.
    """
    vertex = faces[face, corner].astype(np.int64) << 32
    spokes = np.concatenate([vertex | faces[face, corner - 1], vertex | faces[face, corner - 2]])
    order = np.argsort(spokes)
    spokes, owners = spokes.take(order), order % len(face)
    firsts, seconds = [], []
    for step in range(1, _FACES_PER_EDGE):
        shared = np.flatnonzero(spokes[:-step] == spokes[step:])
        first, second = owners.take(shared), owners.take(shared + step)
        is_soft = dot(normals.take(first, axis=1), normals.take(second, axis=1)) > least_cosine
        firsts.append(first[is_soft])
        seconds.append(second[is_soft])
    count, first, second = len(face), np.concatenate(firsts), np.concatenate(seconds)
    # Only an edge with just two faces counts, since a twin is wound against its neighbours on purpose.
    is_shared = np.pad(spokes[:-1] == spokes[1:], 1)
    pairs = np.flatnonzero(
        is_shared[1:-1] & ~is_shared[:-2] & ~is_shared[2:] & ((order[:-1] < count) == (order[1:] < count))
    )
    left, right = owners.take(pairs), owners.take(pairs + 1)
    is_turned = dot(normals.take(left, axis=1), normals.take(right, axis=1)) < -max(least_cosine, 0)
    if is_turned.any():
        left, right = left[is_turned], right[is_turned]
        first = np.concatenate([first, first + count, left, left + count])
        second = np.concatenate([second, second + count, right + count, right])
    labels, fan_count = connected_components(count * (2 if is_turned.any() else 1), first, second)
    return labels.reshape(-1, count), fan_count
