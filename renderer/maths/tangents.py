"""Making tangents for normal maps, in the manner of MikkTSpace, which glTF asks for."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.indexed import Indexed
from renderer.maths.triangles import add_at, dot, edges_of, face_chunks, normalised, normals_and_angles, scaled_columns


def make_tangents(positions: Array, normals: Array, uvs: Array, faces: Array) -> Indexed:
    """The direction in which u grows, and in w the sign that turns `cross(normal, tangent)` up the image.

    Faces count by their angle at the vertex. Those whose UVs are mirrored are averaged apart from the rest.
    """
    columns, uv_columns = scaled_columns(positions), np.ascontiguousarray(uvs.T)
    normal_columns = normalised(np.ascontiguousarray(normals.T))
    sums = np.zeros((3, 2 * len(positions)), np.float32)
    indices = np.empty_like(faces)
    for run, corners in face_chunks(faces):
        edges, (du, dv) = edges_of(columns, corners), edges_of(uv_columns, corners)
        face_normals, _, angles = normals_and_angles(edges)
        uv_winding = np.sign(du[0] * dv[1] - du[1] * dv[0])
        along_u = ((edges[:, 0] * dv[1] - edges[:, 1] * dv[0]) * uv_winding)[:, None]
        corner_normals = normal_columns.take(corners, axis=1)
        # v runs down the image, so UVs that are not mirrored wind the other way from their face.
        is_mirrored = uv_winding * dot(corner_normals, face_normals[:, None]) > 0
        places = 2 * corners + is_mirrored
        add_at(sums, places, normalised(along_u - corner_normals * dot(corner_normals, along_u)) * angles)
        indices[run] = places.T
    signs = np.tile(np.array([1, -1], np.float32), len(positions))
    return Indexed(np.vstack([normalised(sums), signs]).T, indices)
