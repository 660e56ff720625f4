"""Attributes that are indexed by corner, and splitting vertices so that one index serves them all."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from renderer.maths.arrays import Array


@dataclass(frozen=True, eq=False)
class Indexed:
    """An attribute with its own numbering, as in OBJ: corner `c` of face `f` has `values[indices[f, c]]`."""

    values: Array
    indices: Array

    @classmethod
    def per_element(cls, values: Array, corners: int = 3) -> "Indexed":
        """One value for all the corners of each face."""
        return cls(values, np.repeat(np.arange(len(values), dtype=np.int32), corners).reshape(-1, corners))


def at_corners(attribute: Array | Indexed, elements: Array) -> Indexed:
    """Either kind of attribute in indexed form."""
    return attribute if isinstance(attribute, Indexed) else Indexed(attribute, elements)


def places_among(sources: Array, chosen: Array, count: int) -> tuple[Array, Array]:
    """Which of `sources` are in `chosen`, and where in it. Both hold numbers below `count`."""
    place_of = np.full(count, -1, np.int32)
    place_of[chosen] = np.arange(len(chosen))
    places = place_of.take(sources)
    found = np.flatnonzero(places >= 0)
    return found, places.take(found)


def split_vertices(
    elements: Array, vertex_count: int, attributes: Mapping[str, Array | Indexed]
) -> tuple[Array, dict[str, Array]]:
    """New elements, and attributes that all have one row a vertex.

    Vertices keep their numbers, and the copies that seams need come after them. Only the corners on
    seams are sorted, so a large smooth mesh costs one pass.
    """
    plain = {name: values for name, values in attributes.items() if not isinstance(values, Indexed)}
    for name, attribute in attributes.items():
        if not isinstance(attribute, Indexed):
            continue
        vertices, wanted = elements.ravel(), attribute.indices.ravel()
        chosen = np.zeros(vertex_count, np.int32)
        chosen[vertices] = wanted
        seam = np.flatnonzero(chosen.take(vertices) != wanted)
        if len(seam):
            pairs, copy_of = np.unique(vertices[seam].astype(np.int64) << 32 | wanted[seam], return_inverse=True)
            elements = elements.copy()
            elements.reshape(-1)[seam] = vertex_count + copy_of
            plain = {key: np.concatenate([rows, rows.take(pairs >> 32, axis=0)]) for key, rows in plain.items()}
            chosen = np.concatenate([chosen, (pairs & 0xFFFFFFFF).astype(np.int32)])
            vertex_count = len(chosen)
        plain[name] = attribute.values.take(chosen, axis=0)
    return elements, plain
