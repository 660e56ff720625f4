"""Squares that a vertex shader makes from their numbers."""

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.geometry import GeometryBuffers
from renderer.gpu.programs import Program
from renderer.maths.arrays import Array

_CORNERS = np.array([(0, 1, 2), (2, 1, 3)], np.int32)


def draw_quads(context: Context, program: Program, numbers: Array) -> None:
    """In the order given. gl_VertexID is four times the number, plus the corner's x and twice its y."""
    if len(numbers):
        triangles = (4 * numbers.astype(np.int32)[:, None, None] + _CORNERS).reshape(-1, 3)
        buffers = GeometryBuffers(context, triangles, {})
        program.use()
        buffers.draw_ranges(np.array([0]), np.array([len(triangles)]))
        context.flush()
