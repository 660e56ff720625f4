"""Bringing a model to a standard size and place with one root transform."""

from dataclasses import replace
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, positive
from renderer.maths.transforms import scaling, translation
from renderer.scene.camera import Camera, Orthographic
from renderer.scene.graph import Scene
from renderer.scene.lights import PointLight, SpotLight
from renderer.scene.table import NO_PARENT, Content


def normalize(scene: Scene, size: float = 1.0) -> Array:
    """Centre the scene's box on the origin, with `size` as its longest side, and return `world_from_file`.

    The matrix belongs to a new node above all the others, so no vertex, id or other node's matrix changes.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"scene must be a Scene, not a {type(scene).__name__}")
    lowest, highest = scene.bounds
    scale = positive(size, "size") / (float((highest - lowest).max()) or size)
    world_from_file: Array = scaling(scale) @ translation(-(lowest + highest) / 2)
    table, rows = scene.table, scene.table.live_rows()
    scene.add(None, world_from_file, name="normalized")
    table.parents[rows[table.parents[rows] == NO_PARENT]] = table.live_rows()[-1]

    # Lights, lenses and tinted glass measure in world units, which no node's scale touches.
    for row in rows.tolist():
        table.contents[row] = _rescaled(table.contents[row], scale)
    for material in set(table.materials()):
        posed = table.posed_materials.get(material, material)
        if posed.attenuation_distance is not None:
            # Held as an animation would hold it, because other scenes may share the material.
            changed: dict[str, Any] = {"attenuation_distance": posed.attenuation_distance * scale}
            table.posed_materials[material] = replace(posed, **changed)
            extremes = table.material_extremes.get(material, {}) | changed
            table.material_extremes = table.material_extremes | {material: extremes}
    table.mark_edited(structure=True)
    return np.array(world_from_file)


def _rescaled(content: Content, scale: float) -> Content:
    if isinstance(content, PointLight | SpotLight):
        return replace(content, intensity=content.intensity * scale**2, range=content.range and content.range * scale)
    if isinstance(content, Camera):
        lens = Orthographic(content.lens.height * scale) if isinstance(content.lens, Orthographic) else content.lens
        near, far = (plane and plane * scale for plane in (content.near, content.far))
        return replace(content, lens=lens, near=near, far=far)
    return content
