"""A scene as BOP wants an object: one PLY mesh, with its box and its diameter."""

from typing import NamedTuple

import numpy as np

from renderer.errors import LoadError
from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of
from renderer.maths.normals import normals_of_groups
from renderer.maths.transforms import determinants, transform_points
from renderer.scene.extent import posed_positions
from renderer.scene.geometry import Mesh
from renderer.scene.graph import Scene
from renderer.scene.sampling import extreme_points

_MOST_PAIRED = 4096
_DIRECTIONS = 1024


class Surface(NamedTuple):
    positions: Array
    faces: Array

    def moved(self, matrix: Array) -> "Surface":
        return Surface(transform_points(matrix, self.positions), self.faces)


def surface_of(scene: Scene) -> Surface:
    """The triangles that are shown, in world space, without the vertices that none of them uses."""
    world, shown = scene.table.world()
    positions, faces, count = [], [], 0
    for mesh, rows in scene.table.rows_of_geometries().items():
        if isinstance(mesh, Mesh) and mesh.element_count:
            used, corners = np.unique(mesh.faces, return_inverse=True)
            for row in (row for row in rows if shown[row]):
                positions.append(posed_positions(scene.table, row, mesh)[used])
                faces.append(count + corners.reshape(-1, 3)[:, :: -1 if determinants(world[row]) < 0 else 1])
                count += len(used)
    if not faces:
        raise LoadError("it has only points or lines, and a BOP object needs triangles")
    return Surface(np.vstack(positions), np.vstack(faces))


def ply_bytes(surface: Surface) -> bytes:
    positions, faces = surface.positions.astype(np.float32), surface.faces.astype(np.int32)
    vertices = np.hstack([positions, normals_of_groups(positions, faces, np.arange(len(positions)))]).astype("<f4")
    rows = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    rows["count"], rows["corners"] = 3, faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(header).encode() + vertices.tobytes() + rows.tobytes()


def model_info(surface: Surface) -> dict[str, object]:
    lowest, highest = bounds_of(surface.positions)
    return {
        "diameter": diameter(surface.positions - (lowest + highest) / 2),
        **{f"min_{axis}": value for axis, value in zip("xyz", lowest.tolist(), strict=True)},
        **{f"size_{axis}": value for axis, value in zip("xyz", (highest - lowest).tolist(), strict=True)},
    }


def diameter(points: Array) -> float:
    """The largest distance between two of these points, which lie about the origin.

    It is exact, but for a dense and nearly round model, where it may be 0.3% short.
    """
    radii = np.linalg.norm(points, axis=1)
    least = float(np.linalg.norm(points - points[radii.argmax()], axis=1).max())
    ends = points[radii + radii.max() >= least * (1 - 1e-12)]
    if len(ends) > _MOST_PAIRED:
        ends = extreme_points(ends, _DIRECTIONS)
    squares = np.einsum("ni,ni->n", ends, ends)
    blocks = (slice(start, start + 256) for start in range(0, len(ends), 256))
    return max(least, max(float((squares[b, None] + squares - 2 * ends[b] @ ends.T).max()) for b in blocks) ** 0.5)
