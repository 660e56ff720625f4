"""The survey of an FBX file: its embedded images, its PBR materials, and what is not drawn."""

import binascii
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from renderer.formats.assemblies import check_expansion
from renderer.formats.assimp.fbx_records import is_binary, records
from renderer.formats.assimp.survey import Additions, Survey, warn_of_unread
from renderer.formats.model_files import ModelFiles
from renderer.formats.text import file_name, readable

_OPENED = {b"FBXHeaderExtension", b"Objects", b"Connections", b"Material", b"Properties70", b"Texture", b"Video"}
_UNREAD = {
    (b"Model", b"Camera"): "cameras",
    (b"Model", b"Light"): "lights",
    (b"Deformer", b"Skin"): "skins",
    (b"Deformer", b"BlendShape"): "blend shapes",
    (b"Deformer", b"VertexCacheDeformer"): "animations",
    (b"AnimationCurve", b""): "animations",
    (b"Geometry", b"Line"): "lines",
    (b"Geometry", b"NurbsCurve"): "curves",
    **{(b"Geometry", kind): "curved surfaces" for kind in (b"Nurb", b"NurbsSurface", b"TrimNurbsSurface", b"Patch")},
}
_PROPERTIES = {
    b"kd": b"Maya|base_color Maya|baseColor 3dsMax|Parameters|base_color 3dsMax|main|basecolor",
    b"pm": b"Maya|metallic Maya|metalness 3dsMax|Parameters|metalness 3dsMax|main|metalness",
    b"pr": b"Maya|roughness Maya|specularRoughness",
    b"map_kd": b"Maya|TEX_color_map Maya|baseColor 3dsMax|Parameters|base_color_map 3dsMax|main|base_color_map",
    b"map_pm": b"Maya|TEX_metallic_map Maya|metalness 3dsMax|Parameters|metalness_map 3dsMax|main|metalness_map",
    b"map_pr": b"Maya|TEX_roughness_map Maya|specularRoughness 3dsMax|Parameters|roughness_map",
    b"map_ke": b"Maya|TEX_emissive_map Maya|emissionColor 3dsMax|main|emit_color_map",
    b"map_bump": b"Maya|TEX_normal_map Maya|normalCamera 3dsMax|Parameters|bump_map 3dsMax|main|norm_map",
    b"map_refl": b"ReflectionFactor",
}
_NUMBERS, _MAPS = (
    {name: word for word, names in _PROPERTIES.items() if word.startswith(b"map") == is_map for name in names.split()}
    for is_map in (False, True)
)
_LINE_CLASS = re.compile(rb'(Geometry(?:S\x04\0\0\0|::[^"\n]{0,200}+",\s{0,9}+"))Line')


@dataclass
class _Object:
    kind: bytes
    name: str
    file: str = ""
    additions: Additions = field(default_factory=Additions)


def survey(data: bytes, files: ModelFiles) -> Survey:
    found, unread = Survey(data), set[str]()
    objects: dict[bytes, _Object] = {}
    section, current, links = b"", _Object(b"", ""), list[list[bytes]]()
    for depth, name, values in records(data, _OPENED):
        section = section if depth else name
        match section, name, values:
            case _, b"Creator", [creator] if creator.startswith(b"Blender"):
                found.is_blender_fbx = True
            case b"Connections", b"C", [_, _, _, *_]:
                links.append(values[1:])
            case b"Objects", _, [key, title, subclass, *_] if depth == 1:
                own_name = title.partition(b"\0\1")[0] if is_binary(data) else title.removeprefix(name + b"::")
                current = objects[key] = _Object(name, readable(own_name))
                if (name, subclass) in _UNREAD:
                    unread.add(_UNREAD[name, subclass])
            case b"Objects", b"RelativeFilename" | b"FileName" | b"Filename", [file] if file:
                current.file = file_name(file) if name == b"RelativeFilename" or not current.file else current.file
            case b"Objects", b"Content", [content, *_] if content:
                with suppress(binascii.Error):  # It is then looked for as a file, and a warning says what came of that.
                    files.embed(current.file, content if is_binary(data) else binascii.a2b_base64(b"".join(values)))
            case b"Objects", b"P", [key, _, _, _, *numbers] if key in _NUMBERS:
                with suppress(ValueError):
                    current.additions.numbers[_NUMBERS[key]] = list(map(float, numbers))
    warn_of_unread(unread, files)
    if "lines" in unread:  # The binding would refuse the whole file, but Assimp passes over an unknown class.
        found.data = _LINE_CLASS.sub(rb"\1None", data)
    links = [link for link in links if link[0] in objects and link[1] in objects]
    _check_tree(objects, links)
    found.additions = _additions(objects, links)
    return found


def _check_tree(objects: dict[bytes, _Object], links: list[list[bytes]]) -> None:
    """Assimp would follow a cycle until its memory ran out."""
    children = defaultdict(list)
    for child, parent, *slot in links:
        if not slot and objects[child].kind == objects[parent].kind == b"Model":
            children[parent].append(child)
    check_expansion(children, lambda key: f"the node {objects[key].name!r}")


def _additions(objects: dict[bytes, _Object], links: list[list[bytes]]) -> dict[str, Additions]:
    uses = Counter(each.name for each in objects.values() if each.kind == b"Material")
    additions = {each.name: each.additions for each in objects.values() if each.kind == b"Material"}
    # Assimp tells namesakes apart by nothing, so none of them is given what may be another's.
    additions |= {name: Additions() for name, count in uses.items() if count > 1}
    joined = [(objects[child], objects[parent], b"".join(slot)) for child, parent, *slot in links]
    for texture, layers, _ in joined:
        if layers.kind == b"LayeredTexture":
            layers.file = layers.file or texture.file
    for texture, material, slot in joined:
        if material.kind == b"Material" and texture.file:
            if slot in _MAPS and uses[material.name] == 1:
                additions[material.name].maps[_MAPS[slot]] = texture.file
            else:
                additions[material.name].other_maps[texture.file] = slot
    return additions
