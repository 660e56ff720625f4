"""3MF, with its materials and production extensions.

`package` unzips the parts, `model` and `runs` parse each, and `meshes` makes their objects' geometry. Here they
are placed.
"""

from typing import BinaryIO

import numpy as np

from renderer.formats.assemblies import check_expansion
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.threemf.meshes import Meshes
from renderer.formats.threemf.model import Model, Object, Placement
from renderer.formats.threemf.package import Package
from renderer.scene.graph import Scene
from renderer.scene.table import NO_PARENT

_BUILD = "", 0
"""Stands among the objects for the one that holds the build's items."""


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    package = Package(stream)
    root = package.root_model()
    models = {root: Model(package, root, files)}
    build = models[root].build
    if not build:
        files.warn("it has no build items, so every object is drawn where it stands")
        placed = {each.target for found in models[root].objects.values() for each in found.components}
        build = [Placement((root, key), np.eye(4)) for key in models[root].objects if (root, key) not in placed]

    objects: dict[tuple[str, int], Object] = {}
    waiting = [item.target for item in build]
    while waiting:
        part, number = key = waiting.pop()
        if key not in objects:
            if part not in models:
                models[part] = Model(package, part, files)
            if number not in models[part].objects:
                raise FormatError(f"object {number} is used, but the part {part!r} does not define it")
            objects[key] = models[part].objects[number]
            waiting.extend(component.target for component in objects[key].components)
    children = {key: [each.target for each in found.components] for key, found in objects.items()}
    children[_BUILD] = [item.target for item in build]
    check_expansion(children, lambda key: "the build" if key == _BUILD else f"object {key[1]}")

    meshes = {part: Meshes(model, package, files) for part, model in models.items()}
    geometries = {key: meshes[key[0]].geometry(found) for key, found in objects.items()}
    if not any(geometries.values()):
        raise FormatError("it holds no geometry")
    placements, parents = list(build), [NO_PARENT] * len(build)
    for place, (target, _) in enumerate(placements):  # The list grows as it is walked.
        placements.extend(objects[target].components)
        parents.extend([place] * len(objects[target].components))
    targets, matrices = zip(*placements, strict=True)
    scene = Scene()
    scene.add_many([geometries[key] for key in targets], matrices, parents, [objects[key].name for key in targets])
    scene.up = "z"
    return scene
