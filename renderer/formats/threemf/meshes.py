"""A 3MF object as a mesh, with the colours and textures that its triangles choose."""

from functools import cached_property

import numpy as np

from renderer.formats.attributes import checked_indices, checked_positions, top_left_uvs, usable_colors
from renderer.formats.elements import Elements
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.threemf.model import NONE, Model, Object
from renderer.formats.threemf.package import Package
from renderer.maths.arrays import Array
from renderer.maths.indexed import Indexed
from renderer.scene.geometry import Attribute, Geometry
from renderer.scene.material import Material, default_material
from renderer.scene.texture import Texture, Wrap

_WRAPS: dict[str | None, Wrap] = {"mirror": "mirror", "clamp": "clamp", "none": "clamp"}


class Meshes:
    """Makes the meshes of one model part. Each texture is decoded once."""

    def __init__(self, model: Model, package: Package, files: ModelFiles) -> None:
        self._model, self._package, self._files = model, package, files

    def geometry(self, source: Object) -> Geometry | None:
        if not source.corners:
            return None
        label = f"the object {source.name!r}"
        positions = checked_positions(source.positions.finished().reshape(-1, 3), lambda row: f"{label}, vertex {row}")
        corners = checked_indices(source.corners.finished(), len(positions), lambda at: f"{label}, triangle {at // 3}")
        corners = corners.reshape(-1, 3)
        if source.group == NONE and not source.properties:
            return Elements(positions, corners).geometry(name=source.name)
        chosen = np.empty((len(corners), 4), np.int64)
        chosen[:] = np.clip([source.group, *[source.index] * 3], NONE, 2**31)
        own = source.properties.finished().reshape(-1, 5)
        chosen[own[:, 0]] = own[:, 1:]
        attributes, materials, choices = self._looks(chosen[:, 0], chosen[:, 1:], label)
        return Elements(positions, corners, attributes).geometry(materials, choices, source.name)

    def _looks(
        self, groups: Array, indices: Array, label: str
    ) -> tuple[dict[str, Attribute], list[Material | None], Array]:
        """Colours and texture points by corner, the materials, and each triangle's place among those."""
        colors = np.empty((len(groups), 3, 4), np.uint8)
        colors[:] = np.rint(np.asarray(default_material().base_color) * 255)
        uvs, choices = np.zeros((len(groups), 3, 2), np.float32), np.zeros(len(groups), np.int32)
        materials: list[Material | None] = [None]
        order = np.argsort(groups, kind="stable")
        numbers, starts = np.unique(groups[order], return_index=True)
        for number, rows in zip(numbers.tolist(), np.split(order, starts[1:]), strict=True):
            if (group := self._model.groups.get(number)) is None:
                if number != NONE:
                    self._files.warn(f"triangles use the property group {number}, which is not read, and are plain")
                continue
            if not 0 <= indices[rows].min() <= indices[rows].max() < len(group.values):
                raise FormatError(f"{label} uses a property that group {number} lacks; it has {len(group.values)}")
            values = self._values[number][indices[rows]]
            if group.texture is None:
                colors[rows] = values
            elif (material := self._textured.get(group.texture)) is not None:
                colors[rows], uvs[rows], choices[rows] = 255, values, len(materials)
                materials.append(material)
        places = np.arange(3 * len(groups), dtype=np.int32).reshape(-1, 3)
        attributes: dict[str, Attribute] = {}
        if (channels := usable_colors(colors.reshape(-1, 4))) is not None:
            attributes["colors"] = Indexed(channels, places)
        if len(materials) > 1:
            attributes["uvs"] = Indexed(top_left_uvs(uvs.reshape(-1, 2), self._files), places)
        return attributes, materials, choices

    @cached_property
    def _values(self) -> dict[int, Array]:
        return {number: np.array(group.values) for number, group in self._model.groups.items()}

    @cached_property
    def _textured(self) -> dict[int, Material]:
        used = {group.texture for group in self._model.groups.values() if group.texture is not None}
        declared = {number: given for number, given in self._model.textures.items() if number in used}
        paths = list({given["path"]: None for given in declared.values() if given["path"] in self._package})
        images = self._files.images([(path, b"".join(self._package.pieces(path))) for path in paths])
        pixels_at = dict(zip(paths, images, strict=True))
        materials = {}
        for number in sorted(used):
            given = declared.get(number, {})
            if given.get("path") not in pixels_at:
                self._files.warn(f"the texture {given.get('path', number)!r} is not in the archive, and is not drawn")
            elif (pixels := pixels_at[given["path"]]) is not None:
                wrap = _WRAPS.get(given.get("tilestyleu"), "repeat"), _WRAPS.get(given.get("tilestylev"), "repeat")
                texture = Texture(pixels, wrap, "nearest" if given.get("filter") == "nearest" else "linear")
                materials[number] = Material(base_color_texture=texture)
        return materials
