"""A glTF mesh as geometry: one Mesh for all its triangles, and Points or Lines for each other primitive."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.formats.gltf.buffers import Buffers
from renderer.formats.gltf.deformations import Shaping, read_influences
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.materials import read_materials
from renderer.formats.gltf.targets import Targets
from renderer.formats.gltf.topology import elements_of
from renderer.formats.gltf.variants import material_numbers, variant_names, with_variants
from renderer.formats.gltf.vertices import Vertices, read_vertices
from renderer.maths.arrays import Array, all_finite, handed_over
from renderer.scene.geometry import CREASE_ANGLE, Geometry, Lines, Mesh, Part, Points
from renderer.scene.material import Material

_BASIC_ATTRIBUTES = frozenset({"POSITION", "NORMAL", "COLOR_0", "TEXCOORD_0"})
_VALUES_IN_A_PART = 16
_TANGENT_SPACE_MAPS = ("normal", "clearcoat_normal", "anisotropy")


class Meshes:
    """Reads the meshes numbered in `wanted`, and only the materials and images that those use."""

    def __init__(self, document: Document, wanted: Collection[int]) -> None:
        self._document = document
        buffers = Buffers(document)
        self.accessors = Accessors(document.gltf, buffers)
        primitives = [each for index in wanted for each in entry(document.gltf.meshes, index, "mesh").primitives]
        self._targets = Targets(document, buffers, self.accessors)
        self._variant_names = variant_names(document.gltf)
        numbers = (number for each in primitives for number in material_numbers(each))
        self.materials = read_materials(document, buffers, dict.fromkeys(numbers))
        self._uses_of_positions = Counter(each.attributes.get("POSITION") for each in primitives)
        self._geometry: dict[tuple[int, bool], list[Geometry]] = {}
        self._surface_of_shape: dict[object, Mesh] = {}

    def geometry(self, index: int, is_skinned: bool) -> list[Geometry]:
        """The triangles come first. Nodes that name one mesh get the same objects."""
        if (index, is_skinned) not in self._geometry:
            mesh = self._document.gltf.meshes[index]
            try:
                self._geometry[index, is_skinned] = self._read(mesh, is_skinned)
            except (FormatError, InputError) as error:
                raise FormatError(f"mesh {index}{f' ({mesh.name!r})' if mesh.name else ''}: {error}") from None
        return self._geometry[index, is_skinned]

    def _read(self, mesh: schema.Mesh, is_skinned: bool) -> list[Geometry]:
        surfaces, geometry = [], []
        shaping, name = Shaping.of(mesh, is_skinned), mesh.name or ""
        for primitive in mesh.primitives:
            if "POSITION" not in primitive.attributes:
                self._document.files.warn("a primitive has no positions, and is left out")
            elif primitive.mode >= schema.TRIANGLES:
                surfaces.append(primitive)
            else:
                geometry.append(self._varied(self._marks(primitive, shaping, name), [primitive]))
        return [self._varied(self._surface(surfaces, shaping, name), surfaces), *geometry] if surfaces else geometry

    def _varied(self, geometry: Geometry, primitives: Sequence[schema.Primitive]) -> Geometry:
        if not self._variant_names or not any(primitive.extensions.variants.mappings for primitive in primitives):
            return geometry
        self.accessors.spend(len(self._variant_names) * len(primitives) * _VALUES_IN_A_PART)
        return with_variants(geometry, primitives, self._variant_names, self.materials)

    def _surface(self, primitives: Sequence[schema.Primitive], shaping: Shaping, name: str) -> Mesh:
        """glTF gives one shape another material by repeating the mesh. The repeats share the first one's memory."""
        if self._uses_of_positions[primitives[0].attributes["POSITION"]] == 1:
            return self._new_surface(primitives, shaping, name)
        sources = ((_vertex_source(p), p.indices, p.mode, *self._attribute_names([p])) for p in primitives)
        shape = shaping, *sources
        first = self._surface_of_shape.get(shape)
        if first is None:
            return self._surface_of_shape.setdefault(shape, self._new_surface(primitives, shaping, name))
        materials = (self.materials[primitive.material] for primitive in primitives)
        repeat = first.with_material([part._replace(material=next(materials)) for part in first.parts])
        repeat.name = name
        return repeat

    def _new_surface(self, primitives: Sequence[schema.Primitive], shaping: Shaping, name: str) -> Mesh:
        material: Material | list[Part]
        if len(primitives) == 1:
            vertices, (faces,) = self._vertices_and_elements(primitives, shaping)
            material = self.materials[primitives[0].material]
        else:
            vertices, triangles = self._joined(primitives, shaping)
            faces, ranges = np.concatenate(triangles), pairwise(accumulate(map(len, triangles), initial=0))
            material = [Part(*span, self.materials[p.material]) for span, p in zip(ranges, primitives, strict=True)]
        # Packed accessors stay in the file's bytes, since a copy would take longer than all the rest.
        arrays = {key: handed_over(values) for key, values in vertices.items()}
        surface = Mesh(
            arrays["POSITION"],
            handed_over(faces),
            arrays.get("NORMAL"),
            arrays.get("TEXCOORD_0"),
            vertices.get("COLOR_0"),
            material,
            tangents=vertices.get("TANGENT"),
            extra_uvs=() if vertices.keys() <= _BASIC_ATTRIBUTES else _extra_uvs(vertices),
            color_space="linear",
            # Missing normals are flat in glTF. A mesh that has its own stays smooth when it is deformed.
            crease_angle=CREASE_ANGLE if all("NORMAL" in primitive.attributes for primitive in primitives) else 0,
            name=name,
        )
        return shaping.applied(surface, vertices, self._targets)

    def _marks(self, primitive: schema.Primitive, shaping: Shaping, name: str) -> Geometry:
        vertices, (elements,) = self._vertices_and_elements([primitive], shaping)
        if primitive.mode == schema.POINTS and primitive.indices is not None:
            vertices = {key: values[elements[:, 0]] for key, values in vertices.items()}
        positions, normals, colors, uvs = vertices["POSITION"], *map(vertices.get, ("NORMAL", "COLOR_0", "TEXCOORD_0"))
        shared: dict[str, Any] = {"normals": normals, "uvs": uvs, "color_space": "linear", "name": name}
        material = self.materials[primitive.material]
        if primitive.mode == schema.POINTS:
            return shaping.applied(Points(positions, colors, material=material, **shared), vertices, self._targets)
        return shaping.applied(Lines(positions, elements, colors, material=material, **shared), vertices, self._targets)

    def _joined(self, primitives: Sequence[schema.Primitive], shaping: Shaping) -> tuple[Vertices, list[Array]]:
        """One set of vertices for several primitives. Those that name the same accessors share rows of it."""
        places_of_source: dict[object, list[int]] = {}
        for place, primitive in enumerate(primitives):
            places_of_source.setdefault(_vertex_source(primitive), []).append(place)
        triangles: dict[int, Array] = {}
        pieces, first_vertex = [], 0
        for places in places_of_source.values():
            vertices, elements = self._vertices_and_elements([primitives[place] for place in places], shaping)
            triangles |= {place: faces + np.uint32(first_vertex) for place, faces in zip(places, elements, strict=True)}
            pieces.append(vertices)
            first_vertex += len(vertices["POSITION"])
        return _concatenated(pieces, self.accessors), [triangles[place] for place in range(len(primitives))]

    def _vertices_and_elements(
        self, sharers: Sequence[schema.Primitive], shaping: Shaping
    ) -> tuple[Vertices, list[Array]]:
        """The vertices that these primitives have in common, and each one's elements."""
        attributes = sharers[0].attributes
        count = self.accessors.count(attributes["POSITION"])
        elements = [self._elements(primitive, count) for primitive in sharers]
        rows = None
        # Some exporters keep one pool of vertices for all their meshes. A copy of it for each would be quadratic.
        if self._uses_of_positions[attributes["POSITION"]] > len(sharers) and sum(e.size for e in elements) < count:
            rows = np.unique(np.concatenate([corners.ravel() for corners in elements]))
            elements = [rows.searchsorted(corners) for corners in elements]
        vertices = read_vertices(self.accessors, sharers[0], self._attribute_names(sharers), rows)
        if sharers[0].targets:
            vertices |= self._targets.origins(sharers[0], vertices, rows)
        if shaping.is_skinned:
            vertices |= read_influences(self.accessors, sharers[0], rows)
        for name, values in vertices.items():
            if name != "POSITION" and not all_finite(values):
                self._document.files.warn(f"some rows of {name} hold NaN or infinity, and are read as zero")
                vertices[name] = np.where(np.isfinite(values).all(axis=1, keepdims=True), values, 0)
        return vertices, elements

    def _attribute_names(self, sharers: Sequence[schema.Primitive]) -> list[str]:
        """Further UV sets and tangents are read only where a map uses them. glTF ignores tangents without normals."""
        attributes = sharers[0].attributes
        if attributes.keys() <= _BASIC_ATTRIBUTES:
            return list(attributes)
        usable = set(_BASIC_ATTRIBUTES)
        for material in (self.materials[number] for primitive in sharers for number in material_numbers(primitive)):
            usable.update(f"TEXCOORD_{texture.uv_set}" for texture in material.textures.values())
            if _follows_tangents(material) and "NORMAL" in attributes:
                usable.add("TANGENT")
        return [name for name in attributes if name in usable]

    def _elements(self, primitive: schema.Primitive, vertex_count: int) -> Array:
        if primitive.indices is None:
            indices = self.accessors.consecutive(primitive.attributes["POSITION"])
        else:
            indices = self.accessors.indices(primitive.indices, "SCALAR", vertex_count)[:, 0]
        elements = elements_of(indices, primitive.mode)
        if elements.size < len(indices):
            self._document.files.warn("a primitive ends in part of a triangle or line, which is left out")
        return elements


