"""Assimp's materials. They are Phong's, as MTL's are, so they are put in MTL's terms and converted alike."""

from typing import Any
from urllib.parse import unquote

from renderer.formats.model_files import ModelFiles
from renderer.formats.obj.library import Definition

_NUMBERS = {
    "COLOR_DIFFUSE": b"kd",
    "COLOR_SPECULAR": b"ks",
    "COLOR_EMISSIVE": b"ke",
    "SHININESS": b"ns",
    "OPACITY": b"d",
}
_MAPS = {
    1: b"map_kd",
    2: b"map_ks",
    3: b"map_ka",
    4: b"map_ke",
    5: b"map_bump",
    6: b"norm",
    7: b"map_ns",
    8: b"map_d",
    9: b"disp",
    10: b"map_lightmap",
    11: b"refl",
}
"""By Assimp's `aiTextureType`."""
_UNMOVED = [0, 0, 1, 1, 0]
_CLAMP = 1


def definition(material: dict[str, Any], has_escapes: bool, files: ModelFiles) -> Definition:
    """`has_escapes` says that textures are named by URI, as in COLLADA."""
    statements = {}
    for key, keyword in _NUMBERS.items():
        if (value := material.get(key)) is not None:
            statements[keyword] = " ".join(map(str, value[:3] if isinstance(value, list) else [value])).encode()
    # The binding keeps one transform and one wrap mode for a material, however many maps it has.
    u, v, scale_u, scale_v, angle = material.get("UVTRANSFORM_BASE", _UNMOVED)
    options = f"-o {u} {v} -s {scale_u} {scale_v} " + "-clamp on " * (material.get("MAPPINGMODE_U_BASE") == _CLAMP)
    found = Definition(str(material.get("NAME", "")).encode(), files.model, False, files, statements)
    for kind, names in material.get("TEXTURES", {}).items():
        if names and names[0]:
            name = unquote(names[0]) if has_escapes else names[0]
            statements[_MAPS.get(kind, b"map_unknown")] = (options + name).encode()
        if len(set(names)) > 1:
            found.warn(f"has layers of textures, and only {names[0]!r} is drawn")
    if angle:
        found.warn("turns its textures, which are drawn unturned")
    return found
