"""One model part of a 3MF file: its objects, its groups of properties, and what is to be built."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from renderer.formats.faults import FormatError
from renderer.formats.markup import local_name, parse_xml
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import Growing
from renderer.formats.threemf.package import Package, part_name
from renderer.formats.threemf.runs import Runs
from renderer.maths.arrays import Array

NONE = -1
"""In place of a group's id or a property's index."""

_Attributes: TypeAlias = dict[str, str]
_PATH = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06 path"
_GROUPS = ("basematerials", "colorgroup", "texture2dgroup")
_NOT_DRAWN = {
    "beamlattice": "beam lattices",
    "slicestack": "slices",
    "booleanshape": "Boolean shapes",
    "displacementmesh": "displaced meshes",
    "levelset": "level sets",
    "volumedata": "volumes",
    "mirrormesh": "mirrored meshes",
    "compositematerials": "composite materials",
    "multiproperties": "layered properties",
}


class Placement(NamedTuple):
    target: tuple[str, int]
    """A part, and an object's id in it."""
    matrix: Array


@dataclass
class Object:
    name: str
    group: int
    index: int
    """With `group`, the property of triangles that have none of their own."""
    positions: Growing = field(default_factory=lambda: Growing(np.float64))
    corners: Growing = field(default_factory=lambda: Growing(np.int32))
    properties: Growing = field(default_factory=lambda: Growing(np.int32))
    """For each triangle that has its own: its number, its group, and an index for each corner."""
    components: list[Placement] = field(default_factory=list)


@dataclass
class Group:
    """Colours as four bytes, or points of a texture."""

    texture: int | None
    values: list[tuple[float, ...]] = field(default_factory=list)


class Model:
    def __init__(self, package: Package, part: str, files: ModelFiles) -> None:
        self.objects: dict[int, Object] = {}
        self.groups: dict[int, Group] = {}
        self.textures: dict[int, _Attributes] = {}
        self.build: list[Placement] = []
        self._part, self._files = part, files
        # What stands outside any object or group goes to these, and is never used.
        self._object, self._group = Object("", NONE, NONE), Group(None)
        self._runs = Runs()
        self._coordinates: list[str] = []
        self._corners: list[str] = []
        self._properties: list[str | int] = []
        parse_xml(self._pieces(package), self._dispatcher())

    def _pieces(self, package: Package) -> Iterator[bytes]:
        for piece in self._runs.taken_from(package.pieces(self._part)):
            yield piece
            self._store_numbers()
        yield b""
        self._store_numbers()

    def _store_numbers(self) -> None:
        """Words wait in lists, and become numbers many at a time."""
        into = self._object
        try:
            into.positions.extend(np.array(self._coordinates, np.float64))
            into.corners.extend(np.array(self._corners, np.int32))
            into.properties.extend(np.array(self._properties, np.int32))
        except (ValueError, OverflowError) as error:
            raise FormatError(f"the object {into.name!r} has a wrong number ({str(error)[:200]})") from None
        del self._coordinates[:], self._corners[:], self._properties[:]

    def _dispatcher(self) -> Callable[[str, _Attributes], None]:
        """This may run for each vertex and triangle, so those two come first and use only local names."""
        coordinates, corners, vertex, triangle = self._coordinates, self._corners, "", ""

        def on_start(name: str, given: _Attributes) -> None:
            nonlocal vertex, triangle
            if "run" in given and name in (vertex, triangle):
                self._store_numbers()
                into = self._object.positions if name == vertex else self._object.corners
                into.extend(self._runs.numbers.pop(given["run"]))
            elif name == triangle:
                if len(given) > 3:
                    self._add_properties(given)
                corners.extend((given["v1"], given["v2"], given["v3"]))
            elif name == vertex:
                coordinates.extend((given["x"], given["y"], given["z"]))
            elif vertex:
                self._add(local_name(name), given)
            else:  # Drafts of the format had other namespaces, and extensions have vertices of their own.
                vertex, triangle = (name.removesuffix("model") + tag for tag in ("vertex", "triangle"))

        return on_start

    def _add_properties(self, given: _Attributes) -> None:
        if "p1" in given:
            number, first = (len(self._object.corners) + len(self._corners)) // 3, given["p1"]
            group = given.get("pid", self._object.group)
            self._properties.extend((number, group, first, given.get("p2", first), given.get("p3", first)))
        elif "paint_color" in given or any(name.endswith("mmu_segmentation") for name in given):
            self._files.warn("a slicer's painted colours are not drawn")

    def _add(self, tag: str, given: _Attributes) -> None:
        if tag == "object":
            self._store_numbers()
            number, group = int(given["id"]), int(given.get("pid", NONE))
            self._object = Object(given.get("name", str(number)), group, int(given.get("pindex", 0)))
            self.objects[number] = self._object
        elif tag in ("component", "item"):
            target = part_name(given[_PATH]) if _PATH in given else self._part, int(given["objectid"])
            (self.build if tag == "item" else self._object.components).append(Placement(target, _matrix(given)))
        elif tag in _GROUPS:
            self._group = self.groups[int(given["id"])] = Group(int(given["texid"]) if "texture" in tag else None)
        elif tag in ("base", "color") and self._group.texture is None:
            self._group.values.append(_color(given["displaycolor" if tag == "base" else "color"]))
        elif tag == "tex2coord" and self._group.texture is not None:
            self._group.values.append((float(given["u"]), float(given["v"])))
        elif tag == "texture2d":
            self.textures[int(given["id"])] = given | {"path": part_name(given["path"])}
        elif tag in _NOT_DRAWN:
            self._files.warn(f"its {_NOT_DRAWN[tag]} are not drawn")


def _matrix(given: _Attributes) -> Array:
    """The file's acts on row vectors, and leaves out its last column."""
    matrix = np.eye(4)
    if numbers := given.get("transform", "").split():
        if len(numbers) != 12:
            raise ValueError(f"a transform needs 12 numbers, not {len(numbers)}")
        matrix[:3] = np.array(numbers, np.float64).reshape(4, 3).T
    return matrix


def _color(text: str) -> tuple[int, ...]:
    digits = text.strip().removeprefix("#")
    if len(digits) not in (6, 8) or not digits.isalnum():
        raise ValueError(f"{text!r} is not a colour such as #RRGGBB or #RRGGBBAA")
    return (*bytes.fromhex(digits), 255)[:4]
