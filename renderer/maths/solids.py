"""Finding the meshes whose back faces cannot be seen from outside."""

from collections.abc import Sequence

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.components import connected_components
from renderer.maths.triangles import add_at, cross, dot, face_chunks, normalised, scaled_columns
from renderer.maths.welding import weld

_PROBES = np.array(
    [[1, 0.02, 0.01], [0.01, 1, 0.02], [0.02, 0.01, 1], [1, 1.1, 0.9], [-1, 1.1, 0.9], [1, -1.1, 0.9], [1, 1.1, -0.9]],
    np.float32,
)
"""A little off the axes and diagonals, so that the farthest point of a box is a corner and not a whole side."""


def are_solids(meshes: Sequence[tuple[Array, Array]]) -> Array:
    """For each `(positions, faces)`, whether it is closed and every shell of it is wound outwards.

    Vertices at the same place count as one. Many meshes are judged in one go, as most are small.
    """
    owners, columns, faces = _welded(meshes)
    starts = faces[:, 0]
    shells, shell_count = connected_components(len(owners), np.tile(starts, 2), faces[:, 1:].T.ravel())
    # From a point of its own shell, a face's volume keeps its precision wherever the shell stands.
    member = np.zeros(shell_count, np.intp)
    member[shells] = np.arange(len(shells))
    columns -= columns.take(member.take(shells), axis=1)

    # An edge from a to b adds x[a] y[b] - x[b] y[a], so a shell's sum is 0 if each edge has its opposite.
    # With random 64-bit x and y it is next to never 0 otherwise, and no edges need sorting.
    x, y = np.random.default_rng(0).integers(0, 2**64, (2, len(owners)), np.uint64)
    boundaries, volumes = np.zeros(shell_count, np.uint64), np.zeros(shell_count)
    normals = np.zeros_like(columns)
    for _, corners in face_chunks(faces):
        shell, (xa, xb, xc), (ya, yb, yc) = shells.take(corners[0]), x.take(corners), y.take(corners)
        np.add.at(boundaries, shell, xa * (yb - yc) + xb * (yc - ya) + xc * (ya - yb))
        a, b, c = columns.take(corners, axis=1).swapaxes(0, 1)
        areas = cross(b - a, c - a)
        np.add.at(volumes, shell, dot(a, areas).astype(np.float64))
        add_at(normals, corners, np.repeat(normalised(areas)[:, None], 3, axis=1))

    has_faces = np.bincount(shells.take(starts), minlength=shell_count) > 0
    is_sound = (boundaries == 0) & (volumes > 0) & _face_outwards_at_extremes(columns, normals, shells, shell_count)
    return np.asarray(np.bincount(owners[member[has_faces & ~is_sound]], minlength=len(meshes)) == 0)


def _welded(meshes: Sequence[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    """The mesh that owns each distinct vertex, those vertices as columns, and all the faces."""
    counts = [len(positions) for positions, _ in meshes]
    offsets = np.cumsum([0, *counts]).tolist()
    rows = np.empty((offsets[-1], 4), np.float32)
    rows[:, :3] = np.concatenate([positions for positions, _ in meshes]) + np.float32(0)
    rows[:, 3] = np.repeat(np.arange(len(meshes)), counts)
    distinct, numbers = weld(rows)
    faces = np.concatenate([faces + offset for (_, faces), offset in zip(meshes, offsets, strict=False)])
    return distinct[:, 3].astype(np.intp), scaled_columns(distinct[:, :3]), numbers.take(faces)


def _face_outwards_at_extremes(columns: Array, normals: Array, shells: Array, shell_count: int) -> Array:
    """A shell that passes through itself can have a lobe inside out, and still a positive volume."""
    is_outward = np.ones(shell_count, bool)
    for probe in (*_PROBES, *-_PROBES):
        heights = dot(columns, probe)
        tops = np.full(shell_count, -np.inf, np.float32)
        np.maximum.at(tops, shells, heights)
        farthest = np.flatnonzero(heights == tops.take(shells))
        is_outward[shells[farthest[dot(normals[:, farthest], probe) < 0]]] = False
    return is_outward
