"""Assimp's materials. They are Phong's, as MTL's are, so they are put in MTL's terms and converted alike."""

from typing import Any
from urllib.parse import unquote

from renderer.formats.assimp.survey import Additions, Survey
from renderer.formats.model_files import ModelFiles
from renderer.formats.obj.library import Definition
from renderer.formats.text import quoted

_NUMBERS = {
    "COLOR_DIFFUSE": b"kd",
    "COLOR_SPECULAR": b"ks",
    "COLOR_EMISSIVE": b"ke",
    "SHININESS": b"ns",
    "OPACITY": b"d",
}
_MAPS = dict(enumerate(b"map_kd map_ks map_ka map_ke map_bump norm map_ns map_d disp map_lightmap refl".split(), 1))
"""By Assimp's `aiTextureType`."""
_UNMOVED = [0, 0, 1, 1, 0]
_CLAMP = 1
_NO_MATERIAL = "DefaultMaterial"


def definitions(materials: dict[int, dict[str, Any]], survey: Survey, files: ModelFiles) -> dict[int, Definition]:
    passed_on = {name for each in materials.values() for names in _textures(each).values() for name in names}
    return {
        number: _definition(material, survey, passed_on, files)
        for number, material in materials.items()
        if material.get("NAME") != _NO_MATERIAL
    }


def _textures(material: dict[str, Any]) -> dict[bytes, list[str]]:
    """Assimp's other kinds are FBX's PBR maps, which the binding muddles and the survey finds."""
    found = material.get("TEXTURES", {})
    return {keyword: found[kind] for kind, keyword in _MAPS.items() if found.get(kind) and found[kind][0]}


def _definition(material: dict[str, Any], survey: Survey, passed_on: set[str], files: ModelFiles) -> Definition:
    name = str(material.get("NAME", ""))
    found = Definition(name.encode(), files.model, survey.is_blender_fbx, files)
    additions = survey.additions.get(name, Additions())
    numbers = {keyword: material[key] for key, keyword in _NUMBERS.items() if material.get(key) is not None}
    if survey.is_blender_fbx:  # It writes a tenth of its MTL's Ns, the base colour as Ks, and metalness as reflection.
        numbers |= {b"ns": 10 * numbers.get(b"ns", 25), b"ks": 1, b"pm": material.get("REFLECTIVITY", 0)}
    for keyword, value in (numbers | additions.numbers).items():
        found.statements[keyword] = " ".join(map(str, value[:3] if isinstance(value, list) else [value])).encode()

    maps = {}
    for keyword, names in _textures(material).items():
        maps[keyword] = unquote(names[0]) if survey.has_uris else names[0]
        if len(set(names)) > 1:
            found.warn(f"has layers of textures, and only {names[0]!r} is drawn")
    # The binding keeps one transform and one wrap mode for a material, however many maps it has.
    u, v, scale_u, scale_v, angle = material.get("UVTRANSFORM_BASE", _UNMOVED)
    options = f"-o {u} {v} -s {scale_u} {scale_v} " + "-clamp on " * (material.get("MAPPINGMODE_U_BASE") == _CLAMP)
    for file, slot in additions.other_maps.items():
        if file not in passed_on:
            found.warn(f"has the map {quoted(slot)}, which is not drawn")
    for keyword, file in (additions.maps | maps).items():
        found.statements[keyword] = (options + file).encode(errors="surrogateescape")
    if angle:
        found.warn("turns its textures, which are drawn unturned")
    return found
