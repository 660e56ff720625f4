"""One look for the whole of an animation, so that a new time changes only uniforms."""

from dataclasses import replace

from renderer.pipeline.extensions import extension_record
from renderer.pipeline.looks import Look, look_of
from renderer.scene.geometry import Geometry
from renderer.scene.material import Material
from renderer.scene.properties import with_fields
from renderer.scene.table import NodeTable

_NEARLY_ONE = 1 - 1e-12


def lasting_look(table: NodeTable, geometry: Geometry, material: Material) -> Look:
    extremes = table.material_extremes.get(material) if table.material_extremes else None
    if extremes is None:
        return look_of(geometry, material) if geometry.morphing is None else _morphed_look(geometry, material)
    look = _morphed_look(geometry, with_fields(table.posed_materials[material], extremes))
    moving = {path.partition("_texture.")[0] for path in extremes if "." in path}
    # A transform that moves must have a uniform to itself, even while it equals another.
    maps = [
        replace(entry, place=(entry.place[0], f"{id(material)} {entry.name}".encode()))
        if entry.name in moving
        else entry
        for entry in look.maps
    ]
    return look._replace(maps=tuple(maps))


def _morphed_look(geometry: Geometry, material: Material) -> Look:
    """Vertex colours that are opaque at rest may not stay so."""
    may_fade = geometry.morphing is not None and geometry.morphing.changes_alpha
    return look_of(geometry, with_fields(material, {"opacity": _NEARLY_ONE}) if may_fade else material)


def look_now(look: Look, posed: Material) -> Look:
    """A lasting look, with the extensions' factors and the textures of one time."""
    if look.extensions.features:
        look = look._replace(extensions=look.extensions._replace(record=extension_record(posed)))
    textures = posed.textures
    maps = tuple(replace(entry, texture=textures[entry.name]) for entry in look.maps)
    return look._replace(maps=maps, light_map_strength=posed.light_map_strength)
