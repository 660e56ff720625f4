"""From the arrays of a mesh file to a scene: cutting polygons, sorting by material and splitting into objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from renderer.formats.attributes import is_one_color
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.maths.arrays import Array, handed_over
from renderer.maths.indexed import Indexed
from renderer.maths.polygons import triangulate
from renderer.scene.geometry import Attribute, Geometry, Lines, Mesh, Part, Points
from renderer.scene.graph import Scene
from renderer.scene.material import Material, default_material


@dataclass(frozen=True)
class Elements:
    """Triangles, segments or points, as (N, 3), (N, 2) or (N, 1) vertex numbers."""

    positions: Array
    corners: Array
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    """Any of "normals", "uvs" and "colors"."""
    sources: Array | None = None
    """The number in the file of the polygon or path that each came from, unless that is its own row."""

    def from_sources(self, values: Array) -> Array:
        """One value for each element, from one for each polygon or path."""
        return values if self.sources is None else values.take(self.sources, axis=0)

    def colored(self, colors: Array | None) -> "Elements":
        """With a colour for each polygon or path. Vertex colours are finer, and stay unless they are all one."""
        own = self.attributes.get("colors")
        if colors is None or (isinstance(own, np.ndarray) and not is_one_color(own)):
            return self
        per_element = Indexed.per_element(self.from_sources(colors), self.corners.shape[1])
        return replace(self, attributes={**self.attributes, "colors": per_element})

    def take(self, rows: Array) -> "Elements":
        attributes = {
            name: Indexed(value.values, value.indices.take(rows, axis=0)) if isinstance(value, Indexed) else value
            for name, value in self.attributes.items()
        }
        sources = rows if self.sources is None else self.sources.take(rows)
        return Elements(self.positions, self.corners.take(rows, axis=0), attributes, sources)

    def compacted(self) -> "Elements":
        """With only the vertices and attribute rows that are used, in their old order."""
        vertices, corners = _renumbered(self.corners)
        attributes: dict[str, Attribute] = {}
        for name, value in self.attributes.items():
            if isinstance(value, Indexed):
                rows, indices = _renumbered(value.indices)
                attributes[name] = Indexed(value.values.take(rows, axis=0), indices)
            else:
                attributes[name] = value.take(vertices, axis=0)
        return Elements(self.positions.take(vertices, axis=0), corners, attributes, self.sources)

    def geometry(
        self, materials: Sequence[Material | None] = (None,), choices: Array | None = None, name: str = ""
    ) -> Geometry:
        """`choices` gives each element's place in `materials`. Without it they all have the first."""
        elements, edges, used = self, [0, len(self.corners)], [materials[0]]
        if choices is not None and len(choices):
            if (choices[1:] < choices[:-1]).any():
                order = np.argsort(choices, kind="stable")
                elements, choices = self.take(order), choices.take(order)
            edges = run_bounds(choices)
            used = [materials[choice] for choice in choices[edges[:-1]].tolist()]
        attributes: dict[str, Any] = dict(elements.attributes)
        if all(material is not None and material.base_color_texture is not None for material in used):
            attributes.pop("colors", None)  # Scans carry one colour both ways, and multiplying would square it.
        parts: Any = [
            Part(start, stop, material or default_material("colors" in attributes))
            for (start, stop), material in zip(pairwise(edges), used, strict=True)
        ]
        corners = elements.corners
        if corners.shape[1] == 3:
            positions, faces = _uncopied(self.positions), _uncopied(corners)
            return Mesh(positions, faces, **attributes, material=parts, source_faces=elements.sources, name=name)
        if corners.shape[1] == 2:
            return Lines(self.positions, corners, **attributes, material=parts, name=name)
        points = corners[:, 0]
        attributes = {key: value.take(points, axis=0) for key, value in attributes.items()}
        return Points(self.positions.take(points, axis=0), **attributes, material=parts, name=name)


def cut_polygons(
    positions: Array, corners: Array, sizes: Array, attributes: Mapping[str, Attribute], files: ModelFiles
) -> Elements:
    """Triangles from polygons that stand end to end in `corners`. An `Indexed` attribute's indices do likewise."""
    places = sources = None
    if len(corners) != 3 * len(sizes) or sizes.min(initial=3) != 3:
        places, sources = triangulate(positions, corners, sizes)
        if short := np.count_nonzero(sizes < 3):
            files.warn(f"{short} of {len(sizes)} faces have fewer than three corners, and are not drawn")

    def at_triangles(indices: Array) -> Array:
        return indices.reshape(-1, 3) if places is None else indices.take(places)

    cut = {
        name: Indexed(value.values, at_triangles(value.indices)) if isinstance(value, Indexed) else value
        for name, value in attributes.items()
    }
    return Elements(positions, at_triangles(corners), cut, sources)


def scene_of(geometries: Iterable[Geometry]) -> Scene:
    scene = Scene()
    for geometry in geometries:
        if geometry.element_count:
            scene.add(geometry)
    if not scene.nodes:
        raise FormatError("it holds no geometry")
    return scene


def run_bounds(values: Array) -> list[int]:
    """Where each run of equal values starts, and where the last one ends."""
    return [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]


def _uncopied(array: Array) -> Array:
    """Handed over, unless it is a small part of something that it would keep alive, such as the whole file."""
    owner: Any = array
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    return handed_over(array) if memoryview(owner).nbytes == array.nbytes else array


def _renumbered(indices: Array) -> tuple[Array, Array]:
    """The distinct indices in order, and `indices` as places among them."""
    lowest = indices.min()
    span = int(indices.max() - lowest) + 1
    if span > 16 * indices.size:
        distinct, places = np.unique(indices, return_inverse=True)
        return distinct, places.reshape(indices.shape)
    offsets, used = indices - lowest, np.zeros(span, bool)
    used[offsets] = True
    return np.flatnonzero(used) + lowest, (np.cumsum(used, dtype=np.int32) - 1).take(offsets)