def _follows_tangents(material: Material) -> bool:
    return material.anisotropy > 0 or not material.textures.keys().isdisjoint(_TANGENT_SPACE_MAPS)


def _vertex_source(primitive: schema.Primitive) -> object:
    """A key that is equal for primitives whose vertices come from the same accessors."""
    return tuple(frozenset(accessors.items()) for accessors in (primitive.attributes, *primitive.targets))


def _extra_uvs(vertices: Vertices) -> list[Array]:
    """UV sets 1, 2 and so on. Zeros stand for one that was skipped, so that the later ones keep their numbers."""
    last = max((int(name.removeprefix("TEXCOORD_")) for name in vertices if name.startswith("TEXCOORD_")), default=0)
    zeros = np.zeros((len(vertices["POSITION"]), 2), np.float32)
    return [vertices.get(f"TEXCOORD_{n}", zeros) for n in range(1, last + 1)]


def _concatenated(pieces: list[Vertices], accessors: Accessors) -> Vertices:
    """Where a piece lacks an attribute, colours are white and the rest zero, which asks for normals to be made."""
    if len(pieces) == 1:
        return pieces[0]
    starts = np.cumsum([0, *(len(piece["POSITION"]) for piece in pieces)]).tolist()
    joined = {}
    for name in dict.fromkeys(name for piece in pieces for name in piece):
        given = [(start, piece[name]) for start, piece in zip(starts, pieces, strict=False) if name in piece]
        width, dtype = max(rows.shape[1] for _, rows in given), np.result_type(*{rows.dtype for _, rows in given})
        accessors.spend((starts[-1] - sum(len(rows) for _, rows in given)) * width)
        joined[name] = np.full((starts[-1], width), name == "COLOR_0", dtype)
        for start, rows in given:
            joined[name][start : start + len(rows), : rows.shape[1]] = rows
    return joined
