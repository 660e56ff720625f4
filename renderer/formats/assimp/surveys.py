"""What Assimp does not check or does not hand over, read from the file itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from renderer.formats.assemblies import check_expansion
from renderer.formats.markup import local_name, parse_xml
from renderer.formats.model_files import FormatError, ModelFiles

_COLLADA_FACES = {"triangles", "trifans", "tristrips", "polylist", "polygons"}
_XML_DECLARATION = re.compile(rb"\A\s*+<\?xml\s[^>]*+>")
_BINARY_FBX = b"Kaydara FBX Binary"
# In binary FBX, a record's name follows its length, and a string or raw property has a letter and a 4-byte length.
_EMBEDDED_FILE = re.compile(rb"\x10RelativeFilenameS(....)|\x07ContentR(....)", re.DOTALL)
_FBX_KEYFRAMES = re.compile(rb"\x0dKeyValueFloat|KeyValueFloat:")
_COLLADA_LINES = re.compile(rb"<(lines|linestrips)(?=[\s/>])[^>]*+(?:(?<=/)>|.*?(?:</\1\s*>|\Z))", re.DOTALL)
_STILL = "its animation is not read, so it is drawn at rest"


class Surveyed(NamedTuple):
    data: bytes
    """What Assimp may be given."""
    names: dict[str, str]
    """Nodes' own names, by those that Assimp gives them."""


def survey_collada(data: bytes, files: ModelFiles) -> Surveyed:
    """Assimp follows `instance_node` without looking for cycles, and keeps no count of the copies."""
    children: dict[str | int, list[str | int]] = defaultdict(list)
    open_nodes: list[str | int] = []
    tags: set[str] = set()
    names: dict[str, str] = {}

    def on_start(name: str, given: dict[str, str]) -> None:
        tag = local_name(name)
        if not tags and tag != "COLLADA":
            raise FormatError("it does not begin with a COLLADA element")
        tags.add(tag)
        if tag in ("node", "visual_scene"):
            key = given["id"] if "id" in given and given["id"] not in children else len(children)
            children[key] = []
            if "id" in given and "name" in given:
                names[given["id"]] = given["name"]
            if open_nodes:
                children[open_nodes[-1]].append(key)
            open_nodes.append(key)
        elif tag == "instance_node" and open_nodes:
            children[open_nodes[-1]].append(given["url"].removeprefix("#"))

    def on_end(name: str) -> None:
        if local_name(name) in ("node", "visual_scene"):
            open_nodes.pop()

    # The text is UTF-8 by now, whatever it declares, and the binding fails on any name that is not.
    data = _XML_DECLARATION.sub(b"", data.decode(errors="replace").rstrip("\0\x1a").encode())
    parse_xml([data], on_start, on_end)
    check_expansion(children, lambda key: f"the node {key!r}")
    if not (tags & {"instance_geometry", "instance_controller"} and tags & _COLLADA_FACES):
        raise FormatError("it holds no geometry that is made of faces")
    if "channel" in tags:
        files.warn(_STILL)
    if tags & {"lines", "linestrips"}:  # SketchUp writes its edges so, and the binding would refuse the whole file.
        files.warn("its lines are not drawn")
        data = _COLLADA_LINES.sub(b"", data)
    return Surveyed(data, names)


def survey_fbx(data: bytes, files: ModelFiles) -> Surveyed:
    if _FBX_KEYFRAMES.search(data):
        files.warn(_STILL)
    if data.startswith(_BINARY_FBX):
        files.embed(_embedded_files(data))
    return Surveyed(data, {})


def _embedded_files(data: bytes) -> Iterator[tuple[str, memoryview]]:
    """A `Video` record gives a file's name, and then may give its bytes."""
    name, start = "", 0
    while record := _EMBEDDED_FILE.search(data, start):
        start = record.end() + int.from_bytes(record[1] or record[2], "little")
        content = memoryview(data)[record.end() : start]
        if record[1]:
            name = bytes(content).decode(errors="surrogateescape")
        elif content:
            yield name, content
