"""A mesh's arrays as compute shaders write them and draws read them: one row for each of the caller's vertices."""

from typing import Any
from weakref import WeakSet

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.geometry import GeometryBuffers
from renderer.maths.arrays import Array
from renderer.maths.indexed import Indexed
from renderer.maths.normals import lacks_any, normals_of_groups
from renderer.pipeline.vertices import Vertices, linear_colors
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.revisions import Revised

_ATTRIBUTES = {"positions": "positions", "normals": "normals", "colors": "colors", "uvs": "uv0"}
EVER_COMPUTED: WeakSet[Geometry] = WeakSet()
"""On any renderer. Such geometry may be drawn far from its own positions."""


def arrays_of(geometry: Geometry) -> dict[str, int]:
    """The width of each that a compute shader may name."""
    is_mesh = isinstance(geometry, Mesh)
    present = {
        "positions": 3,
        "normals": 3 * (is_mesh or geometry.normals is not None),
        "colors": 4 * (geometry.colors is not None),
        "uvs": 2 * (geometry.attribute("uv0") is not None),
        "face_corners": int(is_mesh),
    }
    own = {name: values.shape[1] for name, values in geometry.attributes.items()}
    return {name: width for name, width in present.items() if width} | own


class Computed(Revised):
    """It stands in for the geometry's own upload. Its positions have no anchor."""

    def __init__(self, context: Context, geometry: Geometry) -> None:
        if isinstance(geometry, Lines) or geometry.is_deformable:
            raise InputError(f"compute takes points, and meshes with no skin or morph targets, not {geometry!r}")
        self.token, self.count, self.bounds = geometry.data_token, len(geometry.positions), geometry.bounds
        self._widths, self._written = arrays_of(geometry), set[str]()
        self._keys = _ATTRIBUTES | {name: f"custom{index}" for index, name in enumerate(geometry.attributes)}
        self._keys["face_corners"] = "elements"
        self._is_mesh = isinstance(geometry, Mesh)
        elements = geometry.faces if isinstance(geometry, Mesh) else np.arange(self.count, dtype=np.int32)[:, None]
        self.vertices = Vertices(elements, {name: _padded(values) for name, values in _arrays(geometry).items()})
        self.buffers = GeometryBuffers(context, elements, self.vertices.attributes)

    @property
    def has_stale_normals(self) -> bool:
        return self._is_mesh and "positions" in self._written and "normals" not in self._written

    def buffer(self, name: str) -> Any:
        return self.buffers.buffer(self._keys[name])

    def note_written(self, names: set[str], bounds: Array) -> None:
        self._written, self.bounds = self._written | names, bounds
        self._mark_edited()

    def read(self, name: str) -> Array:
        if name == "face_corners":
            return self.vertices.elements.ravel()
        rows = np.frombuffer(self.buffer(name).read(), np.float32).reshape(self.count, -1)
        return np.array(rows[:, : self._widths[name]] if self._widths[name] > 1 else rows[:, 0])


def _arrays(geometry: Geometry) -> dict[str, Array]:
    given = {name: geometry.attribute(name) for name in ("normals", "colors", *(f"uv{index}" for index in range(8)))}
    arrays: dict[str, Array] = {"positions": geometry.positions}
    for name, values in given.items():
        if isinstance(values, Indexed):
            raise InputError(f"compute needs one row of {name} for each vertex, and {geometry!r} has them by corner")
        if values is not None:
            arrays[name] = (
                np.asarray(linear_colors(values, geometry.color_space)) / 65535 if name == "colors" else values
            )
    if isinstance(geometry, Mesh) and lacks_any(geometry.normals):
        arrays["normals"] = normals_of_groups(geometry.positions, geometry.faces, np.arange(len(geometry.positions)))
    return arrays | {f"custom{index}": values for index, values in enumerate(geometry.attributes.values())}


def _padded(values: Array) -> Array:
    """In a storage buffer, a vec3 takes the room of a vec4."""
    return np.pad(values.astype(np.float32), ((0, 0), (0, int(values.shape[1] == 3))), constant_values=1)
