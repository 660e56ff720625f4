"""Vertex and index buffers, and the draw calls that read them."""

from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np

from renderer.gpu import functions
from renderer.gpu.context import Context
from renderer.gpu.names import Name
from renderer.gpu.programs import Program
from renderer.maths.arrays import Array

_MODES = {1: moderngl.POINTS, 3: moderngl.TRIANGLES}
_LOCATIONS = {"positions": 0, "normals": 1, "tangents": 2, "colors": 3, "items": 4, "line_ends": 5, "uv0": 6}
"""As in shaders/lib/fetch.glsl. Further UV sets follow the first."""
LAST_LOCATION = 15
"""A user's attributes, "custom0" and so on, count down from it."""


class GeometryBuffers:
    """Triangles (F, 3) or points (N, 1), with attributes that are float32, int32, or normalised uint16."""

    def __init__(self, context: Context, elements: Array, attributes: Mapping[str, Array]) -> None:
        self._context = context
        self.portion = context.portion
        self._corners = elements.shape[1]
        self._element_bytes = self._corners * elements.itemsize
        self._mode = _MODES[self._corners]
        # moderngl's vertex arrays each belong to one program. This one serves every variant, by fixed locations.
        self._vertex_array = Name(context, "VertexArrays")
        self._buffers: dict[str, Any] = {}
        self._listed: Array | None = None
        for name, values in {"elements": elements, **attributes}.items():
            self._write(name, values)
            context.counters.uploaded_bytes += values.nbytes

    def buffer(self, name: str) -> Any:
        return self._buffers[name]

    def feed(self, program: Program) -> None:
        """Have the next draws give the program what it takes: patches, or else plain primitives."""
        self._mode = moderngl.PATCHES if program.takes_patches else _MODES[self._corners]
        if program.takes_patches:
            self._context.gl.glPatchParameteri(functions.PATCH_VERTICES, self._corners)

    def choose_instance(self, instance: int) -> None:
        """For the draws that are not instanced."""
        self._write("instances", np.array([instance], np.int32))
        self._listed = None

    def draw_vertices(self, first: int, count: int) -> None:
        """Each once, as a point, whatever the elements are."""
        self._context.gl.glBindVertexArray(self._vertex_array.value)
        self._context.gl.glDrawArrays(moderngl.POINTS, first, count)

    def draw_unbroken(self, starts: list[int], counts: list[int], source: str = "elements") -> None:
        """A call for each range, so that gl_PrimitiveID counts from its start. In a multi-draw, llvmpipe's runs on."""
        self._bind(sum(counts), source)
        draw, mode, submitted = self._context.gl.glDrawElements, self._mode, self._context.submitted
        for start, count in zip(starts, counts, strict=True):
            draw(mode, count * self._corners, functions.UNSIGNED_INT, start * self._element_bytes)
            submitted(count)

    def draw_instances(self, start: int, count: int, items: Array, first_item: int) -> None:
        """One range of elements, once for each item. The shader gets their numbers from `first_item`."""
        self._bind(count * len(items))
        step = max(1, self.portion(count * len(items)) // count)
        gl, corners, offset = self._context.gl, count * self._corners, start * self._element_bytes
        if items is not self._listed:  # A view's back faces and its other passes come with the very same array.
            self._write("instances", np.subtract(items, first_item, dtype=np.int32, casting="unsafe"))
            self._listed = items
        gl.glBindBuffer(functions.ARRAY_BUFFER, self._buffers["instances"].glo)
        for first in range(0, len(items), step):
            instances = min(step, len(items) - first)
            gl.glVertexAttribIPointer(_LOCATIONS["items"], 1, functions.INT, 0, 4 * first)
            gl.glDrawElementsInstanced(self._mode, corners, functions.UNSIGNED_INT, offset, instances)
            self._context.submitted(count * instances)
        gl.glVertexAttribIPointer(_LOCATIONS["items"], 1, functions.INT, 0, None)

    def draw_points(self, numbers: Array) -> None:
        """Some of the points, by their int32 numbers."""
        if len(numbers):
            self._write("chosen", numbers)
            self.draw_ranges(np.array([0]), np.array([len(numbers)]), "chosen")

    def draw_ranges(self, starts: Array, counts: Array, source: str = "elements") -> None:
        """Ranges of elements, in the order given."""
        ends = counts.cumsum()
        total = ends.item(-1)
        step = self.portion(total)
        if len(starts) == 1 and total <= step:
            self.draw_unbroken(starts.tolist(), [total], source)
            return
        self._bind(total, source)
        offsets = (starts * self._element_bytes).astype(np.intp, copy=False)
        lengths = (counts * self._corners).astype(np.int32)
        # Laid end to end, the ranges are cut again wherever a portion ends.
        limits = [*range(step, total, step), total]
        lasts = ends.searchsorted(limits).tolist()
        first = done = 0
        for limit, last in zip(limits, lasts, strict=True):
            spare = ends.item(last) - limit
            lengths[last] -= spare * self._corners
            self._context.gl.glMultiDrawElements(
                self._mode,
                lengths[first : last + 1].tobytes(),
                functions.UNSIGNED_INT,
                offsets[first : last + 1].tobytes(),
                last + 1 - first,
            )
            self._context.submitted(limit - done)
            offsets[last] = (starts.item(last) + counts.item(last) - spare) * self._element_bytes
            lengths[last] = spare * self._corners
            first, done = last + (spare == 0), limit

    def _bind(self, elements: int, source: str = "elements") -> None:
        self._context.gl.glBindVertexArray(self._vertex_array.value)
        self._context.gl.glBindBuffer(functions.ELEMENT_ARRAY_BUFFER, self._buffers[source].glo)
        self._context.counters.draws += 1
        self._context.counters.triangles += elements * (self._corners == 3)

    def _write(self, name: str, values: Array) -> None:
        data = np.ascontiguousarray(values)
        if name in self._buffers:
            self._buffers[name].orphan(data.nbytes)
            self._buffers[name].write(data)
            return
        self._buffers[name] = self._context.mgl.buffer(data)
        if name not in ("elements", "chosen"):
            self._describe(name, values)

    def _describe(self, name: str, values: Array) -> None:
        gl = self._context.gl
        if name.startswith("uv"):
            location = _LOCATIONS["uv0"] + int(name[2:])
        elif name.startswith("custom"):
            location = LAST_LOCATION - int(name.removeprefix("custom"))
        else:
            location = _LOCATIONS["items" if name == "instances" else name]
        gl.glBindVertexArray(self._vertex_array.value)
        gl.glBindBuffer(functions.ARRAY_BUFFER, self._buffers[name].glo)
        gl.glEnableVertexAttribArray(location)
        gl.glVertexAttribDivisor(location, name == "instances")
        if values.dtype == np.int32:
            gl.glVertexAttribIPointer(location, 1, functions.INT, 0, None)
        else:
            kind = functions.FLOAT if values.dtype == np.float32 else functions.UNSIGNED_SHORT
            gl.glVertexAttribPointer(location, values.shape[1], kind, kind != functions.FLOAT, 0, None)
