"""The survey of a COLLADA file. Assimp follows `instance_node` without looking for cycles or counting the copies."""

import math
import re
from collections import defaultdict

import numpy as np

from renderer.formats.assemblies import check_expansion
from renderer.formats.assimp.survey import Survey, warn_of_unread
from renderer.formats.faults import FormatError
from renderer.formats.markup import local_name, parse_xml
from renderer.formats.model_files import ModelFiles
from renderer.scene.camera import Camera, Orthographic, Perspective, size_of_aspect

_FACES = {"triangles", "trifans", "tristrips", "polylist", "polygons"}
_NODES = ("node", "visual_scene")
_LENS_NUMBERS = {"xfov", "yfov", "xmag", "ymag", "aspect_ratio", "znear", "zfar"}
_MAPS_PASSED_ON = {"emission", "ambient", "diffuse", "specular", "reflective", "transparent", "bump"}
_UNREAD = {
    "instance_light": "lights",
    "channel": "animations",
    "skin": "skins",
    "morph": "blend shapes",
    "lines": "lines",
    "linestrips": "lines",
    "spline": "curves",
    "brep": "CAD solids",
    **dict.fromkeys(("profile_CG", "profile_GLES", "profile_GLES2", "profile_GLSL"), "shaders"),
}
_XML_DECLARATION = re.compile(rb"\A\s*+<\?xml\s[^>]*+>")
_LINES = re.compile(rb"<(lines|linestrips)(?=[\s/>])[^>]*+(?:(?<=/)>|.*?(?:</\1\s*>|\Z))", re.DOTALL)


def survey(data: bytes, files: ModelFiles) -> Survey:
    # The text is UTF-8 by now, whatever it declares, and the binding fails on any name that is not.
    data = data if data.isascii() else data.decode(errors="replace").encode()
    data, outline = _XML_DECLARATION.sub(b"", data.rstrip(b"\0\x1a")), _Outline()
    parse_xml([data], outline.on_start, outline.on_end, outline.on_text)
    check_expansion(outline.children, lambda key: f"the node {key!r}")
    if not (outline.tags & {"instance_geometry", "instance_controller"} and outline.tags & _FACES):
        raise FormatError("it holds no geometry that is made of faces")
    unread = {_UNREAD[tag] for tag in outline.tags & _UNREAD.keys()}
    unread |= {f"{slot[:40]!r} maps" for slot in outline.textured - _MAPS_PASSED_ON}
    cameras = defaultdict(list)
    for holder, key in outline.placed_cameras:
        name, numbers = outline.lenses.get(key, ("", {}))
        if isinstance(holder, str) and (camera := _camera(numbers, outline.names.get(holder, name))):
            cameras[holder].append(camera)
        else:
            unread.add("cameras that have no usable lens or whose nodes have no id")
    warn_of_unread(unread, files)
    if "lines" in unread:  # SketchUp writes its edges so, and the binding would refuse the whole file.
        data = _LINES.sub(b"", data)
    return Survey(data, outline.names, cameras, has_uris=True)


class _Outline:
    def __init__(self) -> None:
        self.tags: set[str] = set()
        self.textured: set[str] = set()
        self.children: dict[str | int, list[str | int]] = {}
        """By each node's id, or by a number where it has none of its own."""
        self.names: dict[str, str] = {}
        self.lenses: dict[str, tuple[str, dict[str, str]]] = {}
        self.placed_cameras: list[tuple[str | int, str]] = []
        self._open_tags: list[str] = []
        self._open_nodes: list[str | int] = []
        self._lens: dict[str, str] = {}

    def on_start(self, name: str, given: dict[str, str]) -> None:
        tag = local_name(name)
        if not self.tags and tag != "COLLADA":
            raise FormatError("it does not begin with a COLLADA element")
        if tag in _NODES:
            self._add_node(given)
        elif tag == "instance_node" and self._open_nodes:
            self.children[self._open_nodes[-1]].append(given["url"].removeprefix("#"))
        elif tag == "instance_camera" and self._open_nodes:
            self.placed_cameras.append((self._open_nodes[-1], given["url"].removeprefix("#")))
        elif tag == "camera":
            self._lens = {}
            self.lenses[given.get("id", "")] = given.get("name", ""), self._lens
        elif tag == "texture":
            self.textured.add(self._open_tags[-1])
        self.tags.add(tag)
        self._open_tags.append(tag)

    def on_end(self, _: str) -> None:
        if self._open_tags.pop() in _NODES:
            self._open_nodes.pop()

    def on_text(self, text: str) -> None:
        if (tag := self._open_tags[-1]) in _LENS_NUMBERS and self._open_tags[-2] in ("perspective", "orthographic"):
            self._lens[tag] = (self._lens.get(tag, "") + text).lstrip()[:100]

    def _add_node(self, given: dict[str, str]) -> None:
        key = given["id"] if "id" in given and given["id"] not in self.children else len(self.children)
        self.children[key] = []
        if "id" in given and "name" in given:
            self.names[given["id"]] = given["name"]
        if self._open_nodes:
            self.children[self._open_nodes[-1]].append(key)
        self._open_nodes.append(key)


def _camera(written: dict[str, str], name: str) -> Camera | None:
    """A lens gives one or two of its width, height and aspect. It looks down its node's -Z."""
    try:
        given = {key: value for key, text in written.items() if 1e-9 < (value := float(text)) < 1e30}
    except ValueError:
        return None
    halves = {key[0]: math.tan(math.radians(given[key]) / 2) for key in ("xfov", "yfov") if given.get(key, 180) < 179}
    is_perspective = bool(halves)
    halves = halves or {key[0]: given[key] for key in ("xmag", "ymag") if key in given}
    if not halves:
        return None
    aspect = halves["x"] / halves["y"] if len(halves) == 2 else given.get("aspect_ratio")
    half = halves.get("y") or halves["x"] / (aspect or 1)
    lens = Perspective(2 * math.degrees(math.atan(half))) if is_perspective else Orthographic(2 * half)
    near = given.get("znear")
    far = given["zfar"] if given.get("zfar", 0) > (near or 0) else None
    return Camera(np.eye(4), lens, near, far, size_of_aspect(aspect) if aspect else None, name)
