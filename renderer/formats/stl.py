"""STL, as text or binary. Facet normals are ignored: they are often wrong, and hide where a surface is smooth."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from renderer.formats.attributes import checked_positions, owner_of
from renderer.formats.decimals import key_of
from renderer.formats.elements import cut_polygons, scene_of
from renderer.formats.faults import FormatError
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import Growing, as_utf8, peek, whole_lines
from renderer.formats.text import Block, blocks
from renderer.maths.arrays import Array
from renderer.maths.welding import weld_batches
from renderer.scene.graph import Scene
from renderer.scene.material import default_material

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("attribute", "<u2")])
_OBJECT_COLOR = re.compile(rb"COLOR=(...)", re.DOTALL)
_SOLID_KEYS = key_of(b"solid"), key_of(b"endsolid")
_ENDING = re.compile(rb"end\s*(?:(?P<solid>solid)[^\r\n]*+(?!.*facet)|facet\s*\Z)", re.IGNORECASE | re.DOTALL)
_WORDS_IN_A_FACET = 21
_FACETS_IN_A_BATCH = 1 << 17
_OPENING_BYTES, _ENDING_BYTES = 1024, 4096


@np.errstate(all="ignore")
def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    opening, size = peek(stream, _OPENING_BYTES), stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if _is_binary(opening, size):
        count, attributes = _binary_count(stream, size, files), Growing(np.uint16)
        positions, corners = weld_batches(_binary_points(stream, count, attributes))
        sizes, colors = np.broadcast_to(3, count), _facet_colors(opening[:80], attributes.finished())
    else:
        loop_sizes = Growing(np.int32)
        positions, corners = weld_batches(_text_points(as_utf8(stream), loop_sizes, files))
        sizes, colors = loop_sizes.finished(), None
    checked_positions(positions, lambda row: f"facet {owner_of(int((corners == row).argmax()), sizes)}")
    triangles = cut_polygons(positions, corners, sizes, {}, files)
    if colors is not None and len(colors) == 1:
        material = default_material()
        material.base_color = colors[0]
        return scene_of([triangles.geometry([material])])
    return scene_of([triangles.colored(colors).geometry()])


def _promised_facets(data: bytes) -> int:
    return int.from_bytes(data[80:_HEADER_BYTES], "little")


def _is_binary(opening: bytes, size: int) -> bool:
    """The header cannot tell, since many binary files begin with "solid". Their counts and floats hold NULs."""
    if size == _HEADER_BYTES + _FACET.itemsize * _promised_facets(opening):
        return True
    return b"\0" in opening[80:] and not re.search(rb"(?i)outer\s+loop", as_utf8(io.BytesIO(opening)).read())


def _binary_count(stream: BinaryIO, size: int, files: ModelFiles) -> int:
    promised = _promised_facets(stream.read(_HEADER_BYTES))
    present, remainder = divmod(max(size - _HEADER_BYTES, 0), _FACET.itemsize)
    if promised > present or size < _HEADER_BYTES:
        raise FormatError(f"as binary STL, it promises {promised} facets, but the data ends after {present}")
    stream.seek(_HEADER_BYTES + _FACET.itemsize * promised)
    if surplus := stream.read().strip(b"\0\x1a \r\n"):
        if remainder:
            files.warn(f"{len(surplus)} bytes after the last of its {promised} facets are not read")
        elif promised:
            raise FormatError(f"the header promises {promised} facets, but the data holds {present}")
        else:  # A writer that streams cannot go back to fill in the count.
            files.warn(f"the header promises no facets, but the data holds {present}, which are drawn")
            promised = present
    return promised


def _binary_points(stream: BinaryIO, count: int, attributes: Growing) -> Iterator[Array]:
    """The facets' corners, in batches. Their spare words go to `attributes`."""
    stream.seek(_HEADER_BYTES)
    for start in range(0, count, _FACETS_IN_A_BATCH):
        size = min(count - start, _FACETS_IN_A_BATCH) * _FACET.itemsize
        if len(data := stream.read(size)) < size:
            raise FormatError("it was cut off while it was being read")
        facets = np.frombuffer(data, _FACET)
        attributes.extend(facets["attribute"])
        yield facets["corners"].copy().view("<f4").reshape(-1, 3)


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


def _text_points(stream: BinaryIO, sizes: Growing, files: ModelFiles) -> Iterator[Array]:
    """Every solid's points, in batches. How many each facet has goes to `sizes`."""
    batch, count, closed = Growing(np.float64), 0, 0
    for block in blocks(whole_lines(stream, allow_nul=True)):  # Some writers pad a solid's name with them.
        vertices, ends = _vertices_and_ends(block)
        batch.extend(block.numbers(block.marks.take(np.add.outer(vertices, (1, 2, 3)).ravel(), mode="clip")))
        bounds = np.append(closed, count + np.searchsorted(vertices, ends))
        sizes.extend((lengths := np.diff(bounds))[lengths > 0])
        count, closed = count + len(vertices), bounds[-1]
        if len(batch) >= 9 * _FACETS_IN_A_BATCH:
            yield batch.finished().reshape(-1, 3)
            batch = Growing(np.float64)
    if count:
        stream.seek(max(stream.tell() - _ENDING_BYTES, 0))
        ending = _ENDING.search(stream.read().rstrip(b"\0\x1a"))
        if closed != count or ending is None:
            raise FormatError("it ends within a facet, so it is cut off")
        if not ending["solid"]:
            files.warn("it ends without 'endsolid', so it may be cut off")
        yield batch.finished().reshape(-1, 3)


def _vertices_and_ends(block: Block) -> list[Array]:
    """The places in `block.marks` of "vertex", and of the words that close a facet, outside the names of solids."""
    initials = block.characters.take(block.marks)
    found = []
    for words in ((b"vertex",), (b"endloop", b"endfacet", b"end")):
        places = np.flatnonzero(initials | 0x20 == words[0][0])
        keys = block.keys(block.marks.take(places))
        found.append(places[np.logical_or.reduce([keys == key_of(word) for word in words])])
    rows = np.flatnonzero((block.counts > 1) & (block.counts < _WORDS_IN_A_FACET))  # A solid may be on one line.
    for row in rows[np.isin(block.keys(block.marks.take(block.firsts.take(rows))), _SOLID_KEYS)].tolist():
        first, stop = block.firsts[row], block.firsts[row] + block.counts[row]
        found = [places[(places < first) | (places >= stop)] for places in found]
    following = initials.take(found[0] + 4, mode="clip")
    if (is_number := (following >= ord("+")) & (following <= ord("9"))).any():
        raise block.error(block.marks[found[0][is_number.argmax()] + 4], "is a fourth number for a vertex")
    return found
