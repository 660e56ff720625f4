"""Writing small mesh files, and measuring what was read from them."""

import struct
import tempfile
import warnings
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

import renderer as rd

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)

# An L of area 3, which a fan from its first corner would fill wrongly.
ELL = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]


def load(name, content, beside=None):
    with tempfile.TemporaryDirectory() as folder:
        for file, data in {name: content, **(beside or {})}.items():
            path = Path(folder, file)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(data, np.ndarray):
                from PIL import Image

                Image.fromarray(data.astype(np.uint8)).save(path)
            else:
                path.write_bytes(data.encode() if isinstance(data, str) else data)
        return rd.load(Path(folder, name))


def only(name, content, beside=None):
    (node,) = load(name, content, beside).nodes
    return node.mesh


def rows(pattern, table):
    return "".join(pattern.format(" ".join(map(str, row))) + "\n" for row in table)


def signed_areas(positions, faces):
    """As seen from +Z."""
    a, b, c = np.asarray(positions, float)[faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


def area(mesh):
    return np.abs(signed_areas(mesh.positions, mesh.faces)).sum()


def at_corners(mesh, name):
    value = getattr(mesh, name)
    return value.values[value.indices] if isinstance(value, rd.Indexed) else value[mesh.faces]


def ply_header(encoding, *declarations):
    return "".join(f"{line}\n" for line in ("ply", f"format {encoding} 1.0", *declarations, "end_header"))


def ply(positions, faces, encoding):
    header = ply_header(
        encoding,
        f"element vertex {len(positions)}",
        *(f"property double {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
    )
    if encoding == "ascii":
        return (header + rows("{}", positions) + rows("{}", [(len(face), *face) for face in faces])).encode()
    order = "<" if "little" in encoding else ">"
    records = [struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces]
    return header.encode() + np.array(positions, f"{order}f8").tobytes() + b"".join(records)


def obj(positions, faces):
    return (rows("v {}", positions) + rows("f {}", [[index + 1 for index in face] for face in faces])).encode()


def off(positions, faces):
    body = rows("{}", positions) + rows("{}", [(len(face), *face) for face in faces])
    return f"OFF\n{len(positions)} {len(faces)} 0\n{body}".encode()


def text_stl(facets, name="part"):
    loops = "".join(
        f"facet normal 0 0 0\n outer loop\n{rows('  vertex {}', facet)} endloop\nendfacet\n" for facet in facets
    )
    return f"solid {name}\n{loops}endsolid {name}\n"


def binary_stl(facets, header=b"", attributes=None, count=None):
    records = [
        struct.pack("<12fH", 0, 0, 0, *np.ravel(facet), attribute)
        for facet, attribute in zip(facets, attributes or [0] * len(facets), strict=True)
    ]
    return header.ljust(80) + struct.pack("<I", len(facets) if count is None else count) + b"".join(records)


@st.composite
def polygon_meshes(draw):
    coordinate = st.integers(-(10**12), 10**12).map(lambda thousandths: thousandths / 1000)
    positions = draw(st.lists(st.tuples(coordinate, coordinate, coordinate), min_size=3, max_size=8))
    face = st.lists(st.integers(0, len(positions) - 1), min_size=3, max_size=6)
    return positions, draw(st.lists(face, min_size=1, max_size=6))


_SPLINTERS = [b"", b"\n", b"\r", b" ", b"-", b"/", b"#", b"\\\n", b"0", b"-1", b".5", b"nan", b"1e999", b"4294967296"]


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        stop = start + draw(st.sampled_from([0, 1, 1, 2, 4, 16, len(data)]))
        data = data[:start] + draw(st.sampled_from(_SPLINTERS) | st.binary(min_size=1, max_size=4)) + data[stop:]
    return data


def loads_or_is_refused(name, content, beside=None):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rd.RendererWarning)
        try:
            return bool(load(name, content, beside).nodes)
        except rd.LoadError as error:
            return name in str(error)
