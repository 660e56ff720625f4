"""STL, as text or binary. Facet normals are ignored: they are often wrong, and hide where a surface is smooth."""

import re

import numpy as np

from renderer.formats.attributes import checked_positions, owner_of
from renderer.formats.decimals import key_of
from renderer.formats.elements import cut_polygons, scene_of
from renderer.formats.model_files import FormatError, ModelFiles
from renderer.formats.text import Block, blocks, without_padding
from renderer.maths.arrays import Array
from renderer.maths.welding import weld
from renderer.scene.graph import Scene
from renderer.scene.material import default_material

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("attribute", "<u2")])
_OBJECT_COLOR = re.compile(rb"COLOR=(...)", re.DOTALL)
_SOLID_KEYS = key_of(b"solid"), key_of(b"endsolid")
_ENDING = re.compile(rb"end\s*(?:(?P<solid>solid)[^\r\n]*+(?!.*facet)|facet\s*\Z)", re.IGNORECASE | re.DOTALL)
_WORDS_IN_A_FACET = 21


@np.errstate(all="ignore")
def read(data: bytes, files: ModelFiles) -> Scene:
    colors = None
    if _is_binary(data):
        facets = _binary_facets(data, files)
        points, sizes = facets["corners"].copy().view("<f4").reshape(-1, 3), np.broadcast_to(3, len(facets))
        colors = _facet_colors(data[:80], facets["attribute"].copy())
    else:
        points, sizes = _text_facets(without_padding(data), files)
    points += 0.0  # So that -0 welds to 0.
    positions, corners = weld(points)
    del points
    checked_positions(positions, lambda row: f"facet {owner_of(int((corners == row).argmax()), sizes)}")
    triangles = cut_polygons(positions, corners, sizes, {}, files)
    if colors is not None and len(colors) == 1:
        material = default_material()
        material.base_color = colors[0]
        return scene_of([triangles.geometry([material])])
    return scene_of([triangles.colored(colors).geometry()])


def _promised_facets(data: bytes) -> int:
    return int.from_bytes(data[80:_HEADER_BYTES], "little")


def _is_binary(data: bytes) -> bool:
    """The header cannot tell, since many binary files begin with "solid". Their counts and floats hold NULs."""
    has_right_size = len(data) == _HEADER_BYTES + _FACET.itemsize * _promised_facets(data)
    return has_right_size or (b"\0" in data[80:1024] and not re.search(rb"outer\s+loop", data[:1024], re.IGNORECASE))


def _binary_facets(data: bytes, files: ModelFiles) -> Array:
    promised = _promised_facets(data)
    present, remainder = divmod(max(len(data) - _HEADER_BYTES, 0), _FACET.itemsize)
    if promised > present or len(data) < _HEADER_BYTES:
        raise FormatError(f"as binary STL, it promises {promised} facets, but the data ends after {present}")
    if surplus := data[_HEADER_BYTES + _FACET.itemsize * promised :].strip(b"\0\x1a \r\n"):
        if remainder:
            files.warn(f"{len(surplus)} bytes after the last of its {promised} facets are not read")
        elif promised:
            raise FormatError(f"the header promises {promised} facets, but the data holds {present}")
        else:  # A writer that streams cannot go back to fill in the count.
            files.warn(f"the header promises no facets, but the data holds {present}, which are drawn")
            promised = present
    return np.frombuffer(data, _FACET, promised, _HEADER_BYTES)


def _facet_colors(header: bytes, attributes: Array) -> Array | None:
    """Bytes for each facet, or one row for all. Magics marks its header, and is VisCAM's opposite in every bit."""
    magics = _OBJECT_COLOR.search(header)
    has_color = (attributes < 0x8000) & attributes.any() if magics else attributes >= 0x8000
    shared = np.frombuffer(magics[1], np.uint8) if magics else None
    if not has_color.any() or (attributes == 0xFFFF).all():
        return None if shared is None else shared[None]
    if (attributes == attributes[0]).all():
        attributes, has_color = attributes[:1], has_color[:1]
    levels = attributes[:, None] >> np.array([0, 5, 10] if magics else [10, 5, 0], np.uint16) & 31
    colors: Array = ((levels * 255 + 15) // 31).astype(np.uint8)
    colors[~has_color] = np.rint(np.asarray(default_material().base_color)[:3] * 255) if shared is None else shared
    return colors


def _text_facets(text: bytes, files: ModelFiles) -> tuple[Array, Array]:
    """Every solid's points, and how many of them each facet has."""
    points, loop_ends, count = [np.zeros((0, 3))], [np.zeros(1, np.int64)], 0
    for block in blocks(text):
        vertices, ends = _words_outside_names(block, b"vertex", b"endloop")
        starts = block.marks.take(np.add.outer(vertices, (1, 2, 3)), mode="clip")
        points.append(block.numbers(starts.ravel()).reshape(-1, 3))
        loop_ends.append(count + np.searchsorted(vertices, ends))
        count += len(vertices)
    bounds = np.concatenate(loop_ends)
    if count:
        ending = _ENDING.search(text[-4096:])
        if bounds[-1] != count or ending is None:
            raise FormatError("it ends within a facet, so it is cut off")
        if not ending["solid"]:
            files.warn("it ends without 'endsolid', so it may be cut off")
    return np.concatenate(points), np.diff(bounds)


def _words_outside_names(block: Block, *words: bytes) -> list[Array]:
    """Each word's places in `block.marks`, leaving out the lines that name a solid."""
    initials = block.characters.take(block.marks) | 0x20
    found = []
    for word in words:
        places = np.flatnonzero(initials == word[0])
        found.append(places[block.keys(block.marks.take(places)) == key_of(word)])
    rows = np.flatnonzero((block.counts > 1) & (block.counts < _WORDS_IN_A_FACET))  # A solid may be on one line.
    for row in rows[np.isin(block.keys(block.marks.take(block.firsts.take(rows))), _SOLID_KEYS)].tolist():
        first, stop = block.firsts[row], block.firsts[row] + block.counts[row]
        found = [places[(places < first) | (places >= stop)] for places in found]
    return found
